#include "assess/held_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "assess/cross_validation.hpp"
#include "data/sites.hpp"
#include "kernel/blocks.hpp"
#include "numeric/random.hpp"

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
  double counted = 0;
  for (Index i = 0; i < data.size(); ++i) {
    if (data.weight_of(i) == 0) continue;
    added_.noise[i] /= data.weight_of(i);
    nugget_ += (tails * added_.noise[i] + added_.white[i] - nugget_) / ++counted;
  }
}

SpatialValues HeldField::rows() const {
  const Observations& all = model_.specification().rows;
  const Dataset& data = model_.data();
  std::vector<Index> chosen = Random(0).permutation(all.size());
  std::erase_if(chosen, [&](Index row) {
    const Index own = model_.data_row(row);
    return data.weight_of(own) == 0 || model_.user_row(own) != row ||
           !(model_.problem().likelihood->counts() ||
             std::isfinite(model_.scale().forward(all.y[row])));
  });
  // Moving a row takes two predictions.
  if (constexpr Index most_moved = 10'000; adjusts())
    chosen.resize(std::min({std::ssize(chosen), affordable_rows(model_), most_moved}));
  const Inputs given = select_rows(all.x, chosen);
  SpatialValues result{ground_points(given.values, place_), place_.on_sphere, all.y(chosen)};

  const Measurements measured = model_.members().front()->measurements();
  const bool counts = model_.problem().likelihood->counts();
  const Query query = model_.query_within(given);
  result.own_variance.resize(given.rows());
  for (Index k = 0; k < given.rows(); ++k) {
    const Index i = model_.data_row(chosen[k]);
    result.values[k] = counts ? (*measured.values)[i] + query.known_mean[k]
                              : model_.scale().forward(result.values[k]);
    result.own_variance[k] =
        counts ? std::max(measured.variance[i] - added_.noise[i], 0.0) : data.error_variance[i];
  }
  result.common_variance =
      nugget_ + model_.members().front()->prior_variance(model_.query_within(typical_).rows)[0];

  const Conditioned& fitted = model_.conditioned();
  Inputs moved = given;
  for (const Index j : covariates_) moved.values.col(j).setConstant(typical_.values(0, j));
  const Rows held = adjusts() ? model_.query_within(moved).rows : query.rows;
  result.values -= query.known_mean + held.basis * fitted.coefficients();
  if (adjusts())
    result.values -= fitted.predict(query.rows, false).mean - fitted.predict(held, false).mean;
  if (!layering_.empty()) result.layers = first_equal_rows(given.values(Eigen::all, layering_));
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
