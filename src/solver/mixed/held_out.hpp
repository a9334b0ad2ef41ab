#pragma once

#include "solver/mixed/system.hpp"

namespace kriga::mixed {

/// What holding out some cells of one site needs: that block of the rows' precision P, and α.
class SitePrecisions {
 public:
  explicit SitePrecisions(std::shared_ptr<const System> system);

  /// For folds that each lie within a site.
  Moments held_out(const Folds& folds) const;

 private:
  void measure_unknowns();

  std::shared_ptr<const System> system_;
  const Matrix& rest_;
  Matrix diagonals_;    ///< Of each C_k⁻¹, n × K.
  Matrix alpha_;        ///< n × t
  Matrix corrections_;  ///< What γ's estimation takes from each site's block, side by side.
};

}  // namespace kriga::mixed
