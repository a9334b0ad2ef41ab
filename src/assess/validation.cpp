#include "assess/validation.hpp"

#include <algorithm>
#include <cmath>

#include "assess/comparison.hpp"
#include "model/law.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// For each held-out row, the weighted mean of `values` over the rows that its prediction knew.
Vector plain_means(const Vector& values, const Vector& weights, const HeldOut& held_out,
                   const Vector& times) {
  const double center = values.dot(weights) / weights.sum();
  const Vector pulls = weights.array() * (values.array() - center);
  const Index count = std::ranges::max(held_out.fold) + 1;
  Vector sums = Vector::Zero(count);
  Vector totals = Vector::Constant(count, weights.sum());
  Vector starts = Vector::Constant(count, std::numeric_limits<double>::infinity());
  for (std::size_t k = 0; k < held_out.rows.size(); ++k) {
    const Index fold = held_out.fold[k];
    sums[fold] -= pulls[held_out.rows[k]];
    totals[fold] -= weights[held_out.rows[k]];
    if (times.size() > 0) starts[fold] = std::min(starts[fold], times[held_out.rows[k]]);
  }
  for (Index fold = 0; fold < count && times.size() > 0; ++fold) {
    sums[fold] = (times.array() < starts[fold]).select(pulls, 0).sum();
    totals[fold] = (times.array() < starts[fold]).select(weights, 0).sum();
  }
  return take_rows(Vector(center + sums.cwiseQuotient(totals).array()), held_out.fold);
}

/// The errors of the plain mean, or rate; and for classes the log losses of their plain shares.
RowScores baseline_scores(const Specification& specification, const HeldOut& held_out,
                          bool forward) {
  const Observations& rows = specification.rows;
  const Vector times =
      forward ? Vector(rows.x.values.col(find_time_column(rows.x.columns))) : Vector();
  const Vector sizes = or_ones(sizes_of(rows.facts), rows.size());
  const Vector weights =
      or_ones(specification.counted_facts().sample_weight, rows.size()).cwiseProduct(sizes);
  const Vector& observed = held_out.observed;
  const std::vector<std::string>& classes = specification.response.classes;
  if (!classes.empty()) {
    Matrix shares(observed.size(), classes.size());
    for (Index k = 0; k < shares.cols(); ++k) {
      const Vector members = (rows.y.array() == static_cast<double>(k)).cast<double>();
      shares.col(k) = plain_means(members, weights, held_out, times)
                          .cwiseMax(0.5 / static_cast<double>(rows.size()));
    }
    return score_rows(
        to_class_prediction(std::move(shares), {.likelihood = "categorical", .classes = classes}),
        observed, held_out.facts);
  }
  const Vector rates =
      plain_means(specification.sound_values().cwiseQuotient(sizes), weights, held_out, times);
  RowScores scores;
  scores.error = Vector::NullaryExpr(observed.size(), [&](Index i) {
    return error_of(rates[i] * sizes[held_out.rows[i]], observed[i], side_of(held_out.facts, i));
  });
  return scores;
}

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
/// The held-out rows had a say in the hyperparameters: on pure noise each learned one gains about 1
/// in log density, and seldom 2.
Validation against_mean(const Model& model, const Prediction& loo, const HeldOut& held_out,
                        bool forward, std::string method) {
  RowScores plain = baseline_scores(model.specification(), held_out, forward);
  const Vector shares = held_out.each.weight / held_out.each.weight.sum();
  const Vector plain_errors = shares.cwiseProduct(plain.error.cwiseAbs2());
  const Vector errors = shares.cwiseProduct(held_out.each.error.cwiseAbs2());
  const double baseline = std::sqrt(plain_errors.sum());
  const double log_gain =
      static_cast<double>(model.data().size()) * std::log(baseline / held_out.scores.rmse);
  const auto learned = static_cast<double>(
      std::ranges::count(model.specification().learned.parameters, true, &Estimate::learned));
  Validation result{std::move(method), held_out.scores, baseline,
                    clearly_less({errors}, {plain_errors}) && log_gain > 2 * learned};
  // A few large counts would rule the squared errors, and a limit has none.
  const auto is_censored = [](const Reading& one) { return one.side != 0; };
  if (plain.nll.size() == 0 && (model.problem().likelihood->counts() ||
                                std::ranges::any_of(model.data().readings, is_censored))) {
    plain.nll = pooled_log_losses(held_out, loo);
  }
  if (plain.nll.size() == 0) return result;
  const Vector gains = plain.nll - held_out.each.nll;
  const double gain = shares.dot(gains);
  // A count's weight is a tally of rows.
  const double tally = model.problem().likelihood->counts() ? held_out.each.weight.mean() : 1;
  const double variance = shares.dot((gains.array() - gain).square().matrix()) /
                          (tally * static_cast<double>(gains.size()));
  result.baseline_nll = shares.dot(plain.nll);
  result.beats_baseline = gain > 2 * std::sqrt(variance) &&
                          tally * static_cast<double>(model.data().size()) * gain > learned;
  return result;
}

}  // namespace

Validation validate(const Model& model, const HeldOut& loo) {
  const std::optional<CvOptions> stricter = stricter_folds(model);
  const Index most = affordable_rows(model);
  const std::string sampled = model.data().size() > most ? ", on a sample of rows" : "";
  if (!stricter) return against_mean(model, loo.prediction, loo, false, "leave-one-out" + sampled);
  return against_mean(model, loo.prediction, cross_validate(model, *stricter, most),
                      stricter->forward,
                      (stricter->forward ? "forward in time" : "repeats together") + sampled);
}

}  // namespace kriga
