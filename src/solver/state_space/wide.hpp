// The operations of the recursions for any number of states. A matrix of many states is slow to
// read and write, so one pass over it finishes the last row's update, takes the step, and
// multiplies by a vector. It is compiled once for each instruction set, and so has no guard.

HWY_BEFORE_NAMESPACE();
namespace kriga::state_space::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Where the entries of A's rows are, for `way` 1, or those of its columns, for −1: on the
/// diagonal, one and two places that way, and one place back.
template <int way>
struct Bands {
  HWY_INLINE Bands(const double* a, Size stride)
      : own(a),
        next(a + stride - (way < 0 ? 1 : 0)),
        last(a + 2 * stride - (way < 0 ? 2 : 0)),
        back(a + below_diagonal * stride - (way > 0 ? 1 : 0)) {}

  /// Entries from i on of A v, or of Aᵀv.
  template <typename Some>
  HWY_INLINE auto times(Some tag, const double* v, Size i) const {
    const auto near = hn::MulAdd(hn::LoadU(tag, next + i), hn::LoadU(tag, v + i + way),
                                 hn::Mul(hn::LoadU(tag, own + i), hn::LoadU(tag, v + i)));
    const auto far = hn::MulAdd(hn::LoadU(tag, last + i), hn::LoadU(tag, v + i + 2 * way), near);
    return hn::MulAdd(hn::LoadU(tag, back + i), hn::LoadU(tag, v + i - way), far);
  }

  /// The same in place, on the first rows of some columns. Each part is written only once the next
  /// has been read, and that is all that needs it.
  template <typename Some>
  HWY_INLINE void apply(Some tag, Size rows, Size stride, Size columns, double* m) const {
    const auto lanes = static_cast<Size>(hn::Lanes(tag));
    const Size start = way > 0 ? 0 : rows - lanes;
    auto waiting = hn::Zero(tag);
    double* place = nullptr;
    for (Size j = 0; j < columns; ++j) {
      double* column = m + (way > 0 ? j : columns - 1 - j) * stride;
      for (Size done = 0, i = start; done < rows; done += lanes, i += way * lanes) {
        const auto mixed = times(tag, column, i);
        if (place != nullptr) hn::StoreU(waiting, tag, place);
        waiting = mixed;
        place = column + i;
      }
    }
    if (place != nullptr) hn::StoreU(waiting, tag, place);
  }

  const double* own;
  const double* next;
  const double* last;
  const double* back;
};

struct Wide {
  using Tag = hn::CappedTag<double, widest>;
  using Lanes = hn::Vec<Tag>;

  struct Column {
    HWY_INLINE explicit Column(const Wide& ops) {
      std::fill_n(values.begin(), ops.stride + 2 * widest, 0);
    }
    HWY_INLINE operator double*() { return values.data() + widest; }
    alignas(64) std::array<double, longest_stride + 2 * widest> values;
  };

  /// It is worked on where it is.
  struct Square {
    HWY_INLINE Square(const Wide& ops, double* m)
        : values(m), stride(ops.stride), states(ops.states) {}
    HWY_INLINE void save(double* m) const {
      if (m != values) std::copy_n(values, stride * states, m);
    }
    HWY_INLINE double operator()(Size j, Size k) const { return values[k * stride + j]; }
    double* values;
    Size stride;
    Size states;
  };

  HWY_INLINE explicit Wide(const Shape& shape)
      : states(shape.states),
        coupled(shape.coupled),
        stride(shape.stride),
        spread_spacing(shape.spread_spacing()),
        rows_((states + lanes() - 1) / lanes() * lanes()),
        mixed_rows_((coupled + lanes() - 1) / lanes() * lanes()) {}

  /// sum + uᵀv
  HWY_INLINE double dot(const double* u, const double* v, double sum) const {
    Lanes sums = all(0);
    for (Size i = 0; i < rows_; i += lanes()) sums = hn::MulAdd(at(u + i), at(v + i), sums);
    return sum + total(sums);
  }
  HWY_INLINE void scale(double factor, const double* u, double* out) const {
    for (Size i = 0; i < rows_; i += lanes()) put(hn::Mul(all(factor), at(u + i)), out + i);
  }
  /// out ← v + factor · u
  HWY_INLINE void add(const double* v, double factor, const double* u, double* out) const {
    for (Size i = 0; i < rows_; i += lanes())
      put(hn::MulAdd(all(factor), at(u + i), at(v + i)), out + i);
  }
  /// out ← A v, or Aᵀv for a `way` of −1.
  template <int way>
  HWY_INLINE void move(const double* a, const double* v, double* out) const {
    const Bands<way> bands(a, stride);
    for (Size i = 0; i < mixed_rows_; i += lanes()) put(bands.times(Tag(), v, i), out + i);
    for (Size i = mixed_rows_; i < rows_; i += lanes()) put(hn::Mul(at(a + i), at(v + i)), out + i);
  }

  /// M ← M − u vᵀ
  void subtract(Square& m, const double* u, const double* v) const {
    for (Size k = 0; k < states; ++k) add(m.values + k * stride, -v[k], u, m.values + k * stride);
  }
  /// P ← P − precision · spread spreadᵀ
  void update(Square& p, const double* spread, double precision) {
    scale(std::sqrt(precision), spread, root_);
    subtract(p, root_, root_);
  }

  /// After that update, P ← A P Aᵀ + Q and out ← P probe.
  void carry(const double* step, const double* spread, double precision, Square& p,
             const double* probe, double* out) {
    scale(std::sqrt(precision), spread, root_);
    move_both<1>(step, root_, root_, p.values, probe, out);
    const double* q = step + process_noise * stride;
    for (Size j = 0; j < states; ++j) p.values[j * (stride + 1)] += q[j];
    for (Size band = 1; band < 3; ++band) {
      for (Size j = 0; j + band < coupled; ++j) {
        p.values[j * (stride + 1) + band] += q[band * stride + j];
        p.values[j * (stride + 1) + band * stride] += q[band * stride + j];
      }
    }
    for (Size i = mixed_rows_; i < rows_; i += lanes())
      put(hn::MulAdd(at(q + i), at(probe + i), at(out + i)), out + i);
    multiply_mixed_rows(p.values, probe, out);
  }

  /// N ← Aᵀ(N − u vᵀ)A and out ← N probe.
  void carry_back(const double* step, const double* u, const double* v, Square& n,
                  const double* probe, double* out) const {
    move_both<-1>(step, u, v, n.values, probe, out);
    multiply_mixed_rows(n.values, probe, out);
  }

  /// N ← N − u vᵀ and out ← Nᵀprobe.
  void project(Square& n, const double* u, const double* v, const double* probe,
               double* out) const {
    Size k = 0;
    for (; k + 4 <= states; k += 4)
      project_columns<4>(n.values + k * stride, u, v + k, probe, out + k);
    for (; k < states; ++k) project_columns<1>(n.values + k * stride, u, v + k, probe, out + k);
  }

  Size states;
  Size coupled;
  Size stride;
  Size spread_spacing;

 private:
  HWY_INLINE static Size lanes() { return static_cast<Size>(hn::Lanes(Tag())); }
  HWY_INLINE static Lanes all(double value) { return hn::Set(Tag(), value); }
  HWY_INLINE static Lanes at(const double* from) { return hn::LoadU(Tag(), from); }
  HWY_INLINE static void put(Lanes values, double* to) { hn::StoreU(values, Tag(), to); }
  HWY_INLINE static double total(Lanes values) {
    return hn::GetLane(hn::SumOfLanes(Tag(), values));
  }

  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of a vector type.
  template <int count>
  HWY_INLINE void project_columns(double* n, const double* u, const double* v, const double* probe,
                                  double* out) const {
    const Size spacing = stride;
    Lanes weights[count];
    Lanes sums[count];
#pragma GCC unroll 4
    for (int k = 0; k < count; ++k) weights[k] = all(v[k]), sums[k] = all(0);
    for (Size i = 0, end = rows_; i < end; i += lanes()) {
      const Lanes taken = at(u + i), along = at(probe + i);
#pragma GCC unroll 4
      for (int k = 0; k < count; ++k) {
        const Lanes rest = hn::NegMulAdd(taken, weights[k], at(n + k * spacing + i));
        put(rest, n + k * spacing + i);
        sums[k] = hn::MulAdd(rest, along, sums[k]);
      }
    }
#pragma GCC unroll 4
    for (int k = 0; k < count; ++k) out[k] = total(sums[k]);
  }

  /// `move_both` for so many vectors of rows from i on, but for the mixing of rows.
  template <int way, int count>
  HWY_INLINE void move_rows(Size i, const double* a, const double* u, const double* v, double* m,
                            const double* probe, double* out) const {
    const Size spacing = stride;
    Lanes taken[count];
    Lanes kept[count];
    Lanes sums[count];
    Lanes before[count];
#pragma GCC unroll 8
    for (int s = 0; s < count; ++s) {
      const Size row = i + s * lanes();
      taken[s] = at(u + row);
      kept[s] = row < mixed_rows_ ? all(1) : at(a + row);
      sums[s] = before[s] = all(0);
    }
    m += i;
    const Bands<way> bands(a, spacing);
    for (Size done = 0, end = coupled; done < end; ++done) {
      const Size k = way > 0 ? done : end - 1 - done;
      const Size next = std::clamp<Size>(k + way, 0, end - 1);
      const Size last = std::clamp<Size>(k + 2 * way, 0, end - 1);
#pragma GCC unroll 8
      for (int s = 0; s < count; ++s) {
        const auto column = [&](Size l) HWY_ATTR {
          return hn::NegMulAdd(taken[s], all(v[l]), at(m + l * spacing + s * lanes()));
        };
        const Lanes own = column(k);
        Lanes mixed = hn::MulAdd(all(bands.next[k]), column(next), hn::Mul(all(bands.own[k]), own));
        mixed = hn::MulAdd(all(bands.last[k]), column(last), mixed);
        mixed = hn::Mul(hn::MulAdd(all(bands.back[k]), before[s], mixed), kept[s]);
        before[s] = own;
        put(mixed, m + k * spacing + s * lanes());
        sums[s] = hn::MulAdd(mixed, all(probe[k]), sums[s]);
      }
    }
    for (Size k = coupled, end = states; k < end; ++k) {
      const Lanes weight = all(v[k]), own = all(a[k]), along = all(probe[k]);
#pragma GCC unroll 8
      for (int s = 0; s < count; ++s) {
        double* place = m + k * spacing + s * lanes();
        const Lanes moved =
            hn::Mul(hn::NegMulAdd(taken[s], weight, at(place)), hn::Mul(own, kept[s]));
        put(moved, place);
        sums[s] = hn::MulAdd(moved, along, sums[s]);
      }
    }
#pragma GCC unroll 8
    for (int s = 0; s < count; ++s) put(sums[s], out + i + s * lanes());
  }
  // NOLINTEND(modernize-avoid-c-arrays)

  /// M ← A(M − u vᵀ)Aᵀ, or with Aᵀ for A; and out ← M probe in the rows that are not mixed.
  template <int way>
  HWY_NOINLINE void move_both(const double* a, const double* u, const double* v, double* m,
                              const double* probe, double* out) const {
    for (Size i = 0; i < rows_;) {
      const Size left = (rows_ - i) / lanes();
      const Size count = left == 5 || left == 6 ? 3 : std::min<Size>(left, 4);
      switch (count) {
        case 1: move_rows<way, 1>(i, a, u, v, m, probe, out); break;
        case 2: move_rows<way, 2>(i, a, u, v, m, probe, out); break;
        case 3: move_rows<way, 3>(i, a, u, v, m, probe, out); break;
        default: move_rows<way, 4>(i, a, u, v, m, probe, out);
      }
      i += count * lanes();
    }
    if (coupled > 0) Bands<way>(a, stride).apply(Tag(), mixed_rows_, stride, states, m);
  }

  HWY_INLINE void multiply_mixed_rows(const double* m, const double* v, double* out) const {
    for (Size i = 0; i < mixed_rows_; i += lanes()) {
      Lanes even = all(0), odd = even;  // Two sums hide each other's latency.
      Size k = 0;
      for (; k + 2 <= states; k += 2) {
        even = hn::MulAdd(all(v[k]), at(m + k * stride + i), even);
        odd = hn::MulAdd(all(v[k + 1]), at(m + (k + 1) * stride + i), odd);
      }
      if (k < states) even = hn::MulAdd(all(v[k]), at(m + k * stride + i), even);
      put(hn::Add(even, odd), out + i);
    }
  }

  Size rows_;        ///< The states, in whole vectors.
  Size mixed_rows_;  ///< Likewise those that are coupled.
  Column root_{*this};
};

}  // namespace kriga::state_space::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
