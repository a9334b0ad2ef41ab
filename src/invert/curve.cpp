#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "invert/density.hpp"
#include "invert/request.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace inversion {
namespace {

/// x, mean and sd, by ascending x.
Matrix sorted_knots(const Curve& curve, const Inputs& x) {
  if (x.values.cols() != 1 || x.columns.front().kind == ColumnKind::label) {
    throw DataError("a curve has one input, of numbers or dates");
  }
  if (x.rows() < 2 || curve.mean.size() != x.rows() || curve.sd.size() != x.rows()) {
    throw DataError("a curve needs a mean and an sd at each of at least two points");
  }
  const std::vector<Index> order = sorted_order(x.values);
  Matrix knots(x.rows(), 3);
  for (Index i = 0; i < x.rows(); ++i) {
    const Index row = order[i];
    knots.row(i) << x.values(row, 0), curve.mean[row], curve.sd[row];
    if (!knots.row(i).allFinite() || knots(i, 2) < 0) {
      throw DataError(fmt::format(
          "{} of the curve needs a finite mean and an sd that is not negative", row_name(x, row)));
    }
    if (i > 0 && knots(i, 0) == knots(i - 1, 0)) {
      throw DataError(
          fmt::format("{} and {} of the curve have the same input; fit a model to "
                      "measurements",
                      row_name(x, order[i - 1]), row_name(x, row)));
    }
  }
  return knots;
}

Forecast interpolate(const Matrix& knots, const Matrix& points) {
  const double* first = knots.data();
  Forecast forecast{Matrix(points.rows(), 1), Matrix(points.rows(), 1)};
  for (Index i = 0; i < points.rows(); ++i) {
    const double x = points(i, 0);
    const Index k = std::upper_bound(first + 1, first + knots.rows() - 1, x) - first;
    const double share = (x - first[k - 1]) / (first[k] - first[k - 1]);
    forecast.mean(i, 0) = std::lerp(knots(k - 1, 1), knots(k, 1), share);
    forecast.variance(i, 0) = std::pow(std::lerp(knots(k - 1, 2), knots(k, 2), share), 2);
  }
  return forecast;
}

}  // namespace
}  // namespace inversion

Inversion Curve::invert(const Vector& observed, const InvertOptions& options) const {
  using namespace inversion;
  const Inputs input = checked(x);
  const Matrix knots = sorted_knots(*this, input);
  Readings readings{checked_observations(observed, options), Matrix(observed.size(), 1)};
  for (Index i = 0; i < observed.size(); ++i) {
    readings.variances(i, 0) = std::fmax(own_variance(options, i), 0);
  }
  const Box whole{knots.topLeftCorner(1, 1), knots.bottomLeftCorner(1, 1)};
  const auto require_within = [&](double low, double high) {
    if (low >= whole.low[0] && high <= whole.high[0]) return;
    throw DataError(
        fmt::format("the curve reaches only from {} to {}", whole.low[0], whole.high[0]));
  };
  const Forecaster forecaster = [&](const Matrix& points) { return interpolate(knots, points); };
  const auto surface = [&]() -> Surface {
    if (options.candidates) {
      const Matrix points = candidate_points(schema_of(x), options);
      require_within(points.minCoeff(), points.maxCoeff());
      return {points, forecaster};
    }
    const Box box = prior_box(input.columns, whole, options);
    require_within(box.low[0], box.high[0]);
    return fine_surface(box, 250'000, forecaster);
  };
  Inversion result = summarize(surface(), readings, {}, options);
  result.inputs = input.columns;
  return result;
}

}  // namespace kriga
