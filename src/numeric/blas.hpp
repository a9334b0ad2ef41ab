// Single-threaded BLAS and LAPACK on Eigen views. Every triangle here is a lower one, L.
#pragma once

#include <string>

#include "kriga/matrix.hpp"

namespace kriga {

using View = Eigen::Ref<Matrix>;
using ConstView = Eigen::Ref<const Matrix>;

enum class Op : char { plain = 'N', transposed = 'T' };
enum class Side : char { left = 'L', right = 'R' };

std::string blas_description();

/// c ← alpha · op(a) op(b) + beta · c
void gemm(double alpha, const ConstView& a, Op op_a, const ConstView& b, Op op_b, double beta,
          View c);
/// The lower triangle of c ← alpha · op(a) op(a)ᵀ + beta · c
void syrk(double alpha, const ConstView& a, Op op, double beta, View c);
/// b ← op(L)⁻¹ b, or b op(L)⁻¹
void trsm(Side side, const ConstView& lower, Op op, View b);
/// b ← alpha · op(L) b, or alpha · b op(L)
void trmm(Side side, double alpha, const ConstView& lower, Op op, View b);
/// a ← L with L Lᵀ = a. False if a is not positive definite.
[[nodiscard]] bool potrf(View a);
/// L ← L⁻¹
void trtri(View lower);
/// L ← the lower triangle of Lᵀ L
void lauum(View lower);

Matrix product(const ConstView& a, const ConstView& b);        ///< a b
Matrix inner_product(const ConstView& a, const ConstView& b);  ///< aᵀ b
Matrix outer_product(const ConstView& a, const ConstView& b);  ///< a bᵀ

/// Copies the lower triangle over the upper one.
void symmetrize(View a);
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
