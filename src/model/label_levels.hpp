#pragma once

#include <string>
#include <vector>

#include "kriga/data.hpp"

namespace kriga {

/// A constant mean for each label of a column, where the labels are different quantities.
class LabelLevels {
 public:
  /// Up to so many labels, with so many rows each, have their levels estimated with the function.
  /// Beyond that the basis would outweigh the table, and each label's plain average is its level.
  static constexpr Index most_estimated = 16;
  static constexpr Index most_rows_a_label = 5000;

  LabelLevels(const Inputs& x, Index column, const Vector& y);

  Index size() const { return averages_.size(); }
  const Vector& averages() const { return averages_; }
  /// A new label has the mean of the others' levels,
  Vector known(const Matrix& x) const;
  Matrix basis(const Matrix& x) const;
  /// and their spread as its doubt.
  Vector doubt(const Matrix& x) const;
  std::vector<std::string> names(const std::vector<Column>& columns) const;

 private:
  /// `size` for a new one.
  Index position_of(double label) const;

  Index column_;
  std::vector<double> labels_;
  Vector averages_;
  bool estimated_;
};

}  // namespace kriga
