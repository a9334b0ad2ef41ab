// A product of terms on one column as Σ_c φ_c(t) g_c(t): independent processes g of the same
// dynamics, each times a harmonic of the period, or a bump, and the same polynomial.
#pragma once

#include <optional>
#include <vector>

#include "kernel/dynamics.hpp"
#include "kriga/matrix.hpp"

namespace kriga {

constexpr Index most_states = 500;

/// The ways in which θ can change a form, each by its logarithm. A bump's width acts as a period
/// does, through the φ alone.
enum Change : int { by_amplitude, by_length, by_shape, by_sharpness, by_period, change_count };

/// As it starts, the constant 1.
struct StateSpaceForm {
  struct Effect {
    Index parameter = 0;
    Change change = by_amplitude;
    double factor = 1;
  };

  std::shared_ptr<const Dynamics> dynamics = matern_dynamics(1);
  double rate = 0;               ///< Of the dynamics' scaled time. A constant's stands still.
  std::optional<double> anchor;  ///< The time at which g is 0, unless it is stationary.
  std::vector<double> breaks;    ///< Ascending: the times from which each g starts afresh.
  double scale = 1;
  std::vector<double> centers;  ///< The polynomial is scale · Π (t − center).
  double period = 0;
  double width = 0;                      ///< An rbf's length: see solver/state_space/window.hpp.
  std::vector<double> weights = {1};     ///< The root of each harmonic's share of the variance.
  std::vector<double> sharpening = {0};  ///< ∂ log weight/∂ log length
  std::vector<Effect> effects;
};

}  // namespace kriga
