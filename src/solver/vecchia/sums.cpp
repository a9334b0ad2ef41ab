#include "solver/vecchia/sums.hpp"

#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga::vecchia {

LikelihoodSums::LikelihoodSums(Index width, Index parameters)
    : gram(Matrix::Zero(width, width)),
      traces(Vector::Zero(parameters)),
      quadratics(Matrix::Zero(width, width * parameters)),
      information(Matrix::Zero(parameters, parameters)) {}

LikelihoodSums& LikelihoodSums::operator+=(const LikelihoodSums& other) {
  ok = ok && other.ok;
  count += other.count;
  log_variances += other.log_variances;
  gram += other.gram;
  traces += other.traces;
  quadratics += other.quadratics;
  information += other.information;
  return *this;
}

std::optional<MeanFit> LikelihoodSums::fit_mean() const {
  const Index size = gram.rows() - 1;
  MeanFit mean{-gram.col(size), gram.topLeftCorner(size, size)};
  if (!ok || !std::isfinite(log_variances) || !gram.allFinite() || !potrf(mean.factor)) return {};
  trsm(Side::left, mean.factor, Op::plain, mean.contrast.head(size));
  trsm(Side::left, mean.factor, Op::transposed, mean.contrast.head(size));
  mean.contrast[size] = 1;
  return mean;
}

Evaluation LikelihoodSums::evaluation(const MeanFit& mean) const {
  const auto form = [&](const ConstView& matrix) {
    return mean.contrast.dot(product(matrix, mean.contrast).col(0));
  };
  Evaluation result{
      .ok = true,
      .value = -(static_cast<double>(count) * log_two_pi + log_variances + form(gram)) / 2,
      .gradient = -traces / 2,
      .curvature = information};
  for (Index p = 0; p < traces.size(); ++p) {
    result.gradient[p] += form(quadratics.middleCols(p * gram.cols(), gram.cols()));
  }
  symmetrize(result.curvature);
  return result;
}

}  // namespace kriga::vecchia
