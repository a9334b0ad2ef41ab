// One input column by itself: how its known values are spread, and the scores that stand for them.
#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// A number has one score: the mean of a standard normal over its band of ranks. A label has an
/// indicator for each of the common labels, and the rare ones make one class. Scores have a mean of
/// 0 and a variance of 1, and a column that does not vary has none.
class Margin {
 public:
  /// NaN stands for a missing value.
  Margin(const Vector& column, bool is_label);

  bool is_label() const { return is_label_; }
  Index width() const { return scores_.rows(); }
  /// NaN for a missing value, and for a label that no row has.
  void score(double value, Eigen::Ref<Vector> scores) const;
  /// The known number whose band holds this score.
  double number_at(double score) const;

  /// Of labels: each class's scores, one a column, and its share of the rows.
  const Matrix& class_scores() const { return scores_; }
  double class_share(Index k) const;
  /// The label that lies this share of the way through a class.
  double label_at(Index k, double share) const;

 private:
  void score_numbers();
  void score_labels(Index rows);

  bool is_label_;
  std::vector<double> values_;  ///< Numbers ascending, or labels from the commonest.
  std::vector<double> ends_;    ///< Of each one's band: as a score, or for labels as a share.
  Matrix scores_;               ///< One column a number, or a class.
};

}  // namespace kriga
