#include "assess/validation.hpp"

#include <algorithm>
#include <cmath>

#include "assess/clusters.hpp"
#include "assess/comparison.hpp"
#include "assess/relearning.hpp"
#include "assess/stations.hpp"
#include "model/joint.hpp"
#include "model/law.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Each learned parameter flatters the errors by up to one part in the number of rows. With more
/// rows a parameter than this, that is not worth learning again.
constexpr Index flattering_rows_a_parameter = 50;
/// Clusters cost a second pass over an exact solver's rows, and twenty over an approximation's.
constexpr Index most_clustered_rows(bool exact) { return exact ? 12'000 : 3000; }

/// The normal that all the predictions of `loo` make together on the modelled scale, for each row.
Vector pooled_log_losses(const HeldOut& held_out, const Prediction& loo) {
  const Prediction& p = held_out.prediction;
  const Index count = p.location.size();
  const Matrix variance =
      Matrix::Constant(count, 1, std::pow(spread(loo.location), 2) + loo.scale.cwiseAbs2().mean());
  Latent pooled{Vector::Ones(1), Matrix::Constant(count, 1, average(loo.location)),
                variance,        variance,
                p.noises,        p.shape};
  const Prediction plain =
      to_prediction(std::move(pooled), p.response, 0.95, IntervalOf::function, p.sizes);
  Vector losses = Vector::Zero(count);
  for_each_law(plain, [&](Index i, const Law& law) {
    if (held_out.each.weight[i] > 0)
      losses[i] = -law.log_mass(held_out.observed[i], side_of(held_out.facts, i));
  });
  return losses;
}

/// The model beats the mean if its squared errors are smaller by more than chance would make them.
/// Unless `relearned`, the held-out rows had a say in the hyperparameters: on pure noise each
/// learned one gains about 1 in log density, and seldom 2.
Validation against_mean(const Model& model, const Prediction& loo, const HeldOut& held_out,
                        std::string method, bool relearned) {
  const Vector shares = held_out.each.weight / held_out.each.weight.sum();
  const Vector plain_errors = shares.cwiseProduct(held_out.each.plain_error.cwiseAbs2());
  const Vector errors = shares.cwiseProduct(held_out.each.error.cwiseAbs2());
  const double baseline = std::sqrt(plain_errors.sum());
  const double log_gain =
      static_cast<double>(model.data().size()) * std::log(baseline / held_out.scores.rmse);
  const auto learned = static_cast<double>(relearned ? 0 : learned_count(model));
  Validation result{
      .method = std::move(method),
      .scores = held_out.scores,
      .baseline_rmse = baseline,
      .beats_baseline = clearly_less({errors}, {plain_errors}) && log_gain > 2 * learned,
      .relearned = relearned};
  Vector plain_nll = held_out.each.plain_nll;
  // A few large counts would rule the squared errors, and a limit has none.
  const auto is_censored = [](const Reading& one) { return one.side != 0; };
  if (plain_nll.size() == 0 && (model.problem().likelihood->counts() ||
                                std::ranges::any_of(model.data().readings, is_censored))) {
    plain_nll = pooled_log_losses(held_out, loo);
  }
  if (plain_nll.size() == 0) return result;
  const Vector gains = plain_nll - held_out.each.nll;
  const double gain = shares.dot(gains);
  // A count's weight is a tally of rows.
  const double tally = model.problem().likelihood->counts() ? held_out.each.weight.mean() : 1;
  const double variance = shares.dot((gains.array() - gain).square().matrix()) /
                          (tally * static_cast<double>(gains.size()));
  result.baseline_nll = shares.dot(plain_nll);
  result.beats_baseline = gain > 2 * std::sqrt(variance) &&
                          tally * static_cast<double>(model.data().size()) * gain > learned;
  return result;
}

std::optional<CvOptions> clustered_folds(const Model& model) {
  constexpr Index most_folds = 20;
  const Specification& specification = model.specification();
  if (specification.rows.size() > most_clustered_rows(specification.solver.exact()))
    return std::nullopt;
  std::vector<Index> counted(model.data().size());  // Copies that were merged are no company.
  for (Index i = 0; i < model.data().size(); ++i) counted[i] = model.user_row(i);
  const std::vector<Index> clusters = find_clusters(select_rows(specification.rows.x, counted));
  if (clusters.empty()) return std::nullopt;
  CvOptions options;
  for (Index row = 0; row < specification.rows.size(); ++row)
    options.groups.push_back(clusters[model.data_row(row)] % most_folds);
  return options;
}

}  // namespace

Validation validate(const Model& model, const HeldOut& loo) {
  if (is_one_of_many(model))
    return against_mean(model, loo.prediction, loo, "leave-one-out", false);
  std::optional<CvOptions> stricter = stricter_folds(model);
  std::string method = stricter && stricter->forward ? "forward in time" : "repeats together";
  if (!stricter) {
    stricter = clustered_folds(model);
    method = stricter ? "clusters together" : "leave-one-out";
  }
  const Index most = affordable_rows(model);
  if (model.data().size() > most) method += ", on a sample of rows";
  const Split split = split_rows(model, stricter.value_or(CvOptions()), most);
  HeldOut held_out = stricter ? hold_out(model, split) : loo;

  // Rows in groups say less than their number. A forecast's error owes far more to its horizon.
  const Index learned = split.is_forward() ? 0 : learned_count(model);
  std::optional<RowScores> fair;
  if (learned > 0 && (stricter || learned * flattering_rows_a_parameter > model.data().size()))
    fair = relearned_scores(model, split, held_out);
  if (fair) {
    held_out.each = *fair;
    held_out.scores = fair->means();
  }
  return against_mean(model, loo.prediction, held_out, std::move(method), fair.has_value());
}

std::optional<Validation> validate_by_station(const Model& model, const HeldOut& loo) {
  const std::optional<HeldOut> held_out = hold_out_stations(model);
  if (!held_out) return std::nullopt;
  const bool all = std::ssize(held_out->rows) == model.data().size();
  return against_mean(model, loo.prediction, *held_out,
                      all ? "station by station" : "station by station, on a sample of times",
                      false);
}

}  // namespace kriga
