#include "roles/observations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cell/codes.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "roles/limits.hpp"

namespace kriga::table {
namespace {

/// The facts that are numbers.
struct NumericFact {
  std::string_view role;
  std::string FactColumns::*column;
  Vector RowFacts::*values;
  bool may_be_blank = false;

  bool is_lacking(const RowFacts& facts, Index row) const {
    return !may_be_blank && (facts.*values).size() > 0 && std::isnan((facts.*values)[row]);
  }
};

constexpr auto numeric_facts = std::to_array<NumericFact>(
    {{"the error bar", &FactColumns::y_error, &RowFacts::y_error, /*may_be_blank=*/true},
     {"the weight", &FactColumns::sample_weight, &RowFacts::sample_weight},
     {"the trials", &FactColumns::trials, &RowFacts::trials},
     {"the exposure", &FactColumns::exposure, &RowFacts::exposure}});

TargetRules rules_for(const Table& table, const Selection& selection, std::size_t target) {
  return {.purpose = selection.purpose,
          .response = selection.responses.empty() ? Response() : selection.responses[target],
          .declared_labels = table.is_declared_labels(table.require(selection.targets[target])),
          .has_floor = selection.floor.has_value()};
}

bool has_target(const Observations& data, Index row) {
  return data.y.values.cols() == 0 || !data.y.values.row(row).array().isNaN().all();
}

template <typename Values>
void keep_rows(Values& values, const std::vector<bool>& kept, Index count) {
  if (values.rows() == 0) return;
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index from = 0, to = 0; from < values.rows(); ++from) {
      if (kept[from]) values(to++, j) = values(from, j);
    }
  }
  values.conservativeResize(count, values.cols());
}

void note_left_out(const Table& table, const std::string& column, std::string_view why) {
  table.options().note(
      fmt::format("{}: column {} is not an input, since {}", table.name(), shown(column), why));
}

void drop_incomplete(Observations& data, const Table& table, const FactColumns& columns) {
  const Index rows = data.x.rows();
  std::vector<bool> kept(rows);
  std::vector<Index> dropped;
  std::set<std::string> lacking;
  for (Index i = 0; i < rows; ++i) {
    kept[i] = has_target(data, i) && data.has_input(i) && !data.lacks_fact(i);
    if (kept[i]) continue;
    dropped.push_back(data.x.lines[i]);
    if (!has_target(data, i)) lacking.insert(data.y.names.begin(), data.y.names.end());
    for (const NumericFact& fact : numeric_facts) {
      if (fact.is_lacking(data.facts, i)) lacking.insert(columns.*fact.column);
    }
    for (Index j = 0; j < data.needed() && !data.has_input(i); ++j)
      lacking.insert(data.x.columns[j].name);
  }
  if (dropped.empty()) return;

  const std::string names = shown(std::vector(lacking.begin(), lacking.end()));
  const Index count = rows - std::ssize(dropped);
  if (count == 0) {
    throw DataError(fmt::format("{}: every row has a missing value, in {}", table.name(), names));
  }
  table.options().note(fmt::format("{}: left out {} of {} rows for a missing value in {}: {}",
                                   table.name(), dropped.size(), rows, names, line_list(dropped)));
  keep_rows(data.x.values, kept, count);
  keep_rows(data.y.values, kept, count);
  for (const NumericFact& fact : numeric_facts) keep_rows(data.facts.*fact.values, kept, count);
  keep_rows(data.facts.at_most, kept, count);
  keep_rows(data.facts.at_least, kept, count);
  keep_rows(data.facts.y_gradient.values, kept, count);
  std::erase_if(data.x.lines,
                [&](Index line) { return std::ranges::binary_search(dropped, line); });
}

/// Gives each column of the table at most one role.
class Casting {
 public:
  explicit Casting(const Table& table) : table_(table), roles_(table.width()) {}

  std::size_t give(const std::string& name, std::string_view role) {
    const std::size_t column = table_.require(name);
    if (!is_free(column)) {
      throw UsageError(fmt::format("column {} is given as {} and again as {}", shown(name),
                                   roles_[column], role));
    }
    roles_[column] = role;
    return column;
  }
  bool is_free(std::size_t column) const { return roles_[column].empty(); }

 private:
  const Table& table_;
  std::vector<std::string_view> roles_;
};

std::vector<Column> unnamed_inputs(const Table& table, const Casting& casting, Index observed) {
  const auto is_open = [&](std::size_t j) { return casting.is_free(j) && !table.is_fixed(j); };
  std::set<std::size_t> clocks;
  for (std::size_t j = 0; j < table.width(); ++j) {
    if (const auto clock = is_open(j) ? table.clock_of(j) : std::nullopt) clocks.insert(*clock);
  }
  std::vector<Column> inputs;
  for (std::size_t j = 0; j < table.width(); ++j) {
    if (!is_open(j) || clocks.contains(j)) continue;
    const std::string& name = table.column_name(j);
    if (table.is_unnamed(j)) {
      if (table.filled(j) > 0) note_left_out(table, name, "it has no name; --x can name it");
    } else if (2 * table.filled(j) < observed || table.filled(j) == 0) {
      note_left_out(table, name,
                    table.filled(j) == 0 ? "it is empty" : "it is mostly empty; --x can name it");
    } else {
      inputs.push_back({name, table.kind(j)});
    }
  }
  return inputs;
}

/// The whole time takes the place of the first of its parts, unless it has a role already.
void join_date_parts(const Table& table, const Casting& casting, std::vector<Column>& inputs) {
  if (!table.split_date()) return;
  const std::vector<std::size_t> parts = table.split_date()->columns();
  const std::size_t joined = table.width() - 1;
  const auto is_part = [&](const Column& input) {
    const std::size_t j = table.require(input.name);
    return j == joined ? casting.is_free(j) : std::ranges::count(parts, j) > 0;
  };
  const auto first = std::ranges::find_if(inputs, is_part) - inputs.begin();
  if (std::erase_if(inputs, is_part) > 0 && casting.is_free(joined) && !table.is_fixed(joined))
    inputs.insert(inputs.begin() + first, {std::string(joined_name), ColumnKind::time});
}

/// An error bar of 5% beside 2.4 ms is not one of 5 ms.
void check_error_unit(const Table& table, const Selection& selection) {
  if (selection.facts.y_error.empty()) return;
  const std::size_t column = table.require(selection.facts.y_error);
  const std::string unit = table.cells(column).unit();
  const auto has_it = [&](const std::string& name) {
    return table.unit(table.require(name)) == unit;
  };
  const auto is_it = [&](const auto& entry) { return entry.second == unit; };
  if (unit.empty() || std::ranges::any_of(selection.targets, has_it) ||
      std::ranges::any_of(table.options().known.units, is_it))
    return;
  throw DataError(fmt::format("{} is in {}, and its target is not. Write them in one unit",
                              table.place(column).column, shown(unit)));
}

}  // namespace

bool Observations::lacks_fact(Index row) const {
  return std::ranges::any_of(numeric_facts,
                             [&](const NumericFact& fact) { return fact.is_lacking(facts, row); });
}

std::vector<Response> responses_of(const Posterior& model,
                                   const std::vector<std::string>& targets) {
  std::vector<Response> responses;
  for (const std::string& name : targets) responses.push_back(model.target(name).response());
  return responses;
}

Observations read(Table& table, const Selection& selection) {
  check_error_unit(table, selection);
  Observations data;
  data.x.columns = selection.inputs;
  for (const Column& column : selection.optional) {
    if (table.find(column.name)) data.x.columns.push_back(column);
  }
  data.optional = std::ssize(data.x.columns) - std::ssize(selection.inputs);
  const std::size_t width = data.x.columns.size() + selection.targets.size() + 1;
  require_memory(sizeof(double) * static_cast<double>(table.rows() * width),
                 "reading " + table.name());
  data.x.values.resize(table.rows(), std::ssize(data.x.columns));
  data.y.values.resize(table.rows(), std::ssize(selection.targets));
  data.y.names = selection.targets;

  std::vector<Table::Request> requests;
  for (Index j = 0; j < data.x.values.cols(); ++j) {
    requests.push_back({data.x.columns[j], &data.x.values(0, j), /*optional=*/j >= data.needed()});
  }
  for (Index j = 0; j < data.y.values.cols(); ++j) {
    const std::size_t column = table.require(selection.targets[j]);
    const TargetRules rules = rules_for(table, selection, j);
    const bool has_classes = check_target(table.cells(column), table.place(column), rules);
    requests.push_back(
        {.column = {selection.targets[j], has_classes ? ColumnKind::label : ColumnKind::number},
         .values = &data.y.values(0, j),
         .measured = has_classes ? std::nullopt : std::optional(rules.response)});
  }
  for (const NumericFact& fact : numeric_facts) {
    if ((selection.facts.*fact.column).empty()) continue;
    Vector& values = data.facts.*fact.values;
    values.resize(table.rows());
    requests.push_back({{selection.facts.*fact.column}, values.data()});
  }
  KnownSlopes& slopes = data.facts.y_gradient;
  if (const auto& columns = selection.facts.y_gradient; !columns.empty())
    slopes.values.resize(table.rows(), std::ssize(columns));
  for (const auto& [input, column] : selection.facts.y_gradient) {
    requests.push_back({{column}, &slopes.values(0, std::ssize(slopes.inputs))});
    slopes.inputs.push_back(input);
  }
  data.x.lines = table.read(requests);
  for (Index j = 0; j < data.x.values.cols(); ++j)
    data.x.columns[j] = std::move(requests[j].column);

  data.y.classes.resize(selection.targets.size());
  for (Index j = 0; j < data.y.values.cols(); ++j) {
    const Table::Request& target = requests[data.x.values.cols() + j];
    if (target.column.kind != ColumnKind::label) continue;
    data.y.classes[j] = settle_classes(std::span(target.values, table.rows()), target.column.labels,
                                       rules_for(table, selection, j),
                                       table.place(table.require(target.column.name)),
                                       table.options().note, data.x.lines);
  }
  read_limits(table, selection, data);
  return data;
}

Provenance provenance_of(const Table& table, const Observations& data, const Roles& roles) {
  const FactColumns& facts = roles.facts;
  Provenance result{.missing = table.options().missing,
                    .decimal_comma = table.has_decimal_comma(),
                    .floor = roles.floor,
                    .floored = data.floored,
                    .facts = facts};
  const auto add_unit = [&](const std::string& name) {
    if (const std::string unit = table.unit(table.require(name)); !unit.empty())
      result.units[name] = unit;
  };
  std::ranges::for_each(data.y.names, add_unit);
  for (const NumericFact& fact : numeric_facts) {
    if (!(facts.*fact.column).empty()) add_unit(facts.*fact.column);
  }
  for (const auto& [input, column] : facts.y_gradient) add_unit(column);
  for (const Column& column : data.x.columns) {
    add_unit(column.name);
    if (column.kind != ColumnKind::time) continue;
    const std::size_t position = table.require(column.name);
    result.times[column.name] = table.spelling(position);
    if (std::string pattern = table.cells(position).times().pattern(table.options());
        !pattern.empty())
      result.time_patterns[column.name] = std::move(pattern);
    if (table.is_joined(position)) {
      for (const auto& part : table.split_date()->parts)
        result.date_parts[std::string(joined_name)].push_back(part ? table.column_name(*part) : "");
      // A later table may have whole days in place of all parts but this one.
      if (const auto hour = table.split_date()->parts[SplitDate::hour])
        result.clocks[column.name] = table.column_name(*hour);
    }
    if (!table.has_whole_days(position)) continue;
    const auto clock = table.clock_of(position);
    result.clocks[column.name] = clock ? table.column_name(*clock) : "";
  }
  return result;
}

void keep_observed(Observations& data, const Table& table, const Selection& selection,
                   const Posterior* model) {
  drop_incomplete(data, table, selection.facts);
  std::vector<double> real = table.options().real;
  if (selection.floor) real.push_back(*selection.floor);
  refuse_missing_codes(data.x, data.y, data.facts, real, model, table.name());
}

Observations read_training(Table& table, const Roles& roles) {
  Casting casting(table);
  Index observed = 0;
  for (const std::string& name : roles.targets) {
    observed = std::max(observed, table.filled(casting.give(name, "a target")));
  }
  const FactColumns& facts = roles.facts;
  for (const NumericFact& fact : numeric_facts) {
    if (!(facts.*fact.column).empty()) casting.give(facts.*fact.column, fact.role);
  }
  if (!facts.at_most.empty()) casting.give(facts.at_most, "the flag for at most");
  if (!facts.at_least.empty()) casting.give(facts.at_least, "the flag for at least");
  for (const auto& [input, column] : facts.y_gradient) casting.give(column, "a slope");
  for (const std::string& name : roles.excluded) casting.give(name, "excluded");

  const Response implied{!facts.trials.empty()     ? "binomial"
                         : !facts.exposure.empty() ? "poisson"
                                                   : roles.likelihood};
  Selection selection{.targets = roles.targets,
                      .responses = std::vector(roles.targets.size(), implied),
                      .purpose = Purpose::fit,
                      .facts = facts,
                      .floor = roles.floor};
  std::vector<Column>& inputs = selection.inputs;
  for (const std::string& name : roles.inputs) {
    inputs.push_back({name, table.kind(casting.give(name, "an input"))});
  }
  const auto part_of_place = [&](const std::string& name) -> Column& {
    const auto input = std::ranges::find_if(inputs, [&](const Column& column) {
      return table.require(column.name) == table.require(name) &&
             column.kind != ColumnKind::latitude && column.coordinate == Coordinate::none;
    });
    if (input != inputs.end()) return *input;
    casting.give(name, "an input");
    return inputs.emplace_back(Column{name});
  };
  for (std::size_t k = 0; k < roles.lat_lon.size(); ++k)
    part_of_place(roles.lat_lon[k]).kind = k == 0 ? ColumnKind::latitude : ColumnKind::longitude;
  for (std::size_t k = 0; k < roles.coords.size(); ++k) {
    Column& column = part_of_place(roles.coords[k]);
    column.kind = ColumnKind::number;
    column.coordinate = std::array{Coordinate::east, Coordinate::north, Coordinate::depth}.at(k);
  }
  if (roles.inputs.empty()) {
    std::ranges::move(unnamed_inputs(table, casting, observed), std::back_inserter(inputs));
  }
  join_date_parts(table, casting, inputs);
  if (inputs.empty()) throw DataError(table.name() + " has no column left to be an input");

  Observations data = read(table, selection);
  keep_observed(data, table, selection, nullptr);
  return data;
}

}  // namespace kriga::table
