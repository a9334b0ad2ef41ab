#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace kriga::table {

/// A column of numbers that grows without moving. Rows that are never set are NaN, and long runs
/// of them take no memory.
class KeptValues {
 public:
  /// Rows ascend.
  void set(std::size_t row, double value) {
    if (row / block >= blocks_.size()) blocks_.resize(row / block + 1);
    std::vector<double>& last = blocks_.back();
    if (last.empty()) last.assign(block, unset);
    last[row % block] = value;
  }

  void copy(std::size_t rows, double* values) const {
    for (std::size_t first = 0; first < rows; first += block) {
      const std::size_t count = std::min(block, rows - first);
      const bool is_set = first / block < blocks_.size() && !blocks_[first / block].empty();
      is_set ? std::copy_n(blocks_[first / block].data(), count, values + first)
             : std::fill_n(values + first, count, unset);
    }
  }

 private:
  static constexpr std::size_t block = 512;
  static constexpr double unset = std::numeric_limits<double>::quiet_NaN();

  std::vector<std::vector<double>> blocks_;
};

}  // namespace kriga::table
