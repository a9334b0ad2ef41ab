#include "invert/request.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "data/names.hpp"
#include "kriga/error.hpp"

namespace kriga::inversion {

Matrix checked_observations(Matrix observed, const InvertOptions& options) {
  if (!(options.level > 0 && options.level < 1)) {
    throw UsageError(
        fmt::format("the level must lie between 0 and 1, as 0.95 does, and is {}", options.level));
  }
  if (options.candidates && !options.range.empty()) {
    throw UsageError("give a range or candidate points, not both");
  }
  if (!std::isfinite(options.floor.value_or(0))) throw UsageError("the floor must be finite");
  const Vector& errors = options.y_error;
  if (errors.size() > 0 && errors.size() != observed.rows()) {
    throw DataError(fmt::format("there are {} observations, and y_error has {}", observed.rows(),
                                errors.size()));
  }
  for (Index i = 0; i < observed.rows(); ++i) {
    if ((observed.row(i).array().abs() > 1e70).any()) {
      throw DataError(fmt::format("row {} of the observations is infinite, or beyond 1e70", i));
    }
    if (errors.size() > 0 && (errors[i] < 0 || errors[i] > 1e70)) {
      throw DataError(
          fmt::format("row {}: y_error must be finite and not negative, and is {}", i, errors[i]));
    }
  }
  if (options.floor) observed = observed.array().isNaN().select(*options.floor, observed);
  return observed;
}

double own_variance(const InvertOptions& options, Index row) {
  return options.y_error.size() > 0 ? options.y_error[row] * options.y_error[row]
                                    : std::numeric_limits<double>::quiet_NaN();
}

Box prior_box(const std::vector<Column>& columns, Box training, const InvertOptions& options) {
  for (const auto& [name, ends] : options.range) {
    const auto axis = static_cast<Index>(choose("input", name, names_of(columns)));
    if (!std::isfinite(ends.first - ends.second) || ends.first == ends.second) {
      throw UsageError(fmt::format("the range of '{}' needs two different, finite ends", name));
    }
    training.low[axis] = std::min(ends.first, ends.second);
    training.high[axis] = std::max(ends.first, ends.second);
  }
  for (Index axis = 0; axis < training.low.size(); ++axis) {
    if (training.low[axis] < training.high[axis]) continue;
    throw DataError(fmt::format("'{}' is the same in every training row, so it has no range",
                                columns[axis].name));
  }
  return training;
}

Matrix candidate_points(const Schema& schema, const InvertOptions& options) {
  if (options.candidates->rows() == 0) throw DataError("there are no candidate points");
  return schema.match(*options.candidates).values;
}

}  // namespace kriga::inversion
