#include "report/surface.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "data/inputs.hpp"
#include "likelihood/scale.hpp"
#include "report/exceedance.hpp"

namespace kriga::report {
namespace {

constexpr Index lending_sites = 5;

/// Widens the frame about its middle, so that no map is a sliver.
void widen_to(Range& range, double span) {
  if (const double more = (span - range.span()) / 2; more > 0)
    range = {range.low - more, range.high + more};
}

/// The size on the ground of one unit across, and of one up.
Eigen::Array2d ground_units(const Place& place, const Frame& frame) {
  if (!place.on_sphere) return {1, 1};
  constexpr double degree = std::numbers::pi / 180;
  const double km = place_on_sphere(0, 0)[0] * degree;
  return {km * std::max(std::cos((frame.y.low + frame.y.high) / 2 * degree), 0.05), km};
}

/// From 1 where the function is known far better than the spread of the data, down to a little
/// above 0 where it is not. Without it the boldest colours of a map are mere extrapolation.
Vector confidence(const Prediction& p, const Sightings& seen) {
  constexpr double faintest = 0.15;
  Vector sd = p.scale;
  // A count shows little of the function behind it, whose spread is taken from the map itself.
  double size = std::hypot(spread(p.location), p.scale.maxCoeff());
  if (!seen.is_discrete()) {
    const Scale scale(p.response);
    std::vector<double> modelled;
    for (const Index row : seen.kept()) modelled.push_back(scale.forward(seen.values()[row]));
    std::erase_if(modelled, [](double z) { return !std::isfinite(z); });
    size = spread(Vector::Map(modelled.data(), std::ssize(modelled)));
    sd = p.sd_f.binaryExpr(p.mean,
                           [&](double s, double y) { return s == 0 ? 0 : s / scale.stretch(y); });
  }
  return sd.unaryExpr([&](double s) {
    return s < size ? std::clamp(2.5 * (1 - s / size), faintest, 1.0) : faintest;
  });
}

/// One of the points whose predictions make up a cell's.
struct CellPart {
  Index cell = 0;
  double weight = 1;
  Index lender = -1;  ///< The row whose surveyed inputs it has.
};

/// The weights fall to 0 at the first site that is left out, so that the map has no seams (Franke
/// and Nielson 1980). Sites with the same inputs make one part.
void add_borrowed_parts(Index cell, const std::vector<Sites::Near>& near, const Matrix& surveyed,
                        const Slice& slice, double touching, std::vector<CellPart>& parts) {
  const double bound = near.back().distance * (std::ssize(near) > lending_sites ? 1 : 2) + touching;
  const Index first = std::ssize(parts);
  double total = 0;
  for (Index k = 0; k < std::min(std::ssize(near), lending_sites); ++k) {
    const double weight = std::pow(bound / (near[k].distance + touching / 2) - 1, 1.5);
    const Index lender = slice.nearest_rows[near[k].site];
    auto same = std::find_if(parts.begin() + first, parts.end(), [&](const CellPart& part) {
      return surveyed.row(part.lender) == surveyed.row(lender);
    });
    if (same == parts.end()) same = parts.insert(same, {cell, 0, lender});
    same->weight += weight;
    total += weight;
  }
  for (Index k = first; k < std::ssize(parts); ++k) parts[k].weight /= total;
}

Inputs cell_centers(const Layout& layout, const Frame& frame, const Inputs& at, Index width,
                    Index height) {
  const auto center = [](const Range& range, Index cell, Index count) {
    return range.low +
           range.span() * (static_cast<double>(cell) + 0.5) / static_cast<double>(count);
  };
  Inputs cells(at.values.replicate(width * height, 1), at.columns);
  for (Index k = 0; k < cells.rows(); ++k) {
    cells.values(k, (*layout.plane)[0]) = center(frame.x, k % width, width);
    cells.values(k, (*layout.plane)[1]) = center(frame.y, k / width, height);
  }
  return cells;
}

}  // namespace

Canvas::Canvas(const Inputs& training, const Layout& layout)
    : spots(training.values(Eigen::all, *layout.plane)) {
  if (layout.place && layout.place->on_sphere &&
      training.columns[layout.place->east].kind == ColumnKind::longitude) {
    const Vector eastward = spots.col(0).unaryExpr([](double x) { return x < 0 ? x + 360 : x; });
    if (Range().cover(eastward).span() < Range().cover(spots.col(0)).span() / 2)
      spots.col(0) = eastward;
  }
  frame = {Range().cover(spots.col(0)), Range().cover(spots.col(1))};
  if (!layout.place) {
    frame = {frame.x.padded(0.04), frame.y.padded(0.04)};
    return;
  }
  const Eigen::Array2d units = ground_units(*layout.place, frame);
  const double margin = std::min(layout.sites->reach(), 0.05 * layout.sites->extent());
  Eigen::Array2d size = units * Eigen::Array2d(frame.x.span(), frame.y.span()) + 2 * margin;
  size = size.max(Eigen::Array2d(0.6 * size[1], size[0] / 3));
  widen_to(frame.x, size[0] / units[0]);
  widen_to(frame.y, size[1] / units[1]);
  if (layout.place->on_sphere) {
    frame.x = {std::max(frame.x.low, -180.0), std::min(frame.x.high, 360.0)};
    frame.y = {std::max(frame.y.low, -90.0), std::min(frame.y.high, 90.0)};
  }
  aspect = frame.x.span() * units[0] / (frame.y.span() * units[1]);
}

Surface::Surface(const Posterior& model, const Layout& layout, const Canvas& canvas,
                 const Slice& slice, Index predictions, const std::vector<double>& thresholds) {
  const double count = static_cast<double>(predictions) / (layout.surveyed.empty() ? 1 : 2.5);
  width = std::lround(std::sqrt(count * canvas.aspect)) + 1;
  height = std::lround(std::sqrt(count / canvas.aspect)) + 1;
  const Inputs cells = cell_centers(layout, canvas.frame, slice.at, width, height);
  const Matrix surveyed = model.training_inputs().values(Eigen::all, layout.surveyed);
  const Matrix ground = layout.place ? ground_points(cells.values, *layout.place) : Matrix();
  const double step = layout.place ? (ground.row(width) - ground.row(0)).norm() : 0;

  std::vector<CellPart> parts;
  opacity.setOnes(cells.rows());
  for (Index k = 0; k < cells.rows(); ++k) {
    if (!layout.place) {
      parts.push_back({k});
      continue;
    }
    const auto near =
        layout.sites->nearest(ground.row(k), layout.surveyed.empty() ? 1 : lending_sites + 1);
    opacity[k] = std::clamp((layout.sites->reach() - near.front().distance) / step + 0.5, 0.0, 1.0);
    if (opacity[k] == 0) continue;
    if (layout.surveyed.empty()) {
      parts.push_back({k});
    } else {
      add_borrowed_parts(k, near, surveyed, slice, 1e-6 * step, parts);
    }
  }

  Inputs points(Matrix(std::ssize(parts), cells.values.cols()), cells.columns);
  for (Index i = 0; i < points.rows(); ++i) {
    points.values.row(i) = cells.values.row(parts[i].cell);
    if (parts[i].lender >= 0) points.values(i, layout.surveyed) = surveyed.row(parts[i].lender);
  }
  const Prediction p = model.predict(points, {.interval = IntervalOf::function});
  const auto mixed = [&](const Matrix& values) {
    Matrix sums = Matrix::Zero(cells.rows(), values.cols());
    for (Index i = 0; i < values.rows(); ++i) sums.row(parts[i].cell) += parts[i].weight * values.row(i);
    sums(where(opacity.array() == 0), Eigen::all).setConstant(std::numeric_limits<double>::quiet_NaN());
    return sums;
  };
  probability = mixed(p.probability);
  if (model.classes().size() > 2) return;

  const Sightings seen(model);
  if (!layout.place) opacity = confidence(p, seen);
  mean = mixed(p.mean);
  Vector squares = p.sd_f.cwiseAbs2();
  for (Index i = 0; i < squares.size(); ++i) squares[i] += std::pow(p.mean[i] - mean[parts[i].cell], 2);
  sd = mixed(squares).cwiseSqrt();
  above.resize(cells.rows(), std::ssize(thresholds));
  for (Index k = 0; k < above.cols(); ++k) above.col(k) = mixed(chance_above(p, thresholds[k], seen));
}

}  // namespace kriga::report
