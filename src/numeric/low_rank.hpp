#pragma once

#include "kriga/matrix.hpp"

namespace kriga {

/// The symmetric matrix diag(diagonal) + Σ_k weights_k · part_k part_kᵀ, whose cost is linear in
/// its size.
struct LowRank {
  Vector diagonal = {};
  Matrix parts = {};  ///< One a column.
  Vector weights = {};

  /// Zero.
  static LowRank of_size(Index size) { return {Vector::Zero(size), Matrix(size, 0), Vector()}; }
  Index size() const { return diagonal.size(); }
  void add(const Vector& part, double weight);
  Vector times(const Vector& v) const;
  /// Adds it to `whole`, where empty is zero, and becomes empty.
  void move_into(Matrix& whole);
};

}  // namespace kriga
