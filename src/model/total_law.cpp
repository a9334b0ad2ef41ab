// A group's total or average, from the law of one point: see totals.hpp.

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "likelihood/likelihood.hpp"
#include "likelihood/matching.hpp"
#include "model/law.hpp"
#include "model/totals.hpp"

namespace kriga {
namespace {

class TotalLaw final : public Law {
 public:
  explicit TotalLaw(const Prediction& p)
      : p_(p),
        scale_(p.response),
        ends_(ends_of(scale_)),
        counts_(likelihood_named(p.response.likelihood).counts()) {
    one_.weights = p.weights;
  }

  void move_to(Index point) override {
    total_ = TotalForm::from(p_.sums.row(point));
    one_.response = is_smoothed() ? Response{p_.response.likelihood} : p_.response;
    one_.shape = total_.shape;
    one_.location = p_.location.segment(point, 1);
    one_.scale = p_.scale.segment(point, 1);
    one_.locations = p_.locations.row(point);
    one_.scales = p_.scales.row(point);
    if (p_.noises.size() > 0) one_.noises = p_.noises.row(point);
    if (counts_) one_.sizes = p_.sizes.segment(point, 1);
    law_ = counts_ ? count_law(one_) : measurement_law(one_);
    law_->move_to(0);
  }

  double quantile(double score) const override {
    double own = law_->quantile(score);
    if (counts_)
      return (std::round(total_.offset / total_.factor) + own) / std::round(1 / total_.factor);
    if (is_smoothed()) {
      const auto [low, high] = uncensored();
      own = own <= low ? ends_.low : own >= high ? ends_.high : scale_.expected(own, total_.within);
    }
    return total_.offset + total_.factor * own;
  }

  double above(double y) const override {
    const double own = (y - total_.offset) / total_.factor;
    // An average of 0.3 over ten counts is three, however it was rounded.
    if (counts_) return law_->above(own + 1e-13 * std::abs(y / total_.factor));
    if (!is_smoothed()) return law_->above(own);
    if (own < ends_.low || own >= ends_.high) return own < ends_.low ? 1 : 0;
    const auto [low, high] = uncensored();
    if (own == ends_.low) return law_->above(low);
    const double f = matching_normal(scale_, {own, 0}, total_.within, {one_.location[0], 0}).mean;
    return law_->above(std::clamp(f, low, high));
  }

  double log_mass(double /*y*/, int /*side*/) const override { refuse_score(); }
  double ranked_probability_score(double /*y*/, int /*side*/) const override { refuse_score(); }
  double surprise(double /*y*/, int /*side*/) const override { refuse_score(); }

 private:
  [[noreturn]] static void refuse_score() {
    throw UnsupportedError("a score is of single points, not of their averages or totals");
  }

  bool is_smoothed() const { return total_.within > 0; }
  /// Of the group's value on the modelled scale: beyond this, all its points are at an end.
  Range uncensored() const {
    const auto end = [&](double y) { return std::isfinite(y) ? scale_.forward(y) : y; };
    return {end(ends_.low) - total_.farthest, end(ends_.high) + total_.farthest};
  }

  const Prediction& p_;
  Scale scale_;
  Range ends_;
  bool counts_;
  TotalForm total_;
  Prediction one_;
  std::unique_ptr<Law> law_;
};

}  // namespace

std::unique_ptr<Law> total_law(const Prediction& prediction) {
  return std::make_unique<TotalLaw>(prediction);
}

}  // namespace kriga
