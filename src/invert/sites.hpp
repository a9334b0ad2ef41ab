// The training rows by site, that is, by distinct point.
#pragma once

#include <memory>
#include <vector>

#include "model/model.hpp"

namespace kriga::inversion {

using Models = std::vector<std::shared_ptr<const Model>>;

struct Sites {
  explicit Sites(const Models& models);
  Index size() const { return points.rows(); }

  Matrix points;
  /// For each target and site, its rows in the model's data. The k-th rows of all targets at one
  /// site are taken to be one observation.
  std::vector<std::vector<std::vector<Index>>> rows;
};

/// One target's posterior from some of the sites, at the model's hyperparameters. The rows at a
/// site are pooled, which changes nothing but the cost.
class PooledModel {
 public:
  /// Throws `DataError` if the sites that are kept do not determine the mean.
  PooledModel(const Model& model, const std::vector<std::vector<Index>>& rows,
              const std::vector<bool>& kept);

  Latent latent(const Query& query) const;

 private:
  const Model& model_;
  std::shared_ptr<const Conditioned> posterior_;
};

/// Points in a model's columns, as it takes them.
Query query_at(const Model& model, const Matrix& points);

}  // namespace kriga::inversion
