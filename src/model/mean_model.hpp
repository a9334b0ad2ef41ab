#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kriga/data.hpp"
#include "kriga/mean.hpp"
#include "model/label_levels.hpp"

namespace kriga {

/// A mean bound to a table: m(x) = known(x) + h(x)ᵀβ. A polynomial's basis is in standardised
/// inputs, without the monomials that the others already span, and y's average is part of `known`,
/// so that a large offset costs no digits.
class MeanModel {
 public:
  /// Throws `DataError` where the rows cannot determine the coefficients. A constant is one for
  /// each label of the column `by`, unless that is −1.
  MeanModel(Mean mean, const Inputs& x, const Vector& y, Index by = -1);

  const std::optional<LabelLevels>& levels() const { return levels_; }
  bool has_constant() const { return levels_ || !monomials_.empty(); }
  /// Whether no monomial was left out, so that the basis serves for any further rows too.
  bool is_whole() const { return !has_constant() || monomials_.size() == all_monomials().size(); }
  /// What it took from the rows that it was bound to, unless that is more than a few numbers.
  Vector binding() const;
  /// Takes that from another of its kind. Throws `DataError` if it does not fit.
  void rebind(const Vector& binding);
  Vector known(const Matrix& x) const;
  void subtract_known(const Matrix& x, Vector& y) const;
  Matrix basis(const Matrix& x) const;
  /// The same for one point, without allocating. Not for a user's function, or for levels.
  double known() const { return offset_; }
  void basis_at(const double* x, double* out) const;

  /// β for the basis as the user knows it: 1, then each number column, then each product of two.
  Vector user_coefficients(const Vector& beta) const;
  /// The part of that which is linear in β.
  Vector user_slopes(const Vector& beta) const;
  /// Of those: "constant", "depth", "depth*flow".
  std::vector<std::string> coefficient_names(const std::vector<Column>& columns) const;

 private:
  /// Positions among the number columns, or −1 for a factor of 1.
  using Monomial = std::array<Index, 2>;

  std::vector<Monomial> all_monomials() const;
  void keep_independent(const Matrix& x);

  Mean mean_;
  double offset_ = 0;
  std::vector<Index> columns_;
  Vector centers_;
  Vector scales_;
  std::vector<Monomial> monomials_;
  Index user_width_ = 0;
  std::optional<LabelLevels> levels_;
};

/// The known part of a mean alone: what a prior uses.
Vector known_mean(const Mean& mean, const Matrix& x);

}  // namespace kriga
