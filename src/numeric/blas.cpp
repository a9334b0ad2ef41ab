#include "numeric/blas.hpp"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "kriga/error.hpp"
#include "numeric/blas_symbols.hpp"
#include "numeric/blas_turn.hpp"

namespace kriga {
namespace {

template <typename... Parameters>
void call(void (*routine)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  const BlasTurn turn;
  routine(arguments...);
}

int size(Index count) { return static_cast<int>(count); }
int stride(const auto& a) { return size(std::max({a.outerStride(), a.rows(), Index{1}})); }
char flag(auto choice) { return static_cast<char>(choice); }

/// Triangles up to this size go to the library; larger ones are halved, so that gemm does the work.
constexpr Index leaf_size = 32;
Index halve(Index n) { return (n / 2 + 7) / 8 * 8; }

}  // namespace

std::string blas_description() {
#ifdef KRIGA_OPENBLAS
  const std::string configuration = BLAS(openblas_get_config)();
  const std::size_t after_version = configuration.find(' ', configuration.find(' ') + 1);
  return configuration.substr(0, after_version) + ", " + BLAS(openblas_get_corename)() + " kernel";
#else
  return "the system's";
#endif
}

void gemm(double alpha, const ConstView& a, Op op_a, const ConstView& b, Op op_b, double beta,
          View c) {
  const Index depth = op_a == Op::plain ? a.cols() : a.rows();
  if (c.cols() == 1 && op_b == Op::plain && depth > 0) {
    call(BLAS(dgemv_), flag(op_a), size(a.rows()), size(a.cols()), alpha, a.data(), stride(a),
         b.data(), 1, beta, c.data(), 1, 1);
    return;
  }
  call(BLAS(dgemm_), flag(op_a), flag(op_b), size(c.rows()), size(c.cols()), size(depth), alpha,
       a.data(), stride(a), b.data(), stride(b), beta, c.data(), stride(c), 1, 1);
}

void syrk(double alpha, const ConstView& a, Op op, double beta, View c) {
  call(BLAS(dsyrk_), 'L', flag(op), size(c.rows()), size(op == Op::plain ? a.cols() : a.rows()),
       alpha, a.data(), stride(a), beta, c.data(), stride(c), 1, 1);
}

void trsm(Side side, const ConstView& lower, Op op, View b) {
  const Index n = lower.rows();
  if (side == Side::left && b.cols() == 1) {
    call(BLAS(dtrsv_), 'L', flag(op), 'N', size(n), lower.data(), stride(lower), b.data(), 1, 1, 1,
         1);
    return;
  }
  if (n <= leaf_size) {
    call(BLAS(dtrsm_), flag(side), 'L', flag(op), 'N', size(b.rows()), size(b.cols()), 1,
         lower.data(), stride(lower), b.data(), stride(b), 1, 1, 1, 1);
    return;
  }
  const Index half = halve(n);
  const bool left = side == Side::left;
  const bool leading_first = left == (op == Op::plain);
  const auto solve = [&](bool leading) {
    const Index first = leading ? 0 : half;
    const Index count = leading ? half : n - half;
    View part = left ? View(b.middleRows(first, count)) : View(b.middleCols(first, count));
    return std::pair(ConstView(lower.block(first, first, count, count)), part);
  };
  const auto [first_triangle, first_part] = solve(leading_first);
  const auto [second_triangle, second_part] = solve(!leading_first);
  const ConstView corner = lower.bottomLeftCorner(n - half, half);
  trsm(side, first_triangle, op, first_part);
  if (left) {
    gemm(-1, corner, op, first_part, Op::plain, 1, second_part);
  } else {
    gemm(-1, first_part, Op::plain, corner, op, 1, second_part);
  }
  trsm(side, second_triangle, op, second_part);
}

void trmm(Side side, double alpha, const ConstView& lower, Op op, View b) {
  call(BLAS(dtrmm_), flag(side), 'L', flag(op), 'N', size(b.rows()), size(b.cols()), alpha,
       lower.data(), stride(lower), b.data(), stride(b), 1, 1, 1, 1);
}

bool potrf(View a) {
  int failure = 0;
  call(BLAS(dpotrf_), 'L', size(a.rows()), a.data(), stride(a), failure, 1);
  return failure == 0 && a.diagonal().allFinite();
}

void trtri(View lower) {
  const Index n = lower.rows();
  if (n <= leaf_size / 2) {
    int failure = 0;
    call(BLAS(dtrtri_), 'L', 'N', size(n), lower.data(), stride(lower), failure, 1, 1);
    return;
  }
  const Index half = halve(n);
  const View leading = lower.topLeftCorner(half, half);
  const View trailing = lower.bottomRightCorner(n - half, n - half);
  trtri(leading);
  trtri(trailing);
  trmm(Side::right, -1, leading, Op::plain, lower.bottomLeftCorner(n - half, half));
  trmm(Side::left, 1, trailing, Op::plain, lower.bottomLeftCorner(n - half, half));
}

void lauum(View lower) {
  int failure = 0;
  call(BLAS(dlauum_), 'L', size(lower.rows()), lower.data(), stride(lower), failure, 1);
}

Matrix product(const ConstView& a, const ConstView& b) {
  Matrix c = Matrix::Zero(a.rows(), b.cols());
  gemm(1, a, Op::plain, b, Op::plain, 1, c);
  return c;
}

Matrix inner_product(const ConstView& a, const ConstView& b) {
  Matrix c = Matrix::Zero(a.cols(), b.cols());
  gemm(1, a, Op::transposed, b, Op::plain, 1, c);
  return c;
}

Matrix outer_product(const ConstView& a, const ConstView& b) {
  Matrix c = Matrix::Zero(a.rows(), b.rows());
  gemm(1, a, Op::plain, b, Op::transposed, 1, c);
  return c;
}

void symmetrize(View a) {
  for (Index j = 1; j < a.cols(); ++j) a.col(j).head(j) = a.row(j).head(j).transpose();
}

Matrix inverse_from_factor(Matrix lower) {
  trtri(lower);
  lauum(lower);
  symmetrize(lower);
  return lower;
}

Matrix semidefinite_root(Matrix a, double negligible) {
  const Index n = a.rows();
  if (n == 0 || a.diagonal().maxCoeff() <= negligible) return Matrix(n, 0);
  std::vector<int> pivots(n);
  Vector work(2 * n);
  int rank = 0;
  int deficient = 0;
  call(BLAS(dpstrf_), 'L', size(n), a.data(), stride(a), pivots.data(), rank, negligible,
       work.data(), deficient, 1);
  Matrix root = Matrix::Zero(n, rank);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = j; i < n; ++i) root(pivots[i] - 1, j) = a(i, j);
  }
  return root;
}

Eigensystem symmetric_eigensystem(Matrix a) {
  Vector values(a.rows());
  Vector work(64 * a.rows() + 1);
  int failure = 0;
  call(BLAS(dsyev_), 'V', 'L', size(a.rows()), a.data(), stride(a), values.data(), work.data(),
       size(work.size()), failure, 1, 1);
  if (failure != 0) throw FitError("the eigenvalues of a matrix did not converge");
  return {std::move(values), std::move(a)};
}

void absorb_rows(View r, View rows) {
  const Index block = std::min<Index>(r.cols(), 8);
  Matrix reflectors(block, r.cols());
  Matrix work(block, r.cols());
  int failure = 0;
  call(BLAS(dtpqrt_), size(rows.rows()), size(r.cols()), 0, size(block), r.data(), stride(r),
       rows.data(), stride(rows), reflectors.data(), size(block), work.data(), failure);
}

Vector least_squares(Matrix a, const Vector& b) {
  const Index longest = std::max(a.rows(), a.cols());
  Vector x = Vector::Zero(longest);
  x.head(b.size()) = b;
  Vector singular(longest);
  Vector work(64 * longest + 1);
  int rank = 0;
  int failure = 0;
  const double tolerance = Eigen::NumTraits<double>::epsilon() * static_cast<double>(longest);
  call(BLAS(dgelss_), size(a.rows()), size(a.cols()), 1, a.data(), stride(a), x.data(),
       size(longest), singular.data(), tolerance, rank, work.data(), size(work.size()), failure);
  if (failure != 0) throw FitError("a least-squares problem did not converge");
  return x.head(a.cols());
}

}  // namespace kriga
