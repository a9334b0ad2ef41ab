#include "invert/sites.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "solver/least_squares.hpp"

namespace kriga::inversion {

Sites::Sites(const Models& models) : rows(models.size()) {
  using Key = std::array<double, 3>;
  const Index axes = std::ssize(models.front()->specification().schema.columns);
  const auto key_of = [&](const Model& model, Index row) {
    Key key{};
    for (Index axis = 0; axis < axes; ++axis) key.at(axis) = model.data().x(row, axis);
    return key;
  };
  // Sorted, so that nothing depends on the order of the rows.
  std::map<Key, Index> numbers;
  for (const auto& model : models) {
    for (Index row = 0; row < model->data().size(); ++row) numbers[key_of(*model, row)];
  }
  points.resize(std::ssize(numbers), axes);
  Index next = 0;
  for (auto& [key, number] : numbers) {
    number = next++;
    for (Index axis = 0; axis < axes; ++axis) points(number, axis) = key.at(axis);
  }
  for (std::size_t j = 0; j < models.size(); ++j) {
    rows[j].resize(numbers.size());
    for (Index row = 0; row < models[j]->data().size(); ++row) {
      rows[j][numbers[key_of(*models[j], row)]].push_back(row);
    }
  }
}

PooledModel::PooledModel(const Model& model, const std::vector<std::vector<Index>>& rows,
                         const std::vector<bool>& kept)
    : model_(model) {
  const Specification& specification = model.specification();
  const Dataset& data = model.data();
  const Vector own = model.members().front()->measurement_variance().cwiseMax(1e-200);
  const SharedVector values = model.members().front()->measurements().values;
  std::vector<Index> firsts;
  std::vector<std::size_t> sites;
  for (std::size_t site = 0; site < rows.size(); ++site) {
    if (!kept[site] || rows[site].empty()) continue;
    firsts.push_back(rows[site].front());
    sites.push_back(site);
  }
  Dataset pooled = data.subset(firsts);
  pooled.readings.clear();
  pooled.weight = pooled.noise_factor = {};
  if (firsts.empty() || !estimate_mean(pooled.basis, pooled.y)) refuse_undetermined_fold();
  for (Index i = 0; i < pooled.size(); ++i) {
    double precision = 0;
    double sum = 0;
    for (const Index row : rows[sites[i]]) {
      precision += 1 / own[row];
      sum += (*values)[row] / own[row];
    }
    pooled.y[i] = sum / precision;
    pooled.error_variance[i] = 1 / precision;
  }

  // The error bars now hold the noise and the white terms.
  Vector theta = specification.theta();
  if (!data.slopes) theta.conservativeResize(noise_position(*specification.program()) + 1);
  theta[noise_position(*specification.program())] = 0;
  for (const Leaf& leaf : specification.program()->leaves) {
    if (leaf.family->is_white) theta[leaf.sd] = 0;
  }
  const Problem problem{specification.program(),
                        std::make_shared<const Dataset>(std::move(pooled))};
  const SolverPlan plan = choose_solver(problem, {.noise_free = own.minCoeff() <= 1e-200});
  posterior_ = condition(problem, theta, plan);
}

Latent PooledModel::latent(const Query& query) const {
  const Member& member = *model_.members().front();
  const Moments moments = posterior_->predict(query.rows, true);
  Latent result{.weights = Vector::Ones(1),
                .mean = moments.mean + query.known_mean,
                .function_variance = moments.variance,
                .observation_variance = moments.variance,
                .shape = member.at().shape()};
  result.observe(0,
                 member.added_variance(query.rows, model_.noise_factors(query, result.mean), false),
                 *member.problem().likelihood);
  return result;
}

Query query_at(const Model& model, const Matrix& points) {
  // Not through the schema, which expects the columns that were set aside as well.
  return model.query_within({points, model.specification().schema.columns});
}

}  // namespace kriga::inversion
