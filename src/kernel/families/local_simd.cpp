// rbf, the Matérns and rq: functions of the distance r = √s between points as they are.
#include "kernel/ellipse.hpp"
#include "kernel/families/table.hpp"

#define HWY_TARGET_INCLUDE "kernel/families/local_simd.cpp"
#include "kernel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {

void rbf_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  over_tile(settings, tile, [](Lanes s, Lanes& value, Lanes& slope, Lanes&) HWY_ATTR {
    value = slope = decay(hn::Mul(s, all(0.5)));
  });
}

void matern12_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  over_tile(settings, tile, [](Lanes s, Lanes& value, Lanes& slope, Lanes&) HWY_ATTR {
    const Lanes r = hn::Sqrt(s);
    value = decay(r);
    // The slope is infinite at r = 0, where all that it multiplies vanishes faster.
    slope = hn::IfThenElseZero(hn::Gt(r, all(0)), hn::Div(value, r));
  });
}

void matern32_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  over_tile(settings, tile, [](Lanes s, Lanes& value, Lanes& slope, Lanes&) HWY_ATTR {
    const Lanes r = hn::Sqrt(hn::Mul(finite(s), all(3)));
    const Lanes tail = decay(r);
    value = hn::MulAdd(r, tail, tail);
    slope = hn::Mul(tail, all(3));
  });
}

void matern52_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  over_tile(settings, tile, [](Lanes s, Lanes& value, Lanes& slope, Lanes&) HWY_ATTR {
    const Lanes r = hn::Sqrt(hn::Mul(finite(s), all(5)));
    const Lanes tail = decay(r);
    slope = hn::Mul(hn::MulAdd(r, tail, tail), all(5.0 / 3));
    value = hn::Mul(hn::MulAdd(finite(s), all(5.0 / 3), hn::Add(all(1), r)), tail);
  });
}

/// (1 + s/(2 alpha))^−alpha
void rq_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  const Lanes alpha = all(settings.shape);
  over_tile(settings, tile, [&](Lanes s, Lanes& value, Lanes& slope, Lanes& by_alpha) HWY_ATTR {
    const Lanes ratio = finite(hn::Mul(s, hn::Div(all(0.5), alpha)));
    const Lanes exponent = hn::Mul(alpha, hn::Log1p(Tag(), ratio));
    value = decay(exponent);
    slope = hn::Div(value, hn::Add(all(1), ratio));
    by_alpha = hn::NegMulAdd(exponent, value, hn::Mul(hn::Mul(alpha, ratio), slope));
  });
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga::families {
namespace {

/// Of smoothness ν = order − ½. Its spectrum is a mixture of Gaussians over gamma variances.
template <int order>
Family half_integer(std::string_view name, decltype(Profile::evaluate) evaluate) {
  constexpr double nu = order - 0.5;
  const auto spectrum = [](double, Random& random) { return std::sqrt(nu / random.gamma(nu)); };
  Family family = local(name, {.evaluate = evaluate, .spectrum = spectrum});
  family.smoothness = nu;
  family.state_space = [](const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
    form.dynamics = matern_dynamics(order);
    form.rate = std::sqrt(2 * nu) / theta[leaf.axes.front().length];
    form.effects.push_back({leaf.axes.front().length, by_length});
  };
  return family;
}

}  // namespace

Family local(std::string_view name, const Profile& profile, const std::vector<Keyword>& shapes) {
  std::vector<Keyword> keywords{
      {"length", spans, Keyword::Role::length, Keyword::Size::neighborhood},
      angle_keyword,
      unit_keyword};
  keywords.insert(keywords.end(), shapes.begin(), shapes.end());
  keywords.push_back(sd_keyword);
  return {.name = name, .keywords = std::move(keywords), .is_local = true, .profile = profile};
}

Family matern12() { return half_integer<1>("matern12", KRIGA_DISPATCH(matern12_profile)); }
Family matern32() { return half_integer<2>("matern32", KRIGA_DISPATCH(matern32_profile)); }
Family matern52() { return half_integer<3>("matern52", KRIGA_DISPATCH(matern52_profile)); }

Family rbf() {
  const auto spectrum = [](double, Random&) { return 1.0; };
  return local(
      "rbf",
      {.evaluate = KRIGA_DISPATCH(rbf_profile), .spectrum = spectrum, .is_exponential = true});
}

Family rq() {
  // A mixture of Gaussians over gamma precisions.
  const auto spectrum = [](double a, Random& random) { return std::sqrt(random.gamma(a) / a); };
  constexpr Keyword alpha{"alpha", {"a positive number", 1e-300}, Keyword::Role::shape};
  return local("rq", {.evaluate = KRIGA_DISPATCH(rq_profile), .spectrum = spectrum}, {alpha});
}

}  // namespace kriga::families
#endif
