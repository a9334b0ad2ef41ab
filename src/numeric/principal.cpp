#include "numeric/principal.hpp"

#include <Eigen/QR>

#include "numeric/random.hpp"

namespace kriga {
namespace {

Matrix orthonormal(const Matrix& a) {
  return a.householderQr().householderQ() * Matrix::Identity(a.rows(), a.cols());
}

}  // namespace

Eigensystem descending_eigensystem(Matrix a) {
  const Eigensystem all = symmetric_eigensystem(std::move(a));
  return {all.values.reverse(), all.vectors.rowwise().reverse()};
}

Eigensystem leading_components(const Matrix& a, Index count) {
  constexpr Index spare = 8;
  const Index width = std::min({count + spare, a.rows(), a.cols()});
  Matrix span = orthonormal(inner_product(a, Random(0).normals(a.rows(), width)));
  for (int pass = 0; pass < 2; ++pass)
    span = orthonormal(inner_product(a, orthonormal(product(a, span))));
  const Matrix within = product(a, span);
  const Eigensystem small = descending_eigensystem(inner_product(within, within));
  return {small.values.head(count), product(span, small.vectors.leftCols(count))};
}

}  // namespace kriga
