#include "learn/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "learn/trust_step.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// Of one point, by an objective that iterates.
constexpr int most_repeats = 6;

struct Secant {
  Vector step;
  Vector fall;  ///< Of the gradient.
};

/// BFGS updates, damped after Powell so that the matrix stays positive semi-definite.
Curvature corrected(const Evaluation& at, const std::deque<Secant>& secants) {
  Curvature curvature{at.curvature, at.thin_curvature};
  for (const auto& [step, observed] : secants) {
    const Vector expected = curvature.times(step);
    const double modelled = step.dot(expected);
    if (!(modelled > 0)) continue;
    const double actual = step.dot(observed);
    const double trust = actual >= 0.2 * modelled ? 1 : 0.8 * modelled / (modelled - actual);
    const Vector fall = trust * observed + (1 - trust) * expected;
    curvature.add(expected, -1 / modelled);
    curvature.add(fall, 1 / step.dot(fall));
  }
  return curvature;
}

/// Beyond this the slopes are no better than the values, and a climb goes on as best it can.
double rounding_of(const Evaluation& at) { return std::min(at.rounding, 0.1); }

/// Where rounding blurs the values, the slopes at both ends of a step still tell.
double gain(const Evaluation& from, const Vector& step, const Evaluation& to) {
  const double blur = 4 * (rounding_of(from) + rounding_of(to));
  const double rise = to.value - from.value;
  return std::clamp(step.dot(from.gradient + to.gradient) / 2, rise - blur, rise + blur);
}

}  // namespace

Ascent maximize(const std::function<Evaluation(const Vector&)>& objective, const Vector& start,
                const Vector& lower, const Vector& upper, const AscentOptions& options) {
  Ascent best{.z = start, .at = objective(start), .evaluations = 1};
  const auto finish = [&](std::string_view reason, bool converged) {
    best.at.thin_curvature.move_into(best.at.curvature);
    best.stop = reason;
    best.converged = converged;
    return best;
  };
  if (!best.at.ok) return finish("the start could not be evaluated", false);
  const double unit = std::sqrt(static_cast<double>(start.size()));
  double radius = 0.7 * unit;
  std::deque<Secant> secants;
  int repeats = 0;
  // An iteration's last digits cost the most, and no prediction shows them.
  const double tolerance = std::max(options.tolerance, best.at.doubt > 0 ? 0.01 : 0);
  const auto refine = [&](const Vector& z, Evaluation& at, double stake) {
    if (!at.ok || at.doubt <= std::max(stake / 2, tolerance) || ++repeats > most_repeats)
      return false;
    Evaluation again = objective(z);
    ++best.evaluations;
    if (again.ok) at = std::move(again);
    return true;
  };
  for (;; check_interrupt()) {
    const Curvature curvature = corrected(best.at, secants);
    const Vector step =
        step_in_box(curvature, best.at.gradient, radius, lower - best.z, upper - best.z);
    const double promised = step.dot(best.at.gradient - curvature.times(step) / 2);
    const bool interior = step.norm() < 0.99 * radius;
    if (refine(best.z, best.at, promised)) continue;
    if (promised >= 0 && promised < std::max(tolerance, std::pow(rounding_of(best.at), 2))) {
      if (interior) {  // So slight a step needs no check.
        best.z = (best.z + step).cwiseMax(lower).cwiseMin(upper);
        best.at.value += promised;
        best.at.gradient -= curvature.times(step);
      }
      return finish("no step promises a gain above the tolerance", true);
    }
    if (radius < 1e-7) return finish("rounding hides any further gain", true);
    if (best.evaluations >= options.most_evaluations) {
      return finish("it reached the limit on evaluations", false);
    }
    if (best.evaluations > 1 && promised > 0 &&
        best.at.value + (interior ? 4 : 10) * promised + 3 < options.to_beat) {
      return finish("another model is better", false);
    }
    if (promised < 0) {  // The walls have bent the step too far.
      radius /= 4;
      continue;
    }

    const Vector z = (best.z + step).cwiseMax(lower).cwiseMin(upper);
    Evaluation trial = objective(z);
    ++best.evaluations;
    repeats = 0;
    while (refine(z, trial, std::abs(trial.value - best.at.value))) check_interrupt();
    const double gained = trial.ok ? gain(best.at, step, trial) : -promised;
    if (gained < 0.25 * promised) radius = step.norm() * (gained > 0 ? 0.5 : 0.25);
    if (gained > 0.6 * promised && !interior) radius = std::min(2 * radius, 2 * unit);

    // A long step's secant says little about the curvature at its end.
    constexpr std::size_t remembered = 5;
    if (trial.ok && std::abs(gained) < 2 && promised < 4) {
      secants.push_back({step, best.at.gradient - trial.gradient});
      if (secants.size() > remembered) secants.pop_front();
    } else if (gained > 0) {
      secants.clear();
    }
    if (gained > 0) {
      best.z = z;
      best.at = std::move(trial);
    }
  }
}

}  // namespace kriga
