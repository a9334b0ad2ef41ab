// A count about a normal value on the link's scale. Each probability is the likelihood's own tilt.

#include <algorithm>
#include <cmath>
#include <limits>

#include "likelihood/likelihood.hpp"
#include "likelihood/scale.hpp"
#include "model/law.hpp"

namespace kriga {
namespace {

/// Past this, neighbouring counts are hardly told apart in double precision.
constexpr double highest_count = 1e13;

class CountLaw final : public Law {
 public:
  explicit CountLaw(const Prediction& p)
      : p_(p), likelihood_(likelihood_named(p.response.likelihood)), link_(p.response) {}

  void move_to(Index point) override {
    latent_ = {p_.location[point], std::pow(p_.scale[point], 2)};
    size_ = size_at(p_, point);
    most_ = likelihood_.traits.link == Link::probit
                ? size_
                : StraightCounts(p_.response, size_).from_likelihood(highest_count);
  }

  // Newton's method on the logarithm of the nearer tail, in which moving the count is about the
  // same as moving the latent value the other way. Every step narrows a bracket.
  double quantile(double score) const override {
    const double wanted = log_normal_cdf(-std::abs(score)).value;
    const Normal typical = likelihood_.guess({count_at(latent_.mean), 0, size_}, p_.shape);
    double k = count_at(latent_.mean +
                        score * std::sqrt(latent_.variance + std::min(typical.variance, 1.0)));
    double low = 0;
    double high = most_;
    for (int step = 0; low < high; ++step) {
      k = step < 8 ? std::clamp(k, low, high - 1) : std::floor(std::sqrt((low + 0.5) * high));
      k = std::min(k, high - 1);
      const Tilt tail = score > 0 ? tilt(k + 1, 1) : tilt(k, -1);
      const bool enough = score > 0 ? tail.log_mass <= wanted : tail.log_mass >= wanted;
      (enough ? high : low) = enough ? k : k + 1;
      const double shift = std::clamp((tail.log_mass - wanted) / tail.slope, -3.0, 3.0);
      if (low < high && std::isfinite(shift))
        k = count_at(link_.forward((k + 0.5) / size_) + shift);
    }
    return low;
  }

  double above(double y) const override {
    return y < 0 ? 1 : y >= most_ ? 0 : std::exp(tilt(std::floor(y) + 1, 1).log_mass);
  }

  /// Between whole numbers it goes on smoothly.
  double log_mass(double y, int side) const override {
    return y < 0 || y > most_ ? -std::numeric_limits<double>::infinity() : tilt(y, side).log_mass;
  }

  // A sum over the counts, of which the far tails add a millionth each.
  double ranked_probability_score(double y, int side) const override {
    const double low = quantile(-3.3);
    const double high = quantile(3.3);
    const double first = std::min(std::ceil(y), high + 1);
    const double last = std::max(std::ceil(y), low);
    const double below =
        side < 0 ? 0 : sum_of_squares(low, first - 1, -1) + std::max(y - first, 0.0);
    const double beyond =
        side > 0 ? 0 : sum_of_squares(last, std::min(high, most_ - 1), 1) + last - y;
    return below + beyond;
  }

  /// By the middle of the count's own probability.
  double surprise(double y, int side) const override {
    const double at_most = std::exp(tilt(y, -1).log_mass);
    const double at_least = std::exp(tilt(y, 1).log_mass);
    const int direction = at_most < at_least ? -1 : 1;
    if (side == -direction) return 0;
    const double tail =
        std::min(at_most, at_least) - (side == 0 ? std::exp(tilt(y, 0).log_mass) / 2 : 0);
    return -direction * normal_quantile(std::clamp(tail, 1e-300, 0.5));
  }

 private:
  Tilt tilt(double count, int side) const {
    const StraightCounts straight(p_.response, size_);
    Tilt result = likelihood_.tilt({straight.to_likelihood(count), side, size_}, latent_,
                                   {.shape = p_.shape});
    if (side == 0) result.log_mass += straight.log_stretch(count);
    return result;
  }

  double count_at(double u) const { return std::min(std::floor(size_ * link_.inverse(u)), most_); }

  /// Of P(Y ≤ k), or for a `side` of 1 of P(Y > k), for k from `first` to `last`.
  double sum_of_squares(double first, double last, int side) const {
    constexpr int steps = 16;
    if (first > last) return 0;
    const auto square = [&](double k) {
      return std::exp(2 * tilt(side > 0 ? k + 1 : k, side).log_mass);
    };
    double k = first;
    double here = square(k);
    double sum = here;
    for (int left = steps; k < last; left -= 2) {
      // The sum of the parabola through a pair of equal strides, which grow with the count.
      const double ratio = std::pow((last + 1) / (k + 1), 2.0 / std::max(left, 2));
      const double stride =
          std::min(std::ceil((k + 1) * (ratio - 1) / 2), std::floor((last - k) / 2));
      if (stride < 1) return sum + square(last);
      const double middle = square(k + stride);
      const double end = square(k += 2 * stride);
      const double bend = here - 2 * middle + end;
      sum +=
          2 * stride * middle + bend * (2 * stride * stride + 1) / (6 * stride) + (end - here) / 2;
      here = end;
    }
    return sum;
  }

  const Prediction& p_;
  const Likelihood& likelihood_;
  Scale link_;
  Normal latent_;
  double size_ = 1;
  double most_ = 0;
};

}  // namespace

std::unique_ptr<Law> count_law(const Prediction& prediction) {
  return std::make_unique<CountLaw>(prediction);
}

}  // namespace kriga
