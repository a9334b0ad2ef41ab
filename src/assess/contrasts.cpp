#include "assess/contrasts.hpp"

#include <algorithm>

#include "kernel/blocks.hpp"
#include "numeric/random.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// Each sum takes a conditioning, and the kernel between each row and some hundreds of points.
constexpr Index most_contrast_rows = 100'000;
constexpr double most_contrast_flops = 3e10;
/// Well above the rounding of the covariance, which would otherwise be taken for signal.
constexpr double contrast_jitter = 1e-13;

}  // namespace

// That of hᵀβ + f(x) is quadratic in h, so that its second difference has no part of f.
Vector variances_along(const Conditioned& posterior, const Matrix& x, const Matrix& directions) {
  const Index count = directions.rows();
  const Vector sizes = directions.rowwise().norm().cwiseMax(1e-300);
  Rows rows{x.replicate(2 * count + 1, 1), Matrix::Zero(2 * count + 1, directions.cols())};
  rows.basis.topRows(count) = directions.array().colwise() / sizes.array();
  rows.basis.middleRows(count, count) = -rows.basis.topRows(count);
  const Eigen::ArrayXd all = posterior.predict(rows, true).variance;
  return ((all.head(count) + all.segment(count, count)) / 2 - all[2 * count]).max(0) *
         sizes.array().square();
}

Contrasts::Contrasts(const Member& member, Index line)
    : process_(member.problem()), theta_(member.at().theta), inflation_(member.at().inflation) {
  const std::shared_ptr<const Rows> all = process_.rows;
  const Measurements measured = member.measurements();
  const SolverNeeds needs{.noise_free = measured.variance.segment(0, all->size()).minCoeff() == 0};
  std::vector<Index> kept = Random(0).permutation(all->size());
  Rows rows;
  for (Index count = std::min(all->size(), most_contrast_rows);; count = count * 2 / 3) {
    kept.resize(count);
    rows = {take_rows(all->x, kept), take_rows(all->basis, kept)};
    plan_ = choose_solver({process_.program, std::make_shared<const Rows>(rows)}, needs);
    const double flops = static_cast<double>(count) * plan_.prediction_flops(count);
    if (plan_.exact() && flops < most_contrast_flops) break;
  }
  measurements_ = measured.subset(kept);
  if (line >= 0 && spread(rows.x.col(line)) > 0) {
    center_ = average(rows.x.col(line));
    unit_ = spread(rows.x.col(line));
    const Vector ramp = (rows.x.col(line).array() - center_) / unit_;
    const std::optional<MeanEstimate> spanned = estimate_mean(rows.basis, ramp);
    if (spanned && spanned->residual.norm() > 1e-6 * ramp.norm()) line_ = line;
  }
  rows.basis = with_line(rows);
  process_.rows = std::make_shared<const Rows>(std::move(rows));
  plan_.jitter = contrast_jitter;
  given_ = solve(*measurements_.values);
}

// With next to no noise α is large, and its rounding must not meet a large line in the data.
Contrasts::Solution Contrasts::solve(const Vector& data) const {
  const std::optional<MeanEstimate> plain = estimate_mean(process_.rows->basis, data);
  Solution result;
  result.rest = plain ? plain->residual : data;
  Measurements measurements = measurements_;
  measurements.values = std::make_shared<const Vector>(result.rest);
  result.posterior = condition(process_, theta_, measurements, plan_);
  result.alpha = result.posterior->alpha();
  result.beta = result.posterior->coefficients();
  if (plain) result.beta += plain->coefficients;
  return result;
}

Matrix Contrasts::with_line(const Rows& rows) const {
  if (line_ < 0) return rows.basis;
  Matrix basis(rows.size(), rows.basis.cols() + 1);
  basis.leftCols(rows.basis.cols()) = rows.basis;
  basis.col(rows.basis.cols()) = (rows.x.col(line_).array() - center_) / unit_;
  return basis;
}

Vector Contrasts::apply(const Matrix& a, const Matrix& b, const Vector& v,
                        const std::vector<Index>& nodes) const {
  const TileProgram kernel(process_.program, theta_);
  const Points left = kernel.embed(a, Role::function);
  const Points right = kernel.embed(b, Role::function);
  Vector result = Vector::Zero(a.rows());
  for (const Index node : nodes) {
    for_each_tile(left, right, false, [&](const Pairs& pairs, Index i, Index j, Index rows) {
      const double* values = kernel.evaluate(pairs, node);
      for (Index c = 0; c < pairs.columns; ++c)
        result.segment(i, rows) +=
            v[j + c] * Eigen::Map<const Vector>(values + c * pairs.rows, rows);
    });
  }
  return result;
}

Vector Contrasts::means(const Matrix& x, const std::vector<Index>& nodes) const {
  return apply(x, process_.rows->x, given_.alpha, nodes);
}

Normal Contrasts::sum(const std::vector<Part>& parts) const {
  Vector cross = Vector::Zero(process_.rows->size());
  Vector along = Vector::Zero(process_.rows->basis.cols());
  double prior = 0;
  for (const Part& part : parts) {
    cross += apply(process_.rows->x, part.points.x, part.weights, part.nodes);
    prior += part.weights.dot(apply(part.points.x, part.points.x, part.weights, part.nodes));
    if (part.with_mean && along.size() > 0)
      along += inner_product(with_line(part.points), part.weights);
  }
  const Solution echo = solve(cross);
  Normal result{echo.rest.dot(given_.alpha), prior - echo.rest.dot(echo.alpha)};
  if (!along.isZero(0)) {
    result.mean += along.dot(given_.beta);
    result.variance +=
        variances_along(*given_.posterior, process_.rows->x.row(0), along.transpose())[0] -
        2 * along.dot(echo.beta);
  }
  result.variance = inflation_ * std::max(result.variance, 0.0);
  return result;
}

}  // namespace kriga
