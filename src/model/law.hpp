// The distribution of a new observation at one point of a prediction, in the units of y.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "kriga/prediction.hpp"

namespace kriga {

/// A `side` is as in `Reading`: y may be only a limit.
class Law {
 public:
  virtual ~Law() = default;

  virtual void move_to(Index point) = 0;

  /// The least value that has at least the probability Φ(score) at or below it.
  virtual double quantile(double score) const = 0;
  virtual double above(double y) const = 0;
  /// Of the density or the probability.
  virtual double log_mass(double y, int side) const = 0;
  /// ∫ (F(v) − 1[v ≥ y])² dv, over the values of which a limit tells (Gneiting and Ranjan 2011).
  virtual double ranked_probability_score(double y, int side) const = 0;
  /// In sds of a normal: how far y is from the middle.
  virtual double surprise(double y, int side) const = 0;
};

/// Each refers to the prediction.
std::unique_ptr<Law> measurement_law(const Prediction& prediction);
std::unique_ptr<Law> count_law(const Prediction& prediction);
std::unique_ptr<Law> total_law(const Prediction& prediction);

/// In parallel, at each point that has a location.
void for_each_law(const Prediction& prediction,
                  const std::function<void(Index, const Law&)>& visit);

/// Where a rate goes straight beyond `Response::curved`, so do the counts. Few are never moved,
/// since their scatter is chance's and not the rate's.
class StraightCounts {
 public:
  StraightCounts(const Response& response, double size)
      : knee_(std::max(response.curved.high * size, 20.0)) {}

  double from_likelihood(double count) const {
    return count <= knee_ ? count : std::round(knee_ * (1 + std::log(count / knee_)));
  }
  double to_likelihood(double count) const {
    return count <= knee_ ? count : std::round(knee_ * std::exp(log_stretch(count)));
  }
  double log_stretch(double count) const { return std::clamp(count / knee_ - 1, 0.0, 25.0); }

 private:
  double knee_;
};

/// The trials or the exposure.
inline double size_at(const Prediction& prediction, Index point) {
  return prediction.sizes.size() > 0 ? prediction.sizes[point] : 1;
}

}  // namespace kriga
