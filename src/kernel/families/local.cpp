// rbf, the Matérns and rq: functions of the distance r = √s between points as they are.
#include "kernel/ellipse.hpp"
#include "kernel/families/table.hpp"

namespace kriga::families {
namespace {

/// Of smoothness ν = order − ½. Its spectrum is a mixture of Gaussians over gamma variances.
template <int order>
Family half_integer(std::string_view name, Formula formula) {
  constexpr double nu = order - 0.5;
  const auto spectrum = [](double, Random& random) { return std::sqrt(nu / random.gamma(nu)); };
  Family family = local(name, {.formula = formula, .spectrum = spectrum});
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

Family matern12() { return half_integer<1>("matern12", Formula::matern12); }
Family matern32() { return half_integer<2>("matern32", Formula::matern32); }
Family matern52() { return half_integer<3>("matern52", Formula::matern52); }

Family rbf() {
  const auto spectrum = [](double, Random&) { return 1.0; };
  Family family =
      local("rbf", {.formula = Formula::rbf, .spectrum = spectrum, .is_exponential = true});
  family.state_space = [](const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
    form.width = theta[leaf.axes.front().length];
    form.effects.push_back({leaf.axes.front().length, by_period});
  };
  return family;
}

Family rq() {
  // A mixture of Gaussians over gamma precisions.
  const auto spectrum = [](double a, Random& random) { return std::sqrt(random.gamma(a) / a); };
  constexpr Keyword alpha{"alpha", {"a positive number", 1e-300}, Keyword::Role::shape};
  return local("rq", {.formula = Formula::rational_quadratic, .spectrum = spectrum}, {alpha});
}

}  // namespace kriga::families
