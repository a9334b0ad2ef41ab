// A kernel of linear, polynomial, bias and features terms is k(x, x') = Σ_j λ_j(θ) φ_j(x) φ_j(x'),
// where each φ_j is a product of coordinates, free of θ, and each λ_j a product of powers of θ.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/points.hpp"

namespace kriga {

/// How many features the kernel has: infinity unless all its terms are of those four families.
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
  struct Feature {
    double coefficient = 1;  ///< √λ = coefficient · Π θ_p^power
    std::vector<std::pair<Index, int>> powers = {};
    std::vector<Index> coordinates = {};
    Index summand = 0;

    Feature operator*(const Feature& other) const;
  };

  std::vector<Feature> expand(Index node) const;
  std::vector<Feature> expand_term(const Leaf& leaf) const;
  Matrix mixing(Index node) const;

  std::shared_ptr<const Program> program_;
  std::vector<Feature> features_;
};

}  // namespace kriga
