// Sobol's indices of a posterior's mean, and of the functions that it allows.
//
// Take two independent points a and b, and a' and b', which have traded input i. With a for f(a),
// the first-order variance, the total one and the whole are the expectations of
//
//     ½ (a' − a)(b − b'),    ¼ [(a − a')² + (b − b')²],    ¼ [(a − b)² + (a' − b')²].
//
// A draw f is exact only at a few thousand points, which is too few for these integrals. So each is
// that of the posterior mean m, over many, plus the difference between f's and m's over the few.
// The error of that difference is in proportion to the doubt f − m, and widens the intervals a
// little. That of m's integral is measured by repeating it.
#pragma once

#include "kriga/sensitivity.hpp"
#include "model/model.hpp"

namespace kriga::design {

/// For a model of one function.
Sensitivity sobol_indices(const Model& model, const SobolOptions& options);

}  // namespace kriga::design
