#pragma once

#include "solver/vecchia/kriging.hpp"
#include "solver/vecchia/vecchia.hpp"

namespace kriga::vecchia {

/// Each point has a system of its own, so there are no weights α that all predictions share, and
/// nothing that is made of them.
class VecchiaPosterior final : public Conditioned {
 public:
  VecchiaPosterior(std::shared_ptr<const Field> field, const VecchiaSettings& settings)
      : field_(std::move(field)), settings_(settings) {}

  std::string_view name() const override { return "vecchia"; }
  double log_likelihood() const override { return field_->log_likelihood; }
  Vector coefficients() const override { return field_->coefficients(); }
  Vector alpha() const override { lacks("representer weights"); }

  Moments predict(const Rows& rows, bool with_variance) const override;
  Matrix covariance(const Rows& rows) const override;
  Moments slope(const Rows& rows, const Rows& direction) const override;
  std::optional<Moments> held_out(const Folds& folds) const override;
  std::optional<Matrix> sample(const Rows& rows, Index count, std::uint64_t seed) const override;

  /// See `settle_neighbors`.
  std::shared_ptr<const Conditioned> settled(Index most, SolverReport& report) const;

 private:
  std::shared_ptr<const Field> field_;
  VecchiaSettings settings_;
};

}  // namespace kriga::vecchia
