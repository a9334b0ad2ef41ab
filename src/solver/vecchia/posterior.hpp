#pragma once

#include "numeric/threads.hpp"
#include "solver/plan.hpp"
#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// Each point or cell has a system of its own, so there are no weights α that all predictions
/// share, and nothing that is made of them.
class VecchiaPosterior final : public Conditioned {
 public:
  /// In a joint distribution, each point depends on `links` of the others.
  VecchiaPosterior(Predictor predictor, Index links, std::string accuracy)
      : predictor_(std::move(predictor)), links_(links), accuracy_(std::move(accuracy)) {}

  SolverReport report() const override;
  double log_likelihood() const override { return predictor_.trend->log_likelihood; }
  Vector coefficients() const override { return predictor_.coefficients(); }
  Vector alpha() const override { lacks("representer weights"); }

  Moments predict(const Rows& rows, bool with_variance) const override;
  Matrix covariance(const Rows& rows) const override;
  Moments slope(const Rows& rows, const Rows& direction) const override;
  std::optional<Moments> held_out(const Folds& folds) const override;
  std::optional<Matrix> sample(const Rows& rows, Index count, std::uint64_t seed) const override;
  std::shared_ptr<const Conditioned> extend(const Process& grown,
                                            const Measurements& measurements) const override;
  Memo memo() const override;

 private:
  Effort effort() const;
  /// With all that a memo leaves out.
  const Predictor& whole() const;
  /// What `predict` gives, where the points' own systems give `own`.
  Moments as_predicted(const Rows& rows, const Moments& own) const;

  Predictor predictor_;
  Index links_;
  std::string accuracy_;
  Lazy<Predictor> whole_;
};

}  // namespace kriga::vecchia
