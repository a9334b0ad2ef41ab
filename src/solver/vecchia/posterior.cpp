#include "solver/vecchia/posterior.hpp"

#include <fmt/format.h>

#include <cmath>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/vecchia/held_out.hpp"
#include "solver/vecchia/joint.hpp"

namespace kriga {
namespace vecchia {
namespace {

/// The mean at a sample of the sites, each from the others, and the variance of a row there.
Moments probe(const Field& field, Index neighbors) {
  const Index count = std::min<Index>(field.index.size(), 128);
  Moments result(count);
  in_kriging_blocks(count, neighbors, "choosing the neighbours", [&](Index first, Index size) {
    Kriging kriging(field, neighbors);
    for (Index k = first; k < first + size; ++k) {
      const Site site = field.index.order()[(2 * k + 1) * field.index.size() / (2 * count)];
      const Pool& pool = predict_without(field, site, kriging);
      result.mean[k] = pool.values.dot(field.mean.contrast);
      result.variance[k] = pool.variance + field.covariance.own_variance[site] +
                           field.sites->error_variance(field.sites->starts[site]);
    }
  });
  return result;
}

}  // namespace

Moments VecchiaPosterior::predict(const Rows& rows, bool /*with_variance*/) const {
  return krige(*field_, settings_.neighbors, rows).moments();
}

Moments VecchiaPosterior::slope(const Rows& rows, const Rows& direction) const {
  return krige_slopes(*field_, settings_.neighbors, rows, direction).moments();
}

Matrix VecchiaPosterior::covariance(const Rows& rows) const {
  if (rows.size() == 0) return {};
  const Kriged marginal = krige(*field_, settings_.neighbors, rows);
  Matrix result = Joint(*field_, settings_, rows.x).covariance(marginal.given_mean.variance);
  syrk(1, marginal.doubts, Op::transposed, 1, result);
  symmetrize(result);
  return result;
}

std::optional<Matrix> VecchiaPosterior::sample(const Rows& rows, Index count,
                                               std::uint64_t seed) const {
  const Kriged marginal = krige(*field_, settings_.neighbors, rows);
  Random random(seed);
  Matrix draws = Joint(*field_, settings_, rows.x).draw(count, random);
  draws += inner_product(marginal.doubts, random.normals(marginal.doubts.rows(), count));
  draws.colwise() += marginal.given_mean.mean;
  return draws;
}

std::optional<Moments> VecchiaPosterior::held_out(const Folds& folds) const {
  return predict_held_out(*field_, settings_.neighbors, folds);
}

// A mean that moves by d has a squared error greater by d², so 0.15 sd costs 1% of the RMSE.
std::shared_ptr<const Conditioned> VecchiaPosterior::settled(Index most,
                                                             SolverReport& report) const {
  constexpr double harmless = 0.15;
  const double negligible = 1e-3 * spread(field_->sites->data->y);
  VecchiaSettings settings = settings_;
  for (Moments fewer = probe(*field_, settings.neighbors);;) {
    const Moments more = probe(*field_, 2 * settings.neighbors);
    const double movement = std::sqrt((more.mean - fewer.mean).cwiseAbs2().mean());
    const double sd = std::sqrt(more.variance.mean());
    if (movement <= harmless * std::max(sd, negligible) || settings.neighbors >= most) {
      report.neighbors = static_cast<int>(settings.neighbors);
      report.accuracy = fmt::format(
          "{} neighbours a prediction; with {}, left-out rows' means move by {:.2g} "
          "({:.2g} sd)",
          settings.neighbors, 2 * settings.neighbors, movement, movement > 0 ? movement / sd : 0);
      return std::make_shared<const VecchiaPosterior>(field_, settings);
    }
    const bool doubles = 2 * settings.neighbors <= most;
    settings.neighbors = doubles ? 2 * settings.neighbors : most;
    fewer = doubles ? more : probe(*field_, most);
  }
}

}  // namespace vecchia

std::shared_ptr<const Conditioned> settle_neighbors(const Conditioned& posterior, Index most,
                                                    SolverReport& report) {
  return dynamic_cast<const vecchia::VecchiaPosterior&>(posterior).settled(most, report);
}

}  // namespace kriga
