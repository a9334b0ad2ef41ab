#include "numeric/fewer_rows.hpp"

#include <Eigen/Jacobi>

namespace kriga {

bool is_worth_dropping(Index size, Index gone) {
  constexpr Index rows_for_one = 50;
  return gone <= 1 + size / rows_for_one;
}

void drop_from_factor(Index size, const std::vector<Index>& gone, const ReadColumn& read,
                      const WriteColumn& write) {
  const Index count = std::ssize(gone);
  // In the rows that stay: W, and then the column of T that is at hand.
  Matrix work(size - count, count + 1);
  Index passed = 0;
  for (Index column = 0; column < size; ++column) {
    const bool goes = passed < count && gone[passed] == column;
    const Index target = goes ? passed++ : count;
    const Index first = goes ? column + 1 : column;
    for (Index row = first, k = passed; row < size; ++k) {
      const Index end = k < count ? gone[k] : size;
      read(row, column, work.block(row - k, target, end - row, 1));
      row = end + 1;
    }
    if (goes) continue;
    const Index diagonal = column - passed;
    auto below = work.bottomRows(work.rows() - diagonal);
    for (Index k = 0; k < passed; ++k) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(below(0, count), below(0, k));
      below.applyOnTheRight(count, k, rotation);
    }
    write(diagonal, work.rightCols(1));
    work(diagonal, count) = 0;
  }
}

}  // namespace kriga
