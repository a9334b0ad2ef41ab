#include "solver/point_kriging.hpp"

#include "kernel/blocks.hpp"
#include "solver/dense/tiled_factor.hpp"

namespace kriga {

PointKriging::PointKriging(const Process& process, const Vector& theta,
                           const Measurements& measurements, double jitter)
    : x(1, process.rows->x.cols()),
      basis(process.rows->basis.cols()),
      at_(*least_jitter(
          [&](double tried) {
            return Factorization::of(process, theta, measurements, tried,
                                     make_tiled_factor(process.rows->measurement_count()));
          },
          jitter)),
      alpha_(at_.unwhiten(at_.mean.residual)),
      point_(1, process.program->coordinates),
      cross_(at_.size()) {}

double PointKriging::mean() {
  point_.assign(at_.kernel.program(), at_.kernel.theta(), x, Role::function);
  at_.fill_cross(point_, cross_);
  return basis.dot(at_.mean.coefficients) + cross_.dot(alpha_);
}

std::pair<double, double> PointKriging::variances() {
  at_.lower->solve(cross_);
  at_.mean.to_doubt(basis, cross_);
  const double prior = prior_variance(Role::function);
  return {std::max(prior - cross_.squaredNorm(), 0.0) + basis.squaredNorm(),
          prior_variance(Role::observation) - prior};
}

double PointKriging::prior_variance(Role role) {
  point_.assign(at_.kernel.program(), at_.kernel.theta(), x, role);
  Eigen::Vector<double, 1> variance;
  fill_diagonal(at_.kernel, point_, variance);
  return variance[0];
}

}  // namespace kriga
