#include "solver/vecchia/covariance.hpp"

#include <cmath>

#include "kernel/white.hpp"

namespace kriga::vecchia {
namespace {

std::vector<Vector> own_variance_slopes(const TileProgram& kernel, const Matrix& x,
                                        const Wanted& wanted) {
  std::vector<Vector> slopes(wanted.size());
  if (wanted.empty()) return slopes;
  if (kernel.program().has(&Family::is_white)) {
    const Matrix white = white_variance_slopes(kernel, x, wanted);
    for (Index p = 0; p < white.cols(); ++p) {
      if (!white.col(p).isZero(0)) slopes[p] = white.col(p);
    }
  }
  const double noise = noise_of(kernel.theta());
  if (wanted.back()) slopes.back().setConstant(x.rows(), 2 * noise * noise);
  return slopes;
}

}  // namespace

Covariance::Covariance(const Sites& sites, TileProgram tiles, double relative_jitter,
                       const Wanted& wanted)
    : kernel(std::move(tiles)),
      points(kernel.embed(sites.x, Role::function)),
      jitter(relative_jitter),
      own_variance(white_variance(kernel, sites.x).array() + std::pow(noise_of(kernel.theta()), 2)),
      values(sites.values.rows(), sites.size()),
      variance(sites.size()),
      repeats(values.rows(), std::ssize(wanted)),
      own_slopes(own_variance_slopes(kernel, sites.x, wanted)) {
  if (!wanted.empty()) {
    values_by_own.setZero(values.rows(), values.cols());
    variance_by_own.setOnes(sites.size());
  }
  for (Site site = 0; site < sites.size(); ++site) {
    values.col(site) = sites.values.col(sites.starts[site]);
    variance[site] = own_variance[site] + sites.error_variance(sites.starts[site]);
    if (sites.starts[site + 1] > sites.starts[site] + 1) pool(sites, site);
  }
}

// A scalar Kalman filter over the site's rows, with its derivative by τ carried forward beside it.
void Covariance::pool(const Sites& sites, Site site) {
  const Index width = values.rows();
  Pool pool{values.col(site), variance[site]};
  Vector values_slope = Vector::Zero(width);
  double variance_slope = 1;
  double trace = 0;
  double information = 0;
  Matrix quadratic = Matrix::Zero(width, width);
  Vector surprise(width);
  for (Index k = sites.starts[site] + 1; k < sites.starts[site + 1]; ++k) {
    const double own = own_variance[site] + sites.error_variance(k);
    const double total = pool.variance + own;
    const double log_slope = (variance_slope + 1) / total;
    surprise = sites.values.col(k) - pool.values;
    ++repeats.count;
    repeats.log_variances += std::log(total);
    for (Index c = 0; c < width; ++c) {
      repeats.gram.col(c) += surprise[c] / total * surprise;
      quadratic.col(c) += surprise[c] / total * (log_slope / 2 * surprise + values_slope);
    }
    trace += log_slope;
    information += log_slope * log_slope / 2;

    const double gain = pool.variance / total;
    const double gain_slope = variance_slope / total - gain * log_slope;
    values_slope = (1 - gain) * values_slope + gain_slope * surprise;
    variance_slope = gain_slope * own + gain;
    pool.absorb(sites.values.col(k), own);
  }
  values.col(site) = pool.values;
  variance[site] = pool.variance;
  if (own_slopes.empty()) return;
  values_by_own.col(site) = values_slope;
  variance_by_own[site] = variance_slope;
  const auto slope = [&](Index p) { return own_slopes[p].size() > 0 ? own_slopes[p][site] : 0; };
  for (Index p = 0; p < std::ssize(own_slopes); ++p) {
    if (slope(p) == 0) continue;
    repeats.traces[p] += slope(p) * trace;
    repeats.quadratic(p) += slope(p) * quadratic;
    for (Index q = 0; q <= p; ++q) repeats.information(p, q) += slope(p) * slope(q) * information;
  }
}

}  // namespace kriga::vecchia
