// What is known beforehand of a structural model of a series,
//
//     wiener + trend + linear + matern12 + Σ periodic · matern12 + Σ category + noise.
//
// A short series cannot tell these apart, so their proportions matter, and those are much alike
// from one series to the next. Their common size is left free.
#pragma once

#include <vector>

#include "kernel/program.hpp"
#include "learn/scales.hpp"

namespace kriga {

/// A normal distribution of a parameter's logarithm.
struct Belief {
  Index position = 0;  ///< In θ.
  double center = 0;
  double sd = 1;
  bool is_size = false;  ///< The centres of all these move together.
};

/// For a kernel of that form, whose periods and unlearned lengths are in `held`, on rows at some
/// `times`. The sizes are centred for a series that changes by about `change` from one row to the
/// next.
std::vector<Belief> structural_prior(const Program& program, const Vector& held,
                                     const Vector& times, const ColumnScale& time, double change);

/// The RMS of those changes in y.
double typical_change(const Dataset& data, Index time);

}  // namespace kriga
