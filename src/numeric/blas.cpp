#include "numeric/blas.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kriga/error.hpp"

#ifndef KRIGA_BLAS_PREFIX
#define KRIGA_BLAS_PREFIX
#endif
#define KRIGA_PASTE(prefix, name) prefix##name
#define KRIGA_PREFIXED(prefix, name) KRIGA_PASTE(prefix, name)
#define BLAS(name) KRIGA_PREFIXED(KRIGA_BLAS_PREFIX, name)

// Fortran takes every argument by reference, and then the length of each string.
extern "C" {
using Flag = const char&;
using Size = const int&;
using Real = const double&;
using In = const double*;
using Out = double*;
using Length = std::size_t;
void BLAS(dgemm_)(Flag, Flag, Size, Size, Size, Real, In, Size, In, Size, Real, Out, Size, Length,
                  Length);
void BLAS(dgemv_)(Flag, Size, Size, Real, In, Size, In, Size, Real, Out, Size, Length);
void BLAS(dsyrk_)(Flag, Flag, Size, Size, Real, In, Size, Real, Out, Size, Length, Length);
void BLAS(dtrsv_)(Flag, Flag, Flag, Size, In, Size, Out, Size, Length, Length, Length);
void BLAS(dtrsm_)(Flag, Flag, Flag, Flag, Size, Size, Real, In, Size, Out, Size, Length, Length,
                  Length, Length);
void BLAS(dtrmm_)(Flag, Flag, Flag, Flag, Size, Size, Real, In, Size, Out, Size, Length, Length,
                  Length, Length);
void BLAS(dpotrf_)(Flag, Size, Out, Size, int&, Length);
void BLAS(dtrtri_)(Flag, Flag, Size, Out, Size, int&, Length, Length);
void BLAS(dlauum_)(Flag, Size, Out, Size, int&, Length);
void BLAS(dpstrf_)(Flag, Size, Out, Size, int*, int&, Real, Out, int&, Length);
void BLAS(dsyev_)(Flag, Flag, Size, Out, Size, Out, Out, Size, int&, Length, Length);
void BLAS(dtpqrt_)(Size, Size, Size, Size, Out, Size, Out, Size, Out, Size, Out, int&);
void BLAS(dgelss_)(Size, Size, Size, Out, Size, Out, Size, Out, Real, int&, Out, Size, int&);
#ifdef KRIGA_OPENBLAS
int BLAS(openblas_get_num_threads)();
void BLAS(openblas_set_num_threads)(int);
char* BLAS(openblas_get_config)();
char* BLAS(openblas_get_corename)();
#endif
}

namespace kriga {
namespace {

/// Threads are kriga's to schedule, and tools such as threadpoolctl may reset the count at any
/// time.
void use_one_blas_thread() {
#ifdef KRIGA_OPENBLAS
  if (BLAS(openblas_get_num_threads)() != 1) BLAS(openblas_set_num_threads)(1);
#endif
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
  use_one_blas_thread();
  const Index depth = op_a == Op::plain ? a.cols() : a.rows();
  if (c.cols() == 1 && op_b == Op::plain && depth > 0) {
    BLAS(dgemv_)
    (flag(op_a), size(a.rows()), size(a.cols()), alpha, a.data(), stride(a), b.data(), 1, beta,
     c.data(), 1, 1);
    return;
  }
  BLAS(dgemm_)
  (flag(op_a), flag(op_b), size(c.rows()), size(c.cols()), size(depth), alpha, a.data(), stride(a),
   b.data(), stride(b), beta, c.data(), stride(c), 1, 1);
}

void syrk(double alpha, const ConstView& a, Op op, double beta, View c) {
  use_one_blas_thread();
  BLAS(dsyrk_)
  ('L', flag(op), size(c.rows()), size(op == Op::plain ? a.cols() : a.rows()), alpha, a.data(),
   stride(a), beta, c.data(), stride(c), 1, 1);
}

void trsm(Side side, const ConstView& lower, Op op, View b) {
  use_one_blas_thread();
  const Index n = lower.rows();
  if (side == Side::left && b.cols() == 1) {
    BLAS(dtrsv_)('L', flag(op), 'N', size(n), lower.data(), stride(lower), b.data(), 1, 1, 1, 1);
    return;
  }
  if (n <= leaf_size) {
    BLAS(dtrsm_)
    (flag(side), 'L', flag(op), 'N', size(b.rows()), size(b.cols()), 1, lower.data(), stride(lower),
     b.data(), stride(b), 1, 1, 1, 1);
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
  use_one_blas_thread();
  BLAS(dtrmm_)
  (flag(side), 'L', flag(op), 'N', size(b.rows()), size(b.cols()), alpha, lower.data(),
   stride(lower), b.data(), stride(b), 1, 1, 1, 1);
}

bool potrf(View a) {
  use_one_blas_thread();
  int failure = 0;
  BLAS(dpotrf_)('L', size(a.rows()), a.data(), stride(a), failure, 1);
  return failure == 0 && a.diagonal().allFinite();
}

void trtri(View lower) {
  use_one_blas_thread();
  const Index n = lower.rows();
  if (n <= leaf_size / 2) {
    int failure = 0;
    BLAS(dtrtri_)('L', 'N', size(n), lower.data(), stride(lower), failure, 1, 1);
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
  use_one_blas_thread();
  int failure = 0;
  BLAS(dlauum_)('L', size(lower.rows()), lower.data(), stride(lower), failure, 1);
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
  use_one_blas_thread();
  const Index n = a.rows();
  if (n == 0 || a.diagonal().maxCoeff() <= negligible) return Matrix(n, 0);
  std::vector<int> pivots(n);
  Vector work(2 * n);
  int rank = 0;
  int deficient = 0;
  BLAS(dpstrf_)
  ('L', size(n), a.data(), stride(a), pivots.data(), rank, negligible, work.data(), deficient, 1);
  Matrix root = Matrix::Zero(n, rank);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = j; i < n; ++i) root(pivots[i] - 1, j) = a(i, j);
  }
  return root;
}

Eigensystem symmetric_eigensystem(Matrix a) {
  use_one_blas_thread();
  Vector values(a.rows());
  Vector work(64 * a.rows() + 1);
  int failure = 0;
  BLAS(dsyev_)
  ('V', 'L', size(a.rows()), a.data(), stride(a), values.data(), work.data(), size(work.size()),
   failure, 1, 1);
  if (failure != 0) throw FitError("the eigenvalues of a matrix did not converge");
  return {std::move(values), std::move(a)};
}

void absorb_rows(View r, View rows) {
  use_one_blas_thread();
  const Index block = std::min<Index>(r.cols(), 8);
  Matrix reflectors(block, r.cols());
  Matrix work(block, r.cols());
  int failure = 0;
  BLAS(dtpqrt_)
  (size(rows.rows()), size(r.cols()), 0, size(block), r.data(), stride(r), rows.data(),
   stride(rows), reflectors.data(), size(block), work.data(), failure);
}

Vector least_squares(Matrix a, const Vector& b) {
  use_one_blas_thread();
  const Index longest = std::max(a.rows(), a.cols());
  Vector x = Vector::Zero(longest);
  x.head(b.size()) = b;
  Vector singular(longest);
  Vector work(64 * longest + 1);
  int rank = 0;
  int failure = 0;
  const double tolerance = Eigen::NumTraits<double>::epsilon() * static_cast<double>(longest);
  BLAS(dgelss_)
  (size(a.rows()), size(a.cols()), 1, a.data(), stride(a), x.data(), size(longest), singular.data(),
   tolerance, rank, work.data(), size(work.size()), failure);
  if (failure != 0) throw FitError("a least-squares problem did not converge");
  return x.head(a.cols());
}

}  // namespace kriga
