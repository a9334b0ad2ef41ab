#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inference/inference.hpp"
#include "kriga/gp.hpp"
#include "model/footprint.hpp"
#include "model/observations.hpp"
#include "model/prediction.hpp"
#include "model/specification.hpp"
#include "numeric/threads.hpp"

namespace kriga {

/// The rows of a specification as a solver takes them.
struct Prepared {
  MeanModel mean;
  std::shared_ptr<const Dataset> data;
  Merging merging;  ///< Empty if every row counts.
};

/// `x` is the rows' expanded inputs. The mean is bound to these rows, unless one is given.
Prepared prepare(const Specification& specification, Matrix x, const MeanModel* given = nullptr);

/// Σ log y over the rows that count, under a log transform: what the likelihood of y owes to it.
double log_jacobian(const Specification& specification, const Prepared& prepared);

/// Whether some row would have no variance of its own.
bool is_noise_free(const Program& program, std::optional<double> noise, const Vector& y_error);

/// New points, matched to a model.
struct Query {
  Inputs x;
  Rows rows;
  Vector known_mean;
  /// The sd of an unknown shift at each point, one column for each assumption that it may break.
  Matrix doubt = {};
};

/// One target's posterior: immutable, with its costly parts made on first use.
class Model {
 public:
  /// Conditions at once, and records the jitter that it took. It goes on from what `earlier`, a
  /// model of the first of these rows, has computed.
  Model(Specification specification, Prepared prepared, const Model* earlier = nullptr);
  /// From a file, whose report is whole. It conditions when first asked to predict.
  Model(Specification specification, Report report);

  const Specification& specification() const { return specification_; }
  const Prepared& prepared() const { return prepared_; }
  const Dataset& data() const { return *prepared_.data; }
  Problem problem() const { return {specification_.program, prepared_.data}; }
  const Kernel& kernel() const { return kernel_; }
  bool logarithmic() const { return specification_.transform == Transform::log; }
  const Conditioned& conditioned() const;
  /// That of the model file, or else what `make` gives on the first call.
  const Report& report(Report (*make)(const Model&)) const;
  double log_marginal_likelihood() const;

  Query query(const Inputs& x) const;
  /// With the hyperparameters' uncertainty, and without any error bar of the new rows.
  Latent latent(const Query& query) const;
  /// The variance, on the modelled scale, of the error bar that a new row is assumed to have.
  double typical_error_variance() const { return data().error_variance.mean(); }
  Prediction predict(const Inputs& x, const PredictOptions& options) const;

  /// The user's row for a row of `data`, and the reverse.
  Index user_row(Index row) const;
  Index data_row(Index user_row) const;

  /// The posteriors of `specification().uncertainty.alternatives`.
  using Posteriors = std::vector<std::shared_ptr<const Conditioned>>;
  const Posteriors& alternatives() const;
  /// Null unless `specification().uncertainty.root` is in use.
  const Conditioned::Smoother& sensitivity() const;

 private:
  Eigen::VectorXi outside(const Query& query, const Latent& latent) const;
  /// With NaN for the rows that are lost.
  Prediction predict_but(const std::vector<Index>& lost, Inputs x,
                         const PredictOptions& options) const;
  Posteriors condition_alternatives(const Posteriors& earlier) const;
  /// The sd of the target on the modelled scale.
  double target_spread() const;

  Specification specification_;
  Prepared prepared_;
  Kernel kernel_;
  Lazy<std::shared_ptr<const Conditioned>> conditioned_;
  Lazy<Posteriors> alternatives_;
  Lazy<Conditioned::Smoother> sensitivity_;
  Lazy<Footprint> footprint_;
  Lazy<double> target_spread_;
  Lazy<Report> report_;
};

}  // namespace kriga
