// The states of one product at one θ, whose form is Σ_c φ_c(t) g_c(t).
//
// Each g is the head of a chain of states: see kernel/dynamics.hpp. An anchored one runs both ways
// from its anchor, and as time is reversed its slope changes sign.
#pragma once

#include <algorithm>
#include <array>

#include "kernel/state_space_form.hpp"
#include "numeric/blas.hpp"
#include "solver/state_space/chains.hpp"
#include "solver/state_space/products.hpp"
#include "solver/state_space/window.hpp"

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
  /// or the others are one for each label, and a last for any that the rows lack; or all are a
  /// window's.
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
  /// The same from each of `count` times to the next.
  void distances(const double* times, Index count, Batch& out) const;
  /// Calls visit(chain) for each whose bump gives way to another between two times.
  void for_each_renewed(double from, double to, const auto& visit) const {
    if (width > 0) Window(lengths(from)).for_each_renewed(Window(lengths(to)), visit);
  }
  /// A time after which rows seldom say anything of the states, to rounding. It may be infinite.
  double memory() const { return width > 0 ? 80 * width : dynamics->reach / rate; }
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
  /// Adds the prior variance of the block's part of f at some times to `out`.
  void add_variances(std::span<const double> times, double* out) const;
  /// Writes φ at some times, which are those of the inputs x from the row `row` on. With `unit`
  /// their amplitude is 1.
  void features(std::span<const double> times, const ConstView& x, Index row, Slots out,
                bool unit = false) const;
  /// Writes ∂φ for `by_period`, from what `features` wrote.
  void stretched(std::span<const double> times, Slots features, Slots out) const;
  /// Writes ∂φ/∂t for an amplitude of 1, likewise.
  void turning(double t, Slots features, Slots out) const;
  /// ∂ log φ_c for `by_sharpness`.
  double sharpening_of(Index chain) const {
    return sharpening[period > 0 ? (chain + 1) / 2 : std::min(chain, std::ssize(sharpening) - 1)];
  }
  /// Whether any of these parameters makes that change.
  bool takes(Change change, const Wanted& wanted) const {
    return std::ranges::any_of(
        effects, [&](const Effect& one) { return one.change == change && wanted[one.parameter]; });
  }

  const Product* product;
  Index first;
  int order = 1;
  Index chains = 1;  ///< More than `most_states` if a periodic term is too sharp to expand.
  double frequency = 0;
  double phase_origin = 0;

 private:
  double lengths(double t) const { return (t - phase_origin) / width; }
  /// Writes the bumps, times a polynomial.
  void bumps(std::span<const double> times, bool unit, const std::array<double, 3>& polynomial,
             Slots out) const;
  /// Writes ∂φ/∂ phase at time i, times a factor.
  void turn(double factor, Slots features, Index i, Slots out) const;
};

}  // namespace kriga::state_space
