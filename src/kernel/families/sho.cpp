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
#include "kernel/oscillation.hpp"
#include "numeric/quadrature.hpp"

namespace kriga::families {
namespace {

constexpr double radians_a_turn = Oscillation::radians_a_turn;

/// The states are f and f'.
class Oscillator final : public Dynamics {
 public:
  explicit Oscillator(double quality) : swing_(quality), a_(swing_.a) {
    order = 2;
    drift = {{{0, 1}, {-1, -2 * a_}}};
    intensity = 4 * a_;
    start = {{{1, 0}, {0, 1}}};
    reach = swing_.reach;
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

  Lags lags(double x) const override { return swing_.lags(x); }

  void delay(const Lags& by, std::span<Lags> sums) const override {
    const auto [c, s, u, t] = by;
    const double d = swing_.d;
    for (Lags& m : sums) {
      m = {c * m[0] - d * s * m[1], c * m[1] + s * m[0],
           c * m[2] + u * m[0] + s * (m[1] - d * m[3]) + (s - d * t) * m[1],
           c * m[3] + t * m[0] + s * m[2] + u * m[1]};
    }
  }

 private:
  ChainMatrix transition(const Lags& at) const {
    return {{{at[0] + a_ * at[1], at[1]}, {-at[1], at[0] - a_ * at[1]}}};
  }

  Oscillation swing_;
  double a_;
};

void sho_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  const Oscillation swing(settings.shape);
  for (Index i = 0; i < tile.size; ++i)
    tile.set(i, settings.variance, swing.profile(tile.value[i]));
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
          .profile = {.formula = Formula::oscillation, .by_entry = sho_profile, .draw = draw_swing},
          .state_space = multiply_by_oscillator};
}

}  // namespace kriga::families
