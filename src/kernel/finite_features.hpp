// A kernel with finite features is k(x, x') = Σ_j λ_j(θ) φ_j(x) φ_j(x'),
// where each φ_j is a product of coordinates, free of θ, and each λ_j a product of powers of θ.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/points.hpp"

namespace kriga {

constexpr Index most_features = 20'000;

struct Feature {
  double coefficient = 1;  ///< √λ = coefficient · Π θ_p^power
  std::vector<std::pair<Index, int>> powers = {};
  std::vector<Index> coordinates = {};
  Index summand = 0;

  Feature operator*(const Feature& other) const;
};

/// The multi-indices over `dimensions` with sum up to `degree`, lowest sums first. Each is an
/// earlier one with a single entry raised.
struct MultiIndex {
  Index parent = -1;
  Index raised = 0;  ///< The dimension; no later one is in use.
  int power = 0;     ///< Of that dimension.
  int degree = 0;
};
std::vector<MultiIndex> multi_indices(Index dimensions, int degree);
double count_multi_indices(Index dimensions, int degree);

/// How many features the kernel has: infinity unless each term's profile has finitely many.
double count_features(const Program& program);

class FiniteFeatures {
 public:
  explicit FiniteFeatures(std::shared_ptr<const Program> program);

  Index size() const { return std::ssize(features_); }
  /// √λ_j
  Vector prior_sds(const Vector& theta) const;
  /// ∂ log √λ_j / ∂ log θ_p, D × `parameters`.
  Matrix exponents(Index parameters) const;
  /// The node of the outermost sum that feature j belongs to.
  Index summand(Index feature) const { return features_[feature].summand; }

  /// φ at each row of x, into the first D columns of `out`.
  void evaluate(const ConstView& x, View out) const;
  /// Its derivative along `direction`.
  Matrix differentiate(const Matrix& x, const Matrix& direction) const;

  /// The user's features are ψ with φᵀ = ψᵀS, since a `features` term folds its Σp into φ.
  Matrix mixing() const;
  std::vector<std::string> names() const;

 private:
  std::shared_ptr<const Program> program_;
  std::vector<Feature> features_;
};

}  // namespace kriga
