#include "learn/trust_step.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "numeric/blas.hpp"

namespace kriga {
namespace {

/// The s with |s| ≤ radius that maximises gᵀs − ½ sᵀBs: (B + λI)⁻¹g for the least λ ≥ 0 that fits.
Vector step_in_ball(const Matrix& curvature, const Vector& gradient, double radius) {
  const Eigensystem system = symmetric_eigensystem(curvature);
  const Eigen::ArrayXd values = system.values.cwiseMax(0);
  const Eigen::ArrayXd pull = inner_product(system.vectors, gradient);
  double high = gradient.norm() / radius + 1e-300;
  double low = high * 1e-12;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    ((pull / (values + middle)).matrix().norm() > radius ? low : high) = middle;
  }
  return product(system.vectors, Vector(pull / (values + high)));
}

/// The same for the `free` entries, within the span of g, Bg, B²g and so on (Gould et al. 1999).
/// Few directions are much stiffer than the prior makes them all, so a few dozen find most of the
/// gain.
Vector step_in_subspace(const LowRank& curvature, const std::vector<Index>& free,
                        const Vector& gradient, double radius) {
  Matrix basis(gradient.size(), std::min<Index>(gradient.size(), 32));
  Matrix images(basis.rows(), basis.cols());
  Vector whole = Vector::Zero(curvature.size());
  Index count = 0;
  for (Vector next = gradient; count < basis.cols(); next = images.col(count++)) {
    const double size = next.norm();
    for (int pass = 0; pass < 2; ++pass)
      next -= product(basis.leftCols(count), inner_product(basis.leftCols(count), next));
    if (!(next.norm() > 1e-10 * size)) break;
    whole(free) = basis.col(count) = next.normalized();
    images.col(count) = curvature.times(whole)(free);
  }
  if (count == 0) return Vector::Zero(gradient.size());
  const ConstView span = basis.leftCols(count);
  return product(span, step_in_ball(inner_product(span, images.leftCols(count)),
                                    inner_product(span, gradient), radius));
}

}  // namespace

Vector Curvature::times(const Vector& v) const {
  return whole.size() > 0 ? Vector(product(whole, v)) : thin.times(v);
}

void Curvature::add(const Vector& part, double weight) {
  if (whole.size() == 0) return thin.add(part, weight);
  syrk(weight, part, Op::plain, 1, whole);
  symmetrize(whole);
}

// Entries that would leave the box stop at its wall, and the rest are solved again.
Vector step_in_box(const Curvature& curvature, const Vector& gradient, double radius,
                   const Vector& down, const Vector& up) {
  Vector step = Vector::Zero(gradient.size());
  std::vector<Index> free;
  for (Index i = 0; i < step.size(); ++i) {
    if (gradient[i] > 0 ? up[i] > 0 : down[i] < 0) free.push_back(i);
  }
  while (!free.empty()) {
    const Vector pull = gradient - curvature.times(step);
    const Vector part = curvature.whole.size() > 0
                            ? step_in_ball(curvature.whole(free, free), pull(free), radius)
                            : step_in_subspace(curvature.thin, free, pull(free), radius);
    std::vector<Index> inside;
    for (Index k = 0; k < part.size(); ++k) {
      const Index i = free[k];
      const double kept = std::clamp(part[k], down[i], up[i]);
      if (kept == part[k]) inside.push_back(i);
      if (kept != part[k]) step[i] = kept;
    }
    if (inside.size() == free.size()) {
      step(free) = part;
      break;
    }
    free = std::move(inside);
  }
  return step;
}

}  // namespace kriga
