// The share of its volume that a ball of diameter 1 has in common with another at the distance r.
#include <fmt/format.h>

#include "kernel/families/table.hpp"
#include "kriga/error.hpp"

namespace kriga::families {
namespace {

/// A wave from the ball's spectrum. Half its frequency t has a density in proportion to j₁(t)²,
/// which is under 1.5/(1 + t²).
Samples draw_wave(const ProfileSettings& settings, const ConstView& u, Random& random) {
  const auto is_kept = [&](double t) {
    return 1.5 * random.uniform() < (1 + t * t) * std::pow((std::sin(t) / t - std::cos(t)) / t, 2);
  };
  double t = 0;
  do {
    t = std::tan(random.uniform() * std::numbers::pi / 2);
  } while (!is_kept(t));
  const Eigen::Vector3d direction =
      Eigen::Vector3d{random.normal(), random.normal(), random.normal()}.normalized();
  Samples turns = Samples::Constant(u.rows(), random.uniform());
  for (Index k = 0; k < u.cols(); ++k)
    turns += t / std::numbers::pi * direction[k] * u.col(k).array();
  tile_operations().cosine(turns.size(), turns.data());
  return turns * std::sqrt(2 * settings.variance);
}

void refuse_many_dimensions(Term&, Leaf& leaf, const Matrix&, Binding) {
  if (leaf.count <= 3) return;
  throw FormulaError(fmt::format(
      "spherical is a covariance in up to 3 dimensions, and has {}; name its columns, as in "
      "spherical(x, y), and multiply by a term on the others",
      leaf.count));
}

}  // namespace

Family spherical() {
  Family family = local("spherical", {.formula = Formula::spherical, .draw = draw_wave});
  family.smoothness = 0.5;
  family.embed = refuse_many_dimensions;
  return family;
}

}  // namespace kriga::families
