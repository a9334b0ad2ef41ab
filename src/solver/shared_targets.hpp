// t targets with a zero mean that share one covariance, exactly and from one factorisation.
// With A = C⁻¹Y:
//
//     log p = −½ tr(YᵀA) − (t/2) log|C| − (nt/2) log 2π
//     ∂ log p/∂θ_p = ½ Σ (AAᵀ − t C⁻¹) ∘ ∂C/∂θ_p
#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

struct SharedTargets {
  /// `y` is n × t, and `data` has its first column and no basis. Refuses what this machine cannot
  /// hold.
  SharedTargets(std::shared_ptr<const Program> program, const std::shared_ptr<const Dataset>& data,
                Matrix targets);

  /// For one thread; it keeps its storage between calls.
  using Likelihood = std::function<Evaluation(const Vector& theta, const Request&)>;
  Likelihood likelihood() const;

  Process process;
  Measurements first;
  Matrix y;
};

class SharedPosterior {
 public:
  /// Nothing where C cannot be factorised.
  static std::optional<SharedPosterior> of(const SharedTargets& targets, const Vector& theta,
                                           double jitter);

  double log_likelihood() const { return log_likelihood_; }
  /// C⁻¹Y, n × t.
  const Matrix& alpha() const { return alpha_; }
  /// L with L Lᵀ = C.
  Matrix factor() const { return at_.lower->block(0, 0, at_.size(), at_.size()); }

  /// m × t
  Matrix mean(const Matrix& x) const { return means_(rows_at(x)); }
  /// These two are the same for all targets, and count `white` terms in.
  Vector sd(const Matrix& x) const;
  Matrix covariance(const Matrix& x) const;

 private:
  SharedPosterior(Factorization at, const Matrix& y);
  Rows rows_at(const Matrix& x) const;

  Factorization at_;
  std::shared_ptr<const Conditioned> conditioned_;
  Conditioned::Smoother means_;
  Matrix alpha_;
  double log_likelihood_;
};

}  // namespace kriga
