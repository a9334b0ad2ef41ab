#include "numeric/sobol_points.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace kriga {
namespace {

/// Over the two-element field, a bit a coefficient.
using Polynomial = std::uint32_t;
constexpr unsigned fraction_bits = 32;

unsigned degree_of(Polynomial p) { return std::bit_width(p) - 1; }

/// The first irreducible ones. Sobol's primitive ones are a subset, and no better (Faure and
/// Lemieux 2016).
std::vector<Polynomial> irreducible_polynomials(Index count) {
  std::vector<Polynomial> found;
  for (Polynomial p = 2; std::ssize(found) < count; ++p) {
    const bool has_factor = std::ranges::any_of(found, [p](Polynomial factor) {
      Polynomial rest = p;
      while (rest != 0 && degree_of(rest) >= degree_of(factor))
        rest ^= factor << (degree_of(rest) - degree_of(factor));
      return rest == 0;
    });
    if (!has_factor) found.push_back(p);
  }
  return found;
}

/// Binary fractions. The first few are free, and random: a table of the best would gain little once
/// the points are scrambled.
std::array<std::uint32_t, fraction_bits> direction_numbers(Polynomial p, Random& random) {
  const unsigned degree = degree_of(p);
  std::array<std::uint32_t, fraction_bits> numbers{};
  for (unsigned k = 0; k < fraction_bits; ++k) {
    if (k < degree) {
      numbers.at(k) = (static_cast<std::uint32_t>(random.bits()) | 1U) << (fraction_bits - 1 - k);
      continue;
    }
    numbers.at(k) = numbers.at(k - degree) >> degree;
    for (unsigned back = 1; back <= degree; ++back) {
      if ((p >> (degree - back) & 1U) != 0) numbers.at(k) ^= numbers.at(k - back);
    }
  }
  return numbers;
}

/// Each of the first `digits` is flipped by a coin that those before it choose. No two points share
/// them all, so the rest are random.
double owen_scrambled(std::uint32_t fraction, unsigned digits, std::uint64_t key) {
  const std::uint64_t marked = (std::uint64_t{1} << fraction_bits | fraction);
  std::uint64_t flips = scramble(key + marked) >> (64 - fraction_bits + digits);
  for (unsigned k = 0; k < digits; ++k)
    flips |= (scramble(key + (marked >> (fraction_bits - k))) & 1U) << (fraction_bits - 1 - k);
  return (static_cast<double>(fraction ^ flips) + 0.5) * 0x1p-32;
}

}  // namespace

Matrix sobol_points(Index count, Index dimensions, Random& random) {
  const unsigned digits = std::bit_width(static_cast<std::uint32_t>(std::max<Index>(count - 1, 1)));
  Matrix points(count, dimensions);
  for (Index j = 0; const Polynomial p : irreducible_polynomials(dimensions)) {
    const auto numbers = direction_numbers(p, random);
    const std::uint64_t key = random.bits();
    std::uint32_t fraction = 0;
    for (Index i = 0; i < count; ++i) {
      points(i, j) = owen_scrambled(fraction, digits, key);
      fraction ^= numbers.at(std::countr_one(static_cast<std::uint32_t>(i)));  // Gray's code.
    }
    ++j;
  }
  return points;
}

}  // namespace kriga
