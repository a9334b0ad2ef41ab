#include "model/observations.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

void check_sizes(const Inputs& x, const ConstView& y, const Vector& y_error) {
  if (x.rows() == 0) throw DataError("the data has no rows");
  if (y.cols() == 0) throw DataError("there is no target column");
  if (y.rows() != x.rows()) {
    throw DataError(fmt::format("the inputs have {} rows, and y has {}", x.rows(), y.rows()));
  }
  if (y_error.size() > 0 && y_error.size() != x.rows()) {
    throw DataError(
        fmt::format("the inputs have {} rows, and y_error has {}", x.rows(), y_error.size()));
  }
}

void check_values(const Observations& rows) {
  // Variances and their inverses are squared on the way, and must stay within double precision.
  constexpr double largest = 1e70;
  for (Index i = 0; i < rows.size(); ++i) {
    if (!(std::abs(rows.y[i]) <= largest)) {
      throw DataError(fmt::format("{}, column '{}' is {}", row_name(rows.x, i), rows.target,
                                  std::isnan(rows.y[i])   ? "missing (NaN)"
                                  : std::isinf(rows.y[i]) ? "infinite"
                                                          : "beyond the limit of 1e70"));
    }
    if (rows.y_error.size() > 0 && !(rows.y_error[i] >= 0 && rows.y_error[i] <= largest)) {
      throw DataError(fmt::format("{}: y_error must be finite and not negative, and is {}",
                                  row_name(rows.x, i), rows.y_error[i]));
    }
  }
}

}  // namespace

Observations Observations::subset(const std::vector<Index>& rows) const {
  return {target, select_rows(x, rows), take_rows(y, rows),
          y_error.size() > 0 ? Vector(take_rows(y_error, rows)) : Vector()};
}

std::vector<Observations> split_targets(Inputs x, const Targets& y, const Vector& y_error) {
  check_sizes(x, y.values, y_error);
  if (!y.names.empty() && (std::ssize(y.names) != y.values.cols() ||
                           std::set(y.names.begin(), y.names.end()).size() != y.names.size())) {
    throw DataError(fmt::format("the {} targets need as many different names", y.values.cols()));
  }
  const Index count = y.values.cols();
  std::vector<Observations> targets;
  for (Index j = 0; j < count; ++j) {
    std::string name = !y.names.empty() ? y.names[j] : count == 1 ? "y" : fmt::format("y{}", j);
    Observations rows{std::move(name), {}, y.values.col(j), y_error};
    if (j + 1 < count) rows.x = x;
    if (j + 1 == count) std::swap(rows.x, x);
    if (count > 1 && rows.y.hasNaN()) {
      std::vector<Index> present;
      for (Index i = 0; i < rows.size(); ++i) {
        if (!std::isnan(rows.y[i])) present.push_back(i);
      }
      rows = rows.subset(present);
    }
    check_values(rows);
    targets.push_back(std::move(rows));
  }
  return targets;
}

Observations only_target(Inputs x, Vector y, const Vector& y_error) {
  check_sizes(x, y, y_error);
  Observations rows{"y", std::move(x), std::move(y), y_error};
  check_values(rows);
  return rows;
}

Vector modelled_values(const Observations& rows, Transform transform) {
  if (transform == Transform::none) return rows.y;
  Vector values =
      rows.y.unaryExpr([&scale = scale_of(transform)](double y) { return scale.forward(y); });
  for (Index i = 0; i < rows.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    throw DataError(fmt::format("{}, column '{}' is {}, and this model is of its logarithm",
                                row_name(rows.x, i), rows.target, rows.y[i]));
  }
  return values;
}

Merging merge_repeats(Dataset& data, const Observations& rows, Repeats repeats,
                      const Program& program) {
  if (repeats == Repeats::all_count) return {};
  Merging merging;
  if (repeats == Repeats::copies_merged) {
    Matrix sites(data.size(), rows.x.values.cols() + 1);
    sites << rows.x.values, data.error_variance;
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
    merging = merge_exact_repeats(sites, data.y, data.error_variance, rows.x);
  }
  if (std::ssize(merging.kept) == data.size()) return {};
  data = data.subset(merging.kept);
  return merging;
}

}  // namespace kriga
