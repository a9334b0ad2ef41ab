#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "solver/state_space/algebra.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/state_space/algebra_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "solver/state_space/narrow.hpp"
#include "solver/state_space/wide.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kriga::state_space::HWY_NAMESPACE {
namespace {

/// The logarithm of a product, taken seldom.
class LogProduct {
 public:
  HWY_INLINE void multiply(double factor) {
    const double next = product_ * factor;
    if (HWY_LIKELY(next > 1e-100 && next < 1e100)) {
      product_ = next;
    } else {
      sum_ += std::log(std::exchange(product_, 1)) + std::log(factor);
    }
  }
  HWY_INLINE double value() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0;
  double product_ = 1;
};

/// A variance below this share of the prior's is rounding.
constexpr double least_share = std::numeric_limits<double>::epsilon() / 2;

/// Takes each m to row i and past it. `mean` is scratch.
template <typename Ops>
HWY_INLINE void whiten_row(const Ops& ops, const double* step, const double* spread,
                           double precision, const Columns& data, Size i, double* mean) {
  const double root = std::sqrt(precision);
  for (Size c = 0; c < data.count; ++c) {
    double* kept = data.states + c * ops.stride;
    ops.template move<1>(step, kept, mean);
    const double excess = ops.dot(step + loading * ops.stride, mean, -data.from[c][data.first + i]);
    ops.add(mean, -precision * excess, spread, kept);
    data.to[c * data.spacing + i] = -excess * root;
  }
}

template <typename Ops>
double filter(const Stretch& rows, const Filtering& given, double* covariance,
              const Columns& columns) {
  const Columns data = columns;
  Ops ops(rows.shape);
  typename Ops::Square p(ops, covariance);
  typename Ops::Column spread(ops);
  typename Ops::Column mean(ops);
  double precision = 0;
  LogProduct determinant;
  for (Size i = 0; i < rows.count; ++i) {
    const double* step = rows.steps + i * step_columns * ops.stride;
    const double* h = step + loading * ops.stride;
    ops.carry(step, spread, precision, p, h, spread);
    const double variance = ops.dot(h, spread, given.noises[i]);
    if (!(variance > least_share * given.priors[i]))
      return std::numeric_limits<double>::quiet_NaN();
    precision = 1 / variance;
    given.variances[i] = variance;
    ops.scale(1, spread, given.spreads + i * ops.spread_spacing);
    whiten_row(ops, step, spread, precision, data, i, mean);
    determinant.multiply(variance);
  }
  ops.update(p, spread, precision);
  p.save(covariance);
  return determinant.value();
}

template <typename Ops>
void whiten(const Stretch& rows, const Columns& columns) {
  const Columns data = columns;
  const Ops ops(rows.shape);
  typename Ops::Column mean(ops);
  for (Size i = 0; i < rows.count; ++i) {
    whiten_row(ops, rows.steps + i * step_columns * ops.stride,
               rows.spreads + i * ops.spread_spacing, 1 / rows.variances[i], data, i, mean);
  }
}

template <typename Ops>
void replay(const Stretch& rows, double* covariance, const Columns& columns, const Recording& out) {
  const Columns data = columns;
  Ops ops(rows.shape);
  typename Ops::Square p(ops, covariance);
  typename Ops::Column spread(ops);
  typename Ops::Column work(ops);
  double precision = 0;
  for (Size i = 0; i < rows.count; ++i) {
    const double* step = rows.steps + i * step_columns * ops.stride;
    double* probe = out.probes != nullptr ? out.probes + i * ops.stride : nullptr;
    ops.carry(step, spread, precision, p, probe != nullptr ? probe : step, work);
    if (probe != nullptr) ops.scale(1, work, probe);
    if (i < out.rows) p.save(out.covariances + i * ops.states * ops.stride);
    ops.scale(1, rows.spreads + i * ops.spread_spacing, spread);
    precision = 1 / rows.variances[i];
    const double root = std::sqrt(precision);
    for (Size c = 0; c < data.count; ++c) {
      double* kept = data.states + c * ops.stride;
      ops.template move<1>(step, kept, work);
      ops.scale(1, work, out.means + (i * data.count + c) * ops.stride);
      ops.add(work, data.from[c][data.first + i] * root, spread, kept);
    }
  }
}

/// Writes the diagonals of r rᵀ − (N − h zᵀ).
template <typename Ops>
HWY_INLINE void write_excess(const Ops& ops, const double* r, const typename Ops::Square& n,
                             const double* h, const double* z, double* out) {
#pragma GCC unroll 3
  for (Size band = 0; band < 3; ++band) {
    const Size end = band == 0 ? ops.states : ops.coupled;
#pragma GCC unroll 5
    for (Size j = 0; j < end; ++j) {
      const Size k = std::min(j + band, end - 1);
      out[band * ops.stride + j] = r[j] * r[k] - fused(-h[j], z[k], n(j, k));
    }
  }
}

// N's update is made from one side and then the other, since the second then removes most of the
// first's rounding. That second, N ← N − h zᵀ, waits for the next pass over N.
template <typename Ops>
void smooth(const Stretch& rows, double* information, const Columns& columns, const Findings& out) {
  const Columns data = columns;
  const Ops ops(rows.shape);
  typename Ops::Square n(ops, information);
  typename Ops::Column gain(ops);
  typename Ops::Column work(ops);
  typename Ops::Column z(ops);
  const double* h = rows.steps + loading * ops.stride;
  for (Size i = rows.count - 1; i >= 0; --i) {
    const double* onward = rows.steps + (i + 1) * step_columns * ops.stride;
    const double* later = std::exchange(h, onward - (step_columns - loading) * ops.stride);
    const double own = 1 / rows.variances[i];
    const double root = std::sqrt(own);
    ops.scale(own, rows.spreads + i * ops.spread_spacing, gain);
    double alpha = 0;
    for (Size c = data.count - 1; c >= 0; --c) {
      double* pull = data.states + c * ops.stride;
      ops.template move<-1>(onward, pull, work);
      alpha = -ops.dot(gain, work, -root * data.from[c][data.first + i]);
      ops.add(work, alpha, h, pull);
      if (data.to != nullptr) data.to[c * data.spacing + i] = alpha;
    }
    if (information == nullptr) continue;
    ops.carry_back(onward, later, z, n, gain, work);
    const double precision = ops.dot(gain, work, own);
    ops.project(n, work, h, gain, z);
    ops.add(z, -own, h, z);
    if (out.precisions != nullptr) out.precisions[i] = precision;
    if (out.probes == nullptr) continue;
    ops.add(work, -precision, h, work);
    ops.add(work, alpha, data.states, out.probes + i * ops.stride);
    write_excess(ops, data.states, n, h, z, out.excesses + 3 * i * ops.stride);
    if (out.adjoints == nullptr) continue;
    double* adjoint = out.adjoints + i * (1 + ops.states) * ops.stride;
    ops.scale(1, data.states, adjoint);
    ops.subtract(n, h, z);
    ops.scale(0, z, z);
    n.save(adjoint + ops.stride);
  }
  if (information == nullptr) return;
  ops.subtract(n, h, z);
  n.save(information);
}

/// The least stride.
constexpr hn::CappedTag<double, 4> four;

template <int way>
void mix(Size stride, Size columns, const double* a, double* m) {
  Bands<way>(a, stride).apply(four, stride, stride, columns, m);
}

void dots(Size stride, Size columns, const double* m, const double* v, Size step, double* out) {
  for (Size j = 0; j < columns; ++j, m += stride, v += step) {
    auto sum = hn::Zero(four);
    for (Size i = 0; i < stride; i += static_cast<Size>(hn::Lanes(four)))
      sum = hn::MulAdd(hn::LoadU(four, m + i), hn::LoadU(four, v + i), sum);
    out[j] = hn::GetLane(hn::SumOfLanes(four, sum));
  }
}

void subtract_outer(Size stride, Size columns, const double* u, const double* v, double* m) {
  for (Size j = 0; j < columns; ++j, m += stride) {
    const auto weight = hn::Set(four, v[j]);
    for (Size i = 0; i < stride; i += static_cast<Size>(hn::Lanes(four)))
      hn::StoreU(hn::NegMulAdd(weight, hn::LoadU(four, u + i), hn::LoadU(four, m + i)), four,
                 m + i);
  }
}

template <typename Ops>
constexpr Algebra table = {filter<Ops>, whiten<Ops>, replay<Ops>, smooth<Ops>,
                           mix<1>,      mix<-1>,     dots,        subtract_outer};

}  // namespace

const Algebra* table_for(const Shape& shape) {
  switch (shape.is_narrow() ? shape.states : 0) {
    case 1: return &table<Narrow<1>>;
    case 2: return shape.oscillates ? &table<Narrow<2, true>> : &table<Narrow<2>>;
    case 3: return shape.oscillates ? &table<Narrow<3, true>> : &table<Narrow<3>>;
    case 4: return &table<Narrow<4>>;
    case 5: return &table<Narrow<5>>;
    default: return &table<Wide>;
  }
}

}  // namespace kriga::state_space::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga::state_space {

HWY_EXPORT(table_for);
const Algebra& algebra_for(const Shape& shape) { return *HWY_DYNAMIC_DISPATCH(table_for)(shape); }

}  // namespace kriga::state_space
#endif
