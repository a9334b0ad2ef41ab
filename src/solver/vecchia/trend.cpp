#include "solver/vecchia/trend.hpp"

#include <cmath>

#include "numeric/threads.hpp"

namespace kriga::vecchia {
namespace {

/// The lower triangle of gram ← gram + z zᵀ, on all threads.
void add_products(const ConstView& z, Matrix& gram) {
  parallel_blocks(z.rows(), 128, [&](Index first, Index count) {
    const Index rest = z.rows() - first;
    gemm(1, z.bottomRows(rest), Op::plain, z.middleRows(first, count), Op::transposed, 1,
         gram.block(first, first, rest, count));
  });
}

}  // namespace

Vector Trend::doubt(Vector basis) const {
  trsm(Side::left, fit.factor, Op::plain, basis);
  return basis;
}

std::shared_ptr<const Trend> plain_trend(const Field& field) {
  return std::make_shared<const Trend>(Trend{{}, field.mean, field.log_likelihood});
}

std::shared_ptr<const Trend> fit_trend(const Field& field, Knots knots, Index neighbors) {
  const Covariance& covariance = field.covariance;
  Matrix table = knots.tabulate(covariance.kernel, covariance.points);
  Split split{std::move(knots), std::move(table)};
  const Index own = covariance.values.rows();
  LikelihoodSums sums(split.knots.size() + own, 0);
  sums.gram.diagonal().head(split.knots.size()).setOnes();
  sums.gram.bottomRightCorner(own, own) = covariance.repeats.gram;  // Repeats differ in no ψ.

  const Index total = field.index.size();
  Matrix z(sums.gram.rows(), 1024);
  Vector variances(total);
  for (Index start = 0; start < total; start += z.cols()) {
    report_progress("weighing the knots", static_cast<double>(start) / total);
    const Index size = std::min(z.cols(), total - start);
    parallel_blocks(size, 64, [&](Index first, Index count) {
      Kriging kriging(field, split, neighbors);
      for (Index k = first; k < first + count; ++k) {
        const auto site = static_cast<Site>(start + k);
        kriging.gather_earlier(site);
        const Pool& pool = kriging.predict(site);
        variances[site] = pool.variance + covariance.variance[site];
        z.col(k) = (kriging.with_features(covariance.values.col(site)) - pool.values) /
                   std::sqrt(variances[site]);
      }
    });
    add_products(z.leftCols(size), sums.gram);
  }
  symmetrize(sums.gram);
  sums.count = total + covariance.repeats.count;
  sums.log_variances = variances.array().log().sum() + covariance.repeats.log_variances;
  // Beyond this, the prior's 1 would be lost in the sum.
  if (!(sums.gram.diagonal().head(split.knots.size()).array() < 1e12).all()) return nullptr;
  std::optional<MeanFit> fit = sums.fit_mean();
  if (!fit) return nullptr;
  const double log_likelihood = sums.evaluation(*fit).value -
                                fit->factor.diagonal().head(split.knots.size()).array().log().sum();
  return std::make_shared<const Trend>(Trend{std::move(split), std::move(*fit), log_likelihood});
}

}  // namespace kriga::vecchia
