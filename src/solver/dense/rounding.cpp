#include "solver/dense/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/blocks.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "solver/dense/single_factor.hpp"

namespace kriga {
namespace {

constexpr double single_roundoff = std::numeric_limits<float>::epsilon() / 2;
constexpr double double_roundoff = std::numeric_limits<double>::epsilon() / 2;

}  // namespace

Rounding::Rounding(const Factorization& at, Index head) {
  const Index n = at.rows();
  const Eigen::ArrayXd own = at.measurements.variance.segment(0, n);
  const Eigen::ArrayXd entries = diagonal_of(at.kernel, at.points).array() + own;
  const Eigen::ArrayXd pivots = at.lower->diagonal().head(n).array().square();
  const Eigen::ArrayXd rounded =
      entries.tail(n - head) -
      at.lower->block(head, 0, n - head, head).rowwise().squaredNorm().array();
  in_double_ = double_roundoff * (entries / pivots).sum();
  in_single_ = in_double_ + single_roundoff * (rounded / pivots.tail(n - head)).sum();
  largest_rounded_ = head < n ? (rounded - own.tail(n - head)).maxCoeff() : 0;
  least_pivot_ = pivots.minCoeff();
  usual_variance_ = quantile((pivots - own).tail(std::min<Index>(n, 64)), 0.1);
}

bool Rounding::variance_suits_single(double variance) const {
  const double error = 16 * single_roundoff * (largest_rounded_ + least_pivot_) *
                       (1 + std::sqrt(variance / least_pivot_));
  return error < 0.01 * variance;
}

std::optional<RoundedFactor> round_factor(const Factorization& at) {
  constexpr Index fewest_rows = 1600;  // With fewer, predictions are quick as they are.
  const Index n = at.rows();
  if (n < fewest_rows || at.slopes.size() > 0 || !at.lower->device().empty() ||
      !has_memory(3 * std::pow(n, 2)))
    return std::nullopt;
  for (Index wanted = 16; wanted <= n / 6; wanted *= 2) {
    const Index head = head_rows(n, wanted);
    if (const Rounding rounding(at, head); rounding.variances_suit_single())
      return RoundedFactor{make_single_factor(*at.lower, head), rounding};
  }
  return std::nullopt;
}

bool cavities_suit_single(const Moments& cavities, const Measurements& measurements) {
  const auto own = measurements.variance.segment(0, cavities.variance.size());
  return (4 * single_roundoff * own <= 0.01 * cavities.variance.array()).all();
}

}  // namespace kriga
