#pragma once

#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// Each point has a system of its own, so there are no weights α that all predictions share, and
/// nothing that is made of them.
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

 private:
  Predictor predictor_;
  Index links_;
  std::string accuracy_;
};

}  // namespace kriga::vecchia
