#pragma once

#include <cstddef>

#include "kernel/portable.hpp"

namespace kriga::card {

using Size = std::ptrdiff_t;

/// A view of a matrix that is stored by columns, as a rule in a card's memory.
struct Block {
  double* data = nullptr;
  Size rows = 0;
  Size columns = 0;
  Size stride = 0;

  KRIGA_PORTABLE double& operator()(Size i, Size j) const { return data[i + j * stride]; }
  bool empty() const { return rows == 0 || columns == 0; }
  Block part(Size row, Size column, Size height, Size width) const {
    return {data + row + column * stride, height, width, stride};
  }
  Block some_rows(Size first, Size count) const { return part(first, 0, count, columns); }
  Block some_columns(Size first, Size count) const { return part(0, first, rows, count); }
  /// Of a square, as one row.
  Block diagonal() const { return {data, 1, columns, stride + 1}; }
  /// Of one column.
  Block as_row() const { return {data, 1, rows, 1}; }
};

}  // namespace kriga::card
