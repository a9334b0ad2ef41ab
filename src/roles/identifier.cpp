#include "roles/identifier.hpp"

#include <algorithm>
#include <set>

#include "data/name_hints.hpp"
#include "data/place.hpp"

namespace kriga::table {
namespace {

struct NamingColumn {
  std::size_t column;
  bool is_hinted;
  bool may_name_rows;
  std::set<std::string> cells = {};
  std::set<std::pair<std::string, std::string>> cells_at_sites = {};
  bool is_short = true;  ///< Remarks are not.
};

std::set<std::size_t> positions_of(const Table& table, const std::vector<std::string>& names) {
  std::set<std::size_t> positions;
  for (const std::string& name : names) {
    if (const auto found = name.empty() ? std::nullopt : table.find(name)) positions.insert(*found);
  }
  return positions;
}

std::vector<NamingColumn> naming_columns(const Table& table, const Posterior& model,
                                         const Roles& roles) {
  std::vector<std::string> names = roles.targets;
  for (const Column& column : model.columns()) names.push_back(column.name);
  const FactColumns& facts = roles.facts;
  names.insert(names.end(), {facts.y_error, facts.sample_weight, facts.trials, facts.exposure,
                             facts.at_most, facts.at_least});
  const std::set<std::size_t> used = positions_of(table, names);
  const std::set<std::size_t> excluded = positions_of(table, roles.excluded);
  std::vector<NamingColumn> columns;
  for (std::size_t j = 0; j < table.width(); ++j) {
    const std::string& name = table.column_name(j);
    if (used.contains(j) || table.is_unnamed(j) || 10 * table.filled(j) < 9 * table.rows())
      continue;
    const bool is_hinted = !is_placeholder(name) && (hint_of(name) == NameHint::identifier ||
                                                     hint_of(name) == NameHint::counter);
    if (is_hinted || table.kind(j) == ColumnKind::label)
      columns.push_back({j, is_hinted, is_hinted || !excluded.contains(j)});
  }
  std::ranges::stable_sort(columns, {}, [&](const NamingColumn& one) {
    return hint_of(table.column_name(one.column)) != NameHint::identifier;
  });
  return columns;
}

}  // namespace

std::optional<std::size_t> find_identifier(Table& table, const Posterior& model,
                                           const Roles& roles) {
  constexpr std::size_t most_rows = 2000;
  constexpr std::size_t longest_name = 40;
  std::vector<NamingColumn> columns = naming_columns(table, model, roles);
  if (columns.empty()) return {};
  std::vector<std::size_t> coordinates;
  if (const auto place = find_place(model.columns())) {
    for (const Index j : {place->east, place->north})
      coordinates.push_back(table.require(model.columns()[j].name));
  }
  std::size_t rows = 0;
  std::set<std::string> sites;
  table.for_each_row([&](const Record& record) {
    if (rows == most_rows) return;
    ++rows;
    std::string site;
    for (const std::size_t j : coordinates) site.append(record.cells[j]).push_back(' ');
    sites.insert(site);
    for (NamingColumn& one : columns) {
      const std::string cell(record.cells[one.column]);
      one.is_short = one.is_short && cell.size() <= longest_name;
      one.cells.insert(cell);
      one.cells_at_sites.emplace(cell, site);
    }
  });
  for (const NamingColumn& one : columns) {
    const std::size_t count = one.cells.size();
    const bool names_rows = one.may_name_rows && 10 * count >= 9 * rows;
    const bool names_sites = count > 1 && 2 * count <= rows && count == sites.size() &&
                             count == one.cells_at_sites.size();
    if (one.is_short && (names_rows || names_sites)) return one.column;
  }
  return {};
}

std::map<Index, std::string> cells_by_line(Table& table, std::size_t column,
                                           const std::vector<Index>& lines) {
  std::map<Index, std::string> cells;
  table.for_each_row([&](const Record& record) {
    if (!record.cells[column].empty() && std::ranges::binary_search(lines, record.line))
      cells.emplace(record.line, record.cells[column]);
  });
  return cells;
}

}  // namespace kriga::table
