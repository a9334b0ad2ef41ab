#include "solver/vecchia/covariance.hpp"

#include <cmath>

#include "kernel/white.hpp"

namespace kriga::vecchia {
namespace {

double row_slope(const Covariance::Slope& slope, const Sites& sites, Site site, Index entry) {
  return (slope.white.size() > 0 ? slope.white[site] : 0) + slope.measured[sites.rows[entry]];
}

/// As if each site had only its first row.
std::vector<Covariance::Slope> first_slopes(const Sites& sites, const TileProgram& kernel,
                                            const Measurements& measurements,
                                            const Wanted& wanted) {
  std::vector<Covariance::Slope> slopes(wanted.size());
  const Matrix white = !wanted.empty() && kernel.program().has(&Family::is_white)
                           ? white_variance_slopes(kernel, sites.x, wanted)
                           : Matrix();
  for (Index p = 0; p < std::ssize(wanted); ++p) {
    Covariance::Slope& slope = slopes[p];
    if (const Index k = p - kernel.theta().size(); k >= 0 && wanted[p]) {
      slope.measured = measurements.slopes[k];
    } else if (white.size() > 0 && !white.col(p).isZero(0)) {
      slope.white = white.col(p);
    } else {
      continue;
    }
    slope.variance = Vector::NullaryExpr(sites.size(), [&](Index site) {
      return row_slope(slope, sites, static_cast<Site>(site), sites.starts[site]);
    });
    if (sites.size() < sites.values.cols()) slope.values.setZero(sites.values.rows(), sites.size());
  }
  return slopes;
}

}  // namespace

Covariance::Covariance(const Sites& sites, TileProgram tiles, const Measurements& measurements,
                       double relative_jitter, const Wanted& wanted)
    : kernel(std::move(tiles)),
      points(kernel.embed(sites.x, Role::function)),
      jitter(relative_jitter),
      white(white_variance(kernel, sites.x)),
      measured(measurements.variance),
      values(sites.values.rows(), sites.size()),
      variance(sites.size()),
      repeats(values.rows(), std::ssize(wanted)),
      slopes(first_slopes(sites, kernel, measurements, wanted)) {
  for (Site site = 0; site < sites.size(); ++site) {
    values.col(site) = sites.values.col(sites.starts[site]);
    variance[site] = row_variance(sites, site, sites.starts[site]);
    if (sites.starts[site + 1] > sites.starts[site] + 1) pool(sites, site);
  }
}

Points Covariance::points_at(std::span<const Site> sites) const {
  Points some(std::ssize(sites), points.values().cols());
  some.values() = points.values()(sites, Eigen::all);
  return some;
}

// A scalar Kalman filter over the site's rows, with its derivatives carried forward beside it.
void Covariance::pool(const Sites& sites, Site site) {
  const Index width = values.rows();
  Pool pool{values.col(site), variance[site]};
  Vector log_slopes = Vector::Zero(std::ssize(slopes));  // Of a row's total variance.
  Vector surprise(width);
  for (Index k = sites.starts[site] + 1; k < sites.starts[site + 1]; ++k) {
    const double own = row_variance(sites, site, k);
    const double total = pool.variance + own;
    const double gain = pool.variance / total;
    surprise = sites.values.col(k) - pool.values;
    ++repeats.count;
    repeats.log_variances += std::log(total);
    for (Index c = 0; c < width; ++c) repeats.gram.col(c) += surprise[c] / total * surprise;

    for (Index p = 0; p < log_slopes.size(); ++p) {
      if (slopes[p].variance.size() == 0) continue;
      double& variance_slope = slopes[p].variance[site];
      auto values_slope = slopes[p].values.col(site);
      const double own_slope = row_slope(slopes[p], sites, site, k);
      const double log_slope = log_slopes[p] = (variance_slope + own_slope) / total;
      for (Index c = 0; c < width; ++c) {
        repeats.quadratic(p).col(c) +=
            surprise[c] / total * (log_slope / 2 * surprise + values_slope);
      }
      repeats.traces[p] += log_slope;
      for (Index q = 0; q <= p; ++q) repeats.information(p, q) += log_slope * log_slopes[q] / 2;

      const double gain_slope = variance_slope / total - gain * log_slope;
      values_slope = (1 - gain) * values_slope + gain_slope * surprise;
      variance_slope = gain_slope * own + gain * own_slope;
    }
    pool.absorb(sites.values.col(k), own);
  }
  values.col(site) = pool.values;
  variance[site] = pool.variance;
}

}  // namespace kriga::vecchia
