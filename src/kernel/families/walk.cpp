// wiener and trend: paths that are 0 at `center`, and whose steps over a distance r = √s have the
// variance 2γ(r). The profile is −γ.
//
//     wiener   γ = r/2            the integral of white noise
//     trend    γ = r − 1 + e^−r   the integral of a matern12
#include "kernel/families/table.hpp"

namespace kriga::families {
namespace {

/// The functions of the lag are 1 and x.
struct Walk final : Dynamics {
  Walk() {
    intensity = 1;
    profile = {0, -0.5};
    profile_by_length = {0, 0.5};
  }

  /// Of frequencies above 0.
  static double spectrum(double omega) { return 1 / (std::numbers::pi * omega * omega); }
  Step step(double x) const override { return {{{{1}}}, {{{x}}}}; }
  Lags lags(double x) const override { return {1, x}; }
  void delay(const Lags& by, std::span<Lags> sums) const override {
    for (Lags& m : sums) m[1] += by[1] * m[0];
  }
};

/// The states are the path and its slope. The functions of the lag are e^−x, 1 − e^−x, γ and
/// x(1 − e^−x).
struct DampedSlope final : Dynamics {
  DampedSlope() {
    order = 2;
    drift = {{{0, 1}, {0, -1}}};
    intensity = 2;
    start = {{{0, 0}, {0, 1}}};
    profile = {0, 0, -1};
    profile_by_length = {0, 0, 0, 1};
  }

  static double spectrum(double omega) { return 2 * Walk::spectrum(omega) / (1 + omega * omega); }

  Step step(double x) const override {
    const auto [kept, rise, gamma, unused] = lags(x);
    return {{{{1, rise}, {0, kept}}},
            {{{std::max(2 * gamma - rise * rise, 0.0), rise * rise}, {0, rise * (1 + kept)}}}};
  }

  Lags lags(double x) const override {
    const double rise = -std::expm1(-x);
    if (x >= 0.1) return {1 - rise, rise, x - rise, x * rise};
    double series = 1;
    for (int k = 11; k > 2; --k) series = 1 - series * x * (1.0 / k);
    return {1 - rise, rise, series * x * x / 2, x * rise};
  }

  void delay(const Lags& a, std::span<Lags> sums) const override {
    for (Lags& m : sums) {
      m = {a[0] * m[0], m[1] + a[1] * m[0], m[2] + a[2] * (m[0] + m[1]) + a[1] * m[1],
           a[0] * m[3] + (2 * a[1] + a[2]) * m[1] + a[1] * m[2] + a[3] * m[0]};
    }
  }
};

/// A cosine less its value at 0. The spectrum has no finite total, so the frequency's logarithm is
/// drawn from a wide logistic distribution, and the feature is weighted to make up for that.
template <typename Chain>
Samples draw_steps(const ProfileSettings& settings, const ConstView& u, Random& random) {
  constexpr double width = 3;
  const double share = random.uniform();
  const double omega = std::pow(share / (1 - share), width);
  const double weight = Chain::spectrum(omega) * omega * width / (share * (1 - share));
  const double phase = 2 * std::numbers::pi * random.uniform();
  const Samples half = u.col(0).array() * (omega / 2);
  return std::sqrt(8 * weight * settings.variance) * half.sin() * (half + phase).sin();
}

/// A step before the first row, which would otherwise have no variance.
void freeze_anchor(Term& term, Leaf& leaf, const Matrix& x, Binding binding) {
  Axis& axis = only_axis(leaf);
  if (term.find("center") == nullptr && binding != Binding::prior) {
    const double first = x.col(axis.column).minCoeff();
    const double range = x.col(axis.column).maxCoeff() - first;
    term.settings["center"] =
        setting_of(first - (range > 0 ? range / static_cast<double>(x.rows() - 1) : 1));
  }
  axis.center = term.per_column("center", 1, 0)[0];
}

template <typename Chain>
Family walk(std::string_view name, const Keyword& length, Formula formula) {
  const auto state_space = [](const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
    static const auto chain = std::make_shared<const Chain>();
    const Axis& axis = leaf.axes.front();
    form.dynamics = chain;
    form.rate = 1 / theta[axis.length];
    form.anchor = axis.center;
    form.effects.push_back({axis.length, by_length});
  };
  return {.name = name,
          .keywords = {center_keyword, length, sd_keyword},
          .is_anchored = true,
          .smoothness = Chain().order - 0.5,
          .embed = freeze_anchor,
          .profile = {.formula = formula, .draw = draw_steps<Chain>},
          .state_space = state_space};
}

}  // namespace

Family wiener() {
  constexpr Keyword length{"length", spans, Keyword::Role::length, Keyword::Size::spread};
  Family family = walk<Walk>("wiener", length, Formula::wiener);
  family.is_scale_free = true;
  return family;
}

Family trend() {
  constexpr Keyword length{"length", spans, Keyword::Role::length, Keyword::Size::neighborhood};
  return walk<DampedSlope>("trend", length, Formula::damped_walk);
}

}  // namespace kriga::families
