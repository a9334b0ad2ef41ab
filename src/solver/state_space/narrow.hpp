// The operations of the recursions for a few states, unrolled so that all stay in registers. It is
// compiled once for each instruction set, and so has no guard.

HWY_BEFORE_NAMESPACE();
namespace kriga::state_space::HWY_NAMESPACE {

HWY_INLINE double fused(double a, double b, double c) {
  return HWY_NATIVE_FMA != 0 ? std::fma(a, b, c) : a * b + c;
}

#ifndef KRIGA_EACH
// NOLINTNEXTLINE(bugprone-macro-parentheses): j is a name to declare.
#define KRIGA_EACH(j, first) _Pragma("GCC unroll 8") for (int j = 0; j < d; ++j) if (j >= (first))
#endif

/// See `Wide` for what each operation does.
template <int d, bool oscillates = false>
struct Narrow {
  static constexpr Size states = d;
  static constexpr Size coupled = d;
  static constexpr Size stride = d < 4 ? 4 : 8;
  static constexpr Size spread_spacing = d;

  struct Column {
    HWY_INLINE explicit Column(const Narrow& /*ops*/) {}
    HWY_INLINE operator double*() { return values.data(); }
    std::array<double, d> values{};
  };

  struct Square {
    HWY_INLINE Square(const Narrow& /*ops*/, const double* m) {
      if (m == nullptr) return;
      KRIGA_EACH(k, 0) KRIGA_EACH(j, 0) values[k][j] = m[k * stride + j];
    }
    HWY_INLINE void save(double* m) const {
      KRIGA_EACH(k, 0) KRIGA_EACH(j, 0) m[k * stride + j] = values[k][j];
    }
    HWY_INLINE double operator()(Size j, Size k) const { return values[k][j]; }
    std::array<std::array<double, d>, d> values{};
  };

  HWY_INLINE explicit Narrow(const Shape& /*shape*/) {}

  HWY_INLINE static double dot(const double* u, const double* v, double sum) {
    KRIGA_EACH(j, 0) sum = fused(u[j], v[j], sum);
    return sum;
  }
  HWY_INLINE static void scale(double factor, const double* u, double* out) {
    KRIGA_EACH(j, 0) out[j] = factor * u[j];
  }
  HWY_INLINE static void add(const double* v, double factor, const double* u, double* out) {
    KRIGA_EACH(j, 0) out[j] = fused(factor, u[j], v[j]);
  }

  template <int way>
  HWY_INLINE static void move(const double* a, const double* v, double* out) {
    KRIGA_EACH(j, 0) {
      double sum = a[j] * v[j];
      KRIGA_EACH(k, 0) {
        const int band = way * (k - j);
        if (band == 1 || band == 2) sum = fused(a[band * stride + std::min(j, k)], v[k], sum);
        if (band == -1 && oscillates)
          sum = fused(a[below_diagonal * stride + std::min(j, k)], v[k], sum);
      }
      out[j] = sum;
    }
  }

  HWY_INLINE static void subtract(Square& m, const double* u, const double* v) {
    KRIGA_EACH(k, 0) add(m.values[k].data(), -v[k], u, m.values[k].data());
  }
  HWY_INLINE static void update(Square& p, const double* spread, double precision) {
    KRIGA_EACH(k, 0) KRIGA_EACH(j, k) {
      p.values[j][k] = p.values[k][j] = fused(spread[j] * spread[k], -precision, p.values[k][j]);
    }
  }

  // The update comes after the step, so that the step need not wait for a division.
  HWY_INLINE void carry(const double* step, const double* spread, double precision, Square& p,
                        const double* probe, double* out) const {
    Column moved(*this);
    move<1>(step, spread, moved);
    move_both<1>(step, p);
    update(p, moved, precision);
    KRIGA_EACH(k, 0) KRIGA_EACH(j, k) {
      if (j - k < 3) p.values[j][k] = p.values[k][j] += step[(process_noise + j - k) * stride + k];
    }
    multiply(p, probe, out);
  }

  HWY_INLINE void carry_back(const double* step, const double* u, const double* v, Square& n,
                             const double* probe, double* out) const {
    subtract(n, u, v);
    move_both<-1>(step, n);
    multiply(n, probe, out);
  }

  HWY_INLINE static void project(Square& n, const double* u, const double* v, const double* probe,
                                 double* out) {
    subtract(n, u, v);
    KRIGA_EACH(k, 0) out[k] = dot(n.values[k].data(), probe, 0);
  }

 private:
  HWY_INLINE static void multiply(const Square& m, const double* v, double* out) {
    scale(v[0], m.values[0].data(), out);
    KRIGA_EACH(k, 1) add(out, v[k], m.values[k].data(), out);
  }

  template <int way>
  HWY_INLINE void move_both(const double* a, Square& m) const {
    std::array<std::array<double, d>, d> rows{};
    Column moved(*this);
    KRIGA_EACH(k, 0) {
      move<way>(a, m.values[k].data(), moved);
      KRIGA_EACH(j, 0) rows[j][k] = moved.values[j];
    }
    KRIGA_EACH(j, 0) {
      move<way>(a, rows[j].data(), moved);
      KRIGA_EACH(k, 0) m.values[k][j] = moved.values[k];
    }
  }
};

}  // namespace kriga::state_space::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
