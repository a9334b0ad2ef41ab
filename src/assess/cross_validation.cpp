#include "assess/cross_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/name_hints.hpp"
#include "kriga/error.hpp"
#include "learn/scales.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// At most `most` of the rows, at random.
std::vector<Index> some_of(std::vector<Index> rows, Index most) {
  if (std::ssize(rows) <= most) return rows;
  std::vector<Index> chosen = Random(0).permutation(std::ssize(rows));
  chosen.resize(most);
  for (Index& k : chosen) k = rows[k];
  return chosen;
}

Folds folds_for(const Model& model, const CvOptions& options, Index most_rows) {
  const Dataset& data = model.data();
  if (options.folds) return deal_folds(shuffled_rows(data, options.seed), *options.folds);
  if (options.groups.empty()) {
    if (data.size() <= most_rows) return single_folds(data.size());
    return deal_folds(some_of(sorted_order(data.y), most_rows), most_rows);
  }
  if (std::ssize(options.groups) != model.specification().rows.size()) {
    throw DataError(fmt::format("the model has {} rows, and there are {} group labels",
                                model.specification().rows.size(), options.groups.size()));
  }
  std::map<Index, std::vector<Index>> groups;
  for (Index i = 0; i < data.size(); ++i) groups[options.groups[model.user_row(i)]].push_back(i);
  if (groups.size() < 2)
    throw DataError("all rows are in one group, so none is left to learn from");
  Folds folds;
  for (auto& [label, rows] : groups) folds.push_back(std::move(rows));
  return folds;
}

/// Blocks of the later half of the sorted times. Equal times stay together.
std::vector<Index> forward_starts(const Vector& times, Index blocks) {
  std::vector<Index> starts;
  const Index n = times.size();
  for (Index block = 0; block < std::min(blocks, n); ++block) {
    Index start = n / 2 + block * (n - n / 2) / std::min(blocks, n);
    while (start < n && start > 0 && times[start] == times[start - 1]) ++start;
    if (start > 0 && start < n && (starts.empty() || start > starts.back()))
      starts.push_back(start);
  }
  if (starts.empty()) throw DataError("too few different times to predict forward");
  return starts;
}

/// From the moments of held-out measurements, which solvers give.
Moments of_function(const Model& model, Moments measured) {
  measured.variance =
      (measured.variance - model.members().front()->measurement_variance()).cwiseMax(0);
  return measured;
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
  SolverPlan plan = model.specification().solver;
  plan.effort.passes = 0;  // As for single rows; they would take most of the time.
  const Moments moments =
      condition_on(model, known, plan)->predict(model.data().subset(fold), true);
  result.mean(fold) = moments.mean;
  result.variance(fold) = moments.variance;
}

/// Every `count`th fold together.
Folds joined(const Folds& folds, std::size_t count) {
  Folds result(std::min(count, folds.size()));
  for (std::size_t k = 0; k < folds.size(); ++k) {
    result[k % count].insert(result[k % count].end(), folds[k].begin(), folds[k].end());
  }
  for (std::vector<Index>& fold : result) std::ranges::sort(fold);
  return result;
}

Moments predict_folds(const Model& model, const Folds& asked) {
  if (std::optional<Moments> closed_form = model.conditioned().held_out(asked))
    return of_function(model, std::move(*closed_form));
  // With this many rows, a twentieth fewer hardly changes a prediction.
  const bool may_join = !model.specification().solver.exact() && model.data().size() > 3000;
  const Folds folds = may_join ? joined(asked, 20) : asked;
  constexpr std::size_t most_refits = 1000;
  if (folds.size() > most_refits) {
    throw LimitError(fmt::format("the {} solver conditions once a fold, and takes at most {} folds",
                                 model.conditioned().report().name, most_refits));
  }
  Moments result(model.data().size());
  for (const std::vector<Index>& fold : folds) {
    std::vector<Index> others;
    for (Index i = 0; i < model.data().size(); ++i) {
      if (!std::ranges::binary_search(fold, i)) others.push_back(i);
    }
    predict_fold(model, others, fold, result);
  }
  return result;
}

Moments predict_forward(const Model& model, Index blocks, Index most_rows, Folds& folds) {
  const Specification& specification = model.specification();
  const Index column = find_time_column(specification.schema.columns);
  if (column < 0) throw UsageError("forward in time needs a date column, or a single input");
  const Dataset& data = model.data();
  const std::vector<Index> order = sorted_order(data.x.col(column));
  const std::vector<Index> starts = forward_starts(take_rows(data.x.col(column), order), blocks);
  folds.clear();
  for (std::size_t k = 0; k < starts.size(); ++k) {
    const Index end = k + 1 < starts.size() ? starts[k + 1] : data.size();
    const Index most = data.size() <= most_rows ? most_rows : 1 + most_rows / std::ssize(starts);
    folds.push_back(some_of({order.begin() + starts[k], order.begin() + end}, most));
  }

  std::optional<Moments> in_order;
  if (std::ranges::is_sorted(order)) {
    in_order = model.conditioned().forward(starts);
  } else if (specification.solver.abilities().forward) {
    in_order = condition_on(model, order, specification.solver)->forward(starts);
  }
  Moments result(data.size());
  if (in_order) {
    result.mean(order) = in_order->mean;
    result.variance(order) = in_order->variance;
    return of_function(model, std::move(result));
  }
  for (std::size_t k = 0; k < starts.size(); ++k) {
    predict_fold(model, {order.begin(), order.begin() + starts[k]}, folds[k], result);
  }
  return result;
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

HeldOut cross_validate(const Model& model, const CvOptions& options, Index most_rows) {
  if (!options.groups.empty() && (options.folds || options.forward)) {
    throw UsageError("groups cannot be combined with folds or forward");
  }
  if (options.folds.value_or(2) < (options.forward ? 1 : 2))
    throw UsageError("folds must be at least 2");
  const Specification& specification = model.specification();
  const Dataset& data = model.data();
  if (data.size() < 2) throw DataError("cross-validation needs at least two different rows");
  report_progress("cross-validating");
  Folds folds = options.forward ? Folds() : folds_for(model, options, most_rows);
  std::vector<Moments> moments;
  for (const Model* one : model.functions()) {
    moments.push_back(options.forward
                          ? predict_forward(*one, options.folds.value_or(5), most_rows, folds)
                          : predict_folds(*one, folds));
  }

  std::vector<Index> fold_of(data.size(), -1);
  for (Index k = 0; k < std::ssize(folds); ++k) {
    for (const Index row : folds[k]) fold_of[row] = k;
  }
  HeldOut result;
  for (Index row = 0; row < specification.rows.size(); ++row) {
    if (fold_of[model.data_row(row)] < 0) continue;
    result.rows.push_back(row);
    result.fold.push_back(fold_of[model.data_row(row)]);
  }
  result.prediction = model.by_function([&](const Model& one, Index k) {
    return predict_rows(one, moments[k], result.rows, options.level);
  });
  result.observed = take_rows(specification.rows.y, result.rows);
  result.facts = subset_of(specification.counted_facts(), result.rows);
  result.each = score_rows(result.prediction, result.observed, result.facts);
  result.scores = result.each.means();
  return result;
}

std::optional<CvOptions> stricter_folds(const Model& model) {
  const Inputs& x = model.specification().rows.x;
  const Index time = find_time_column(x.columns);
  if (time >= 0 && x.rows() >= 20 && distinct(x.values.col(time)).size() >= 10 &&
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
