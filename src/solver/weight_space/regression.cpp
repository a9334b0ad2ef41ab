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

/// Squares take a quarter of QR's time, and lose this many times ε in their weakest direction.
constexpr double most_squared_condition = 1e5;
/// So many rows show whether squares will do, and are too few for the saving to matter.
constexpr Index trial_rows = 4 * Design::block_size;

/// The upper R with RᵀR these squares, given by their lower triangle, unless that loses digits.
std::optional<Matrix> root_of_squares(Matrix squares) {
  symmetrize(squares);
  const Vector sizes = squares.diagonal().cwiseSqrt();
  Matrix lower = squares.cwiseQuotient(outer_product(sizes, sizes));
  if (!lower.allFinite()) return std::nullopt;
  const Vector values = symmetric_eigensystem(lower).values;
  if (!(most_squared_condition * values.minCoeff() > values.maxCoeff()) || !potrf(lower))
    return std::nullopt;
  return Matrix(lower.triangularView<Eigen::Lower>()).transpose() * sizes.asDiagonal();
}

}  // namespace

Matrix Design::at(const Rows& rows, Index first, Index count) const {
  Matrix values(count, unknowns());
  fill(rows, first, values);
  return values;
}

void Design::fill(const Rows& rows, Index first, View out) const {
  features_.evaluate(rows.x.middleRows(first, out.rows()), out);
  out.middleCols(features_.size(), rows.basis.cols()) = rows.basis.middleRows(first, out.rows());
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
  const auto fold = [&](Index last, void (*take)(Matrix&, Matrix&)) {
    return fold_runs(first, last, [&](Matrix& part, Index start, Index count) {
      if (part.size() == 0) part.setZero(width, width);
      Matrix rows(count, width);
      fill(data(), start, rows);
      rows.col(width - 1) = measurements.values->segment(start, count);
      if (measurements.variance.own)
        rows.array().colwise() *= measurements.variance.segment(start, count).rsqrt().eval();
      take(part, rows);
    });
  };
  const auto by_squares = [&](Index last) {
    std::vector<Matrix> parts =
        fold(last, [](Matrix& sum, Matrix& rows) { syrk(1, rows, Op::transposed, 1, sum); });
    for (std::size_t k = 1; k < parts.size(); ++k) parts[0] += parts[k];
    return root_of_squares(std::move(parts[0]));
  };
  const double scale = measurements.variance.own ? 1 : 1 / std::sqrt(measurements.variance.common);
  if (const Index trial = std::max(trial_rows, 8 * width);
      data().size() - first > 4 * trial && by_squares(first + trial)) {
    if (const std::optional<Matrix> triangle = by_squares(data().size())) return scale * *triangle;
  }
  std::vector<Matrix> triangles =
      fold(data().size(), [](Matrix& triangle, Matrix& rows) { absorb_rows(triangle, rows); });
  for (std::size_t k = 1; k < triangles.size(); ++k) absorb_rows(triangles[0], triangles[k]);
  return scale * triangles[0];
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
