// Random kernels, each as a formula and as the plain scalar function that the formula means.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <string>

#include "kriga/matrix.hpp"
#include "numeric/random.hpp"

namespace kriga {

struct RandomKernel {
  using Function = std::function<double(const Vector& a, const Vector& b, bool same_observation)>;

  std::string formula;
  Function function;
};

constexpr int family_count = 18;

inline RandomKernel random_term(int family, Index dimensions, Random& random) {
  const auto draw = [&] { return 0.6 + 2 * random.uniform(); };
  const auto list = [](const Vector& v) {
    return fmt::format("[{}]", fmt::join(v.data(), v.data() + v.size(), ", "));
  };
  std::vector<Index> columns = random.permutation(dimensions);
  constexpr int spherical = 15;
  columns.resize(1 + random.bits() %
                         (family == spherical ? std::min<Index>(dimensions, 3) : dimensions));
  const Vector lengths = Vector::NullaryExpr(std::ssize(columns), draw);
  const Vector periods = Vector::NullaryExpr(std::ssize(columns), draw);
  const double sd = draw();
  const double shape = draw();
  const double quality = shape * shape / 3;  // On both sides of ½.
  const std::string scaled = fmt::format("{}, length={}", fmt::join(columns, ", "), list(lengths));
  const std::vector<std::string> heads = {
      "rbf(" + scaled,
      "matern12(" + scaled,
      "matern32(" + scaled,
      "matern52(" + scaled,
      fmt::format("rq({}, alpha={}", scaled, shape),
      fmt::format("periodic({}, period={}", scaled, list(periods)),
      fmt::format("linear({}, center=0.5", scaled),
      fmt::format("polynomial({}, center=0.5, degree=3, offset={}", scaled, shape),
      fmt::format("category({}, correlation={}", columns[0], shape / 3),
      fmt::format("wiener({}, length={}, center=0.5", columns[0], lengths[0]),
      fmt::format("trend({}, length={}, center=0.5", columns[0], lengths[0]),
      fmt::format("sho({}, period={}, quality={}", columns[0], periods[0], quality),
      fmt::format("cosine({}, period={}", columns[0], periods[0]),
      fmt::format("step({}, at=[-0.2, 0.5]", columns[0]),
      fmt::format("matern({}, nu={}", scaled, quality),
      "spherical(" + scaled,
      "bias(",
      "white("};
  const auto function = [=](const Vector& a, const Vector& b, bool same) {
    double squares = 0;
    double sines = 0;
    double dot = 0;
    for (Index k = 0; k < lengths.size(); ++k) {
      const Index j = columns[k];
      squares += std::pow((a[j] - b[j]) / lengths[k], 2);
      sines += std::pow(std::sin(std::numbers::pi * (a[j] - b[j]) / periods[k]) / lengths[k], 2);
      dot += (a[j] - 0.5) * (b[j] - 0.5) / (lengths[k] * lengths[k]);
    }
    const double r = std::sqrt(squares);
    const double r3 = std::sqrt(3) * r;
    const double r5 = std::sqrt(5) * r;
    const double u = (a[columns[0]] - 0.5) / lengths[0];
    const double v = (b[columns[0]] - 0.5) / lengths[0];
    const auto carried = [](double lag) { return std::abs(lag) + std::expm1(-std::abs(lag)); };
    const auto stretch = [](double x) { return x < -0.2 ? 0 : x < 0.5 ? 1 : 2; };
    const double angle = 2 * std::numbers::pi * std::abs(u - v) * lengths[0] / periods[0];
    const std::complex<double> eta = std::sqrt(std::complex(1 - 1 / (4 * quality * quality)));
    switch (family) {
      case 0: return std::exp(-squares / 2);
      case 1: return std::exp(-r);
      case 2: return (1 + r3) * std::exp(-r3);
      case 3: return (1 + r5 + 5 * squares / 3) * std::exp(-r5);
      case 4: return std::pow(1 + squares / (2 * shape), -shape);
      case 5: return std::exp(-2 * sines);
      case 6: return dot;
      case 7: return std::pow(shape * shape + dot, 3);
      case 8: return a[columns[0]] == b[columns[0]] ? 1 : shape / 3;
      case 9: return u * v > 0 ? std::min(std::abs(u), std::abs(v)) : 0;
      case 10: return carried(u) + carried(v) - carried(u - v);
      case 11:
        return std::exp(-angle / (2 * quality)) *
               (std::cos(eta * angle) + std::sin(eta * angle) / (2 * quality * eta)).real();
      case 12: return std::cos(angle);
      case 13: return stretch(a[columns[0]]) == stretch(b[columns[0]]) ? 1.0 : 0.0;
      case 14:
        return r == 0 ? 1.0
                      : 2 * std::pow(std::sqrt(quality / 2) * r, quality) / std::tgamma(quality) *
                            std::cyl_bessel_k(quality, std::sqrt(2 * quality) * r);
      case 15: return r < 1 ? 1 - 1.5 * r + 0.5 * r * squares : 0;
      case 16: return 1.0;
      default: return same ? 1.0 : 0.0;
    }
  };
  return {
      fmt::format("{}{}sd={})", heads[family], family < 16 ? ", " : "", sd),
      [=](const Vector& a, const Vector& b, bool same) { return sd * sd * function(a, b, same); }};
}

inline RandomKernel random_composition(int depth, Index dimensions, Random& random) {
  if (depth == 0)
    return random_term(static_cast<int>(random.bits() % family_count), dimensions, random);
  const RandomKernel left = random_composition(depth - 1, dimensions, random);
  const RandomKernel right =
      random_composition(static_cast<int>(random.bits() % depth), dimensions, random);
  const bool sum = random.sign() > 0;
  return {
      fmt::format(fmt::runtime(sum ? "({} + 0.5 * {})" : "{} * {}"), left.formula, right.formula),
      [=](const Vector& a, const Vector& b, bool same) {
        const double first = left.function(a, b, same);
        const double second = right.function(a, b, same);
        return sum ? first + second / 2 : first * second;
      }};
}

/// Each family alone, and then compositions.
inline RandomKernel random_kernel(int index, Index dimensions, Random& random) {
  return index < family_count ? random_term(index, dimensions, random)
                              : random_composition(1 + index % 3, dimensions, random);
}

}  // namespace kriga
