#include "assess/steps.hpp"

#include <algorithm>

#include "kernel/families/step.hpp"
#include "learn/staircase.hpp"

namespace kriga {
namespace {

/// Whether the user's kernel gave the places of its term of this number.
bool were_given(const Specification& specification, Index leaf) {
  bool given = false;
  if (const std::optional<Kernel>& kernel = specification.recipe.gp.kernel) {
    for_each_term(*kernel->root(), [&, index = Index(0)](const Term& term) mutable {
      if (index++ == leaf) given = term.find("at") != nullptr;
    });
  }
  return given;
}

}  // namespace

std::vector<Step> measure_steps(const Changes& changes) {
  const Model& model = changes.model();
  const Hyperparameters& at = model.members().front()->at();
  std::vector<Step> steps;
  for (const Index leaf : added_steps(*at.program)) {
    const Index column = at.program->leaves[leaf].axes.front().column;
    if (column >= changes.inputs().cols()) continue;
    const std::optional<Staircase> stairs =
        Staircase::of(model.problem(), at.theta, at.stand_ins.get(), column, leaf);
    if (!stairs) continue;
    const Eigen::ArrayXd values = changes.inputs().col(column);
    const std::vector<double> places = stairs->places();
    // On a curved scale a jump is told at its own level, which is so far above the rows' average.
    double level = 0;
    for (Index k = 0; k < stairs->size(); ++k)
      level -= stairs->jump(k).mean * (values >= places[k]).cast<double>().mean();
    Index previous = -1;
    for (const double place : places_of(at.program->leaves[leaf])) {
      const Index k = stairs->step_at(place).value_or(previous);
      if (k == std::exchange(previous, k)) continue;
      const Normal jump = stairs->jump(k);
      const auto [size, lower, upper] = changes.in_units_of_y(jump, 1, level + jump.mean / 2);
      level += jump.mean;
      Step step{.input = changes.columns()[column].name,
                .dated = changes.columns()[column].kind == ColumnKind::time,
                .at = place,
                .earliest = place,
                .latest = place,
                .size = size,
                .lower = lower,
                .upper = upper,
                .percent = changes.in_percent()};
      if (!were_given(model.specification(), leaf)) {  // Each is the first row at the new level.
        const PlaceLaw law = stairs->place_law(k);
        const auto row_after = [&](double x) { return *std::ranges::lower_bound(law.ends, x); };
        step.at = row_after(place);
        step.earliest = std::min(row_after(law.quantile(0.025)), step.at);
        step.latest = std::max(row_after(law.quantile(0.975)), step.at);
      }
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

}  // namespace kriga
