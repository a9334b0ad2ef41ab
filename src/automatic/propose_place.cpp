// What a geostatistician would try on a place: covariates as a drift, and nested structures.

#include <algorithm>

#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "automatic/table_kernel.hpp"

namespace kriga {

void propose_place(const Heat& heat, const Enter& enter) {
  const Inputs x = heat.sample_inputs();
  const std::optional<Place> place = find_place(x.columns);
  const auto best = std::ranges::find_if(heat.trials, [&](const Trial& trial) {
    const Leaf& first = trial.program()->leaves.front();
    return place && first.family->is_local &&
           std::ranges::any_of(first.axes,
                               [&](const Axis& axis) { return axis.column == place->north; });
  });
  if (best == heat.trials.end()) return;
  Roles own = roles_in(*best->kernel());
  const Roles covariates = without_place(own, x);
  std::erase_if(own.numbers, [&](const ColumnReference& column) {
    return !place->contains(position_of(column, x));
  });
  const Leaf& first = best->program()->leaves.front();
  std::vector<ExpressionPointer> kernels;
  if (!covariates.numbers.empty()) {
    // What covariates leave of a field is rough.
    const ExpressionPointer field = smooth_kernel(own, smoothnesses.front());
    const ExpressionPointer curved = smooth_kernel({covariates.numbers, {}}, first.family->name);
    kernels = {with_drift(field, covariates, heat),
               with_drift(combine(Expression::Kind::sum, {field, curved}), covariates, heat)};
  } else if (x.rows() >= policy::fewest_nested_rows) {
    const Vector theta = best->theta();
    Term fine{.family = first.family, .columns = own.numbers};
    fine.settings["length"] = setting_of(policy::nested_share * theta[first.axes.front().length]);
    fine.settings["sd"] = setting_of(policy::nested_share * theta[first.sd]);
    kernels = {combine(Expression::Kind::sum, {best->kernel(), make_term(std::move(fine))})};
  }
  enter(proposals_in(heat, kernels));
}

}  // namespace kriga
