// Every row against its prediction from all the others, under one trial.
#pragma once

#include "automatic/blunders.hpp"
#include "automatic/heat.hpp"
#include "learn/noise_fit.hpp"

namespace kriga {

/// One entry for each row of the heat's data, or of its sample. The discounted rows are there with
/// their own values.
class LeftOutRows {
 public:
  /// Leaves the stand-ins that it finds with the trial.
  LeftOutRows(const Heat& heat, Trial& trial, bool on_sample = false);

  /// False where the trial cannot be evaluated on all rows.
  bool exist() const { return level_.size() > 0; }
  /// The predictions, on the modelled scale.
  const Vector& levels() const { return level_; }
  Index user_row(Index row) const { return user_rows_[row]; }

  /// With `whole_gaps`, as if the predictions had no variance.
  NoiseFit fit_noise(const std::vector<NoiseCandidate>& candidates, bool whole_gaps = false) const;
  /// Each row's noise variance under such a fit.
  Vector noise_under(const NoiseFit& fit) const;
  /// The same as the trial has it.
  const Vector& noise() const { return noise_; }

  /// With those noise variances. A limit that is kept has an error drawn from beyond it.
  Misses misses(const Vector& noise) const;
  /// As if all rows were equally hard to predict, which no lively kernel, uneven noise or
  /// dispersion can explain away.
  Misses plain_misses() const;
  /// Of each row; 0 for a limit that is kept.
  Vector squared_errors() const;
  /// Over the rows that are not discounted.
  double sum_of_counted(const Vector& values) const {
    return (rows_.weight.array() > 0).select(values, 0).sum();
  }
  /// The counts of which a table has less than this chance.
  std::vector<Index> impossible_counts(double chance) const;
  /// For each of some rows, the one among the others whose function differs least, by the kernel.
  std::vector<Index> nearest(const std::vector<Index>& rows, const std::vector<Index>& among) const;
  /// How many rows would be expected beyond the ends of a range on y's own scale.
  double expected_beyond(const Range& range) const;

 private:
  Misses standardised(const Vector& gap, const Eigen::ArrayXd& variance, Vector noise_share) const;

  Problem problem_;
  Vector theta_;
  NoiseShape shape_;
  std::vector<Index> user_rows_;
  std::vector<Reading> readings_;
  Vector level_;
  Vector bars_;
  Vector weights_;
  Vector steps_;
  Vector noise_;
  LeftOut rows_;
};

}  // namespace kriga
