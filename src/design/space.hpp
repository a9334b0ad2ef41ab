// Where runs may be made. A *setting* is in the user's units. A *point* has each number scaled to
// [0, 1], and each label's position. *Features* are what a surrogate sees of a point: its numbers,
// and a coordinate for each label.
#pragma once

#include <vector>

#include "design/relations.hpp"
#include "kriga/suggest.hpp"
#include "numeric/random.hpp"

namespace kriga::design {

class Space {
 public:
  /// Runs may have labels beyond the factors' own, which `columns` lists after those. The
  /// constraints are on settings. Throws `UsageError` for a factor that is empty or makes no sense.
  Space(std::vector<Factor> factors, std::vector<Column> columns,
        std::vector<Relation> constraints);

  Index size() const { return std::ssize(factors_); }
  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<Relation>& constraints() const { return constraints_; }
  bool is_label(Index j) const { return !factors_[j].labels.empty(); }
  bool is_continuous(Index j) const { return std::isinf(levels(j)); }
  /// The count of values that a factor can take.
  double levels(Index j) const;

  /// Throws `DataError` for a value that a log scale cannot take.
  Matrix points_of(const Inputs& settings) const;
  Vector setting_of(const Vector& point) const;
  Matrix features_of(const Matrix& points) const;
  /// Where a factor's features begin; for `size()`, their count.
  Index first_feature(Index j) const { return first_features_[j]; }
  /// For each coordinate of a point, the step to which these settings have been rounded.
  Vector typed_steps(const Inputs& settings) const;
  /// Within what typing rounds off.
  bool contains(const Vector& point) const;
  /// Likewise for equalities, but exactly for inequalities.
  bool meets_constraints(const Vector& point) const;

  /// Moves to the nearest point within the ranges and the constraints, where numbers that are not
  /// continuous may lie between their values unless they are `held`. False if there is none.
  bool relax(Vector& point, bool held) const;
  /// Moves to a nearby point that can be run. `first` is the factor that gives way last.
  bool settle(Vector& point, Index first = 0) const;
  /// The points that can be run and differ by one label, or by one step in one number.
  std::vector<Vector> neighbors(const Vector& point) const;
  /// Up to so many points that can be run, spread evenly.
  Matrix sample(Index count, Random& random) const;
  /// All that can be run, where no factor is continuous.
  Matrix list() const;

 private:
  double to_unit(Index j, double value) const;
  double from_unit(Index j, double unit) const;
  /// Between a factor's values and their positions, which need not be whole.
  double level_at(Index j, double unit) const;
  double unit_at(Index j, double level) const;
  /// Constraints are linear in the share of its range at which each number lies.
  Vector shares_of(const Vector& point) const;
  bool confine(Vector& point, const std::vector<bool>& held) const;

  std::vector<Factor> factors_;
  std::vector<Column> columns_;
  std::vector<Relation> constraints_;  ///< On shares.
  std::vector<Index> first_features_ = {0};
};

Matrix as_rows(const std::vector<Vector>& points, Index width);

}  // namespace kriga::design
