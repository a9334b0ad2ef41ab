#include "kernel/slope.hpp"

#include <fmt/format.h>

#include <array>

#include "kernel/blocks.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

/// k, ∂k/∂x (which equals ∂k/∂x') and ∂²k/∂x∂x', at x' = x.
struct Jet {
  double value = 0;
  double first = 0;
  double mixed = 0;

  void operator+=(const Jet& b) { *this = {value + b.value, first + b.first, mixed + b.mixed}; }
  void operator*=(const Jet& b) {
    *this = {value * b.value, first * b.value + value * b.first,
             mixed * b.value + 2 * first * b.first + value * b.mixed};
  }
};

/// A term's profile at s, and its −2 ∂/∂s.
std::array<double, 2> profile_at(const TileProgram& kernel, Index index, double s) {
  std::array<double, lane_padding> value{s};
  std::array<double, lane_padding> slope{};
  kernel.program().leaves[index].family->profile.evaluate(
      kernel.profile(index), {lane_padding, value.data(), slope.data()});
  return {value[0], slope[0]};
}

Jet jet_of_term(const TileProgram& kernel, Index index, const Points& x, const Points& tangent,
                Index row) {
  const Leaf& leaf = kernel.program().leaves[index];
  const Profile& profile = leaf.family->profile;
  const ProfileSettings& settings = kernel.profile(index);
  if (leaf.family->is_white) return {};
  double norm = 0;
  double along = 0;
  double speed = 0;
  for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) {
    const double u = x.values()(row, c) * kernel.scales()[c];
    const double du = tangent.values()(row, c) * kernel.scales()[c];
    norm += u * u;
    along += u * du;
    speed += du * du;
  }
  const bool is_product = profile.metric == Metric::product;
  const auto [value, slope] = profile_at(kernel, index, is_product ? norm : 0);
  if (leaf.family->is_anchored) {
    const auto [end, end_slope] = profile_at(kernel, index, norm);
    return {-2 * end, end_slope * along, slope * speed};
  }
  if (!is_product) return {.value = value, .mixed = slope * speed};
  const double bend = profile.bend != nullptr ? profile.bend(settings, norm) : 0;
  return {value, -slope / 2 * along, bend * along * along - slope / 2 * speed};
}

}  // namespace

void require_differentiable(const Program& program, const Matrix& direction, const Vector& theta) {
  Vector known = theta.size() > 0 ? theta : program.given_values();
  for (Index p = 0; theta.size() == 0 && p < known.size(); ++p) {
    if (!program.parameters[p].fixed) known[p] = 0;
  }
  for (const Leaf& leaf : program.leaves) {
    if (leaf.smoothness(known) > 1) continue;
    for (const Axis& axis : leaf.axes) {
      if (!direction.col(axis.column).isZero(0) ||
          (axis.longitude >= 0 && !direction.col(axis.longitude).isZero(0))) {
        throw UnsupportedError(
            fmt::format("the function has no slope: {} is not differentiable in '{}'; fit with a "
                        "smoother kernel, such as matern32",
                        leaf.family->name, axis.name));
      }
    }
  }
}

bool is_differentiable(const Program& program, const Matrix& direction, const Vector& theta) {
  try {
    require_differentiable(program, direction, theta);
    return true;
  } catch (const UnsupportedError&) {
    return false;
  }
}

Matrix slope_covariance(const TileProgram& kernel, const Points& a, const Points& x,
                        const Points& tangent) {
  Matrix result = Matrix::Zero(a.size(), x.size());
  for_each_tile(a, x, false, [&](const Pairs& pairs, Index first_row, Index first, Index rows) {
    kernel.visit_terms(pairs, [&](Index index, const double* weight, const double* slope) {
      const Leaf& leaf = kernel.program().leaves[index];
      const bool is_product = leaf.family->profile.metric == Metric::product;
      for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) {
        for (Index j = 0; j < pairs.columns; ++j) {
          const double scale = kernel.scales()[c];
          const double speed = tangent.values()(first + j, c) * scale;
          const double own = x.values()(first + j, c) * scale;
          const double from_anchor =
              leaf.family->is_anchored ? profile_at(kernel, index, own * own)[1] * own : 0;
          for (Index i = 0; i < rows && speed != 0; ++i) {
            // −½ ∂pair(u, u')/∂u'
            const double u = a.values()(first_row + i, c);
            const double pull = scale * (is_product ? -u / 2 : u - x.values()(first + j, c));
            const Index at = j * pairs.rows + i;
            result(first_row + i, first + j) +=
                (weight != nullptr ? weight[at] : 1) * (slope[at] * pull + from_anchor) * speed;
          }
        }
      }
    });
  });
  return result;
}

Vector slope_variance(const TileProgram& kernel, const Points& x, const Points& tangent) {
  const Program& program = kernel.program();
  Vector variance(x.size());
  for (Index row = 0; row < x.size(); ++row) {
    const auto of_leaf = [&](Index leaf) { return jet_of_term(kernel, leaf, x, tangent, row); };
    variance[row] =
        program.fold<Jet>(program.root(), of_leaf, [](double factor) { return Jet{factor}; }).mixed;
  }
  return variance;
}

}  // namespace kriga
