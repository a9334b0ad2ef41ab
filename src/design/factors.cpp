#include "design/factors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/equal_rows.hpp"
#include "data/inputs.hpp"
#include "data/names.hpp"
#include "design/policy.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

/// By name where both have names, and otherwise by position. Labels that `columns` lacks follow.
Inputs in_columns(const Inputs& x, const std::vector<Column>& columns, bool named,
                  std::string_view whose) {
  if (x.rows() == 0) return {Matrix(0, std::ssize(columns)), columns};
  const std::vector<std::string> given = names_of(x.columns);
  for (const Column& column : columns) {
    if (!named || given.empty() || std::ranges::count(given, column.name) > 0) continue;
    throw DataError(fmt::format("the {} lack the column '{}'{}", whose, column.name,
                                suggest(column.name, given)));
  }
  if ((!named || given.empty()) && x.values.cols() != std::ssize(columns)) {
    throw DataError(fmt::format("the {} have {} columns, and there are {} inputs", whose,
                                x.values.cols(), columns.size()));
  }
  for (Index j = 0; j < std::ssize(columns) && !given.empty(); ++j) {
    const Column& own = x.columns[named ? position_of(x.columns, columns[j].name) : j];
    if ((own.kind == ColumnKind::label) == (columns[j].kind == ColumnKind::label)) continue;
    throw DataError(fmt::format("the {} have {} in '{}', where {} expected", whose,
                                own.kind == ColumnKind::label ? "labels" : "numbers", own.name,
                                own.kind == ColumnKind::label ? "numbers are" : "labels are"));
  }
  Schema schema = schema_of({Matrix(0, std::ssize(columns)), columns});
  schema.named = named;
  try {
    return schema.match(x);
  } catch (const DataError& error) {
    throw DataError(fmt::format("the {}: {}", whose, error.what()));
  }
}

Matched from_space(const Inputs& x, std::vector<Factor> factors) {
  const bool named = !factors[0].name.empty();
  const bool borrows = !named && x.columns.size() == factors.size();
  std::vector<Column> columns;
  for (Factor& factor : factors) {
    if (factor.name.empty())
      factor.name = borrows ? x.columns[columns.size()].name : fmt::format("x{}", columns.size());
    if (position_of(columns, factor.name) < std::ssize(columns))
      throw UsageError(fmt::format("the space has '{}' twice", factor.name));
    columns.push_back({factor.name, factor.labels.empty() ? ColumnKind::number : ColumnKind::label,
                       factor.labels});
  }
  return {std::move(factors), in_columns(x, columns, named, "runs"), {}, {}};
}

Factor spanning(const Column& column, const Vector& values) {
  Factor factor{.name = column.name, .labels = column.labels};
  if (column.kind == ColumnKind::label) return factor;
  factor.low = values.minCoeff();
  factor.high = values.maxCoeff();
  if (factor.low == factor.high) factor.values = {factor.low};
  // The log scale must also leave the values nearer to the middle.
  const double middle = quantile(values, 0.5);
  factor.log = factor.low > 0 && factor.high >= policy::ratio_for_log * factor.low &&
               std::abs(std::log(middle / factor.low) / std::log(factor.high / factor.low) - 0.5) <
                   std::abs((middle - factor.low) / (factor.high - factor.low) - 0.5) / 2;
  return factor;
}

bool counts_runs(const Inputs& runs, Index j) {
  const auto values = runs.values.col(j).array();
  const Index steps = runs.rows() - 1;
  return runs.columns[j].kind == ColumnKind::number && steps >= policy::least_counted_steps &&
         (values.tail(steps) - values.head(steps) == 1).all();
}

Matched from_runs(const Inputs& x) {
  if (x.rows() == 0) throw UsageError("with no runs yet, give the space or the candidates");
  Matched matched{
      {}, checked(x), {}, {"the space is taken to be the ranges and labels of the runs"}};
  std::vector<Index> kept;
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (x.values.cols() < 2 || x.columns.empty() || !counts_runs(matched.runs, j)) {
      kept.push_back(j);
      continue;
    }
    matched.notes.push_back(
        fmt::format("'{}' only counts the runs; to vary it, give the space", x.columns[j].name));
  }
  if (!kept.empty()) matched.runs = select_columns(matched.runs, kept);
  for (Index j = 0; j < matched.runs.values.cols(); ++j) {
    matched.factors.push_back(spanning(matched.runs.columns[j], matched.runs.values.col(j)));
    if (matched.factors[j].values.empty()) continue;
    matched.notes.push_back(fmt::format("'{}' has not varied; give its range to have it explored",
                                        matched.factors[j].name));
  }
  return matched;
}

/// A label that is new in every row only names it.
bool is_identifier(const Inputs& candidates, Index j) {
  return candidates.columns[j].kind == ColumnKind::label && candidates.rows() > 1 &&
         std::ssize(distinct(candidates.values.col(j))) == candidates.rows();
}

Matched from_candidates(const Inputs& x, const Inputs& given) {
  if (given.rows() == 0) throw DataError("there are no candidates");
  const bool named = !x.columns.empty() && !given.columns.empty();
  const bool leads = x.values.cols() > 0 && (given.columns.empty() ? x.rows() > 0 : named);
  std::vector<Column> columns = schema_of(leads ? x : given).columns;
  for (Column& column : columns) {
    if (const Index j = position_of(given.columns, column.name); j < std::ssize(given.columns))
      column = given.columns[j];
  }
  Inputs candidates = in_columns(given, columns, named, "candidates");
  Inputs runs = in_columns(x, candidates.columns, named, "runs");
  std::vector<Index> kept;
  for (Index j = 0; j < std::ssize(columns); ++j) {
    if (!is_identifier(candidates, j)) kept.push_back(j);
  }
  // A name is of no use, unless it is what tells most of them apart.
  if (!kept.empty() &&
      2 * group_equal_rows(candidates.values(Eigen::all, kept)).count() > candidates.rows()) {
    candidates = select_columns(candidates, kept);
    runs = select_columns(runs, kept);
  }
  std::vector<Factor> factors;
  for (Index j = 0; j < candidates.values.cols(); ++j)
    factors.push_back(
        spanning(runs.columns[j], stack_rows(candidates.values.col(j), runs.values.col(j))));
  return {std::move(factors), std::move(runs), std::move(candidates), {}};
}

}  // namespace

Matched match_factors(const Inputs& x, const SuggestOptions& options) {
  if (!options.space.empty() && options.candidates)
    throw UsageError("give the space or the candidates, not both");
  if (options.candidates) return from_candidates(x, *options.candidates);
  return options.space.empty() ? from_runs(x) : from_space(x, options.space);
}

}  // namespace kriga::design
