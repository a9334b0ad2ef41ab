#include "solver/vecchia/head.hpp"

#include "solver/dense/derivatives.hpp"
#include "solver/dense/tiled_factor.hpp"

namespace kriga::vecchia {

Head::Head(const Covariance& covariance, std::span<const Site> sites)
    : covariance_(covariance),
      sites_(sites),
      block_{{},
             {nullptr, {0, std::make_shared<const Vector>(covariance.variance(sites))}},
             covariance.kernel,
             covariance.points_at(sites),
             covariance.jitter,
             make_tiled_factor(std::ssize(sites)),
             covariance.values(Eigen::all, sites).transpose(),
             {}} {}

std::optional<Head> Head::of(const Covariance& covariance, std::span<const Site> sites,
                             LikelihoodSums& sums) {
  if (sites.empty()) return std::nullopt;
  Head head(covariance, sites);
  Factorization& block = head.block_;
  sums.ok = sums.ok && block.lower->factorize(block);
  if (!sums.ok) return std::nullopt;
  block.lower->solve(block.whitened);
  sums.count += block.size();
  sums.log_variances += block.lower->log_determinant();
  sums.gram += inner_product(block.whitened, block.whitened);
  return head;
}

void Head::differentiate(const MeanFit& mean, const Wanted& wanted, Evaluation& result) && {
  const Matrix alpha = block_.unwhiten(product(block_.whitened, mean.contrast));
  DenseFactor& inverse = *block_.lower;
  inverse.invert();
  auto [gradient, applied] = differentiate_covariance(block_, wanted, {.alpha = &alpha}, alpha);

  const Vector by_variance = (alpha.cwiseAbs2() - inverse.diagonal()) / 2;
  for (Index p = 0; p < gradient.size(); ++p) {
    const Covariance::Slope& slope = covariance_.slopes[p];
    if (slope.variance.size() == 0) continue;
    const Vector variances = (1 + block_.jitter) * slope.variance(sites_);
    gradient[p] += variances.dot(by_variance);
    applied.col(p) += variances.cwiseProduct(alpha.col(0));
    if (slope.values.size() == 0) continue;
    gradient[p] -= mean.contrast.dot(product(slope.values(Eigen::all, sites_), alpha).col(0));
  }
  result.gradient += gradient;
  result.curvature += average_information(inverse, Matrix(block_.size(), 0), applied);
}

}  // namespace kriga::vecchia
