#include "invert/surface.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/statistics.hpp"

namespace kriga::inversion {
namespace {

/// Scaled down alike to at most so many cells.
std::vector<Index> shape_within(const Vector& wanted, double most_cells) {
  const double excess = std::max(wanted.prod() / most_cells, 1.0);
  std::vector<Index> shape;
  for (const double cells : wanted) {
    const double scaled = cells / std::pow(excess, 1.0 / static_cast<double>(wanted.size()));
    shape.push_back(std::max<Index>(std::lround(scaled), 2));
  }
  return shape;
}

}  // namespace

Surface::Surface(Matrix candidates, const Forecaster& forecaster)
    : points(std::move(candidates)),
      widths(Vector::Zero(points.cols())),
      forecast(forecaster(points)) {}

Surface::Surface(const Box& box, std::vector<Index> cells, const Forecaster& forecaster)
    : shape(std::move(cells)), widths(box.high - box.low), coarseness(widths.size()) {
  const Index axes = widths.size();
  points.resize(stride(axes), axes);
  for (Index axis = 0; axis < axes; ++axis) {
    widths[axis] /= static_cast<double>(shape[axis]);
    for (Index i = 0; i < size(); ++i) {
      points(i, axis) =
          box.low[axis] + (static_cast<double>(position(i, axis)) + 0.5) * widths[axis];
    }
  }
  forecast = forecaster(points);

  // The floor keeps a noise-free model finite at its own rows.
  Matrix& variance = forecast.variance;
  for (Index j = 0; j < variance.cols(); ++j) {
    variance.col(j).array() += std::max(1e-12 * variance.col(j).mean(), 1e-200);
  }
  Matrix within = Matrix::Zero(size(), variance.cols());
  for (Index axis = 0; axis < axes; ++axis) {
    std::vector<double> moves(size());
    for (Index i = 0; i < size(); ++i) {
      const Index next = i + (position(i, axis) + 1 < shape[axis] ? 1 : -1) * stride(axis);
      for (Index j = 0; j < variance.cols(); ++j) {
        const double squared = std::pow(forecast.mean(next, j) - forecast.mean(i, j), 2);
        within(i, j) += squared / 12;
        moves[i] += squared / variance(i, j);
      }
    }
    coarseness[axis] = std::sqrt(quantile(std::move(moves), axes == 1 ? 0.999 : 0.9));
  }
  variance += within;
}

Index Surface::stride(Index axis) const {
  return std::accumulate(shape.begin(), shape.begin() + axis, Index{1}, std::multiplies());
}

Index Surface::cell_of(const Vector& x) const {
  Index cell = 0;
  for (Index axis = 0; axis < x.size(); ++axis) {
    const Index along = std::lround((x[axis] - points(0, axis)) / widths[axis]);
    cell += std::clamp<Index>(along, 0, shape[axis] - 1) * stride(axis);
  }
  return cell;
}

Surface fine_surface(const Box& box, double most_cells, const Forecaster& forecaster) {
  const Index axes = box.low.size();
  const double first_cells = axes == 1 ? 4096 : axes == 2 ? 48 : 16;
  const double tolerated = axes == 1 ? 0.05 : 0.5;
  Surface surface(box, shape_within(Vector::Constant(axes, first_cells), most_cells), forecaster);
  // A coarse grid can miss how steep the means are, hence the second look.
  for (int round = 0; round < 2; ++round) {
    Vector wanted = (surface.coarseness / tolerated).cwiseMax(1).cwiseMin(axes == 1 ? 1e6 : 8);
    for (Index axis = 0; axis < axes; ++axis) wanted[axis] *= surface.shape[axis];
    if (std::min(wanted.prod(), most_cells) < 1.5 * static_cast<double>(surface.size())) break;
    surface = Surface(box, shape_within(wanted, most_cells), forecaster);
  }
  return surface;
}

}  // namespace kriga::inversion
