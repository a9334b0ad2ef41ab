#include "numeric/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kriga {

double Random::normal() {  // Box and Muller.
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

double Random::gamma(double shape) {  // Marsaglia and Tsang (2000).
  if (shape < 1) {
    const double boosted = gamma(shape + 1);
    return boosted * std::pow(uniform(), 1 / shape);
  }
  const double center = shape - 1.0 / 3;
  while (true) {
    const double z = normal();
    const double cube = std::pow(1 + z / std::sqrt(9 * center), 3);
    if (cube > 0 && std::log(uniform()) < z * z / 2 + center * (1 - cube + std::log(cube))) {
      return center * cube;
    }
  }
}

// The middle one of the trials' uniform numbers is a beta variate, and settles half of them.
double Random::binomial(double trials, double probability) {
  double successes = 0;
  while (trials > 16) {
    const double rank = std::ceil(trials / 2);
    const double below = gamma(rank);
    const double middle = below / (below + gamma(trials + 1 - rank));
    const bool succeeds = middle < probability;
    successes += succeeds ? rank : 0;
    trials = succeeds ? trials - rank : rank - 1;
    probability = succeeds ? (probability - middle) / (1 - middle) : probability / middle;
  }
  for (int trial = 0; trial < trials; ++trial) successes += uniform() < probability ? 1 : 0;
  return successes;
}

// Events of unit rate, counted up to the time `mean`: the time of the kth is a gamma variate.
double Random::poisson(double mean) {
  if (!std::isfinite(mean)) return mean;
  for (double count = 0;;) {
    const double events = std::max(std::floor(0.875 * mean), 1.0);
    const double time = gamma(events);
    if (time >= mean) return count + binomial(events - 1, mean / time);
    count += events;
    mean -= time;
  }
}

Matrix Random::normals(Index rows, Index columns) {
  Matrix draws(rows, columns);
  for (Index i = 0; i < draws.size(); ++i) draws(i) = normal();
  return draws;
}

std::vector<Index> Random::permutation(Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[bits() % (i + 1)]);
  return order;
}

}  // namespace kriga
