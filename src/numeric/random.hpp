#pragma once

#include <cstdint>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// A bijection that spreads every input bit over the output (SplitMix64's finaliser).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Seeded random numbers that are the same with any standard library, whose distributions are not.
class Random {
 public:
  /// Streams of one seed are independent.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + increment) + stream)) {}

  std::uint64_t bits() { return scramble(state_ += increment); }
  /// In (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  double sign() { return (bits() & 1U) != 0 ? 1 : -1; }
  double normal();
  /// With unit scale.
  double gamma(double shape);
  double binomial(double trials, double probability);
  double poisson(double mean);
  /// Filled a column at a time.
  Matrix normals(Index rows, Index columns);
  std::vector<Index> permutation(Index count);

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

}  // namespace kriga
