// Single-threaded BLAS and LAPACK on Eigen views. Every triangle here is a lower one, L.
#pragma once

#include <string>
#include <type_traits>

#include "kriga/matrix.hpp"

namespace kriga {

template <typename Real>
using MatrixOf = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
/// These never deduce `Real`: a routine is in double precision unless it is called as `<float>`.
template <typename Real>
using ViewOf = Eigen::Ref<MatrixOf<std::type_identity_t<Real>>>;
template <typename Real>
using ConstViewOf = Eigen::Ref<const MatrixOf<std::type_identity_t<Real>>>;
using View = ViewOf<double>;
using ConstView = ConstViewOf<double>;

enum class Op : char { plain = 'N', transposed = 'T' };
enum class Side : char { left = 'L', right = 'R' };

std::string blas_description();

/// c ← alpha · op(a) op(b) + beta · c
template <typename Real = double>
void gemm(double alpha, const ConstViewOf<Real>& a, Op op_a, const ConstViewOf<Real>& b, Op op_b,
          double beta, ViewOf<Real> c);
/// The lower triangle of c ← alpha · op(a) op(a)ᵀ + beta · c
template <typename Real = double>
void syrk(double alpha, const ConstViewOf<Real>& a, Op op, double beta, ViewOf<Real> c);
/// b ← op(L)⁻¹ b, or b op(L)⁻¹
template <typename Real = double>
void trsm(Side side, const ConstViewOf<Real>& lower, Op op, ViewOf<Real> b);
/// b ← alpha · op(L) b, or alpha · b op(L)
template <typename Real = double>
void trmm(Side side, double alpha, const ConstViewOf<Real>& lower, Op op, ViewOf<Real> b);
/// a ← L with L Lᵀ = a. False if a is not positive definite.
template <typename Real = double>
[[nodiscard]] bool potrf(ViewOf<Real> a);
/// L ← L⁻¹
template <typename Real = double>
void trtri(ViewOf<Real> lower);
/// L ← the lower triangle of Lᵀ L
template <typename Real = double>
void lauum(ViewOf<Real> lower);

Matrix product(const ConstView& a, const ConstView& b);        ///< a b
Matrix inner_product(const ConstView& a, const ConstView& b);  ///< aᵀ b
Matrix outer_product(const ConstView& a, const ConstView& b);  ///< a bᵀ

/// Copies the lower triangle over the upper one.
template <typename Real = double>
void symmetrize(ViewOf<Real> a);
/// (L Lᵀ)⁻¹, whole.
Matrix inverse_from_factor(Matrix lower);

/// F with F Fᵀ = a, for a positive semi-definite a, with as many columns as its numerical rank.
/// Directions whose variance is under `negligible` are dropped.
Matrix semidefinite_root(Matrix a, double negligible);

struct Eigensystem {
  Vector values;  ///< Ascending.
  Matrix vectors;
};
Eigensystem symmetric_eigensystem(Matrix a);

/// Updates the upper triangle r so that rᵀr gains rowsᵀ rows, by QR. Destroys `rows`.
void absorb_rows(View r, View rows);
/// The x of least norm that minimises |a x − b|.
Vector least_squares(Matrix a, const Vector& b);

}  // namespace kriga
