#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// For each row, the first row with the same values.
std::vector<Index> first_equal_rows(const Matrix& values);

/// Rows with the same values, numbered in the order in which they first come.
struct Groups {
  std::vector<Index> first;   ///< Each group's first row.
  std::vector<Index> of_row;  ///< Each row's group.

  Index count() const { return std::ssize(first); }
};
Groups group_equal_rows(const Matrix& values);

}  // namespace kriga
