// What a column of numbers may be, besides a measurement on an even scale.
#pragma once

#include "automatic/table_kernel.hpp"

namespace kriga {

/// For skewed values of one sign, the asinh nearest to a logarithm that does not clearly skew them
/// the other way; otherwise none.
Warp evening_warp(const Vector& values);
/// With each plain number under that warp.
Roles warped(Roles roles, const Inputs& x);
Roles unwarped(Roles roles);

inline bool are_whole(const Eigen::Ref<const Vector>& values) {
  return (values.array() == values.array().round()).all();
}
/// Whole numbers that repeat, some of them consecutive, as those of subjects or plots are and the
/// levels of a design seldom.
bool may_be_codes(const Vector& values);
/// Whether rows of one code are clearly alike in y, and those of the next code not half as much.
bool codes_stand_apart(const Vector& codes, const Vector& y);

/// How alike the misses are of rows that are neighbours in one column.
struct Detail {
  double sds = 0;     ///< Their correlation, in sds of chance's.
  double length = 0;  ///< Over which it falls by half.
};
Detail detail_along(const Vector& values, const Vector& misses);

}  // namespace kriga
