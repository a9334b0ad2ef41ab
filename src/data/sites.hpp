// The distinct spots on the ground at which a table has rows, and how far around them a map
// reaches.
#pragma once

#include <memory>
#include <vector>

#include "data/place.hpp"

namespace kriga {

/// One row a point, in three columns whose Euclidean distance is that on the ground: east, north
/// and 0, or on the sphere Earth-centred km. Any depth is left out.
Matrix ground_points(const Matrix& x, const Place& place);

class Sites {
 public:
  /// `x` has at least one row, and no gaps in its place.
  Sites(const Matrix& x, const Place& place);

  Index size() const { return std::ssize(first_rows_); }
  Index rows() const { return std::ssize(of_row_); }
  /// Sites are numbered in the order of their first rows.
  const std::vector<Index>& first_rows() const { return first_rows_; }
  Index of_row(Index row) const { return of_row_[row]; }
  /// The diagonal of the box that holds them.
  double extent() const { return extent_; }
  /// What lies farther than this from every site was not surveyed.
  double reach() const { return reach_; }

  struct Near {
    Index site = 0;
    double distance = 0;
  };
  /// Up to so many, nearest first, to one of `ground_points`.
  std::vector<Near> nearest(const Eigen::Vector3d& point, Index count) const;
  /// The same to a site, without itself.
  std::vector<Near> neighbors(Index site, Index count) const;
  /// A few hundred, spread through all.
  std::vector<Index> some() const;

 private:
  struct Search;

  std::vector<Index> first_rows_;
  std::vector<Index> of_row_;
  std::shared_ptr<const Search> search_;
  double extent_ = 0;
  double reach_ = 0;
};

}  // namespace kriga
