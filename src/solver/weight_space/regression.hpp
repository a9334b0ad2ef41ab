#pragma once

#include <optional>

#include "kernel/finite_features.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// The data as a least-squares problem in D + q unknowns: the weights, and then β.
class Design {
 public:
  static constexpr Index block_size = 512;

  explicit Design(Process process) : process_(std::move(process)), features_(process_.program) {}

  const Program& program() const { return *process_.program; }
  const Rows& data() const { return *process_.rows; }
  const FiniteFeatures& features() const { return features_; }
  Index unknowns() const { return features_.size() + data().basis.cols(); }

  /// [φ h] at some rows.
  Matrix at(const Rows& rows, Index first, Index count) const;
  /// The sum over blocks of the training rows of part(first, count), added in a fixed order.
  Matrix sum_over_blocks(const std::function<Matrix(Index, Index)>& part) const;
  /// The upper triangle R with RᵀR = [φ h y]ᵀN⁻¹[φ h y], over the rows from `first`.
  Matrix reduce(const Measurements& measurements, Index first = 0) const;

 private:
  /// `at`, into the first columns of `out`.
  void fill(const Rows& rows, Index first, View out) const;

  Process process_;
  FiniteFeatures features_;
};

/// The posterior of the unknowns at one θ.
struct Regression {
  std::shared_ptr<const Design> design;
  Vector theta;
  Measurements measurements;  ///< y, and N.
  Matrix reduced;             ///< From `Design::reduce`.
  Vector scales;              ///< The weights' prior sds, and then 1 for each of β.
  Matrix factor;      ///< The Cholesky factor of the precision of (v, β); A's is its top left.
  Vector solution;    ///< (v, β)
  double misfit = 0;  ///< eᵀN⁻¹e + vᵀv
  double log_likelihood = 0;

  static std::optional<Regression> of(std::shared_ptr<const Design> design, const Vector& theta,
                                      Measurements measurements, Matrix reduced);

  Index features() const { return design->features().size(); }
  /// [Ψ h] at some rows.
  Matrix at(const Rows& rows, Index first, Index count) const;
};

std::shared_ptr<const Conditioned> make_weight_space_posterior(Regression regression);

}  // namespace kriga
