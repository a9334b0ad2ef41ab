// On the modelled scale, a mixture of one normal for each member and each part of the noise.

#include <algorithm>
#include <cmath>
#include <limits>

#include "likelihood/likelihood.hpp"
#include "likelihood/scale.hpp"
#include "model/law.hpp"
#include "model/outlined_mixture.hpp"
#include "model/response.hpp"
#include "numeric/quadrature.hpp"

namespace kriga {
namespace {

Vector joint_weights(const Vector& members, const std::vector<NoisePart>& parts) {
  const Index count = std::ssize(parts);
  return Vector::NullaryExpr(members.size() * count,
                             [&](Index k) { return members[k / count] * parts[k % count].weight; });
}

class MeasurementLaw final : public Law {
 public:
  MeasurementLaw(const Prediction& p, const Likelihood& likelihood)
      : p_(p),
        scale_(p.response),
        parts_(likelihood.parts(p.shape)),
        spread_(likelihood.spread(p.shape)),
        mixture_(parts_.size() > 1 ? joint_weights(p.weights, parts_) : p.weights, p.outlines) {}

  void move_to(Index point) override {
    i_ = point;
    mixture_.move_to(point);
    for (Index member = 0, k = 0; member < p_.weights.size(); ++member) {
      const double sd = p_.scales(i_, member);
      const double share =
          mixture_.is_outlined() ? normal_variance(member) / normal_variance(0) : 0;
      if (parts_.size() == 1) {
        mixture_.set(k++, p_.locations(i_, member), sd, share);
        continue;
      }
      const double noise = p_.noises(i_, member);
      const double rest = normal_variance(member);
      for (const NoisePart& part : parts_) {
        mixture_.set(k++, p_.locations(i_, member), std::sqrt(rest + part.factor * noise), share);
      }
    }
  }

  double quantile(double score) const override { return scale_.inverse(modelled_quantile(score)); }

  double above(double y) const override {
    const Range& range = p_.response.range;
    return y < range.low ? 1 : y >= range.high ? 0 : mixture_->tail(scale_.forward(y), 1);
  }

  double log_mass(double y, int side) const override {
    constexpr double never = -std::numeric_limits<double>::infinity();
    const Range& range = p_.response.range;
    if ((side > 0 && y <= range.low) || (side < 0 && y >= range.high)) return 0;
    if (y < range.low || y > range.high) return never;
    const double z = scale_.forward(y);
    side = side_within(range, y, side);
    if (side != 0) return std::log(mixture_->tail(z, side));
    return std::isinf(z) ? never : mixture_->log_density(z) - std::log(scale_.stretch(y));
  }

  double ranked_probability_score(double y, int side) const override {
    if (side == 0 && parts_.size() == 1 && scale_.is_plain() && !mixture_.is_outlined())
      return score_in_closed_form(y);
    // Between two breaks the distribution function and the scale are both smooth.
    std::vector<double> breaks = scale_.corners();
    for (const double score : {-5.0, -3.0, -1.5, 0.0, 1.5, 3.0, 5.0})
      breaks.push_back(modelled_quantile(score));
    if (constexpr int steps = 16; mixture_.is_outlined()) {  // It may have several peaks.
      const double low = modelled_quantile(-3);
      const double step = (modelled_quantile(3) - low) / steps;
      for (int k = 1; k < steps; ++k) breaks.push_back(low + k * step);
    }
    const auto [first, last] = std::ranges::minmax(breaks);
    const double z = std::clamp(scale_.forward(y), first, last);
    breaks.push_back(z);
    std::ranges::sort(breaks);
    const double beyond = y - scale_.inverse(z);
    double score = side * beyond < 0 ? 0 : std::abs(beyond);
    for (std::size_t k = 1; k < breaks.size(); ++k) {
      const int outward = breaks[k] <= z ? -1 : 1;
      const double width = scale_.inverse(breaks[k]) - scale_.inverse(breaks[k - 1]);
      if (outward == side || width == 0) continue;
      double sum = 0;
      double total = 0;
      over_panel(breaks[k - 1], breaks[k], [&](double at, double weight) {
        weight *= scale_.stretch(scale_.inverse(at));
        sum += weight * std::pow(mixture_->tail(at, outward), 2);
        total += weight;
      });
      if (total > 0) score += width * sum / total;
    }
    return score;
  }

  double surprise(double y, int side) const override {
    const double score = (scale_.forward(y) - p_.location[i_]) / p_.scale[i_];
    return side_within(p_.response.range, y, side) * score < 0 ? 0 : score;
  }

 private:
  /// Without any noise that has heavy tails.
  double normal_variance(Index member) const {
    const double sd = p_.scales(i_, member);
    return std::max(sd * sd - (parts_.size() > 1 ? spread_ * p_.noises(i_, member) : 0), 1e-300);
  }

  double modelled_quantile(double score) const {
    return mixture_->quantile(score, p_.location[i_] + score * p_.scale[i_]);
  }

  /// E|Y − y| − E|Y − Y'|/2 (Gneiting and Raftery 2007).
  double score_in_closed_form(double y) const {
    const auto part = [&](Index k) {
      return Normal{p_.locations(i_, k), std::pow(p_.scales(i_, k), 2)};
    };
    const Normal observed{scale_.forward(y), 0};
    double score = std::isinf(observed.mean) ? scale_.inverse(observed.mean) - y : 0;
    for (Index k = 0; k < p_.weights.size(); ++k) {
      double between = p_.weights[k] * scale_.mean_distance(part(k), part(k)) / 2;
      for (Index j = 0; j < k; ++j)
        between += p_.weights[j] * scale_.mean_distance(part(j), part(k));
      score += p_.weights[k] * (scale_.mean_distance(part(k), observed) - between);
    }
    return score;
  }

  const Prediction& p_;
  Scale scale_;
  std::vector<NoisePart> parts_;
  double spread_;
  OutlinedMixture mixture_;
  Index i_ = 0;
};

}  // namespace

std::unique_ptr<Law> measurement_law(const Prediction& prediction) {
  return std::make_unique<MeasurementLaw>(prediction,
                                          likelihood_named(prediction.response.likelihood));
}

}  // namespace kriga
