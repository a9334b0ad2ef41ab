#include "assess/held_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/sites.hpp"
#include "kernel/blocks.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// The latitude and the longitude that lie a chord's length away, in km.
std::pair<double, double> along_chord(double latitude, double longitude, double chord,
                                      double azimuth) {
  constexpr double degree = std::numbers::pi / 180;
  const double arc = 2 * std::asin(std::min(chord / (2 * place_on_sphere(0, 0)[0]), 1.0));
  const double sine = std::sin(latitude * degree);
  const double cosine = std::cos(latitude * degree);
  const double reached = sine * std::cos(arc) + cosine * std::sin(arc) * std::cos(azimuth * degree);
  const double turn = std::atan2(std::sin(azimuth * degree) * std::sin(arc) * cosine,
                                 std::cos(arc) - sine * reached);
  return {std::asin(std::clamp(reached, -1.0, 1.0)) / degree, longitude + turn / degree};
}

}  // namespace

HeldField::HeldField(const Model& model, Place place, Inputs typical, std::vector<Index> layering)
    : model_(model),
      place_(std::move(place)),
      typical_(std::move(typical)),
      layering_(std::move(layering)) {
  for (Index j = 0; j < typical_.values.cols(); ++j) {
    if (j != place_.east && j != place_.north && std::ranges::count(layering_, j) == 0)
      covariates_.push_back(j);
  }
  const Member& member = *model.members().front();
  const Dataset& data = model.data();
  added_ = member.added_variance(data, data.noise_factor, /*inflated=*/false);
  const double tails = model.problem().likelihood->spread(member.at().shape());
  // Counts that scatter more than chance owe it to a nugget, whose variance falls as 1/shape.
  if (member.at().shape() > 0)
    added_.noise.array() -= model.problem().likelihood->variance_by_shape(member.at().shape());
  double counted = 0;
  for (Index i = 0; i < data.size(); ++i) {
    if (data.weight_of(i) == 0) continue;
    added_.noise[i] /= data.weight_of(i);
    nugget_ += (tails * added_.noise[i] + added_.white[i] - nugget_) / ++counted;
  }
}

std::vector<Index> HeldField::chosen_rows() const {
  constexpr Index most_estimated = 800;
  const Observations& all = model_.specification().rows;
  const bool counts = model_.problem().likelihood->counts();
  std::vector<Index> rows = Random(0).permutation(all.size());
  std::erase_if(rows, [&](Index row) {
    const Index own = model_.data_row(row);
    return model_.data().weight_of(own) == 0 || model_.user_row(own) != row ||
           !(counts || std::isfinite(model_.scale().forward(all.y[row])));
  });
  if (!(counts || adjusts()) || std::ssize(rows) <= most_estimated) return rows;
  if (!layering_.empty()) {  // Whole layers have the most pairs.
    const std::vector<Index> layers = first_equal_rows(all.x.values(Eigen::all, layering_));
    std::ranges::stable_sort(rows, {}, [&](Index row) { return scramble(layers[row] + 1); });
  }
  rows.resize(most_estimated);
  return rows;
}

void HeldField::estimate(const Inputs& given, const std::vector<Index>& rows,
                         SpatialValues& result) const {
  const Index count = given.rows();
  Inputs both(given.values.replicate(2, 1), given.columns);
  for (const Index j : covariates_)
    both.values.col(j).head(count).setConstant(typical_.values(0, j));
  const Query query = model_.query_within(both);
  const Conditioned& fitted = model_.conditioned();
  const Vector f = fitted.predict(query.rows, false).mean;
  Vector residuals = result.values - query.known_mean.tail(count) - f.tail(count);
  Vector gains = Vector::Ones(count);
  Vector unseen = Vector::Zero(count);  // The variance of the nugget that a count does not show.
  if (model_.problem().likelihood->counts()) {
    const Measurements stand_ins = model_.members().front()->measurements();
    for (Index k = 0; k < count; ++k) {
      const Index i = model_.data_row(rows[k]);
      const double nugget = added_.noise[i] + added_.white[i];
      residuals[k] = (*stand_ins.values)[i] - f[count + k];
      gains[k] = std::min(nugget / (stand_ins.variance[i] + added_.white[i]), 1.0);
      unseen[k] = nugget * (1 - gains[k]);
    }
  }
  result.values = f.head(count) - query.rows.basis.topRows(count) * fitted.coefficients() +
                  gains.cwiseProduct(residuals);
  const Matrix joint = fitted.covariance(query.rows);
  const Matrix half = joint.leftCols(count) - joint.rightCols(count) * gains.asDiagonal();
  result.doubt = half.topRows(count) - gains.asDiagonal() * half.bottomRows(count);
  result.doubt.diagonal() += unseen;
}

SpatialValues HeldField::rows() const {
  const Observations& all = model_.specification().rows;
  const std::vector<Index> rows = chosen_rows();
  const Inputs given = select_rows(all.x, rows);
  SpatialValues result{ground_points(given.values, place_), place_.on_sphere, all.y(rows)};
  if (!layering_.empty()) result.layers = first_equal_rows(given.values(Eigen::all, layering_));
  result.own_variance.resize(given.rows());
  for (Index k = 0; k < given.rows(); ++k) {
    result.values[k] = model_.scale().forward(result.values[k]);
    result.own_variance[k] = model_.data().error_variance[model_.data_row(rows[k])];
  }
  result.common_variance =
      nugget_ + model_.members().front()->prior_variance(model_.query_within(typical_).rows)[0];
  if (adjusts() || model_.problem().likelihood->counts()) {
    estimate(given, rows, result);
  } else {
    const Query query = model_.query_within(given);
    result.values -= query.known_mean + query.rows.basis * model_.conditioned().coefficients();
  }
  return result;
}

Vector HeldField::semivariances(const Vector& distances, double azimuth) const {
  const Index count = distances.size();
  Inputs points(typical_.values.replicate(count + 1, 1), typical_.columns);
  for (Index k = 0; k < count; ++k) {
    double& east = points.values(k, place_.east);
    double& north = points.values(k, place_.north);
    if (place_.on_sphere) {
      std::tie(north, east) = along_chord(north, east, distances[k], azimuth);
    } else {
      east += distances[k] * std::sin(azimuth * std::numbers::pi / 180);
      north += distances[k] * std::cos(azimuth * std::numbers::pi / 180);
    }
  }
  const Hyperparameters& at = model_.members().front()->at();
  const TileProgram kernel(at.program, at.theta);
  const Matrix k =
      gram_of(kernel, kernel.embed(model_.query_within(points).rows.x, Role::function));
  return nugget_ + (k.diagonal().head(count).array() + k(count, count)) / 2 -
         k.col(count).head(count).array();
}

}  // namespace kriga
