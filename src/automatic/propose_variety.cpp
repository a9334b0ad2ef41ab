// Kernels that explain a table in different ways, so that their average predicts better than any.

#include <algorithm>
#include <cmath>
#include <map>

#include "automatic/column_forms.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "automatic/race.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

ExpressionPointer sloping(const ExpressionPointer& kernel, const Heat& heat) {
  // With slopes, sparse rows no longer show which smoothness carries across a dense field's gaps.
  if (is_field(heat.specification.rows.x.columns) && heat.learner.is_large(heat.trials.front()))
    return kernel;
  return with_drift(kernel, roles_in(*kernel), heat);
}

/// With no length to learn, for rows too few to tell which inputs matter.
ExpressionPointer impartial_kernel(const Roles& roles, const Inputs& x) {
  const double length = policy::impartial_length * std::sqrt(roles.numbers.size());
  return rewrite_terms(*smooth_kernel(roles, "matern32"), [&](Term term) {
    if (term.family->is_local) term.settings["length"] = even_lengths(roles, x, length);
    return term;
  });
}

/// The kernel plus a curve of its own for each of the inputs whose lengths in a trial are shortest.
ExpressionPointer with_curves(const ExpressionPointer& kernel, const Trial& trial, const Inputs& x,
                              double signal) {
  const Vector theta = trial.theta();
  std::multimap<double, Term> by_length;
  for (const Axis& axis : trial.program()->leaves.front().axes) {
    const ColumnReference column(x.columns[axis.column].name, axis.warp);
    const double size = spread(values_of(column, x));
    if (size == 0) continue;
    Term curve{.family = find_family("matern32"), .columns = {column}};
    curve.settings["length"] = setting_of(2 * size);
    curve.settings["sd"] = setting_of(signal / 4);
    by_length.emplace(theta[axis.length] / size, std::move(curve));
  }
  std::vector<ExpressionPointer> summands{kernel};
  for (auto& [length, curve] : by_length) {
    if (summands.size() <= policy::most_curves) summands.push_back(make_term(std::move(curve)));
  }
  return combine(Expression::Kind::sum, summands);
}

}  // namespace

// Where y grows faster than the function, a line would turn one stray input into an absurd value.
ExpressionPointer with_drift(const ExpressionPointer& kernel, const Roles& roles,
                             const Heat& heat) {
  const Specification& specification = heat.specification;
  const Mean::Kind mean = specification.recipe.gp.mean.kind();
  if (mean == Mean::Kind::linear || mean == Mean::Kind::quadratic) return kernel;
  const Transform transform = specification.response.transform;
  const bool explodes = transform == Transform::log || transform == Transform::sqrt ||
                        specification.likelihood().traits.link == Link::log;
  const Inputs x = heat.sample_inputs();
  if (!explodes) return with_slopes(kernel, roles, x, std::nullopt);
  // On a place, slopes that fade would be just one more structure.
  const Roles others = without_place(roles, x);
  return with_slopes(kernel, others, x, policy::slope_reach * std::sqrt(others.numbers.size()));
}

void propose_slopes(const Heat& heat, const Enter& enter) {
  if (heat.trials.empty()) return;
  const ExpressionPointer level = heat.trials.front().kernel();
  const ExpressionPointer sloped = sloping(level, heat);
  if (sloped != level) enter(proposals_in(heat, {sloped}));
}

void propose_smoothness(const Heat& heat, const Enter& enter) {
  const Trial* smooth = heat.best_of(false);
  if (smooth == nullptr) return;
  const ExpressionPointer best = smooth->kernel();
  if (roles_in(*best).numbers.empty()) return;
  std::vector<ExpressionPointer> kernels;
  for (const std::string_view family : smoothnesses) {
    if (family != smooth->program()->leaves.front().family->name)
      kernels.push_back(with_smoothness(*best, family));
  }
  enter(proposals_in(heat, kernels));
}

void propose_variety(const Heat& heat, const Enter& enter) {
  if (heat.trials.empty()) return;
  const Trial& best = heat.trials.front();
  const Inputs x = heat.sample_inputs();
  const Roles roles = roles_in(*best.kernel());
  std::vector<ExpressionPointer> kernels;
  for (const Roles& other : {warped(roles, x), unwarped(roles)}) {
    if (other.numbers != roles.numbers) kernels.push_back(sloping(smooth_kernel(other), heat));
  }
  // Neighbours cannot stand for all rows under a sum of curves, and a place is not two inputs.
  if (roles.numbers.size() > 1 && !heat.learner.is_large(best) && !find_place(x.columns)) {
    const ExpressionPointer impartial = sloping(impartial_kernel(roles, x), heat);
    kernels.push_back(impartial);
    kernels.push_back(with_curves(impartial, best, x, heat.learner.scales().signal));
  }
  std::vector<Proposal> proposals = proposals_in(heat, kernels);
  // A class says too little to pick inputs by.
  if (roles.numbers.size() >= policy::fewest_selected_inputs &&
      heat.specification.response.classes.empty()) {
    const std::string_view family = best.program()->leaves.front().family->name;
    proposals.push_back(proposals_in(heat, {smooth_kernel(roles, family)}).front());
    proposals.back().selective = true;
  }
  enter(proposals);
}

}  // namespace kriga
