#include "automatic/table_kernel.hpp"

#include <algorithm>

#include "automatic/policy.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

Roles roles_of(const std::vector<Column>& columns) {
  Roles roles;
  const std::optional<Place> place = find_place(columns);
  std::vector<Index> order = place && !place->on_sphere ? place->columns() : std::vector<Index>();
  for (Index j = 0, first = std::ssize(order); j < std::ssize(columns); ++j) {
    if (first == 0 || !place->contains(j)) order.push_back(j);
  }
  for (const Index j : order)
    (columns[j].kind == ColumnKind::label ? roles.labels : roles.numbers)
        .emplace_back(columns[j].name);
  return roles;
}

Roles roles_in(const Expression& kernel) {
  Roles roles;
  for_each_term(kernel, [&](const Term& term) {
    if (term.family->is_local && roles.numbers.empty()) roles.numbers = term.columns;
    if (term.family->compares_labels && std::ranges::count(roles.labels, term.columns.front()) == 0)
      roles.labels.push_back(term.columns.front());
  });
  return roles;
}

Index position_of(const ColumnReference& column, const Inputs& x) {
  return std::ranges::find(x.columns, std::get<std::string>(column.column), &Column::name) -
         x.columns.begin();
}

Vector values_of(const ColumnReference& column, const Inputs& x) {
  return column.warp.apply(x.values.col(position_of(column, x)));
}

Roles without_place(Roles roles, const Inputs& x) {
  const std::optional<Place> place = find_place(x.columns);
  std::erase_if(roles.numbers, [&](const ColumnReference& column) {
    return place && place->contains(position_of(column, x));
  });
  return roles;
}

bool is_squarish(const Place& place, const Inputs& x) {
  const double east = spread(x.values.col(place.east));
  const double north = spread(x.values.col(place.north));
  return std::max(east, north) < policy::like_sizes * std::min(east, north);
}

ExpressionPointer smooth_kernel(const Roles& roles, std::string_view family) {
  std::vector<ExpressionPointer> factors;
  std::vector<ExpressionPointer> summands;
  if (!roles.numbers.empty())
    factors.push_back(make_term({.family = find_family(family), .columns = roles.numbers}));
  for (const ColumnReference& label : roles.labels) {
    Term term{.family = find_family("category"), .columns = {label}};
    factors.push_back(make_term(term));
    term.settings["correlation"] = setting_of(0, true);
    summands.push_back(make_term(term));
  }
  if (!roles.numbers.empty() || factors.size() > 1)
    summands.insert(summands.begin(), combine(Expression::Kind::product, factors));
  return combine(Expression::Kind::sum, summands);
}

Setting even_lengths(const Roles& roles, const Inputs& x, double factor) {
  Setting lengths{.list = roles.numbers.size() > 1};
  const std::optional<Place> place = find_place(x.columns);
  const bool round = place && !place->on_sphere && is_squarish(*place, x);
  for (const ColumnReference& column : roles.numbers) {
    const Index j = position_of(column, x);
    const double size =
        round && (j == place->east || j == place->north)
            ? std::sqrt(spread(x.values.col(place->east)) * spread(x.values.col(place->north)))
            : spread(values_of(column, x));
    lengths.numbers.push_back({.value = factor * (size > 0 ? size : 1), .fixed = true});
  }
  return lengths;
}

ExpressionPointer with_slopes(const ExpressionPointer& kernel, Roles roles, const Inputs& x,
                              std::optional<double> reach) {
  // A place is on a sphere, where no line runs.
  std::erase_if(roles.numbers, [&](const ColumnReference& column) {
    return x.columns[position_of(column, x)].kind != ColumnKind::number;
  });
  if (roles.numbers.empty()) return kernel;
  Term line{.family = find_family(reach ? "rbf" : "linear"), .columns = roles.numbers};
  line.settings["length"] = even_lengths(roles, x, reach.value_or(1));
  return combine(Expression::Kind::sum, {kernel, make_term(std::move(line))});
}

ExpressionPointer with_smoothness(const Expression& kernel, std::string_view family) {
  return rewrite_terms(kernel, [&](Term term) {
    const Setting* length = term.find("length");
    if (term.family->is_local && (length == nullptr || !length->numbers.front().fixed))
      term.family = find_family(family);
    return term;
  });
}

}  // namespace kriga
