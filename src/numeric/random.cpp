#include "numeric/random.hpp"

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
