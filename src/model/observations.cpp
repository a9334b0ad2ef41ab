#include "model/observations.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

#include "kriga/error.hpp"
#include "model/known_slopes.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

// Variances and their inverses are squared on the way, and must stay within double precision.
constexpr double largest = 1e70;

void check_sizes(const Inputs& x, const ConstView& y, const RowFacts& facts) {
  if (x.rows() == 0) throw DataError("the data has no rows");
  if (y.cols() == 0) throw DataError("there is no target column");
  if (y.rows() != x.rows()) {
    throw DataError(fmt::format("the inputs have {} rows, and y has {}", x.rows(), y.rows()));
  }
  for_each_fact(
      [&](const char* name, const auto& values) {
        if (values.size() == 0) return;
        if (values.rows() != x.rows()) {
          throw DataError(
              fmt::format("the inputs have {} rows, and {} has {}", x.rows(), name, values.rows()));
        }
        if (values.cols() != 1 && values.cols() != y.cols()) {
          throw DataError(
              fmt::format("y has {} columns, and {} has {}", y.cols(), name, values.cols()));
        }
      },
      facts);
}

/// Without the rows that say nothing: of no weight, with no trials or exposure and so no count, or,
/// if it may be missing, without the target.
Observations counted(Observations rows, bool may_be_missing) {
  rows.facts.y_gradient = checked_slopes(std::move(rows.facts.y_gradient), rows.x);
  const Vector& weights = rows.facts.sample_weight;
  const Vector& sizes = sizes_of(rows.facts);
  if ((may_be_missing && rows.y.hasNaN()) || (weights.array() == 0).any() ||
      (sizes.array() == 0).any()) {
    std::vector<Index> present;
    for (Index i = 0; i < rows.size(); ++i) {
      const bool absent = (may_be_missing && std::isnan(rows.y[i])) ||
                          (sizes.size() > 0 && sizes[i] == 0 && rows.y[i] == 0);
      if (!absent && (weights.size() == 0 || weights[i] != 0)) present.push_back(i);
    }
    rows = named_as_given(std::move(rows));
    rows = rows.subset(present);
    keep_slopes_of_inputs(rows);
  }
  const auto classes = static_cast<double>(rows.classes.size());
  for (Index i = 0; i < rows.size(); ++i) {
    const double y = rows.y[i];
    if (std::abs(y) <= largest && (classes == 0 || (y >= 0 && y < classes && y == std::floor(y))))
      continue;
    throw DataError(fmt::format("{}, column '{}' is {}", row_name(rows.x, i), rows.target,
                                std::isnan(y)   ? "missing (NaN)"
                                : std::isinf(y) ? "infinite"
                                : classes > 0   ? "the position of no class"
                                                : "beyond the limit of 1e70"));
  }
  check_facts(rows.facts, rows.x, rows.size());
  if (rows.facts.at_most.isZero(0)) rows.facts.at_most = {};
  if (rows.facts.at_least.isZero(0)) rows.facts.at_least = {};
  return rows;
}

}  // namespace

RowFacts subset_of(const RowFacts& facts, const std::vector<Index>& rows) {
  RowFacts some;
  for_each_fact(
      [&](const char* /*name*/, auto& part, const auto& all) {
        if (all.size() > 0) part = take_rows(all, rows);
      },
      some, facts);
  if (has_slopes(facts))
    some.y_gradient = {take_rows(facts.y_gradient.values, rows), facts.y_gradient.inputs};
  return some;
}

int side_of(const RowFacts& facts, Index row) {
  const auto flagged = [&](const Matrix& flags) { return flags.size() > 0 && flags(row, 0) != 0; };
  return flagged(facts.at_most) ? -1 : flagged(facts.at_least) ? 1 : 0;
}

void check_facts(const RowFacts& facts, const Inputs& x, Index rows) {
  const auto require = [&](const char* name, const auto& values, const char* what,
                           const auto& holds) {
    if (values.size() > 0 && values.size() != rows) {
      throw DataError(fmt::format("there are {} rows, and {} has {}", rows, name, values.size()));
    }
    for (Index i = 0; i < values.size(); ++i) {
      if (holds(values(i))) continue;
      throw DataError(
          fmt::format("{}: {} must be {}, and is {}", row_name(x, i), name, what, values(i)));
    }
  };
  const auto is_size = [](double value) { return value >= 0 && value <= largest; };
  const auto is_flag = [](double value) { return value == 0 || value == 1; };
  require("y_error", facts.y_error, "finite and not negative",
          [&](double value) { return is_size(value) || std::isnan(value); });
  require("the weight", facts.sample_weight, "finite and not negative", is_size);
  require("trials", facts.trials, "a whole number from 1 to 1e12",
          [](double value) { return value >= 1 && value <= 1e12 && value == std::floor(value); });
  require("the exposure", facts.exposure, "finite and above 0",
          [&](double value) { return is_size(value) && value > 0; });
  require("at_most", facts.at_most, "0 or 1", is_flag);
  require("at_least", facts.at_least, "0 or 1", is_flag);
  for (Index i = 0; i < std::min(facts.at_most.size(), facts.at_least.size()); ++i) {
    if (facts.at_most(i) * facts.at_least(i) == 0) continue;
    throw DataError(
        fmt::format("{} is flagged both as at most and as at least its value", row_name(x, i)));
  }
}

Observations Observations::subset(const std::vector<Index>& rows) const {
  Gaps some{.cells = {}, .offsets = gaps.offsets};
  for (const auto& [name, missing] : gaps.cells) {
    if (missing(rows).any()) some.cells[name] = missing(rows);
  }
  if (gaps.shift.size() > 0) some.shift = gaps.shift(rows);
  if (gaps.variance.size() > 0) some.variance = gaps.variance(rows);
  return {target,  select_rows(x, rows), take_rows(y, rows), subset_of(facts, rows),
          classes, std::move(some)};
}

Inputs Observations::given_inputs() const {
  Inputs given = x;
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (const auto found = gaps.cells.find(x.columns[j].name); found != gaps.cells.end())
      given.values(where(found->second), j).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  return given;
}

Vector Observations::gap_shares() const {
  Vector counts;
  for (const Column& column : x.columns) {
    const auto found = gaps.cells.find(column.name);
    if (found == gaps.cells.end()) continue;
    if (counts.size() == 0) counts.setZero(size());
    counts.array() += found->second.cast<double>();
  }
  return counts / static_cast<double>(x.values.cols());
}

Observations named_as_given(Observations rows) {
  for (Index i = std::ssize(rows.x.lines); i < rows.size(); ++i) rows.x.lines.push_back(-1 - i);
  return rows;
}

std::vector<Observations> split_targets(Inputs x, const Targets& y, const RowFacts& facts) {
  check_sizes(x, y.values, facts);
  const Index count = y.values.cols();
  if (!y.names.empty() && (std::ssize(y.names) != count ||
                           std::set(y.names.begin(), y.names.end()).size() != y.names.size())) {
    throw DataError(fmt::format("the {} targets need as many different names", count));
  }
  if (!y.classes.empty() && std::ssize(y.classes) != count) {
    throw DataError(fmt::format("the {} targets need as many lists of classes", count));
  }
  if (count > 1 && has_slopes(facts))
    throw UsageError(fmt::format("y_gradient is of one target, and there are {}", count));
  std::vector<Observations> targets;
  for (Index j = 0; j < count; ++j) {
    std::string name = !y.names.empty() ? y.names[j] : count == 1 ? "y" : fmt::format("y{}", j);
    Observations rows{std::move(name), {}, y.values.col(j)};
    for_each_fact(
        [&](const char* /*name*/, auto& own, const auto& all) {
          if (all.size() > 0) own = all.col(all.cols() > 1 ? j : 0);
        },
        rows.facts, facts);
    rows.facts.y_gradient = facts.y_gradient;
    if (!y.classes.empty()) rows.classes = y.classes[j];
    if (j + 1 < count) rows.x = x;
    if (j + 1 == count) std::swap(rows.x, x);
    targets.push_back(counted(std::move(rows), true));
  }
  return targets;
}

Observations only_target(Inputs x, Vector y, RowFacts facts) {
  check_sizes(x, y, facts);
  return counted({"y", std::move(x), std::move(y), std::move(facts)}, false);
}

Merging merge_repeats(Dataset& data, const Observations& rows, Repeats repeats,
                      const Program& program) {
  if (repeats == Repeats::all_count) return {};
  // A gap makes a row differ from whole ones, as an error bar does.
  Vector bars = data.error_variance;
  if (const Vector shares = rows.gap_shares(); shares.size() > 0) bars += shares;
  Merging merging;
  if (repeats == Repeats::copies_merged) {
    // Rows that differ in their weight are no copies.
    const Vector& weights = rows.facts.sample_weight;
    Matrix sites(data.size(), rows.x.values.cols() + 3);
    sites << rows.x.values, bars, (weights.size() > 0 ? weights : Vector::Ones(data.size())),
        Vector::NullaryExpr(data.size(), [&](Index i) { return side_of(rows.facts, i); });
    merging = merge_copies(sites, rows.y);
  } else {
    Matrix sites = Matrix::Zero(data.size(), data.x.cols() + data.basis.cols());
    sites.rightCols(data.basis.cols()) = data.basis;
    for (const Leaf& leaf : program.leaves) {
      for (const Axis& axis : leaf.axes) {
        sites.col(axis.column) = data.x.col(axis.column);
        if (axis.longitude >= 0) sites.col(axis.longitude) = data.x.col(axis.longitude);
      }
    }
    merging = merge_exact_repeats(sites, data.y, bars, rows.x);
  }
  if (std::ssize(merging.kept) == data.size()) return {};
  data = data.subset(merging.kept);
  return merging;
}

}  // namespace kriga
