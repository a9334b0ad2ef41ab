#include "solver/vecchia/predictor.hpp"

#include <fmt/format.h>

#include "kernel/blocks.hpp"
#include "kernel/slope.hpp"
#include "numeric/memory.hpp"
#include "solver/vecchia/blocks.hpp"

namespace kriga::vecchia {
namespace {

/// What one linear functional of f, such as its value at a point, makes of ψ, h and k*ᵀα.
struct Functional {
  Kriging::Features features;
  const Matrix& basis;  ///< Its row `point`.
  Index point;
  double corrected;
};

void record(const Predictor& predictor, const Functional& of, const Kriging& kriging,
            const Pool& pool, Detail detail, Kriged& result) {
  const Vector& rough = predictor.field->sites->rough_coefficients;
  const Vector& contrast = predictor.trend->fit.contrast;
  const Index knots = of.features.size();
  Vector unexplained = -pool.values;
  unexplained.head(knots) += of.features;
  double mean = 0;
  for (Index j = 0; j < of.basis.cols(); ++j) {
    unexplained[knots + j] += of.basis(of.point, j);
    mean += of.basis(of.point, j) * (rough[j] - (predictor.correction ? contrast[knots + j] : 0));
  }
  if (const auto& correction = predictor.correction) {
    mean += of.corrected + correction->predict(kriging, unexplained);
  } else {
    mean -= unexplained.dot(contrast);
  }
  result.moments.mean[of.point] = mean;
  if (detail == Detail::means) return;
  const Vector doubt = predictor.trend->doubt(unexplained.head(unexplained.size() - 1));
  result.moments.variance[of.point] = pool.variance + doubt.squaredNorm();
  result.local_variance[of.point] = pool.variance;
  if (result.doubts.size() > 0) result.doubts.col(of.point) = doubt;
}

}  // namespace

void Predictor::share(Index shared, Index block_count) {
  shared_neighbors = shared;
  blocks =
      shared > 0 && block_count > 0 ? std::make_shared<const Blocks>(*this, block_count) : nullptr;
}

Vector Predictor::corrected_part(const Points& points) const {
  if (!correction) return Vector::Zero(points.size());
  const Covariance& covariance = field->covariance;
  return kernel_times(covariance.kernel, points, covariance.points, correction->alpha);
}

Vector Predictor::coefficients() const {
  const Vector& rough = field->sites->rough_coefficients;
  return rough - trend->fit.contrast.segment(trend->split.knots.size(), rough.size());
}

Matrix places_of(const Field& field, const Rows& rows) {
  Matrix places(field.index.places().rows(), rows.size());
  parallel_blocks(rows.size(), 4096, [&](Index first, Index count) {
    places.middleCols(first, count) = field.geometry.places(
        field.covariance.kernel.embed(rows.x.middleRows(first, count), Role::function));
  });
  return places;
}

Kriged krige(const Predictor& predictor, const Rows& rows, Detail detail) {
  const Field& field = *predictor.field;
  const Index doubts = detail == Detail::doubts ? predictor.trend->fit.factor.rows() : 0;
  require_memory(16 * static_cast<double>(doubts) * static_cast<double>(rows.size()),
                 fmt::format("the joint distribution of {} points", rows.size()));
  Kriged result{Moments(rows.size()), Vector(rows.size()), Matrix(doubts, rows.size())};
  in_kriging_blocks(rows.size(), predictor.neighbors, "predicting", [&](Index first, Index count) {
    const TileProgram& kernel = field.covariance.kernel;
    const Points points = kernel.embed(rows.x.middleRows(first, count), Role::function);
    const Matrix places = field.geometry.places(points);
    const Matrix features = predictor.trend->split.knots.features(kernel, points);
    const Vector corrected = predictor.corrected_part(points);
    Kriging kriging = predictor.kriging();
    for (Index i = 0; i < count; ++i) {
      kriging.gather(places.col(i).data());
      record(predictor, {features.col(i), rows.basis, first + i, corrected[i]}, kriging,
             kriging.predict(points, i, features.col(i)), detail, result);
    }
  });
  return result;
}

Kriged krige_slopes(const Predictor& predictor, const Rows& rows, const Rows& direction) {
  const Field& field = *predictor.field;
  const TileProgram& kernel = field.covariance.kernel;
  Kriged result{Moments(rows.size()), Vector(rows.size()), {}};
  const auto block = [&](Index first, Index count) {
    Kriging kriging = predictor.kriging();
    for (Index i = first; i < first + count; ++i) {
      const Matrix x = rows.x.row(i);
      const Points point = kernel.embed(x, Role::function);
      const Points tangent =
          Points::tangent(kernel.program(), kernel.theta(), x, direction.x.row(i));
      const Vector features = predictor.trend->split.knots.slopes(kernel, point, tangent);
      kriging.gather(field.geometry.places(point).data());
      const double corrected =
          predictor.correction ? slope_covariance(kernel, field.covariance.points, point, tangent)
                                     .col(0)
                                     .dot(predictor.correction->alpha)
                               : 0;
      record(predictor, {features, direction.basis, i, corrected}, kriging,
             kriging.predict(slope_covariance(kernel, kriging.points(), point, tangent),
                             slope_variance(kernel, point, tangent)[0], features),
             Detail::variances, result);
    }
  };
  in_kriging_blocks(rows.size(), predictor.neighbors, "finding slopes", block);
  return result;
}

}  // namespace kriga::vecchia
