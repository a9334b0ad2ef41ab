// One smooth term on all numbers: what every table starts with.

#include "automatic/column_forms.hpp"
#include "automatic/proposals.hpp"
#include "data/name_hints.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

void propose_start(const Heat& heat, const Enter& enter) {
  const Inputs& x = heat.specification.rows.x;
  Roles roles = roles_of(x.columns);
  // A sample may hold no two rows of one subject, and then only the name can tell.
  std::erase_if(roles.numbers, [&](const ColumnReference& column) {
    const Index j = position_of(column, x);
    const Vector values = x.values.col(j);
    const bool names = j != heat.learner.settings().time_column &&
                       hint_of(x.columns[j].name) == NameHint::identifier &&
                       (values.array() == values.array().round()).all() &&
                       2 * std::ssize(distinct(values)) <= values.size();
    if (names) roles.labels.push_back(column);
    return names;
  });
  const Roles even = warped(roles, heat.sample_inputs());
  enter(proposals_in(heat, {smooth_kernel(roles)}));
  if (even.numbers != roles.numbers) enter(proposals_in(heat, {smooth_kernel(even)}));
}

}  // namespace kriga
