// The maps ψ of a `features` term, of z = (x − center) / length:
//
//   identity   z
//   taylor     z^a / √a! for each multi-index with |a| ≤ degree; ψᵀψ' tends to exp(z·z')
//   bumps      exp(−|x − c|² / (2 length²)) for each of `centers`
//   fourier    √(2/count) cos(ω·z + b), ω from the spectrum of rbf or a Matérn, which ψᵀψ' tends to
#pragma once

#include <string>
#include <vector>

#include "kernel/expression.hpp"
#include "numeric/blas.hpp"

namespace kriga {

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

class FeatureMap {
 public:
  /// Writes into `term` whatever the map takes from `x`, so that the formula alone rebuilds it.
  /// With `from_data`, a length left out suits the columns' ranges; otherwise it is 1.
  FeatureMap(Term& term, const Matrix& x, std::vector<std::string> column_names, bool from_data);

  Index size() const { return size_; }
  std::vector<std::string> names() const;
  /// S, with S Sᵀ = Σp.
  Matrix prior_root() const;

  /// ψ(x)ᵀS for each row of x.
  void apply(const ConstView& x, View out) const;
  /// Its derivative along `direction`.
  void differentiate(const Matrix& x, const Matrix& direction, View out) const;

 private:
  enum class Kind { identity, taylor, bumps, fourier };

  void read_centers(Term& term, const Matrix& x);
  void read_covariance(const Term& term);
  void draw_frequencies(const Term& term);
  Matrix standardize(const ConstView& x) const;
  void apply_standard(const Matrix& z, View out) const;

  Kind kind_;
  std::vector<std::string> column_names_;
  Vector center_;
  Vector length_;
  Index size_ = 0;
  std::vector<MultiIndex> powers_;
  Matrix vectors_;  ///< One a row: the bumps' centres as z, or the frequencies in turns.
  Vector phases_;
  Matrix root_;  ///< S, or one column for its diagonal.
};

/// One value a column from a keyword that gives one, a list of them, or nothing.
Vector per_column(const Term& term, std::string_view keyword, Index columns, double otherwise);

}  // namespace kriga
