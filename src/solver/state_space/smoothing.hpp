// The posterior of ℓᵀz(t) at any times, for each of a filter's columns and with no mean.
//
// Between rows i and i + 1, with A₁, Q₁ from row i to t and A₂ from there on, with m and P after
// the update of row i and r and N at row i + 1,
//
//     c = (A₁ P A₁ᵀ + Q₁) ℓ,    mean = ℓᵀA₁ m + (A₂c)ᵀr,    variance = ℓᵀc − (A₂c)ᵀ N (A₂c).
//
// Only the segments that hold a time are replayed, so a few points cost no pass over the data.
#pragma once

#include "numeric/threads.hpp"
#include "solver/state_space/filter.hpp"

namespace kriga::state_space {

/// Which ℓ: that of f, of one summand, or of a derivative.
struct Functional {
  Index node = -1;  ///< Of the program, or −1 for all.
  bool slope = false;
  bool linked = false;  ///< With what joint.hpp needs.
  bool with_variance = true;
};

struct Smoothed {
  Matrix means;  ///< One row a time.
  Vector variances;
  /// The links, one column a time: c, and ℓ − N c. Before all rows they are as after the first
  /// row's update, without the ℓ; and there is the covariance with that row, whitened.
  Matrix leaving = {};
  Matrix arriving = {};
  Vector with_first_row = {};
};

class Smoothing {
 public:
  explicit Smoothing(Filter filter) : filter_(std::move(filter)) {}

  const Filter& filter() const { return filter_; }
  /// C⁻¹ times the columns.
  const Matrix& solved() const { return backward(false).solved; }
  /// The diagonal of C⁻¹.
  const Vector& precisions() const { return backward(true).precisions; }

  /// At each row of the inputs x.
  Smoothed at(const Matrix& x, Functional functional = {}) const;

 private:
  struct Backward {
    Matrix solved;
    Vector precisions;
    Matrix pulls;  ///< r and N at the first row of each segment, one a column.
    Matrix informations;
  };
  /// A forecast needs none of it, and a mean no N.
  const Backward& backward(bool with_information) const;

  Filter filter_;
  Lazy<Backward> pulled_;
  Lazy<Backward> informed_;
};

}  // namespace kriga::state_space
