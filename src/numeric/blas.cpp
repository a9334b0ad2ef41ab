#include "numeric/blas.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>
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

#define EITHER(name) \
  std::get<std::is_same_v<Real, double>>(std::pair(&BLAS(s##name), &BLAS(d##name)))

int size(Index count) { return static_cast<int>(count); }
int stride(const auto& a) { return size(std::max({a.outerStride(), a.rows(), Index{1}})); }
char flag(auto choice) { return static_cast<char>(choice); }

/// Triangles up to this size go to the library; larger ones are halved, so that gemm does the work.
constexpr Index leaf_size = 32;
template <typename Real>
Index halve(Index n) {
  constexpr Index lanes = 64 / sizeof(Real);
  return (n / 2 + lanes - 1) / lanes * lanes;
}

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

template <typename Real>
void gemm(double alpha, const ConstViewOf<Real>& a, Op op_a, const ConstViewOf<Real>& b, Op op_b,
          double beta, ViewOf<Real> c) {
  const Index depth = op_a == Op::plain ? a.cols() : a.rows();
  if (c.cols() == 1 && op_b == Op::plain && depth > 0) {
    call(EITHER(gemv_), flag(op_a), size(a.rows()), size(a.cols()), Real(alpha), a.data(),
         stride(a), b.data(), 1, Real(beta), c.data(), 1, 1);
    return;
  }
  call(EITHER(gemm_), flag(op_a), flag(op_b), size(c.rows()), size(c.cols()), size(depth),
       Real(alpha), a.data(), stride(a), b.data(), stride(b), Real(beta), c.data(), stride(c), 1,
       1);
}

template <typename Real>
void syrk(double alpha, const ConstViewOf<Real>& a, Op op, double beta, ViewOf<Real> c) {
  call(EITHER(syrk_), 'L', flag(op), size(c.rows()), size(op == Op::plain ? a.cols() : a.rows()),
       Real(alpha), a.data(), stride(a), Real(beta), c.data(), stride(c), 1, 1);
}

template <typename Real>
void trsm(Side side, const ConstViewOf<Real>& lower, Op op, ViewOf<Real> b) {
  const Index n = lower.rows();
  if (side == Side::left && b.cols() == 1) {
    call(EITHER(trsv_), 'L', flag(op), 'N', size(n), lower.data(), stride(lower), b.data(), 1, 1, 1,
         1);
    return;
  }
  if (n <= leaf_size) {
    call(EITHER(trsm_), flag(side), 'L', flag(op), 'N', size(b.rows()), size(b.cols()), 1,
         lower.data(), stride(lower), b.data(), stride(b), 1, 1, 1, 1);
    return;
  }
  const Index half = halve<Real>(n);
  const bool left = side == Side::left;
  const bool leading_first = left == (op == Op::plain);
  const auto solve = [&](bool leading) {
    const Index first = leading ? 0 : half;
    const Index count = leading ? half : n - half;
    ViewOf<Real> part =
        left ? ViewOf<Real>(b.middleRows(first, count)) : ViewOf<Real>(b.middleCols(first, count));
    return std::pair(ConstViewOf<Real>(lower.block(first, first, count, count)), part);
  };
  const auto [first_triangle, first_part] = solve(leading_first);
  const auto [second_triangle, second_part] = solve(!leading_first);
  const ConstViewOf<Real> corner = lower.bottomLeftCorner(n - half, half);
  trsm<Real>(side, first_triangle, op, first_part);
  if (left) {
    gemm<Real>(-1, corner, op, first_part, Op::plain, 1, second_part);
  } else {
    gemm<Real>(-1, first_part, Op::plain, corner, op, 1, second_part);
  }
  trsm<Real>(side, second_triangle, op, second_part);
}

template <typename Real>
void trmm(Side side, double alpha, const ConstViewOf<Real>& lower, Op op, ViewOf<Real> b) {
  call(EITHER(trmm_), flag(side), 'L', flag(op), 'N', size(b.rows()), size(b.cols()), Real(alpha),
       lower.data(), stride(lower), b.data(), stride(b), 1, 1, 1, 1);
}

template <typename Real>
bool potrf(ViewOf<Real> a) {
  int failure = 0;
  call(EITHER(potrf_), 'L', size(a.rows()), a.data(), stride(a), failure, 1);
  return failure == 0 && a.diagonal().allFinite();
}

template <typename Real>
void trtri(ViewOf<Real> lower) {
  const Index n = lower.rows();
  if (n <= leaf_size / 2) {
    int failure = 0;
    call(EITHER(trtri_), 'L', 'N', size(n), lower.data(), stride(lower), failure, 1, 1);
    return;
  }
  const Index half = halve<Real>(n);
  const ViewOf<Real> leading = lower.topLeftCorner(half, half);
  const ViewOf<Real> trailing = lower.bottomRightCorner(n - half, n - half);
  trtri<Real>(leading);
  trtri<Real>(trailing);
  trmm<Real>(Side::right, -1, leading, Op::plain, lower.bottomLeftCorner(n - half, half));
  trmm<Real>(Side::left, 1, trailing, Op::plain, lower.bottomLeftCorner(n - half, half));
}

template <typename Real>
void lauum(ViewOf<Real> lower) {
  int failure = 0;
  call(EITHER(lauum_), 'L', size(lower.rows()), lower.data(), stride(lower), failure, 1);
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

template <typename Real>
void symmetrize(ViewOf<Real> a) {
  for (Index j = 1; j < a.cols(); ++j) a.col(j).head(j) = a.row(j).head(j).transpose();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define INSTANTIATE(Real)                     \
  template decltype(gemm<Real>) gemm<Real>;   \
  template decltype(syrk<Real>) syrk<Real>;   \
  template decltype(trsm<Real>) trsm<Real>;   \
  template decltype(trmm<Real>) trmm<Real>;   \
  template decltype(potrf<Real>) potrf<Real>; \
  template decltype(trtri<Real>) trtri<Real>; \
  template decltype(lauum<Real>) lauum<Real>; \
  template decltype(symmetrize<Real>) symmetrize<Real>;
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE
#undef EITHER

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
  Vector work(2 * a.size() + 64 * a.rows() + 1);
  std::vector<int> indices(5 * a.rows() + 3);
  int failure = 0;
  call(BLAS(dsyevd_), 'V', 'L', size(a.rows()), a.data(), stride(a), values.data(), work.data(),
       size(work.size()), indices.data(), size(std::ssize(indices)), failure, 1, 1);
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
