#include "data/equal_rows.hpp"

#include <bit>

#include "numeric/random.hpp"

namespace kriga {

std::vector<Index> first_equal_rows(const Matrix& values) {
  std::vector<std::uint64_t> hashes(values.rows());
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {  // Adding 0 turns −0 into +0.
      hashes[i] = scramble(hashes[i] + 1 + std::bit_cast<std::uint64_t>(values(i, j) + 0.0));
    }
  }
  std::vector<Index> table(std::bit_ceil(2 * hashes.size() + 1), -1);
  std::vector<Index> first(hashes.size());
  for (Index i = 0; i < values.rows(); ++i) {
    std::size_t slot = hashes[i] % table.size();
    while (table[slot] >= 0 &&
           (hashes[table[slot]] != hashes[i] || values.row(table[slot]) != values.row(i))) {
      slot = (slot + 1) % table.size();
    }
    if (table[slot] < 0) table[slot] = i;
    first[i] = table[slot];
  }
  return first;
}

Groups group_equal_rows(const Matrix& values) {
  Groups groups{{}, first_equal_rows(values)};
  for (Index row = 0; Index & group : groups.of_row) {
    if (group == row) groups.first.push_back(row);
    group = group == row++ ? std::ssize(groups.first) - 1 : groups.of_row[group];
  }
  return groups;
}

}  // namespace kriga
