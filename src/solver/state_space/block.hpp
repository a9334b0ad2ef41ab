// The states of one product at one θ, whose form is Σ_c φ_c(t) g_c(t).
//
// Each g is the head of a chain of states: see kernel/dynamics.hpp. An anchored one runs both ways
// from its anchor, and as time is reversed its slope changes sign.
#pragma once

#include <algorithm>
#include <array>

#include "kernel/state_space_form.hpp"
#include "numeric/blas.hpp"
#include "solver/state_space/products.hpp"

namespace kriga::state_space {

inline double weigh(const Lags& weights, const Lags& lags) {
  return weights[0] * lags[0] + weights[1] * lags[1] + weights[2] * lags[2] + weights[3] * lags[3];
}

inline Eigen::Matrix3d as_matrix(const ChainMatrix& chain) {
  return Eigen::Matrix3d::NullaryExpr([&](Index j, Index k) { return chain[j][k]; });
}

struct Block : StateSpaceForm {
  /// `origin` is the time at which phases are 0, and `start` the block's first state.
  Block(const Product& of, const Vector& theta, double origin, Index start);

  /// Of the state's head in chain c. Chain 0 is the constant, 2j − 1 a cosine and 2j its sine;
  /// or the others are one for each label, and a last for any that the rows lack.
  Index head(Index chain) const { return first + chain * order; }
  Index states() const { return chains * order; }

  /// x for a step in time.
  double distance(double step) const { return std::min(rate * step, dynamics->reach); }
  /// The same from one time to another, between which a break leaves nothing remembered.
  double distance(double from, double to) const {
    const bool parted = !breaks.empty() && std::ranges::upper_bound(breaks, from) !=
                                               std::ranges::upper_bound(breaks, to);
    return parted ? dynamics->reach : distance(std::abs(to - from));
  }
  /// The prior covariance of a chain's states at `later`, which is not before the anchor unless it
  /// is t, with those at t.
  Eigen::Matrix3d covariance(double later, double t) const;
  /// The prior variance of g.
  double variance(double t) const { return anchor ? -2 * weigh(dynamics->profile, ends(t)) : 1; }
  /// The functions of the lag from the anchor.
  Lags ends(double t) const { return dynamics->lags(distance(std::abs(t - anchor.value_or(t)))); }

  /// The root of Σ_c φ_c(t)², and its derivative by t.
  double amplitude(double t) const {
    double value = scale;
    for (const double center : centers) value *= t - center;
    return value;
  }
  double amplitude_slope(double t) const;
  double phase(double t) const { return frequency * (t - phase_origin); }
  /// Writes φ_c to out[c · spacing], for this amplitude, at time t and row i of the inputs x.
  void features(double t, const ConstView& x, Index i, double size, double* out,
                Index spacing) const;
  /// ∂ log φ_c for `by_sharpness`.
  double sharpening_of(Index chain) const {
    return sharpening[period > 0 ? (chain + 1) / 2 : std::min<Index>(chain, 1)];
  }
  /// ∂φ_c/∂ phase, from the features that `features` wrote.
  double turned(const double* values, Index spacing, Index chain) const {
    const Index harmonic = (chain + 1) / 2;
    if (chain == 0 || period == 0) return 0;
    return static_cast<double>(harmonic) *
           (chain % 2 == 1 ? -values[(chain + 1) * spacing] : values[(chain - 1) * spacing]);
  }

  /// Calls add(parameter, change, factor) for each way in which a parameter acts.
  void for_each_parameter(const auto& add) const {
    for (const auto& [parameter, change, factor] : effects) add(parameter, change, factor);
  }

  const Product* product;
  Index first;
  int order = 1;
  Index chains = 1;  ///< More than `most_states` if a periodic term is too sharp to expand.
  double frequency = 0;
  double phase_origin = 0;
};

}  // namespace kriga::state_space
