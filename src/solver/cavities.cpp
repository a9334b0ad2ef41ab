#include "solver/cavities.hpp"

#include <algorithm>

namespace kriga {

Moments cavities_of(const Measurements& measurements, const Vector& precisions,
                    const ConstView& alpha, const ConstView& mean_part) {
  Moments result(precisions.size());
  for (Index i = 0; i < precisions.size(); ++i) {
    const double least = least_kept_share * precisions[i];
    const double kept = precisions[i] - mean_part.row(i).squaredNorm();
    result.mean[i] = (*measurements.values)[i] - (kept > least ? alpha(i, 0) / kept : 0);
    result.variance[i] = std::max(1 / std::max(kept, least) - measurements.variance[i], 0.0);
  }
  return result;
}

}  // namespace kriga
