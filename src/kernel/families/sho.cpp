// A damped harmonic oscillator that white noise drives (Foreman-Mackey et al. 2017). In the angle
// x = 2π t/period, with the damping a = 1/(2 quality) and d = 1 − a²,
//
//     f'' + 2a f' + f = noise,    k = C + a S,    ∂k/∂x = −S,    ∂k/∂a = T,
//     C = e^−ax cos √d x,    S = e^−ax sin(√d x)/√d,    T = (S − x C)/d.
//
// Those are analytic in d, so one set of formulas holds on both sides of critical damping. The
// functions of the lag are C, S, x S and T.
#include <algorithm>

#include "kernel/families/table.hpp"
#include "numeric/quadrature.hpp"

namespace kriga::families {
namespace {

constexpr double radians_a_turn = 2 * std::numbers::pi;

/// The states are f and f'.
class Oscillator final : public Dynamics {
 public:
  explicit Oscillator(double quality)
      : a_(0.5 / quality), d_((1 - a_) * (1 + a_)), root_(std::sqrt(std::abs(d_))) {
    order = 2;
    drift = {{{0, 1}, {-1, -2 * a_}}};
    intensity = 4 * a_;
    start = {{{1, 0}, {0, 1}}};
    reach = 60 * (d_ > 0 ? 1 / a_ : a_ + root_);
    has_shape = true;
    profile = {1, a_};
    profile_by_length = {0, 0, 1};
    profile_by_shape = {0, 0, 0, -a_};
  }

  // Q = I − A Aᵀ, whose first entry is also 4a ∫S².
  Step step(double x) const override {
    const ChainMatrix a = transition(lags(x));
    const double s = a[0][1];
    double head = 1 - a[0][0] * a[0][0] - s * s;
    if (x * (1 + a_) < 1e-3) {  // There the difference would be rounding.
      head = 0;
      over_panel(0, x, [&](double at, double weight) {
        head += intensity * weight * std::pow(lags(at)[1], 2);
      });
    }
    return {a, {{{head, 2 * a_ * s * s}, {0, 1 - a[1][1] * a[1][1] - s * s}}}};
  }

  Step step_by_shape(double x) const override {
    const Lags at = lags(x);
    const ChainMatrix a = transition(at);
    const double head = -a_ * at[3];
    const double s = a_ * (at[2] - a_ * at[3]);
    const double last = head + 2 * a_ * (at[1] - s);
    return {{{{head, s}, {-s, last}}},
            {{{-2 * (a[0][0] * head + at[1] * s), 2 * a_ * at[1] * (2 * s - at[1])},
              {0, -2 * (a[1][1] * last + at[1] * s)}}}};
  }

  Lags lags(double x) const override {
    const double w = d_ * x * x;
    if (std::abs(w) < 0.1) {
      double c = 0;
      double s = 0;
      double t = 0;
      double term = std::exp(-a_ * x);  // That times (−w)^k/(2k)!
      for (int k = 0; k < 7; ++k) {
        c += term;
        s += term /= 2 * k + 1;
        t += term / (2 * k + 3);
        term *= -w / (2 * k + 2);
      }
      return {c, x * s, x * x * s, x * x * x * t};
    }
    const double slow = std::exp(d_ > 0 ? -a_ * x : -x / (a_ + root_));
    const double fast = d_ > 0 ? 0 : std::exp(-x * (a_ + root_));
    const double c = d_ > 0 ? slow * std::cos(root_ * x) : (slow + fast) / 2;
    const double s = (d_ > 0 ? slow * std::sin(root_ * x) : (slow - fast) / 2) / root_;
    return {c, s, x * s, (s - x * c) / d_};
  }

  void delay(const Lags& by, std::span<Lags> sums) const override {
    const auto [c, s, u, t] = by;
    for (Lags& m : sums) {
      m = {c * m[0] - d_ * s * m[1], c * m[1] + s * m[0],
           c * m[2] + u * m[0] + s * (m[1] - d_ * m[3]) + (s - d_ * t) * m[1],
           c * m[3] + t * m[0] + s * m[2] + u * m[1]};
    }
  }

 private:
  ChainMatrix transition(const Lags& at) const {
    return {{{at[0] + a_ * at[1], at[1]}, {-at[1], at[0] - a_ * at[1]}}};
  }

  double a_;
  double d_;
  double root_;
};

void sho_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  const Oscillator chain(settings.shape);
  const double variance = settings.variance;
  for (Index i = 0; i < tile.size; ++i) {
    const double x = std::min(radians_a_turn * std::sqrt(tile.value[i]), chain.reach);
    const Lags at = chain.lags(x);
    tile.value[i] = variance * (at[0] + chain.profile[1] * at[1]);
    if (tile.slope != nullptr) {
      tile.slope[i] = variance * radians_a_turn * radians_a_turn * (x > 0 ? at[1] / x : 1);
    }
    if (tile.shape_slope != nullptr) {
      tile.shape_slope[i] = variance * chain.profile_by_shape[3] * at[3];
    }
  }
}

/// u = (x − center)/period
struct Turns final : Embedding {
  void apply(const Leaf& leaf, const Vector& theta, const ConstView& x, Role,
             View u) const override {
    const Axis& axis = leaf.axes.front();
    u.col(0) = (x.col(axis.column).array() - axis.center) / theta[axis.period];
    u.col(1) = -u.col(0);
  }

  void differentiate(const Leaf& leaf, const Vector& theta, const Matrix&, const Matrix& direction,
                     View du) const override {
    du.col(0) = direction.col(leaf.axes.front().column) / theta[leaf.axes.front().period];
  }
};

void embed_in_turns(Term&, Leaf& leaf, const Matrix& x, Binding) {
  Axis& axis = only_axis(leaf);
  axis.center = std::clamp(0.0, x.col(axis.column).minCoeff(), x.col(axis.column).maxCoeff());
  leaf.embedding = std::make_shared<const Turns>();
  leaf.tangents.push_back({axis.period, 0, 1, 1});
}

/// The spectrum is 1/((ω² − 1)² + ω²/quality²), under which ω − 1/ω is Cauchy once ω and 1/ω are
/// pooled; and of those two, ω has the share 1/(1 + ω²).
Samples draw_swing(const ProfileSettings& settings, const ConstView& u, Random& random) {
  const double half = std::tan(random.uniform() * std::numbers::pi / 2) / (2 * settings.shape);
  double omega = half + std::hypot(half, 1);
  if (random.uniform() * (1 + omega * omega) > 1) omega = 1 / omega;
  Samples turns = omega * u.col(0).array() + random.uniform();
  tile_operations().cosine(turns.size(), turns.data());
  return std::sqrt(2 * settings.variance) * turns;
}

void multiply_by_oscillator(const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
  const Index period = leaf.axes.front().period;
  form.dynamics = std::make_shared<const Oscillator>(theta[leaf.shape]);
  form.rate = radians_a_turn / theta[period];
  form.effects.insert(form.effects.end(), {{period, by_length}, {leaf.shape, by_shape}});
}

}  // namespace

Family sho() {
  constexpr Keyword quality{
      "quality", {"a number from 1e-6 to 1e12", 1e-6, 1e12}, Keyword::Role::shape};
  return {.name = "sho",
          .keywords = {period_keyword, quality, sd_keyword},
          .is_local = true,
          .smoothness = 1.5,
          .embed = embed_in_turns,
          .profile = {.evaluate = sho_profile, .draw = draw_swing},
          .state_space = multiply_by_oscillator};
}

}  // namespace kriga::families
