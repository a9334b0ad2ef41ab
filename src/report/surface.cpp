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

constexpr Index lending_sites = 4;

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

/// Three times as many cells each way, by interpolation among those that are not NaN.
Matrix finer(const Matrix& values) {
  const auto along_columns = [](const Matrix& coarse) {
    return Matrix(Matrix::NullaryExpr(3 * coarse.rows(), coarse.cols(), [&](Index i, Index j) {
                    const double own = coarse(i / 3, j);
                    const double next =
                        coarse(std::clamp<Index>(i / 3 + i % 3 - 1, 0, coarse.rows() - 1), j);
                    return std::isnan(next) ? own : std::isnan(own) ? next : own + (next - own) / 3;
                  }).transpose());
  };
  return along_columns(along_columns(values));
}

/// Two rows whose surveyed inputs give a low and a high estimate, about an sd either way.
std::array<Index, 2> unlike_rows(const Posterior& model, const Layout& layout, const Slice& slice) {
  std::vector<Index> rows = layout.sites->some();
  rows.resize(std::min<std::size_t>(rows.size(), 100));
  for (Index& row : rows) row = slice.nearest_rows[row];
  Inputs points(slice.at.values.replicate(std::ssize(rows), 1), slice.at.columns);
  points.values(Eigen::all, layout.surveyed) =
      model.training_inputs().values(rows, layout.surveyed);
  const Prediction p = model.predict(points, {.interval = IntervalOf::function});
  const std::vector<Index> order =
      sorted_order(p.probability.size() > 0 ? Vector(p.probability.col(0)) : p.mean);
  return {rows[order[rows.size() / 6]], rows[order[rows.size() - 1 - rows.size() / 6]]};
}

/// The last cell's parts start at `first`. Far from its sites, their agreement says little of it.
void add_unlike_parts(std::size_t first, double share_of_reach, const std::array<Index, 2>& unlike,
                      std::vector<CellPart>& parts) {
  const double weight = std::min(1.25 * (share_of_reach - 0.6), 0.5);  // A half at the edge.
  if (weight <= 0) return;
  for (std::size_t k = first; k < parts.size(); ++k) parts[k].weight *= 1 - weight;
  for (const Index row : unlike) parts.push_back({parts.back().cell, weight / 2, row});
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

/// How far each cell lies within the sites' reach; negative beyond it.
Vector depths_within(const Sites& sites, const Matrix& ground) {
  return Vector::NullaryExpr(ground.rows(), [&](Index k) {
    return sites.reach() - sites.nearest(ground.row(k), 1).front().distance;
  });
}

/// Of the frame, but at least a tenth.
double painted_share(const Layout& layout, const Frame& frame, const Inputs& at) {
  if (!layout.place) return 1;
  const Matrix ground =
      ground_points(cell_centers(layout, frame, at, 20, 20).values, *layout.place);
  return std::max((depths_within(*layout.sites, ground).array() > 0).cast<double>().mean(), 0.1);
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
  Eigen::ArrayXd is_stray = Eigen::ArrayXd::Zero(spots.rows());
  is_stray(layout.strays) = 1;
  const Matrix mapped = spots(where(is_stray == 0), Eigen::all);
  frame = {Range().cover(mapped.col(0)), Range().cover(mapped.col(1))};
  if (!layout.place) {
    frame = {frame.x.padded(0.04), frame.y.padded(0.04)};
    return;
  }
  const Eigen::Array2d units = ground_units(*layout.place, frame);
  const double margin = std::min(layout.sites->reach(), 0.075 * layout.sites->extent());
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
                 const Slice& slice, Index painted, const std::vector<double>& thresholds) {
  constexpr Index most_refined = 15'000;
  const double count = std::min(
      static_cast<double>(painted) / painted_share(layout, canvas.frame, slice.at), 50'000.0);
  const Index across = std::lround(std::sqrt(count * canvas.aspect)) + 1;
  const Index up = std::lround(std::sqrt(count / canvas.aspect)) + 1;
  const Inputs cells = cell_centers(layout, canvas.frame, slice.at, across, up);
  const Matrix surveyed = model.training_inputs().values(Eigen::all, layout.surveyed);
  const Matrix ground = layout.place ? ground_points(cells.values, *layout.place) : Matrix();
  const double step = layout.place ? (ground.row(across) - ground.row(0)).norm() : 1;
  const Vector depths = layout.place ? Vector(depths_within(*layout.sites, ground) / step)
                                     : Vector::Ones(cells.rows());

  const auto unlike =
      layout.surveyed.empty() ? std::array<Index, 2>() : unlike_rows(model, layout, slice);
  std::vector<CellPart> parts;
  for (const Index k : where(depths.array() > -1)) {
    if (layout.surveyed.empty()) {
      parts.push_back({k});
    } else {
      const auto near = layout.sites->nearest(ground.row(k), lending_sites + 1);
      const std::size_t first = parts.size();
      add_borrowed_parts(k, near, surveyed, slice, 1e-6 * step, parts);
      add_unlike_parts(first, near.front().distance / layout.sites->reach(), unlike, parts);
    }
  }
  Inputs points(Matrix(std::ssize(parts), cells.values.cols()), cells.columns);
  for (Index i = 0; i < points.rows(); ++i) {
    points.values.row(i) = cells.values.row(parts[i].cell);
    if (parts[i].lender >= 0) points.values(i, layout.surveyed) = surveyed.row(parts[i].lender);
  }
  const Prediction p = model.predict(points, {.interval = IntervalOf::function});

  constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
  const Index factor = cells.rows() <= most_refined ? 3 : 1;
  width = factor * across;
  height = factor * up;
  const auto refined = [&](const Vector& values) -> Vector {
    return factor == 1 ? values : Vector(finer(values.reshaped(across, up)).reshaped());
  };
  opacity = (static_cast<double>(factor) * refined(depths).array() + 0.5).max(0).min(1);
  const auto mixed = [&](const Vector& values) {
    Vector sums = (depths.array() > -1).select(Vector::Zero(cells.rows()), nothing);
    for (Index i = 0; i < values.size(); ++i) sums[parts[i].cell] += parts[i].weight * values[i];
    return sums;
  };
  const auto shown = [&](const Vector& values) -> Vector {
    return (opacity.array() > 0).select(refined(mixed(values)), nothing);
  };
  if (model.classes().size() > 2) {
    probability.resize(width * height, p.probability.cols());
    for (Index k = 0; k < probability.cols(); ++k) probability.col(k) = shown(p.probability.col(k));
    return;
  }

  const Sightings seen(model);
  const Vector centers = mixed(p.mean);
  mean = shown(p.mean);
  sd = shown(Vector::NullaryExpr(p.mean.size(), [&](Index i) {
         return std::pow(p.sd_f[i], 2) + std::pow(p.mean[i] - centers[parts[i].cell], 2);
       })).cwiseSqrt();
  above.resize(width * height, std::ssize(thresholds));
  for (Index k = 0; k < above.cols(); ++k)
    above.col(k) = shown(chance_above(p, thresholds[k], seen));
  if (!layout.place) opacity = refined(confidence(p, seen));
}

}  // namespace kriga::report
