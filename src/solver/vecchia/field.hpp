#pragma once

#include "solver/vecchia/covariance.hpp"
#include "solver/vecchia/geometry.hpp"
#include "solver/vecchia/site_index.hpp"

namespace kriga::vecchia {

/// All that conditioning leaves, whatever the neighbours and knots that predictions take.
struct Field {
  std::shared_ptr<const Sites> sites;
  Covariance covariance;
  Geometry geometry;
  SiteIndex index;
  MeanFit mean;  ///< From the likelihood.
  double log_likelihood = 0;
};

}  // namespace kriga::vecchia
