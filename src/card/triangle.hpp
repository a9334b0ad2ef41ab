// The lower triangle of a matrix on a card, and its Cholesky algebra, both by halves (Andersen,
// Gustavson and Waśniewski 2001):
//
//     ⎡ top          ⎤      two triangles and a rectangle,
//     ⎣ side  bottom ⎦      down to squares that are stored whole.
//
// So it takes little over 4n² bytes, and nearly all its flops are in a few large products.
#pragma once

#include <functional>

#include "card/array.hpp"

namespace kriga::card {

/// A view, which is cheap to copy.
class Triangle {
 public:
  /// Over `entries` numbers.
  Triangle(Card& card, double* data, Size size);
  static Size entries(const Card& card, Size size);

  Size size() const { return size_; }
  /// visit(row, column, block) for each that is stored. Where the row is the column, only the
  /// block's triangle counts.
  void for_each_block(const std::function<void(Size, Size, Block)>& visit, Size first = 0) const;

  /// Becomes L with L Lᵀ = A. False if A is not positive definite.
  [[nodiscard]] bool factorize() const;
  /// L becomes A⁻¹.
  void invert() const;
  /// b ← L⁻¹ b, where the rows of b before `first` are zero.
  void solve(Block b, Size first = 0) const;
  /// b ← L⁻ᵀ b
  void solve_transposed(Block b) const;
  /// c ← c + A b, for the symmetric A.
  void multiply_add(Block b, Block c) const;

 private:
  struct Halves;

  Triangle(Card& card, Block square);
  bool is_square() const { return stride_ > 0; }
  bool is_small() const { return is_square() && size_ <= card_->properties().inverted_side; }
  Block square() const { return {data_, size_, size_, stride_}; }
  Halves halves() const;

  /// c ← c + alpha · op(a) op(b), after which an interrupt is heard.
  void product(double alpha, Block a, Form of_a, Block b, Form of_b, Block c) const;
  /// b ← b L⁻ᵀ
  void divide(Block b) const;
  /// A ← A + alpha · op(a) op(a)ᵀ
  void add_gram(double alpha, Block a, Form form) const;
  /// b ← alpha · L b; b ← Lᵀ b; b ← b L
  void premultiply(double alpha, Block b) const;
  void premultiply_transposed(Block b) const;
  void postmultiply(Block b) const;
  /// L ← L⁻¹; and then that becomes the triangle of Lᵀ L.
  void invert_factor() const;
  void multiply_by_transpose() const;

  Card* card_;
  double* data_;
  Size size_;
  Size stride_;  ///< 0 where the halves are stored apart.
};

}  // namespace kriga::card
