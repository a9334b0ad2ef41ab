#include "solver/vecchia/kriging.hpp"

#include <limits>

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"

namespace kriga::vecchia {

Kriging::Kriging(const Field& field, const Split& split, Index neighbors, Index extra)
    : field_(field),
      split_(split),
      neighbors_(std::min(neighbors, field.index.size())),
      points_(neighbors_ + extra + 1, field.covariance.kernel.program().coordinates),
      features_(split.knots.size(), points_.size()),
      diagonal_(points_.size()),
      variances_(points_.size()),
      lower_(padded(points_.size()), points_.size()),
      weights_(points_.size()) {}

void Kriging::gather(const double* place, const Admit& admit) {
  field_.index.around(place, neighbors_, admit, found_);
  load_found();
}

void Kriging::gather_earlier(Site site) {
  field_.index.earlier(site, neighbors_, found_);
  load_found();
}

void Kriging::gather(std::span<const Site> sites) {
  found_.clear();
  for (const Site site : sites) found_.push_back({.site = site});
  load_found();
}

void Kriging::load_found() {
  size_ = std::ssize(found_);
  for (Index k = 0; k < size_; ++k) {
    set_point(k, field_.covariance.points, found_[k].site);
    variances_[k] = field_.covariance.variance[found_[k].site];
    if (split_.table.size() > 0) features_.col(k) = split_.table.col(found_[k].site);
  }
  if (split_.table.size() > 0) return;
  features_.leftCols(size_) = split_.knots.features(field_.covariance.kernel, {points_, 0, size_});
}

void Kriging::set_point(Index position, const Points& points, Index row) {
  if (points.values().cols() > 0) points_.values().row(position) = points.values().row(row);
}

void Kriging::add(const Points& points, Index row, const Features& features) {
  set_point(size_, points, row);
  features_.col(size_) = features;
  variances_[size_++] = 0;
}

// More neighbours than the likelihood had, or closer ones, may need more jitter than it did.
void Kriging::factorize(Index filled) {
  const auto attempt = [&](double jitter) {
    const PointRange all(points_, 0, filled);
    auto whole = lower_.topLeftCorner(filled, filled);
    fill_block(field_.covariance.kernel, all, all, whole);
    auto system = lower_.topLeftCorner(size_, size_);
    auto diagonal = diagonal_.head(size_);
    system.diagonal() = diagonal = (system.diagonal() + variances_.head(size_)) * (1 + jitter);
    if (features_.rows() > 0) syrk(-1, features_.leftCols(filled), Op::transposed, 1, whole);
    constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
    return potrf(system) &&
           (system.diagonal().array().square() > rounding * diagonal.array()).all();
  };
  least_jitter(attempt, field_.covariance.jitter);
}

ConstView Kriging::factorize() {
  factorize(size_);
  return lower_.topLeftCorner(size_, size_);
}

const Pool& Kriging::predict(const Points& points, Index row, const Features& features) {
  set_point(size_, points, row);
  features_.col(size_) = features;
  factorize(size_ + 1);
  weights_.head(size_) = lower_.row(size_).head(size_);
  return solve(lower_(size_, size_));
}

const Pool& Kriging::predict(Site site) {
  const Points& sites = field_.covariance.points;
  if (split_.table.size() > 0) return predict(sites, site, split_.table.col(site));
  return predict(sites, site,
                 split_.knots.features(field_.covariance.kernel, {sites, site, 1}).col(0));
}

const Pool& Kriging::predict(const Vector& cross, double prior, const Features& features) {
  factorize(size_);
  weights_ = cross;
  gemm(-1, features_.leftCols(size_), Op::transposed, features, Op::plain, 1, weights_.head(size_));
  return solve(prior - features.squaredNorm());
}

const Pool& Kriging::solve(double prior) {
  auto weights = weights_.head(size_);
  trsm(Side::left, lower_.topLeftCorner(size_, size_), Op::plain, weights);
  result_.variance = std::max(prior - weights.squaredNorm(), 0.0);
  trsm(Side::left, lower_.topLeftCorner(size_, size_), Op::transposed, weights);
  const Matrix& values = field_.covariance.values;
  result_.values.setZero(features_.rows() + values.rows());
  for (Index k = 0; k < std::ssize(found_); ++k) {
    result_.values.head(features_.rows()) += weights[k] * features_.col(k);
    result_.values.tail(values.rows()) += weights[k] * values.col(found_[k].site);
  }
  return result_;
}

double Kriging::weigh(const Vector& values) const {
  double sum = 0;
  for (Index k = 0; k < std::ssize(found_); ++k) sum += weights_[k] * values[found_[k].site];
  return sum;
}

Vector Kriging::with_features(const Eigen::Ref<const Vector>& values) const {
  Vector result(features_.rows() + values.size());
  result << features_.col(size_), values;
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
