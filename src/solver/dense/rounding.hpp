// What rounding does to the dense solver, and so where single precision will do.
//
// A computed factor is the exact one of C + E, where E_ij is a few times ε √(S_ii S_jj) and of
// either sign. S is the matrix that was rounded: C, or what single_factor.hpp leaves of it. The
// constants were measured against double precision, and tests/solver holds them to that.
#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

class Rounding {
 public:
  /// From a factor of either precision, before it is inverted. It leaves out observed slopes.
  Rounding(const Factorization& at, Index head);

  /// About how far the log likelihood is out: ½ tr((ααᵀ − C⁻¹) E) ≈ ε Σ S_ii/L_ii².
  double of_likelihood(bool single) const { return single ? in_single_ : in_double_; }
  /// Floats would move θ's optimum by a few hundredths of its sd at most.
  bool likelihood_suits_single() const { return in_single_ < 0.03; }

  /// Floats give a predictive variance of this size to 1%. It is out by 2 wᵀE w, for
  /// kriging weights w whose squares add up to less than about that variance over the least L_ii².
  bool variance_suits_single(double variance) const;
  /// That holds of most points, to judge by the last rows given those before them.
  bool variances_suit_single() const { return variance_suits_single(usual_variance_); }

 private:
  double in_single_;
  double in_double_;
  double largest_rounded_;
  double least_pivot_;
  double usual_variance_;
};

struct RoundedFactor {
  std::shared_ptr<DenseFactor> lower;
  Rounding rounding;
};

/// A copy in floats, with the shortest head that suits most predictions. Nothing if none does, or
/// there is little to gain.
std::optional<RoundedFactor> round_factor(const Factorization& at);

/// A cavity's variance is what is left of 1/C⁻¹_ii beside the row's own, which may be far larger.
bool cavities_suit_single(const Moments& cavities, const Measurements& measurements);

}  // namespace kriga
