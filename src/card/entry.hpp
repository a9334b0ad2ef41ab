// The profiles, for one pair of points. A card's thread is one lane, so here a lane is a number.
#pragma once

#include <cmath>

#include "kernel/matern_pieces.hpp"
#include "kernel/oscillation.hpp"

namespace kriga::card {
namespace one_lane {

#define KRIGA_LANEWISE KRIGA_PORTABLE inline

using Lanes = double;
struct Tag {};

namespace hn {
KRIGA_LANEWISE double Add(double a, double b) { return a + b; }
KRIGA_LANEWISE double Sub(double a, double b) { return a - b; }
KRIGA_LANEWISE double Mul(double a, double b) { return a * b; }
KRIGA_LANEWISE double Div(double a, double b) { return a / b; }
KRIGA_LANEWISE double Neg(double a) { return -a; }
KRIGA_LANEWISE double Min(double a, double b) { return a < b ? a : b; }
KRIGA_LANEWISE double MulAdd(double a, double b, double c) { return a * b + c; }
KRIGA_LANEWISE double NegMulAdd(double a, double b, double c) { return c - a * b; }
KRIGA_LANEWISE double Sqrt(double a) { return std::sqrt(a); }
KRIGA_LANEWISE double Log1p(Tag /*tag*/, double a) { return std::log1p(a); }
KRIGA_LANEWISE bool Eq(double a, double b) { return a == b; }
KRIGA_LANEWISE bool Lt(double a, double b) { return a < b; }
KRIGA_LANEWISE bool Gt(double a, double b) { return a > b; }
KRIGA_LANEWISE double IfThenElse(bool is, double yes, double no) { return is ? yes : no; }
KRIGA_LANEWISE double IfThenElseZero(bool is, double yes) { return is ? yes : 0; }
KRIGA_LANEWISE double IfThenZeroElse(bool is, double no) { return is ? 0 : no; }
}  // namespace hn

KRIGA_LANEWISE double all(double value) { return value; }
KRIGA_LANEWISE double finite(double value) { return hn::Min(value, 1e300); }
KRIGA_LANEWISE double decay(double x) { return x > 300 ? 0 : std::exp(-x); }
template <typename... Rest>
KRIGA_LANEWISE double series(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) > 0) {
    return 1 / first + x * series(x, rest...);
  } else {
    return 1 / first;
  }
}

#include "kernel/formulas.hpp"
#undef KRIGA_LANEWISE

}  // namespace one_lane

/// A term of the kernel, at one θ.
struct Term {
  Formula formula = Formula::line;
  ProfileSettings settings = {};
  const MaternPiece* pieces = nullptr;
};

/// One copy of it serves every step, which keeps a thread's registers few.
[[gnu::noinline]] KRIGA_PORTABLE inline ProfileEntry profile_at(const Term& term, double s) {
  const ProfileSettings& settings = term.settings;
  ProfileEntry at;
  if (term.formula == Formula::oscillation) at = Oscillation(settings.shape).profile(s);
  if (term.formula == Formula::matern) at = matern_entry(settings.shape, term.pieces, s, true);
  one_lane::with_formula(term.formula, [&](auto one) {
    decltype(one)::at(settings, s, at.value, at.slope, at.shape_slope);
  });
  const double variance = settings.variance;
  return {variance * at.value, variance * at.slope, variance * at.shape_slope};
}

}  // namespace kriga::card
