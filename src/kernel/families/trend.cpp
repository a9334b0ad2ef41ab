// linear is s, and polynomial (offset² + s)^degree, of the columns less `center`. Of degree 0, that
// is bias.
#include "kernel/families/table.hpp"
#include "numeric/statistics.hpp"

namespace kriga::families {
namespace {

constexpr Keyword trend_length{
    "length", spans, Keyword::Role::length, Keyword::Size::spread, {2, 6, 6}};

void freeze_centers(Term& term, Leaf& leaf, const Matrix& x, Binding binding) {
  Vector centers = term.per_column("center", std::ssize(leaf.axes), 0);
  if (term.find("center") == nullptr && binding != Binding::prior) {
    for (Index a = 0; a < centers.size(); ++a) centers[a] = average(x.col(leaf.axes[a].column));
    term.settings["center"] = centers.size() == 1 ? setting_of(centers[0]) : setting_of(centers);
  }
  for (Index a = 0; a < centers.size(); ++a) leaf.axes[a].center = centers[a];
  if (!leaf.family->is_line) leaf.degree = static_cast<int>(term.number("degree", 2));
}

/// Over its length, unless a feature map has seen to that.
Feature coordinate(const Leaf& leaf, Index c) {
  Feature feature{.coordinates = {leaf.first + c}};
  if (leaf.family->is_trend) feature.powers = {{leaf.axes[c].length, -1}};
  return feature;
}

std::vector<Feature> linear_features(const Leaf& leaf) {
  std::vector<Feature> features;
  for (Index c = 0; c < leaf.count; ++c) features.push_back(coordinate(leaf, c));
  return features;
}

Samples draw_line(const ProfileSettings& settings, const ConstView& u, Random& random) {
  return random_projection(u, 0, std::sqrt(settings.variance), random);
}

void multiply_by_line(const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
  const Axis& axis = leaf.axes.front();
  form.scale /= theta[axis.length];
  form.centers.push_back(axis.center);
  form.effects.push_back({axis.length, by_amplitude, -1});
}

/// The multinomial theorem: raising an index trades one offset for one coordinate.
std::vector<Feature> power_features(const Leaf& leaf) {
  std::vector<Feature> features(1);
  if (leaf.degree > 0) features[0].powers = {{leaf.shape, leaf.degree}};
  for (const MultiIndex& index : multi_indices(leaf.count, leaf.degree)) {
    if (index.parent < 0) continue;
    Feature raised = features[index.parent] * coordinate(leaf, index.raised);
    raised.coefficient *= std::sqrt((leaf.degree - index.degree + 1.0) / index.power);
    raised.powers[0].second -= 1;
    features.push_back(std::move(raised));
  }
  return features;
}

Samples draw_power(const ProfileSettings& settings, const ConstView& u, Random& random) {
  Samples values = Samples::Constant(u.rows(), std::sqrt(settings.variance) * random.sign());
  for (int k = 0; k < settings.degree; ++k) {
    values *= random_projection(u, settings.shape * random.sign(), 1, random);
  }
  return values;
}

double bend_of_power(const ProfileSettings& settings, double s) {
  const auto [variance, offset, degree] = settings;
  if (degree < 2) return 0;
  return variance * degree * (degree - 1) * std::pow(offset * offset + s, degree - 2);
}

}  // namespace

Family linear() {
  const auto count = [](const Leaf& leaf) { return static_cast<double>(leaf.count); };
  return {.name = "linear",
          .keywords = {center_keyword, trend_length, sd_keyword},
          .is_trend = true,
          .is_line = true,
          .embed = freeze_centers,
          .profile = {.metric = Metric::product,
                      .formula = Formula::line,
                      .draw = draw_line,
                      .count_features = count,
                      .features = linear_features},
          .state_space = multiply_by_line};
}

Family polynomial() {
  constexpr Keyword offset{"offset", amplitudes, Keyword::Role::shape};
  const auto count = [](const Leaf& leaf) { return count_multi_indices(leaf.count, leaf.degree); };
  return {.name = "polynomial",
          .keywords = {degree_keyword, center_keyword, trend_length, offset, sd_keyword},
          .is_trend = true,
          .embed = freeze_centers,
          .profile = {.metric = Metric::product,
                      .formula = Formula::power,
                      .bend = bend_of_power,
                      .draw = draw_power,
                      .count_features = count,
                      .features = power_features}};
}

Family bias() {
  return {.name = "bias",
          .keywords = {sd_keyword},
          .is_constant = true,
          .profile = polynomial().profile,
          .state_space = [](const Leaf&, const Vector&, StateSpaceForm&) {}};
}

}  // namespace kriga::families
