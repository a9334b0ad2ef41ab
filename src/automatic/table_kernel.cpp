#include "automatic/table_kernel.hpp"

#include <algorithm>

#include "numeric/statistics.hpp"

namespace kriga {

Roles roles_of(const std::vector<Column>& columns) {
  Roles roles;
  for (const Column& column : columns)
    (column.kind == ColumnKind::label ? roles.labels : roles.numbers).emplace_back(column.name);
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
  for (const ColumnReference& column : roles.numbers) {
    const double size = spread(values_of(column, x));
    lengths.numbers.push_back({.value = factor * (size > 0 ? size : 1), .fixed = true});
  }
  return lengths;
}

ExpressionPointer with_slopes(const ExpressionPointer& kernel, const Inputs& x,
                              std::optional<double> reach) {
  Roles roles = roles_in(*kernel);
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
