// Points that lie close have nearly the same neighbours, so all those in one cell of the space may
// share a set, and one factorisation A = L Lᵀ. With e what the trend leaves of the set's values,
//
//     mean = bᵀc + gᵀA⁻¹e,    variance = g** − |L⁻¹g|² + |F⁻¹(b − BᵀA⁻¹g)|²
//
// which take O(m) and O(m²) a point in place of O(m³). The cells come from the sites alone, so no
// prediction depends on the other points. They overlap a little, and there their predictions are
// blended, so that the mean and the sd are continuous.
#pragma once

#include "numeric/ramp.hpp"
#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// The points that one cell has a say in.
struct Audience {
  std::vector<Index> points;
  std::vector<double> weights;  ///< Above 0. Each point's are scaled to add up to 1.
  Moments moments = {};         ///< Of g and the knots' part, as that cell predicts them.
};

/// The mean of g and the knots' part, as a sum over some sites and the knots.
struct SharedMean {
  Points sites;
  Vector site_weights;
  Vector knot_weights;
};

class SharedKriging {
 public:
  /// Without the knots, these sites must stand in for them.
  SharedKriging(const Predictor& predictor, std::span<const Site> sites, bool with_knots);

  const SharedMean& mean() const { return mean_; }
  /// Sets the audience's moments.
  void predict(const Rows& rows, Audience& audience, bool with_variance) const;
  /// Of f at each of these positions among the sites, given the other sites.
  Vector left_out_variances(const std::vector<Index>& positions) const;

 private:
  const Field& field_;
  const Split& split_;
  const Matrix& trend_factor_;
  Kriging kriging_;
  ConstView lower_;
  Vector variances_;
  SharedMean mean_;
  Matrix whitened_basis_;  ///< L⁻¹B
};

/// Sets the audience's means, where there are no knots.
void predict_means(const Field& field, const SharedMean& mean, const Rows& rows,
                   Audience& audience);

/// The whole prediction, from those of all cells.
Moments blend(const Predictor& predictor, const Rows& rows, const std::vector<Audience>& audiences,
              bool with_variance);

}  // namespace kriga::vecchia
