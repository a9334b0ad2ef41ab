#include "solver/vecchia/joint.hpp"

#include <cmath>

#include "numeric/threads.hpp"

namespace kriga::vecchia {

Joint::Joint(const Predictor& predictor, Index links, const Matrix& x) {
  const Field& field = *predictor.field;
  const TileProgram& kernel = field.covariance.kernel;
  const Grouping distinct(kernel.program(), x);
  const Points points = kernel.embed(distinct.x, Role::function);
  const Matrix features = predictor.trend->split.knots.tabulate(kernel, points);
  const SiteIndex index(field.geometry.places(points), field.geometry.views());
  sites_of_points_ = distinct.sites_of_rows();
  graph_ = link_to_earlier(index, index.order(), links, {});
  weights_.resize(graph_.width, graph_.size());
  sds_.resize(graph_.size());
  const auto block = [&](Index first, Index count) {
    Kriging kriging = predictor.kriging(graph_.width);
    for (Index k = first; k < first + count; ++k) {
      const Site site = graph_.sites[k];
      kriging.gather(index.place(site));
      for (const Site other : graph_.neighbors_of(k))
        kriging.add(points, other, features.col(other));
      sds_[site] = std::sqrt(kriging.predict(points, site, features.col(site)).variance);
      weights_.col(k).head(graph_.counts[k]) = kriging.extra_weights();
    }
  };
  in_kriging_blocks(graph_.size(), predictor.neighbors, "linking the points", block);
}

void Joint::propagate(View rows) const {
  parallel_blocks(rows.rows(), 32, [&](Index first, Index count) {
    auto block = rows.middleRows(first, count);
    for (Index k = 0; k < graph_.size(); ++k) {
      const std::span<const Site> earlier = graph_.neighbors_of(k);
      for (Index j = 0; j < std::ssize(earlier); ++j) {
        block.col(graph_.sites[k]) += weights_(j, k) * block.col(earlier[j]);
      }
    }
  });
}

Matrix Joint::draw(Index count, Random& random) const {
  Matrix by_site = (sds_.asDiagonal() * random.normals(sds_.size(), count)).transpose();
  propagate(by_site);
  return by_site(Eigen::all, sites_of_points_).transpose();
}

Matrix Joint::covariance(const Vector& variances) const {
  Matrix by_site = sds_.cwiseAbs2().asDiagonal();
  propagate(by_site);
  by_site.transposeInPlace();
  propagate(by_site);
  Vector scales(variances.size());
  for (Index i = 0; i < scales.size(); ++i) {
    const double own = by_site(sites_of_points_[i], sites_of_points_[i]);
    scales[i] = own > 0 ? std::sqrt(variances[i] / own) : 0;
  }
  Matrix result(scales.size(), scales.size());
  for (Index j = 0; j < result.cols(); ++j) {
    for (Index i = 0; i < result.rows(); ++i) {
      result(i, j) = scales[i] * by_site(sites_of_points_[i], sites_of_points_[j]) * scales[j];
    }
  }
  return result;
}

}  // namespace kriga::vecchia
