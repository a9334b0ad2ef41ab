#include "model/plain_mean.hpp"

#include "numeric/statistics.hpp"

namespace kriga {

PlainRows::PlainRows(const Specification& specification) {
  const Observations& rows = specification.rows;
  const Vector sizes = or_ones(sizes_of(rows.facts), rows.size());
  weights = or_ones(specification.counted_facts().sample_weight, rows.size()).cwiseProduct(sizes);
  const Index classes = std::ssize(specification.response.classes);
  Matrix values(rows.size(), classes);
  for (Index k = 0; k < classes; ++k)
    values.col(k) = (rows.y.array() == static_cast<double>(k)).cast<double>();
  if (classes == 0) values = specification.sound_values().cwiseQuotient(sizes);
  const auto pulls_from = [&](const Eigen::RowVectorXd& point) -> Matrix {
    return weights.asDiagonal() * (values.rowwise() - point);
  };
  center = values.row(0) + pulls_from(values.row(0)).colwise().sum() / weights.sum();
  pulls = pulls_from(center);
}

Matrix PlainRows::bounded(const Matrix& means) const {
  if (means.cols() == 1) return means;
  const Matrix shares = means.cwiseMax(0.5 / static_cast<double>(weights.size()));
  return shares.array().colwise() / shares.rowwise().sum().array();
}

}  // namespace kriga
