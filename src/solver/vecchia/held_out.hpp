// Held-out rows are predicted from the sites around them that are not held out.
//
// For a single row, β is estimated anew in closed form: with s² the variance and e the residual at
// the β of all rows, and ρ = |F⁻¹(h − Hᵀλ)|²/s², they become s²/(1 − ρ) and e/(1 − ρ). A block of
// under a twentieth of the rows keeps the β of all.
#pragma once

#include "solver/vecchia/kriging.hpp"

namespace kriga::vecchia {

/// f at a site, from the others.
const Pool& predict_without(const Field& field, Site site, Kriging& kriging);

/// Nothing unless each fold is one row, or a small block of whole sites.
std::optional<Moments> predict_held_out(const Field& field, Index neighbors, const Folds& folds);

}  // namespace kriga::vecchia
