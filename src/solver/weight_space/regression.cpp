#include "solver/weight_space/regression.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// Rows are cut into at most 16 runs of blocks: each run is folded into one matrix by `take`.
std::vector<Matrix> fold_runs(Index first, Index last,
                              const std::function<void(Matrix&, Index, Index)>& take) {
  const Index run = std::max((last - first + 15) / 16, 4 * Design::block_size);
  std::vector<Matrix> parts((last - first + run - 1) / run);
  parallel_blocks(last - first, run, [&](Index start, Index size) {
    for (Index done = 0; done < size; done += Design::block_size) {
      check_interrupt();
      take(parts[start / run], first + start + done, std::min(Design::block_size, size - done));
    }
  });
  return parts;
}

}  // namespace

Matrix Design::at(const Rows& rows, Index first, Index count) const {
  Matrix values(count, unknowns());
  features_.evaluate(rows.x.middleRows(first, count), values);
  values.rightCols(rows.basis.cols()) = rows.basis.middleRows(first, count);
  return values;
}

Matrix Design::sum_over_blocks(const std::function<Matrix(Index, Index)>& part) const {
  const auto add = [](Matrix& sum, const Matrix& term) {
    if (sum.size() == 0) sum.setZero(term.rows(), term.cols());
    sum += term;
  };
  Matrix total;
  for (const Matrix& run : fold_runs(0, data().size(), [&](Matrix&sum, Index first, Index count) {
         add(sum, part(first, count));
       })) {
    add(total, run);
  }
  return total;
}

Matrix Design::reduce(const Measurements& measurements, Index first) const {
  const Index width = unknowns() + 1;
  std::vector<Matrix> triangles =
      fold_runs(first, data().size(), [&](Matrix& triangle, Index start, Index count) {
        if (triangle.size() == 0) triangle.setZero(width, width);
        Matrix rows = at(data(), start, count);
        rows.conservativeResize(Eigen::NoChange, width);
        rows.col(width - 1) = measurements.values->segment(start, count);
        const Eigen::ArrayXd weights = measurements.variance.segment(start, count).rsqrt();
        for (Index j = 0; j < width; ++j) rows.col(j).array() *= weights;
        absorb_rows(triangle, rows);
      });
  for (std::size_t k = 1; k < triangles.size(); ++k) absorb_rows(triangles[0], triangles[k]);
  return triangles[0];
}

std::optional<Regression> Regression::of(std::shared_ptr<const Design> design, const Vector& theta,
                                         Measurements measurements, Matrix reduced) {
  const Index features = design->features().size();
  const Index unknowns = design->unknowns();
  Regression result{std::move(design),
                    theta,
                    std::move(measurements),
                    std::move(reduced),
                    Vector::Ones(unknowns),
                    {},
                    {}};
  result.scales.head(features) = result.design->features().prior_sds(theta);

  Matrix triangle = result.reduced;
  for (Index j = 0; j < features; ++j) triangle.col(j) *= result.scales[j];
  Matrix prior = Matrix::Identity(features, unknowns + 1);
  absorb_rows(triangle, prior);
  result.factor = triangle.topLeftCorner(unknowns, unknowns).transpose();
  result.solution = triangle.col(unknowns).head(unknowns);
  trsm(Side::left, result.factor, Op::transposed, result.solution);
  result.misfit = triangle(unknowns, unknowns) * triangle(unknowns, unknowns);

  const Index n = result.design->data().size();
  const PerRow& variance = result.measurements.variance;
  double log_determinant = variance.own ? variance.segment(0, n).log().sum()
                                        : static_cast<double>(n) * std::log(variance.common);
  for (Index j = 0; j < features; ++j) log_determinant += 2 * std::log(std::abs(triangle(j, j)));
  result.log_likelihood =
      -(result.misfit + log_determinant + static_cast<double>(n) * log_two_pi) / 2;
  if (!std::isfinite(result.log_likelihood) || !result.solution.allFinite()) return std::nullopt;
  return result;
}

Matrix Regression::at(const Rows& rows, Index first, Index count) const {
  Matrix values = design->at(rows, first, count);
  for (Index j = 0; j < features(); ++j) values.col(j) *= scales[j];
  return values;
}

}  // namespace kriga
