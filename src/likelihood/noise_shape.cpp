#include "likelihood/noise_shape.hpp"

#include <algorithm>
#include <cmath>

namespace kriga {

std::pair<Index, double> NoiseEffect::locate(double value) const {
  const Index k = std::upper_bound(knots.begin() + 1, knots.end() - 1, value) - knots.begin() - 1;
  return {k, std::clamp((value - knots[k]) / (knots[k + 1] - knots[k]), 0.0, 1.0)};
}

double NoiseEffect::at(double value) const {
  const auto [k, share] = locate(value);
  return std::lerp(values[k], values[k + 1], share);
}

double NoiseSources::at(Index row, Index source) const {
  if (source == NoiseEffect::of_bar) return y_error.size() > 0 && !std::isnan(y_error[row]) ? 1 : 0;
  return source == NoiseEffect::of_level ? level[row] : x(row, source);
}

bool NoiseShape::uses(Index source) const {
  return std::ranges::count(effects, source, &NoiseEffect::source) > 0;
}

double NoiseShape::factor(const NoiseSources& sources, Index row) const {
  double sum = 0;
  for (const NoiseEffect& effect : effects) sum += effect.at(sources.at(row, effect.source));
  return effects.empty() ? 1 : std::exp(sum);
}

Vector NoiseShape::factors(const NoiseSources& sources) const {
  return Vector::NullaryExpr(effects.empty() ? 0 : sources.x.rows(),
                             [&](Index row) { return factor(sources, row); });
}

}  // namespace kriga
