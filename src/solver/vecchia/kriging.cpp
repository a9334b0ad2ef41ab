#include "solver/vecchia/kriging.hpp"

#include <limits>

#include "kernel/blocks.hpp"
#include "kernel/slope.hpp"
#include "numeric/threads.hpp"

namespace kriga::vecchia {

Vector Field::coefficients() const {
  return sites->rough_coefficients - mean.contrast.head(mean.factor.rows());
}

Vector Field::doubt(Vector basis) const {
  trsm(Side::left, mean.factor, Op::plain, basis);
  return basis;
}

Kriging::Kriging(const Field& field, Index neighbors, Index extra)
    : field_(field),
      neighbors_(std::min(neighbors, field.index.size())),
      points_(neighbors_ + extra + 1, field.covariance.kernel.program().coordinates),
      diagonal_(points_.size()),
      variances_(points_.size()),
      lower_(padded(points_.size()), points_.size()),
      weights_(points_.size()) {}

void Kriging::gather(const double* place, const Admit& admit) {
  field_.index.around(place, neighbors_, admit, found_);
  size_ = 0;
  for (const Neighbor& near : found_) {
    add(field_.covariance.points, near.site, field_.covariance.variance[near.site]);
  }
}

void Kriging::add(const Points& points, Index row, double variance) {
  if (points.values().cols() > 0) points_.values().row(size_) = points.values().row(row);
  variances_[size_++] = variance;
}

// More neighbours than the likelihood had, or closer ones, may need more jitter than it did.
void Kriging::factorize(Index filled) {
  const auto attempt = [&](double jitter) {
    const PointRange all(points_, 0, filled);
    fill_block(field_.covariance.kernel, all, all, lower_.topLeftCorner(filled, filled));
    auto system = lower_.topLeftCorner(size_, size_);
    auto diagonal = diagonal_.head(size_);
    system.diagonal() = diagonal = (system.diagonal() + variances_.head(size_)) * (1 + jitter);
    constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
    return potrf(system) &&
           (system.diagonal().array().square() > rounding * diagonal.array()).all();
  };
  least_jitter(attempt, field_.covariance.jitter);
}

const Pool& Kriging::predict(const Points& points, Index row) {
  if (points.values().cols() > 0) points_.values().row(size_) = points.values().row(row);
  factorize(size_ + 1);
  weights_.head(size_) = lower_.row(size_).head(size_);
  return solve(lower_(size_, size_));
}

const Pool& Kriging::predict(const Vector& cross, double prior) {
  factorize(size_);
  weights_ = cross;
  return solve(prior);
}

const Pool& Kriging::solve(double prior) {
  auto weights = weights_.head(size_);
  trsm(Side::left, lower_.topLeftCorner(size_, size_), Op::plain, weights);
  result_.variance = std::max(prior - weights.squaredNorm(), 0.0);
  trsm(Side::left, lower_.topLeftCorner(size_, size_), Op::transposed, weights);
  result_.values.setZero(field_.covariance.values.rows());
  for (Index k = 0; k < std::ssize(found_); ++k) {
    result_.values += weights[k] * field_.covariance.values.col(found_[k].site);
  }
  return result_;
}

Kriged::Kriged(const Field& field, Index size)
    : given_mean(size), doubts(field.mean.factor.rows(), size) {}

void Kriged::set(const Field& field, Index point, const Vector& basis, const Pool& pool) {
  given_mean.mean[point] = basis.dot(field.coefficients()) + pool.values.dot(field.mean.contrast);
  given_mean.variance[point] = pool.variance;
  doubts.col(point) = field.doubt(basis - pool.values.head(basis.size()));
}

Moments Kriged::moments() const {
  Moments total = given_mean;
  for (Index i = 0; i < doubts.cols(); ++i) total.variance[i] += doubts.col(i).squaredNorm();
  return total;
}

Kriged krige(const Field& field, Index neighbors, const Rows& rows) {
  Kriged result(field, rows.size());
  in_kriging_blocks(rows.size(), neighbors, "predicting", [&](Index first, Index count) {
    const Points points =
        field.covariance.kernel.embed(rows.x.middleRows(first, count), Role::function);
    const Matrix places = field.geometry.places(points);
    Kriging kriging(field, neighbors);
    for (Index i = 0; i < count; ++i) {
      kriging.gather(places.col(i).data());
      const Vector basis = rows.basis.cols() > 0 ? Vector(rows.basis.row(first + i)) : Vector();
      result.set(field, first + i, basis, kriging.predict(points, i));
    }
  });
  return result;
}

Kriged krige_slopes(const Field& field, Index neighbors, const Rows& rows, const Rows& direction) {
  const TileProgram& kernel = field.covariance.kernel;
  Kriged result(field, rows.size());
  in_kriging_blocks(rows.size(), neighbors, "finding slopes", [&](Index first, Index count) {
    Kriging kriging(field, neighbors);
    for (Index i = first; i < first + count; ++i) {
      const Matrix x = rows.x.row(i);
      const Points point = kernel.embed(x, Role::function);
      const Points tangent =
          Points::tangent(kernel.program(), kernel.theta(), x, direction.x.row(i));
      kriging.gather(field.geometry.places(point).data());
      result.set(field, i, direction.basis.row(i),
                 kriging.predict(slope_covariance(kernel, kriging.points(), point, tangent),
                                 slope_variance(kernel, point, tangent)[0]));
    }
  });
  return result;
}

void in_kriging_blocks(Index points, Index neighbors, std::string_view stage,
                       const std::function<void(Index, Index)>& body) {
  const Index block = std::clamp<Index>(1'000'000 / neighbors / neighbors, 1, 64);
  parallel_blocks(points, block, [&](Index first, Index count) {
    if (points > 100 * block) report_progress(stage, static_cast<double>(first) / points);
    body(first, count);
  });
}

}  // namespace kriga::vecchia
