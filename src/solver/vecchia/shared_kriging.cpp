#include "solver/vecchia/shared_kriging.hpp"

#include <algorithm>

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"

namespace kriga::vecchia {
namespace {

const Split no_knots;

/// use(first, the points' numbers, their coordinates, k with the sites) for the audience in parts.
void for_parts(const TileProgram& kernel, const Points& sites, const Rows& rows,
               const Audience& audience, const auto& use) {
  parallel_blocks(std::ssize(audience.points), 512, [&](Index first, Index count) {
    const auto some = std::span(audience.points).subspan(first, count);
    const Points points = kernel.embed(rows.x(some, Eigen::all), Role::function);
    Matrix cross(count, sites.size());
    fill_block(kernel, points, sites, cross);
    use(first, some, points, cross);
  });
}

ConstView factorized(Kriging& kriging, std::span<const Site> sites) {
  kriging.gather(sites);
  return kriging.factorize();
}

}  // namespace

SharedKriging::SharedKriging(const Predictor& predictor, std::span<const Site> sites,
                             bool with_knots)
    : field_(*predictor.field),
      split_(with_knots ? predictor.trend->split : no_knots),
      trend_factor_(with_knots ? predictor.trend->fit.factor : field_.mean.factor),
      kriging_(field_, split_, std::ssize(sites)),
      lower_(factorized(kriging_, sites)),
      variances_(field_.covariance.variance(sites)) {
  const Matrix values = field_.covariance.values(Eigen::all, sites);
  const Vector& contrast = predictor.trend->fit.contrast;
  const Index knots = split_.knots.size();
  const Index width = values.rows() - 1;
  const Correction* correction = predictor.correction.get();
  const Vector w = correction != nullptr ? Vector(correction->knot_weights.head(knots))
                                         : Vector(-contrast.head(knots));
  Vector e = correction != nullptr ? Vector(correction->residual(sites))
                                   : Vector(inner_product(values, contrast.tail(width + 1)));
  if (knots > 0) e -= inner_product(kriging_.features(), w);
  Matrix whitened(lower_.rows(), knots + width + 1);
  whitened.leftCols(knots) = kriging_.features().transpose();
  whitened.middleCols(knots, width) = values.topRows(width).transpose();
  whitened.rightCols(1) = e;
  trsm(Side::left, lower_, Op::plain, whitened);
  whitened_basis_ = whitened.leftCols(knots + width);
  mean_ = {field_.covariance.points_at(sites), whitened.rightCols(1), w};
  trsm(Side::left, lower_, Op::transposed, mean_.site_weights);
  if (knots > 0) mean_.knot_weights -= product(kriging_.features(), mean_.site_weights);
}

void SharedKriging::predict(const Rows& rows, Audience& audience, bool with_variance) const {
  const TileProgram& kernel = field_.covariance.kernel;
  const Index knots = split_.knots.size();
  audience.moments = Moments(std::ssize(audience.points));
  const auto part = [&](Index first, std::span<const Index> some, const Points& points,
                        Matrix& cross) {
    const Matrix features = split_.knots.features(kernel, points);
    auto mean = audience.moments.mean.segment(first, points.size());
    mean = product(cross, mean_.site_weights);
    if (knots > 0) mean += inner_product(features, mean_.knot_weights);
    if (!with_variance) return;
    if (knots > 0) gemm(-1, features, Op::transposed, kriging_.features(), Op::plain, 1, cross);
    trsm(Side::right, lower_, Op::transposed, cross);
    Vector local = diagonal_of(kernel, points) - features.colwise().squaredNorm().transpose();
    for (const auto& column : cross.colwise()) local -= column.cwiseAbs2();
    Matrix doubts(points.size(), whitened_basis_.cols());
    doubts.leftCols(knots) = features.transpose();
    doubts.rightCols(rows.basis.cols()) = rows.basis(some, Eigen::all);
    if (doubts.size() > 0) {
      gemm(-1, cross, Op::plain, whitened_basis_, Op::plain, 1, doubts);
      trsm(Side::right, trend_factor_, Op::transposed, doubts);
    }
    audience.moments.variance.segment(first, points.size()) =
        local.cwiseMax(0) + doubts.rowwise().squaredNorm();
  };
  for_parts(kernel, mean_.sites, rows, audience, part);
}

Vector SharedKriging::left_out_variances(const std::vector<Index>& positions) const {
  Matrix units = Matrix::Zero(lower_.rows(), std::ssize(positions));
  for (Index k = 0; k < units.cols(); ++k) units(positions[k], k) = 1;
  trsm(Side::left, lower_, Op::plain, units);
  return units.colwise().squaredNorm().transpose().cwiseInverse() - variances_(positions);
}

void predict_means(const Field& field, const SharedMean& mean, const Rows& rows,
                   Audience& audience) {
  audience.moments = Moments(std::ssize(audience.points));
  for_parts(field.covariance.kernel, mean.sites, rows, audience,
            [&](Index first, auto /*some*/, const Points& points, const Matrix& cross) {
              audience.moments.mean.segment(first, points.size()) =
                  product(cross, mean.site_weights);
            });
}

Moments blend(const Predictor& predictor, const Rows& rows, const std::vector<Audience>& audiences,
              bool with_variance) {
  Moments result(rows.size());
  Vector totals = Vector::Zero(rows.size());
  for (const Audience& audience : audiences) {
    for (Index k = 0; k < std::ssize(audience.points); ++k) {
      const Index point = audience.points[k];
      const double weight = audience.weights[k];
      totals[point] += weight;
      result.mean[point] += weight * audience.moments.mean[k];
      if (with_variance) result.variance[point] += weight * audience.moments.variance[k];
    }
  }
  result.mean.array() /= totals.array();
  result.variance.array() /= totals.array();
  const Vector beta = predictor.coefficients();
  for (Index j = 0; j < beta.size(); ++j) result.mean += beta[j] * rows.basis.col(j);
  if (!predictor.correction) return result;
  parallel_blocks(rows.size(), 64, [&](Index first, Index count) {
    const TileProgram& kernel = predictor.field->covariance.kernel;
    result.mean.segment(first, count) +=
        predictor.corrected_part(kernel.embed(rows.x.middleRows(first, count), Role::function));
  });
  return result;
}

}  // namespace kriga::vecchia
