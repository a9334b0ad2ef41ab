// Over a missing input the function is seldom normal: it is bounded, skewed, or takes two values.
// An outline gives that shape to normals whose means and variances already allow for the gap.
#pragma once

#include <cmath>
#include <optional>

#include "likelihood/normal_mixture.hpp"

namespace kriga {

/// A mixture at one point after another. `outlines` are as in `Prediction`, and are referred to.
class OutlinedMixture {
 public:
  OutlinedMixture(const Vector& weights, const Matrix& outlines)
      : outlines_(outlines), plain_(weights) {
    if (outlines.size() > 0) split_.emplace(Vector(weights.replicate(outlines.cols(), 1)));
  }

  void move_to(Index point) {
    point_ = point;
    variance_ = split_ ? outlines_.row(point).cwiseAbs2().mean() : 0;
  }
  bool is_outlined() const { return variance_ > 0; }

  /// The outline is stretched by the root of `share`, and takes its variance out of the part's.
  void set(Index part, double mean, double sd, double share) {
    if (!is_outlined()) return plain_.set(part, mean, sd);
    const double rest = std::sqrt(std::max(sd * sd - share * variance_, 0.0));
    for (Index k = 0; k < outlines_.cols(); ++k) {
      split_->set(k * plain_.size() + part, mean + std::sqrt(share) * outlines_(point_, k), rest);
    }
  }

  const NormalMixture* operator->() const { return is_outlined() ? &*split_ : &plain_; }

 private:
  const Matrix& outlines_;
  NormalMixture plain_;
  std::optional<NormalMixture> split_;
  Index point_ = 0;
  double variance_ = 0;
};

}  // namespace kriga
