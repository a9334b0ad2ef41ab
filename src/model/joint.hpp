// Several targets as one model. The *whole* is an ordinary model of a long table, which has a row
// for each value and a label that names its target. Each target's own model has its rows, its scale
// and its part of the kernel, and asks the whole for its posterior.
#pragma once

#include <map>
#include <mutex>

#include "data/panel.hpp"
#include "model/model.hpp"
#include "numeric/random.hpp"

namespace kriga {

/// How a target's values enter the whole: on their scale, less a centre, over a size.
struct Source {
  std::string name;
  Response response;
  double center = 0;
  double size = 1;
};

/// The long table of these targets' rows, a target at a time. Its columns are theirs and the label,
/// and its `lines` tell which values came from one row.
Observations stacked(const std::vector<Observations>& targets, const std::vector<Source>& sources);
/// With one more column, which numbers from 1 the rows of the wide table that have the same inputs.
/// It is 0 for a row that is alone there, as it is for a new point.
Inputs with_repeats(Inputs x);

class Joint {
 public:
  /// `label` is the whole's column that names the targets. Any after it is that of `with_repeats`.
  Joint(std::shared_ptr<const Model> whole, std::vector<Source> sources, Index label);

  const Model& whole() const { return *whole_; }
  const std::vector<Source>& sources() const { return sources_; }
  Index label() const { return label_; }
  std::shared_ptr<const Joint> alone(Index member) const;

  /// A target's points among the whole's.
  Query query(const Matrix& x, Index position) const;
  /// The rows that lack this target and that a new point can name, in the targets' columns.
  Inputs gaps(Index position) const;
  /// The targets that stay known where this one is held out: those that are mostly known where it
  /// is missing, as they will be where it is predicted.
  std::vector<Index> companions(Index position) const;
  /// Of a target's measurements in the whole's units, given the rows outside each of its folds.
  Moments held_out(Index member, Index position, const Folds& folds) const;
  /// The wide table, less these of a target's rows and the values that are held out with them. With
  /// `known`, it has only those rows.
  std::pair<Inputs, Targets> table_without(Index position, const std::vector<Index>& held,
                                           const std::vector<Index>* known) const;
  /// Each process's part in a target's noise, as a share of its sd; empty if they share none.
  const Matrix& noise_shares() const { return noise_shares_; }

  std::vector<std::shared_ptr<const Member>> members_of(const Specification& own,
                                                        const Prepared& prepared) const;

 private:
  std::vector<Index> lacking(Index position) const;
  /// The targets that are held out with this one, and itself.
  std::vector<Index> leaving(Index position) const;
  Inputs inputs_at(const std::vector<Index>& sites) const;
  Moments hold_out_whole(const Member& member, const Folds& folds) const;

  std::shared_ptr<const Model> whole_;
  std::vector<Source> sources_;
  Index label_;
  Panel panel_;
  Eigen::MatrixX<Index> cells_;           ///< The whole's row, or −1.
  std::vector<std::vector<Index>> rows_;  ///< The whole's, for each of each target's.
  Matrix noise_shares_;
  /// Targets on the same rows ask for the same folds.
  mutable std::mutex mutex_;
  mutable std::pair<Folds, std::shared_ptr<const Moments>> last_;
};

/// The model of the target at this position. Of `own`, all that speaks of a kernel is replaced.
std::shared_ptr<const Model> linked(Specification own, std::shared_ptr<const Joint> joint,
                                    Index position, std::optional<Report> report = {});

/// Whether it shares a model with so many targets that only the quickest checks are made of each.
bool is_one_of_many(const Model& model);

/// Adds to a target's draws the noise that it shares with the others, and takes that from its
/// variance. The same random numbers go with each target.
void add_shared_noise(const JointPart& part, Random random, Vector& variance, Matrix& draws);

}  // namespace kriga
