// Where rows that are neighbours in one input share their misses, no gradient leads from a long
// length to the short one that they need. That input may vary fast, or its numbers may be names.

#include <algorithm>
#include <map>

#include "automatic/column_forms.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Of the first term, which is the smooth one; 0 for a longitude, which shares its latitude's.
double length_along(const Trial& trial, Index column) {
  for (const Axis& axis : trial.program()->leaves.front().axes) {
    if (axis.column == column) return trial.theta()[axis.length];
  }
  return 0;
}

ExpressionPointer fast_along(const Roles& roles, const ColumnReference& column, double length,
                             const Inputs& x) {
  Setting lengths = even_lengths(roles, x, policy::idle_length);
  for (Number& number : lengths.numbers) number.fixed = false;
  lengths.numbers[std::ranges::find(roles.numbers, column) - roles.numbers.begin()].value = length;
  return rewrite_terms(*smooth_kernel(roles), [&](Term term) {
    if (term.family->is_local) term.settings["length"] = lengths;
    return term;
  });
}

ExpressionPointer as_labels(Roles roles, ColumnReference column) {
  std::erase(roles.numbers, column);
  column.warp = {};
  roles.labels.push_back(std::move(column));
  return smooth_kernel(roles);
}

}  // namespace

void propose_detail(const Heat& heat, const Enter& enter) {
  const Inputs x = heat.sample_inputs();
  const auto best_roles = [&] { return roles_in(*heat.trials.front().kernel()); };
  if (heat.trials.empty() || heat.best_of(true) != nullptr || best_roles().numbers.size() < 2)
    return;
  const Trial first = heat.trials.front();
  const Moments others = heat.learner.criterion(first, true).cavities(first.ascent.z);
  if (others.mean.size() == 0) return;
  // Rows that tie in a column must not be in the order of anything else.
  const std::vector<Index> order = shuffled_rows(*heat.learner.sample());
  const Vector misses = take_rows(Vector(heat.learner.sample()->y - others.mean), order);

  struct Suspect {
    ColumnReference column;
    double length = 0;  ///< To start from, or 0.
    bool as_codes = false;
  };
  std::multimap<double, Suspect, std::greater<>> suspects;
  for (const ColumnReference& column : best_roles().numbers) {
    const Index j = position_of(column, x);
    if (x.columns[j].kind != ColumnKind::number || x.columns[j].coordinate != Coordinate::none)
      continue;
    const Vector values = values_of(column, x);
    const Detail detail = detail_along(take_rows(values, order), misses);
    const bool missed = detail.sds > policy::missed_detail_sds && detail.length > 0;
    const bool erratic = length_along(first, j) < policy::erratic_length * spread(values);
    const bool as_codes =
        (missed || erratic) && may_be_codes(heat.specification.rows.x.values.col(j));
    if (missed || as_codes)
      suspects.emplace(
          detail.sds,
          Suspect{column, missed && !find_place(x.columns) ? detail.length : 0, as_codes});
  }
  for (std::size_t count = 0; const auto& [sds, suspect] : suspects) {
    const Roles roles = best_roles();
    if (count++ == policy::most_detailed_columns || roles.numbers.size() < 2) break;
    std::vector<ExpressionPointer> kernels;
    if (suspect.length > 0) kernels.push_back(fast_along(roles, suspect.column, suspect.length, x));
    if (suspect.as_codes) kernels.push_back(as_labels(roles, suspect.column));
    enter(proposals_in(heat, kernels));
  }
}

}  // namespace kriga
