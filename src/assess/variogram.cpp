#include "assess/variogram.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "assess/held_field.hpp"
#include "data/inputs.hpp"
#include "kernel/blocks.hpp"
#include "kernel/ellipse.hpp"

namespace kriga {
namespace {

constexpr double correlation_at_range = 0.05;

/// A term on the place.
struct Part {
  Index leaf = 0;
  double sill = 0;
  Ellipse ellipse;
};

double correlation_of(const TileProgram& kernel, Index leaf, double s) {
  std::array<double, lane_padding> values{s};
  ProfileSettings settings = kernel.profile(leaf);
  settings.variance = 1;
  kernel.program().leaves[leaf].family->profile.evaluate(settings, {lane_padding, values.data()});
  return values[0];
}

/// Where a falling function has come down to this level, searched outwards from `guess`.
double crossing(const std::function<double(double)>& falling, double level, double guess) {
  double near = 0;
  double far = guess;
  while (falling(far) > level && far < 1e100) near = std::exchange(far, 2 * far);
  for (int halving = 0; halving < 53; ++halving) {
    const double middle = (near + far) / 2;
    (falling(middle) > level ? near : far) = middle;
  }
  return far;
}

/// 0 for a model that ends at its length.
double level_at_range(const TileProgram& kernel, Index leaf) {
  return correlation_of(kernel, leaf, 1) == 0 ? 0 : correlation_at_range;
}

std::string model_name(const Leaf& leaf, const Vector& theta) {
  const double nu = leaf.smoothness(theta);
  if (leaf.family->name == "rbf") return "Gaussian";
  if (leaf.family->name == "rq") return "rational quadratic";
  if (!leaf.family->name.starts_with("matern")) return std::string(leaf.family->name);
  return nu == 0.5                 ? "exponential"
         : std::fmod(nu, 1) == 0.5 ? fmt::format("Matérn {}/2", 2 * nu)
                                   : fmt::format("Matérn {:.3g}", nu);
}

std::optional<Ellipse> ellipse_on(const Place& place, const Leaf& leaf, const Vector& theta) {
  if (!leaf.family->is_local || leaf.axes.empty() || leaf.axes.front().length < 0)
    return std::nullopt;
  std::vector<Index> axes;
  for (const Index column : place.columns()) {
    const auto axis = std::ranges::find(leaf.axes, column, &Axis::column);
    if (axis == leaf.axes.end() || axis->warp) continue;
    if (axis->longitude >= 0) return Ellipse{Vector::Constant(2, theta[axis->length])};
    axes.push_back(axis - leaf.axes.begin());
  }
  if (axes.size() < 2 || leaf.axes[axes[1]].column != place.north) return std::nullopt;
  return ellipse_of(leaf, theta, axes);
}

/// A term's size is its own variance times the factors around it, averaged over some rows.
std::vector<Part> parts_of(const TileProgram& kernel, const Place& place, const Points& rows) {
  std::vector<Part> parts;
  kernel.visit_terms(paired(rows, 0, 0, rows.size()), [&](Index leaf, const double* weight,
                                                          const double* /*slope*/) {
    const double sill = kernel.profile(leaf).variance *
                        (weight == nullptr ? 1 : Vector::Map(weight, rows.size()).mean());
    const auto ellipse = ellipse_on(place, kernel.program().leaves[leaf], kernel.theta());
    if (ellipse && sill > 0) parts.push_back({leaf, sill, *ellipse});
  });
  return parts;
}

bool is_one(double ratio) { return std::abs(ratio - 1) < 1e-9; }

VariogramStructure structure_of(const TileProgram& kernel, const Part& part) {
  const Vector& lengths = part.ellipse.lengths;
  const auto along = [&](double r) { return correlation_of(kernel, part.leaf, r * r); };
  VariogramStructure structure{
      .model = model_name(kernel.program().leaves[part.leaf], kernel.theta()),
      .partial_sill = part.sill,
      .range = lengths[0] * crossing(along, level_at_range(kernel, part.leaf), 1),
      .length = lengths[0]};
  if (lengths.size() > 2) structure.vertical_ratio = lengths[2] / lengths[0];
  if (is_one(lengths[1] / lengths[0]) && std::abs(part.ellipse.angles[1]) < 1e-6 &&
      std::abs(part.ellipse.angles[2]) < 1e-6)
    return structure;
  if (is_one(lengths.minCoeff() / lengths[0])) return structure;
  structure.ratio = lengths[1] / lengths[0];
  structure.azimuth = part.ellipse.angles[0];
  structure.dip = part.ellipse.angles[1];
  structure.roll = part.ellipse.angles[2];
  return structure;
}

/// Of nested structures, from their range in each whole degree of the compass.
void add_joint_range(const TileProgram& kernel, const std::vector<Part>& parts,
                     Variogram& variogram) {
  double level = 0;
  for (const Part& part : parts) level += part.sill * level_at_range(kernel, part.leaf);
  const auto range_towards = [&](Index degrees) {
    const double azimuth = static_cast<double>(degrees) * radians_a_degree;
    std::vector<double> rates;
    for (const Part& part : parts) {
      const Matrix axes = part.ellipse.directions();
      rates.push_back((axes.col(0) * std::sin(azimuth) + axes.col(1) * std::cos(azimuth))
                          .cwiseQuotient(part.ellipse.lengths)
                          .norm());
    }
    const auto covariance = [&](double distance) {
      double sum = 0;
      for (std::size_t k = 0; k < parts.size(); ++k)
        sum +=
            parts[k].sill * correlation_of(kernel, parts[k].leaf, std::pow(rates[k] * distance, 2));
      return sum;
    };
    return crossing(covariance, level, 1 / std::ranges::max(rates));
  };
  const Vector ranges = Vector::NullaryExpr(180, range_towards);
  Index longest = 0;
  variogram.range = ranges.maxCoeff(&longest);
  const double ratio = ranges[(longest + 90) % 180] / variogram.range;
  if (is_one(ratio)) return;
  variogram.ratio = ratio;
  variogram.azimuth = static_cast<double>(longest);
}

/// Such as "166° (N14°W)".
std::string bearing(double azimuth) {
  const long degrees = std::lround(azimuth) % 180;
  return fmt::format("{}° (N{}°{})", degrees, std::min(degrees, 180 - degrees),
                     degrees <= 90 ? 'E' : 'W');
}

std::string extent_text(const VariogramStructure& s, const std::string& unit) {
  const auto distance = [&](double ratio) {
    return print_value(ratio * s.range, 3) + (unit.empty() ? "" : " " + unit);
  };
  std::string text = "range " + distance(1);
  const bool layered = !is_one(s.vertical_ratio.value_or(1));
  if (!s.azimuth) {
    return text + (layered ? fmt::format(" on the level and {} in depth",
                                         distance(s.vertical_ratio.value_or(1)))
                           : " in every direction");
  }
  text += " along the azimuth " + bearing(*s.azimuth);
  if (!s.vertical_ratio) return text + fmt::format(" and {} across it", distance(s.ratio));
  return text + fmt::format(" with a dip of {}°, and {} and {} across it with a roll of {}°",
                            std::lround(s.dip), distance(s.ratio), distance(*s.vertical_ratio),
                            std::lround(s.roll));
}

}  // namespace

std::optional<Variogram> variogram_of(const Model& model) {
  const Specification& specification = model.specification();
  const Inputs& x = specification.rows.x;
  const std::optional<Place> place = find_place(x.columns);
  if (!place) return std::nullopt;
  const Hyperparameters& at = specification.members.front();
  const TileProgram kernel(at.program, at.theta);
  const Matrix some = at.program->expansion.apply(
      x.values(Eigen::seq(0, Eigen::last, 1 + x.rows() / 64), Eigen::all));
  const Points rows = kernel.embed(some, Role::function);
  const std::vector<Part> parts = parts_of(kernel, *place, rows);
  Variogram variogram{.coordinates = {},
                      .unit = place->unit,
                      .nugget = HeldField(model, *place, select_rows(x, {0}), {}).nugget()};
  for (const Index j : place->columns()) variogram.coordinates.push_back(x.columns[j].name);
  for (const Part& part : parts) {
    variogram.sill += part.sill;
    variogram.structures.push_back(structure_of(kernel, part));
  }
  // A product of two terms on the place is no sum of structures.
  if (parts.empty() || variogram.sill > (1 + 1e-9) * diagonal_of(kernel, rows).mean())
    return std::nullopt;
  variogram.sill += variogram.nugget;
  std::ranges::sort(variogram.structures, {}, &VariogramStructure::range);
  if (parts.size() > 1) {
    add_joint_range(kernel, parts, variogram);
  } else {
    const VariogramStructure& only = variogram.structures.front();
    std::tie(variogram.range, variogram.ratio, variogram.azimuth) =
        std::tie(only.range, only.ratio, only.azimuth);
  }
  return variogram;
}

std::string Variogram::text() const {
  const bool nested = structures.size() != 1;
  std::string all = fmt::format(
      "Variogram ({}): nugget {}, sill {}, {}.", nested ? "nested" : structures.front().model,
      print_value(nugget, 3), print_value(sill, 3),
      extent_text(
          nested
              ? VariogramStructure{.model = {}, .range = range, .ratio = ratio, .azimuth = azimuth}
              : structures.front(),
          unit));
  for (const VariogramStructure& part : structures) {
    if (!nested) break;
    all += fmt::format("\n  {}: partial sill {}, {}.", part.model,
                       print_value(part.partial_sill, 3), extent_text(part, unit));
  }
  return all;
}

}  // namespace kriga
