// Held-out rows are predicted from the sites around them that are not held out.
//
// For a single row, the trend is estimated anew in closed form: with s² the variance and e the
// residual at the trend of all rows, and ρ = |F⁻¹(b − Bᵀλ)|²/s², they become s²/(1 − ρ) and
// e/(1 − ρ). A block of under a twentieth of the rows keeps the β of all, and does without knots,
// whose weights would give its values away.
#pragma once

#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// g at a site, from the others.
const Pool& predict_without(const Field& field, Site site, Kriging& kriging);

struct Miss {
  double residual = 0;
  double variance = 0;
  bool refitted = false;  ///< Whether the trend could be estimated without the row.
};

/// Of one row, from its [ψ; h; y] less their prediction, and s².
Miss miss_alone(const Trend& trend, const Vector& surprise, double variance);

/// Nothing unless each fold is one row, or with no knots a small block of whole sites.
std::optional<Moments> predict_held_out(const Predictor& predictor, const Folds& folds);

}  // namespace kriga::vecchia
