#include "solver/state_space/chains.hpp"
#include "solver/state_space/window.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/state_space/chains_simd.cpp"
#include "kernel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::state_space::HWY_NAMESPACE {

using namespace kriga::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

void harmonics(Size count, const Batch& elapsed, const Batch& sizes, double period,
               std::span<const double> weights, Slots out) {
  const Size padded = (count + widest - 1) / widest * widest;
  Batch angles;
  // The fused step removes whole turns without rounding.
  for (Size i = 0; i < padded; ++i) {
    const double rest = std::fma(-std::nearbyint(elapsed[i] / period), period, elapsed[i]);
    angles[i] = std::abs(rest) < period ? rest * (2 * std::numbers::pi / period) : 0;
  }
  // Few times at once, since their places may all share one set of the cache.
  for (Size first = 0; first < count; first += width()) {
    const Size some = std::min(width(), count - first);
    const auto write = [&](Size chain, Lanes values) HWY_ATTR {
      std::array<double, widest> each;
      store(values, each.data());
      double* place = &out(first, chain);
      if (some < widest) {
        for (Size i = 0; i < some; ++i) place[i * out.time_spacing] = each[i];
        return;
      }
#pragma GCC unroll 8
      for (Size i = 0; i < widest; ++i) place[i * out.time_spacing] = each[i];
    };
    const Lanes along = hn::Cos(Tag(), load(&angles[first]));
    const Lanes across = hn::Sin(Tag(), load(&angles[first]));
    Lanes cosine = load(&sizes[first]);
    Lanes sine = all(0);
    write(0, hn::Mul(all(weights[0]), cosine));
    for (Size j = 1; j < std::ssize(weights); ++j) {
      const Lanes before = cosine;
      cosine = hn::NegMulAdd(sine, across, hn::Mul(before, along));
      sine = hn::MulAdd(before, across, hn::Mul(sine, along));
      write(2 * j - 1, hn::Mul(all(weights[j]), cosine));
      write(2 * j, hn::Mul(all(weights[j]), sine));
    }
  }
}

void bumps(Size count, const Batch& lengths, const Batch& sizes,
           const std::array<double, 3>& polynomial, Slots out) {
  // Steps of the grid from each state's centre to the front, starting from the hindmost state.
  static constexpr auto behind = [] {
    std::array<double, 3 * Window::size> steps{};
    for (Size k = 0; k < 3 * Window::size; ++k)
      steps[k] = Window::size / 2.0 - 1 - static_cast<double>(k % Window::size);
    return steps;
  }();
  const double height = 1 / std::sqrt(Window::centers_a_length * std::sqrt(std::numbers::pi / 2));
  for (Size i = 0; i < count; ++i) {
    const Window window(lengths[i]);
    const double* steps = &behind[3 * Window::size / 2 - 1 - window.slot()];
    for (Size c = 0; c < Window::size; c += width()) {
      const Lanes u = hn::Mul(hn::Add(load(steps + c), all(window.position - window.front)),
                              all(1 / Window::centers_a_length));
      const Lanes factor =
          hn::MulAdd(hn::MulAdd(all(polynomial[2]), u, all(polynomial[1])), u, all(polynomial[0]));
      store(hn::Mul(decay(hn::Mul(u, u)), hn::Mul(factor, all(height * sizes[i]))), &out(i, c));
    }
  }
}

namespace {

/// Up to four moments of some chains, in registers.
template <typename Some, int terms>
struct Moments {
  using Chains = hn::Vec<Some>;

  HWY_INLINE Moments(const double* from, Size spacing) {
#pragma GCC unroll 4
    for (int k = 0; k < terms; ++k) values[k] = hn::LoadU(Some(), from + k * spacing);
  }
  HWY_INLINE void save(double* to, Size spacing) const {
#pragma GCC unroll 4
    for (int k = 0; k < terms; ++k) hn::StoreU(values[k], Some(), to + k * spacing);
  }

  HWY_INLINE void delay(const std::array<std::array<Batch, 4>, 4>& by, Size i, const double* kept) {
    const Moments before = *this;
#pragma GCC unroll 4
    for (int k = 0; k < terms; ++k) {
      values[k] = before.weigh({by[k][0][i], by[k][1][i], by[k][2][i], by[k][3][i]});
      if (kept != nullptr) values[k] = hn::Mul(values[k], hn::LoadU(Some(), kept));
    }
  }
  HWY_INLINE Chains weigh(const Lags& weights) const {
    Chains sum = hn::Mul(hn::Set(Some(), weights[terms - 1]), values[terms - 1]);
#pragma GCC unroll 4
    for (int k = terms - 2; k >= 0; --k)
      sum = hn::MulAdd(hn::Set(Some(), weights[k]), values[k], sum);
    return sum;
  }
  /// The profile's sum with half of what is added now, which then joins the moments.
  HWY_INLINE Chains take(const Lags& profile, Chains added) {
    const Chains sum = hn::MulAdd(hn::Set(Some(), profile[0] / 2), added, weigh(profile));
    values[0] = hn::Add(values[0], added);
    return sum;
  }

  Chains
      values[terms];  // NOLINT(modernize-avoid-c-arrays): std::array drops the type's attributes.
};

template <Size lanes, int terms>
void gather_in(const Gathering& job, std::array<Batch, 5>& out) {
  using Some = hn::CappedTag<double, lanes>;
  constexpr Some tag;
  const Lags profile = job.dynamics->profile;
  const Lags by_length = job.dynamics->profile_by_length;
  const Lags by_shape = job.dynamics->profile_by_shape;
  const Size spacing = lanes == 1 ? 1 : job.spacing;
  const auto step = static_cast<Size>(hn::Lanes(tag));
  const Size changes = lanes == 1 ? 3 : 5;
  alignas(64) std::array<std::array<double, batch_size * lanes>, 5> sums;
  for (Size k = 0; k < changes; ++k) std::fill_n(sums[k].begin(), job.count * lanes, 0);
  for (Size c = 0; c < spacing; c += step) {
    Moments<Some, terms> plain(job.moments + c, spacing);
    Moments<Some, terms> turned(job.moments + 4 * spacing + c, spacing);
    for (Size k = 0; k < job.count; ++k) {
      const Size i = job.forwards ? k : job.count - 1 - k;
      const auto add = [&](Size change, auto weight, auto value) HWY_ATTR {
        double* sum = &sums[change][i * lanes];
        hn::Store(hn::MulAdd(weight, value, hn::Load(tag, sum)), tag, sum);
      };
      const double* kept = lanes > 1 && job.kept != nullptr ? job.kept + i * spacing + c : nullptr;
      const auto feature = hn::LoadU(tag, job.features + i * spacing + c);
      const auto v = hn::Set(tag, job.v[i]);
      plain.delay(*job.delays, i, kept);
      add(1, feature, plain.weigh(by_length));
      if (terms == 4) add(2, feature, plain.weigh(by_shape));
      const auto sum = plain.take(profile, hn::Mul(feature, v));
      const auto twice = hn::Add(feature, feature);
      add(0, twice, sum);
      if (lanes == 1) continue;
      add(3, hn::Mul(twice, hn::LoadU(tag, job.sharpening + c)), sum);
      if (job.stretched == nullptr) continue;
      const auto moved = hn::LoadU(tag, job.stretched + i * spacing + c);
      turned.delay(*job.delays, i, kept);
      add(4, moved, sum);
      add(4, feature, turned.take(profile, hn::Mul(moved, v)));
    }
    plain.save(job.moments + c, spacing);
    turned.save(job.moments + 4 * spacing + c, spacing);
  }
  for (Size k = 0; k < changes; ++k) {
    for (Size i = 0; i < job.count; ++i)
      out[k][i] = hn::GetLane(hn::SumOfLanes(tag, hn::Load(tag, &sums[k][i * lanes])));
  }
}

template <Size lanes>
void gather_by_terms(const Gathering& job, std::array<Batch, 5>& out) {
  (job.terms == 2   ? gather_in<lanes, 2>
   : job.terms == 3 ? gather_in<lanes, 3>
                    : gather_in<lanes, 4>)(job, out);
}

}  // namespace

void gather_batch(const Gathering& job, std::array<Batch, 5>& out) {
  (job.spacing == 1 ? gather_by_terms<1> : gather_by_terms<widest>)(job, out);
}

}  // namespace kriga::state_space::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga::state_space {

HWY_EXPORT(harmonics);
HWY_EXPORT(bumps);
HWY_EXPORT(gather_batch);

void write_harmonics(Size count, const Batch& elapsed, const Batch& sizes, double period,
                     std::span<const double> weights, Slots out) {
  HWY_DYNAMIC_DISPATCH(harmonics)(count, elapsed, sizes, period, weights, out);
}

void write_bumps(Size count, const Batch& lengths, const Batch& sizes,
                 const std::array<double, 3>& polynomial, Slots out) {
  HWY_DYNAMIC_DISPATCH(bumps)(count, lengths, sizes, polynomial, out);
}

void gather(const Gathering& job, std::array<Batch, 5>& out) {
  HWY_DYNAMIC_DISPATCH(gather_batch)(job, out);
}

}  // namespace kriga::state_space
#endif
