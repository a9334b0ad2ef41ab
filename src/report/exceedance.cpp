#include "report/exceedance.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/inputs.hpp"
#include "likelihood/scale.hpp"
#include "report/html.hpp"

namespace kriga::report {

double round_threshold(Vector values) {
  // Where most rows are at the floor, as zeros are, a threshold tells only the others apart.
  if (const double floor = values.minCoeff();
      quantile(values, 0.6) == floor && values.maxCoeff() > floor)
    values = Vector(values(where(values.array() > floor)));
  const double low = quantile(values, 0.6);
  const double middle = quantile(values, 0.75);
  const double high = quantile(values, 0.85);
  if (!(high > low)) return middle;
  const double top = std::ceil(std::log10(std::max(-low, high)));
  for (int digit = 0; digit < 15; ++digit) {
    for (const double factor : {1.0, 0.5, 0.2}) {
      const double step = factor * std::pow(10, top - digit);
      const double value = std::round(middle / step) * step + 0.0;
      if (value >= low && value <= high) return value;
    }
  }
  return middle;
}

Vector chance_above(const Prediction& p, double threshold, const Sightings& seen) {
  if (!seen.shows_function()) return p.above(threshold);
  const bool is_share = p.response.likelihood == "binomial";
  if (threshold <= 0 || (is_share && threshold >= 1))
    return Vector::Constant(p.mean.size(), threshold <= 0 ? 1 : 0);
  const double level = Scale(p.response).forward(threshold);
  return ((p.locations.array() - level) / p.scales.array()).unaryExpr(&normal_cdf).matrix() *
         p.weights;
}

std::string exceeding_words(double threshold, const Sightings& seen) {
  return fmt::format(
      "{} {}",
      seen.shows_function() ? "the underlying level exceeds" : "a new observation would exceed",
      threshold_text(threshold));
}

std::string threshold_text(double threshold) { return rounded(threshold, 7); }

void draw_thresholds(Plot& plot, const Range& range, const std::vector<double>& thresholds,
                     bool with_legend) {
  for (const double threshold : thresholds) {
    plot.line(Vector{{range.low, range.high}}, Vector::Constant(2, threshold),
              with_legend ? threshold_text(threshold) : "", "threshold");
  }
}

}  // namespace kriga::report
