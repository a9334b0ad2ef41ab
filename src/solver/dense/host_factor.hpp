#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

/// What is the same for any factor in the host's memory, however it is stored.
class HostFactor : public DenseFactor {
 public:
  /// b ← L⁻¹ b, where the rows of b before `first` are zero.
  virtual void solve_from(Index first, View b) const = 0;
  void solve(View b) const final { solve_from(0, b); }

  void for_each(Index count, const std::function<void(Index)>& body) const final;
  std::unique_ptr<Slab> slab(Matrix values) const final;
  std::unique_ptr<Slab> units(const std::vector<Index>& rows) const final;
  std::unique_ptr<Slab> cross(const Factorization& at, Probes with, Index node) const final;
  Matrix cross_times(const Factorization& at, const Points& points,
                     const ConstView& weights) const final;

  CovarianceDerivatives differentiate(const Factorization& at, const Wanted& wanted,
                                      const DerivativeWeights& weights,
                                      const Vector& v) const final;
  Matrix differentiate_cross(const Factorization& at, const Wanted& wanted, const Points& points,
                             const Vector& v) const final;
};

}  // namespace kriga
