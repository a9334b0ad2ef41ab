// Work on all of a block's chains at a batch of times, for the best instruction set.
#pragma once

#include <span>

#include "kernel/dynamics.hpp"
#include "solver/state_space/algebra.hpp"

namespace kriga::state_space {

/// A number for each time and chain.
struct Slots {
  double* values = nullptr;
  Size chain_spacing = 1;
  Size time_spacing = 0;

  double& operator()(Size time, Size chain) const {
    return values[time * time_spacing + chain * chain_spacing];
  }
  Slots from(Size time) const { return {&(*this)(time, 0), chain_spacing, time_spacing}; }
};

/// The harmonics 1, cos, sin, cos 2, … at each elapsed time, times that time's size and their
/// weights.
void write_harmonics(Size count, const Batch& elapsed, const Batch& sizes, double period,
                     std::span<const double> weights, Slots out);
/// The bumps of window.hpp at so many lengths from the grid's origin, times each time's size and a
/// polynomial in the lengths from the bump's centre.
void write_bumps(Size count, const Batch& lengths, const Batch& sizes,
                 const std::array<double, 3>& polynomial, Slots out);

/// One side of a convolution over a batch: see convolution.hpp. A table has `spacing` numbers a
/// time, of which those beyond the chains are 0.
struct Gathering {
  const Dynamics* dynamics = nullptr;
  Size terms = 0;    ///< How many of the functions of the lag are in use.
  Size spacing = 0;  ///< 1, or a multiple of `widest`.
  Size count = 0;
  bool forwards = true;
  /// What moment k takes of moment l on the way to each time.
  const std::array<std::array<Batch, 4>, 4>* delays = nullptr;
  const double* v = nullptr;
  const double* features = nullptr;
  const double* stretched = nullptr;   ///< Their derivatives for `by_period`, or null.
  const double* kept = nullptr;        ///< 0 where a chain starts afresh and else 1, or null.
  const double* sharpening = nullptr;  ///< One a chain.
  double* moments = nullptr;           ///< Eight rows of `spacing`, from batch to batch.
};

/// Sets one batch for each `Change`.
void gather(const Gathering& job, std::array<Batch, 5>& out);

}  // namespace kriga::state_space
