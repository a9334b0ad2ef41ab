#include "assess/cross_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/name_hints.hpp"
#include "data/network.hpp"
#include "kriga/error.hpp"
#include "model/labels.hpp"
#include "model/plain_mean.hpp"
#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// From the moments of held-out measurements, which solvers give.
Moments of_function(const Model& model, Moments measured) {
  measured.variance -= model.members().front()->measurement_variance();
  // Below 0, it is noise that the other rows have told.
  if (!model.shares_noise()) measured.variance = measured.variance.cwiseMax(0);
  return measured;
}

SolverPlan second_plan(const Model& model) {
  return plan_beside(model.problem(), model.specification().solver, model.conditioned());
}

std::shared_ptr<const Conditioned> condition_on(const Model& model, const std::vector<Index>& known,
                                                const SolverPlan& plan) {
  const Member& member = *model.members().front();
  const auto training = std::make_shared<const Dataset>(model.data().subset(known));
  if (!estimate_mean(training->basis, training->y)) refuse_undetermined_fold();
  return condition({member.at().program, training}, member.at().theta,
                   member.measurements().subset(known), plan);
}

/// For a solver with no closed form.
void predict_fold(const Model& model, const std::vector<Index>& known,
                  const std::vector<Index>& fold, Moments& result) {
  SolverPlan plan = second_plan(model);
  plan.effort.passes = 0;  // As for single rows; they would take most of the time.
  const Dataset held = model.data().subset(fold);
  const std::shared_ptr<const Conditioned> posterior = condition_on(model, known, plan);
  Moments moments = posterior->predict(held, true);
  if (const Vector told = posterior->told_noise(held); told.size() > 0) moments.variance -= told;
  result.mean(fold) = moments.mean;
  result.variance(fold) = moments.variance;
}

Moments predict_each(const Model& model, const Split& split) {
  constexpr std::size_t most_conditionings = 1000;
  if (split.folds.size() > most_conditionings) {
    throw LimitError(fmt::format("the {} solver conditions once a fold, and takes at most {} folds",
                                 model.conditioned().report().name, most_conditionings));
  }
  Moments result(model.data().size());
  for (Index k = 0; k < std::ssize(split.folds); ++k)
    predict_fold(model, split.known(k, model.data().size()), split.folds[k], result);
  return result;
}

/// The share of each of the data's rows that is held out. A weight beside other outcomes at the
/// same inputs is a tally. Without all of it only those would be left, so one copy goes at a time.
Vector held_shares(const Model& model, const Split& split) {
  const Dataset& data = model.data();
  Vector shares = Vector::Ones(data.size());
  if (!model.problem().likelihood->counts() || data.weight.size() == 0 || split.is_forward())
    return shares;
  const std::vector<Index> sites = first_equal_rows(data.x);
  std::vector<Index> rows_at(data.size());
  for (const Index site : sites) ++rows_at[site];
  for (const std::vector<Index>& fold : split.folds) {
    if (fold.size() == 1 && rows_at[sites[fold[0]]] > 1)
      shares[fold[0]] = 1 / std::max(data.weight[fold[0]], 1.0);
  }
  return shares;
}

Moments with_other_copies(const Model& model, const Vector& shares, Moments function) {
  const std::vector<Index> tallies = where(shares.array() < 1);
  if (tallies.empty()) return function;
  const Member& member = *model.members().front();
  const Measurements all = member.measurements();
  const Vector variance = member.measurement_variance();
  for (const Index i : tallies) {
    const double of_others = variance[i] + all.variance[i] * shares[i] / (1 - shares[i]);
    const double gain = function.variance[i] / (function.variance[i] + of_others);
    function.mean[i] += gain * ((*all.values)[i] - function.mean[i]);
    function.variance[i] *= 1 - gain;
  }
  return function;
}

Moments predict_folds(const Model& model, const Split& split) {
  if (std::optional<Moments> closed_form = model.conditioned().held_out(split.folds))
    return of_function(model, std::move(*closed_form));
  // With this many rows, a twentieth fewer hardly changes a prediction.
  const bool may_join = !model.specification().solver.exact() && model.data().size() > 3000;
  return predict_each(model, may_join ? Split{joined(split.folds, 20)} : split);
}

Moments predict_forward(const Model& model, const Split& split) {
  const SolverPlan solver = second_plan(model);
  std::optional<Moments> in_order;
  if (std::ranges::is_sorted(split.order)) {
    in_order = model.conditioned().forward(split.starts);
  } else if (solver.abilities().forward) {
    in_order = condition_on(model, split.order, solver)->forward(split.starts);
  }
  if (!in_order) return predict_each(model, split);
  Moments result(model.data().size());
  result.mean(split.order) = in_order->mean;
  result.variance(split.order) = in_order->variance;
  return of_function(model, std::move(result));
}

/// For each fold, the plain mean of the rows that its prediction knew.
Matrix plain_means(const Model& model, const Split& split, const HeldOut& held_out) {
  const PlainRows plain(model.specification());
  const Index count = std::ssize(split.folds);
  Matrix sums = Matrix::Zero(count, plain.center.size());
  Vector totals = Vector::Constant(count, plain.weights.sum());
  const Vector shares =
      held_shares(model.classes().empty() ? model : *model.classes().front(), split);
  const auto withhold = [&](Index row, Index fold) {
    const double share = shares[model.data_row(row)];
    sums.row(fold) -= share * plain.pulls.row(row);
    totals[fold] -= share * plain.weights[row];
  };
  if (split.is_forward()) {
    std::vector<Index> block_of(model.data().size(), -1);
    for (Index k = 0, i = split.starts.front(); i < model.data().size(); ++i) {
      if (k + 1 < count && i == split.starts[k + 1]) ++k;
      block_of[split.order[i]] = k;
    }
    for (Index row = 0; row < plain.weights.size(); ++row) {
      if (const Index k = block_of[model.data_row(row)]; k >= 0) withhold(row, k);
    }
    for (Index k = count - 1; k > 0; --k) {  // Nor does a block know the later ones.
      sums.row(k - 1) += sums.row(k);
      totals[k - 1] -= plain.weights.sum() - totals[k];
    }
  } else {
    for (std::size_t k = 0; k < held_out.rows.size(); ++k)
      withhold(held_out.rows[k], held_out.fold[k]);
  }
  return plain.bounded((totals.cwiseInverse().asDiagonal() * sums).rowwise() + plain.center);
}

/// Of these of the user's rows, at θ alone. `function` is of the data's.
Prediction predict_rows(const Model& model, const Moments& function, const std::vector<Index>& rows,
                        double level) {
  const Member& member = *model.members().front();
  const Observations& all = model.specification().rows;
  std::vector<Index> sources = rows;
  for (Index& row : sources) row = model.data_row(row);
  const Dataset data = model.data().subset(sources);
  Latent latent{.weights = Vector::Ones(1),
                .mean = take_rows(function.mean, sources) +
                        model.prepared().mean.known(take_rows(all.x.values, rows)),
                .function_variance = take_rows(function.variance, sources),
                .observation_variance = Vector(data.size()),
                .shape = member.at().shape()};
  if (all.gaps.shift.size() > 0) latent.mean += all.gaps.shift(rows);
  Vector factors = data.noise_factor;
  if (weighs_precision(model.specification())) {
    const Vector weights = (data.weight.array() > 0).select(data.weight, 1);
    factors = or_ones(factors, data.size()).cwiseQuotient(weights);
  }
  latent.observe(0, member.added_variance(data, factors, false), *member.problem().likelihood);
  latent.function_variance = latent.function_variance.cwiseMax(0);
  for (Index i = 0; i < data.size(); ++i) {
    if (data.weight_of(i) > 0) latent.observation_variance(i, 0) += data.error_variance[i];
  }
  const Vector& sizes = sizes_of(all.facts);
  return to_prediction(std::move(latent), model.specification().response, level,
                       IntervalOf::observation, sizes.size() > 0 ? Vector(sizes(rows)) : sizes);
}

}  // namespace

// As many as an approximation predicts in about a second.
Index affordable_rows(const Model& model) {
  const SolverPlan& solver = model.specification().solver;
  const Index most = model.problem().is_gaussian() ? std::numeric_limits<Index>::max() : 10'000;
  if (solver.exact()) return most;
  return std::clamp<Index>(static_cast<Index>(3e10 / solver.prediction_flops(model.data().size())),
                           500, most);
}

HeldOut rows_held_out(const Model& model, const Split& split) {
  const Specification& specification = model.specification();
  std::vector<Index> fold_of(model.data().size(), -1);
  for (Index k = 0; k < std::ssize(split.folds); ++k) {
    for (const Index row : split.folds[k]) fold_of[row] = k;
  }
  HeldOut result;
  for (Index row = 0; row < specification.rows.size(); ++row) {
    if (fold_of[model.data_row(row)] < 0) continue;
    result.rows.push_back(row);
    result.fold.push_back(fold_of[model.data_row(row)]);
  }
  result.observed = take_rows(specification.rows.y, result.rows);
  result.facts = subset_of(specification.counted_facts(), result.rows);
  return result;
}

void score_held_out(const Model& model, const Split& split, Prediction prediction, HeldOut& rows) {
  rows.prediction = std::move(prediction);
  rows.prediction.plain = take_rows(plain_means(model, split, rows), rows.fold);
  rows.each = score_rows(rows.prediction, rows.observed, rows.facts);
  rows.scores = rows.each.means();
}

HeldOut hold_out(const Model& model, const Split& split, double level) {
  report_progress("cross-validating");
  HeldOut result = rows_held_out(model, split);
  Prediction prediction = model.by_function([&](const Model& one, Index /*k*/) {
    return predict_rows(one,
                        split.is_forward() ? predict_forward(one, split)
                                           : with_other_copies(one, held_shares(one, split),
                                                               predict_folds(one, split)),
                        result.rows, level);
  });
  score_held_out(model, split, std::move(prediction), result);
  return result;
}

HeldOut cross_validate(const Model& model, const CvOptions& options, Index most_rows) {
  return hold_out(model, split_rows(model, options, most_rows), options.level);
}

std::optional<CvOptions> stricter_folds(const Model& model) {
  const Inputs& x = model.specification().rows.x;
  if (find_network(x)) return CvOptions{.forward = true};
  const Index time = find_time_column(x.columns);
  if (time >= 0 && time == find_time_column(columns_as_taken(model)) && x.rows() >= 20 &&
      distinct(x.values.col(time)).size() >= 10 &&
      (model.specification().program()->has(&Family::is_periodic) ||
       x.columns[time].kind == ColumnKind::time ||
       hint_of(x.columns[time].name) == NameHint::time)) {
    return CvOptions{.forward = true};
  }
  constexpr Index most_rows = 3000;
  constexpr Index most_folds = 20;
  if (x.rows() > most_rows || std::ranges::count(x.columns, ColumnKind::label, &Column::kind) > 0) {
    return std::nullopt;
  }
  // Sites are dealt to folds in the order of their first input, so that neighbours part.
  std::vector<Index> groups = first_equal_rows(x.values);
  std::map<Index, Index> places;
  for (const Index row : sorted_order(x.values.col(0))) places.emplace(groups[row], places.size());
  if (places.size() < 8 || 3 * std::ssize(places) > 2 * model.data().size()) return std::nullopt;
  for (Index& group : groups) group = places[group] % most_folds;
  return CvOptions{.groups = std::move(groups)};
}

}  // namespace kriga
