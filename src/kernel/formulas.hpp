// Each profile's formula, once for every instruction set and for the GPU.
//
// This has no guard, and is included inside a namespace that defines KRIGA_LANEWISE, `Lanes` and
// what lanes.hpp does with them. Given s, a formula sets whichever are not 0 of the profile at unit
// variance, its −2 ∂/∂s, and its derivative by log shape.

#define KRIGA_FORMULA                                                                      \
  static KRIGA_LANEWISE void at([[maybe_unused]] const ProfileSettings& settings, Lanes s, \
                                Lanes& value, [[maybe_unused]] Lanes& slope,               \
                                [[maybe_unused]] Lanes& by_shape)

struct Rbf {
  KRIGA_FORMULA { value = slope = decay(hn::Mul(s, all(0.5))); }
};

struct Matern12 {
  KRIGA_FORMULA {
    const Lanes r = hn::Sqrt(s);
    value = decay(r);
    // The slope is infinite at r = 0, where all that it multiplies vanishes faster.
    slope = hn::IfThenElseZero(hn::Gt(r, all(0)), hn::Div(value, r));
  }
};

struct Matern32 {
  KRIGA_FORMULA {
    const Lanes r = hn::Sqrt(hn::Mul(finite(s), all(3)));
    const Lanes tail = decay(r);
    value = hn::MulAdd(r, tail, tail);
    slope = hn::Mul(tail, all(3));
  }
};

struct Matern52 {
  KRIGA_FORMULA {
    const Lanes r = hn::Sqrt(hn::Mul(finite(s), all(5)));
    const Lanes tail = decay(r);
    slope = hn::Mul(hn::MulAdd(r, tail, tail), all(5.0 / 3));
    value = hn::Mul(hn::MulAdd(finite(s), all(5.0 / 3), hn::Add(all(1), r)), tail);
  }
};

/// (1 + s/(2 alpha))^−alpha
struct RationalQuadratic {
  KRIGA_FORMULA {
    const Lanes alpha = all(settings.shape);
    const Lanes ratio = finite(hn::Mul(s, hn::Div(all(0.5), alpha)));
    const Lanes exponent = hn::Mul(alpha, hn::Log1p(Tag(), ratio));
    value = decay(exponent);
    slope = hn::Div(value, hn::Add(all(1), ratio));
    by_shape = hn::NegMulAdd(exponent, value, hn::Mul(hn::Mul(alpha, ratio), slope));
  }
};

/// (1 − r)² (1 + r/2), up to r = 1.
struct Spherical {
  KRIGA_FORMULA {
    const Lanes r = hn::Sqrt(hn::Min(s, all(1)));
    const Lanes left = hn::Sub(all(1), r);
    value = hn::Mul(hn::Mul(left, left), hn::MulAdd(r, all(0.5), all(1)));
    slope = hn::IfThenElseZero(hn::Gt(r, all(0)),
                               hn::Div(hn::Mul(left, hn::MulAdd(r, all(1.5), all(1.5))), r));
  }
};

/// Of the angle whose chord on a unit circle is √s.
struct Cosine {
  KRIGA_FORMULA {
    value = hn::NegMulAdd(s, all(0.5), all(1));
    slope = all(1);
  }
};

/// 1 at s = 0, and the shape elsewhere.
struct Equality {
  KRIGA_FORMULA {
    const auto equal = hn::Eq(s, all(0));
    value = hn::IfThenElse(equal, all(1), all(settings.shape));
    by_shape = hn::IfThenZeroElse(equal, all(settings.shape));
  }
};

struct Line {
  KRIGA_FORMULA {
    value = s;
    slope = all(-2);
  }
};

/// (offset² + s)^degree
struct Power {
  KRIGA_FORMULA {
    const Lanes offset = all(settings.shape);
    const Lanes base = hn::MulAdd(offset, offset, s);
    Lanes lower = value = all(1);
    for (int k = 0; k < settings.degree; ++k) value = hn::Mul(lower = value, base);
    slope = hn::Mul(lower, all(-2.0 * settings.degree));
    by_shape = hn::Neg(hn::Mul(slope, hn::Mul(offset, offset)));
  }
};

/// −r/2
struct Wiener {
  KRIGA_FORMULA {
    const Lanes r = hn::Sqrt(finite(s));
    value = hn::Mul(r, all(-0.5));
    slope = hn::IfThenElseZero(hn::Gt(r, all(0)), hn::Div(all(0.5), r));
  }
};

/// 1 − e^−r − r
struct DampedWalk {
  KRIGA_FORMULA {
    const Lanes r = hn::Sqrt(finite(s));
    const auto near = hn::Lt(r, all(0.1));  // There the difference would cost digits.
    const Lanes ratio = series(hn::Neg(r), 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800);
    const Lanes rise = hn::Sub(all(1), decay(r));
    value = hn::IfThenElse(near, hn::Mul(hn::Neg(s), ratio), hn::Sub(rise, r));
    slope = hn::IfThenElse(near, hn::NegMulAdd(r, ratio, all(1)), hn::Div(rise, r));
  }
};

#undef KRIGA_FORMULA

template <typename Visit>
KRIGA_LANEWISE void with_formula(Formula formula, Visit visit) {
  // clang-format off
  switch (formula) {
    case Formula::rbf: return visit(Rbf());
    case Formula::matern12: return visit(Matern12());
    case Formula::matern32: return visit(Matern32());
    case Formula::matern52: return visit(Matern52());
    case Formula::rational_quadratic: return visit(RationalQuadratic());
    case Formula::spherical: return visit(Spherical());
    case Formula::cosine: return visit(Cosine());
    case Formula::equality: return visit(Equality());
    case Formula::line: return visit(Line());
    case Formula::power: return visit(Power());
    case Formula::wiener: return visit(Wiener());
    case Formula::damped_walk: return visit(DampedWalk());
    case Formula::oscillation: case Formula::matern: return;  // These go an entry at a time.
  }
  // clang-format on
}
