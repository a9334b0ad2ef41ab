#include "numeric/low_rank.hpp"

#include "numeric/blas.hpp"

namespace kriga {

void LowRank::add(const Vector& part, double weight) {
  parts.conservativeResize(size(), parts.cols() + 1);
  parts.rightCols(1) = part;
  weights.conservativeResize(parts.cols());
  weights.tail(1).setConstant(weight);
}

Vector LowRank::times(const Vector& v) const {
  return diagonal.cwiseProduct(v) + product(parts, weights.cwiseProduct(inner_product(parts, v)));
}

void LowRank::move_into(Matrix& whole) {
  if (size() == 0) return;
  if (whole.size() == 0) whole.setZero(size(), size());
  whole.diagonal() += diagonal;
  if (parts.cols() > 0) {
    gemm(1, parts * weights.asDiagonal(), Op::plain, parts, Op::transposed, 1, whole);
    symmetrize(whole);
  }
  *this = {};
}

}  // namespace kriga
