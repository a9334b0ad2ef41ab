#include "assess/relearning.hpp"

#include <algorithm>

#include "kriga/error.hpp"
#include "model/learning.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr Index part_count = 5;
/// So many rows show, within a few percent, by how much the scores were flattered.
constexpr Index enough_relearned_rows = 250;

/// The heaviest member on all rows, with θ learned from only some.
std::shared_ptr<const Model> learned_from(const Model& model, const std::vector<Index>& known) {
  Specification specification = model.specification();
  const Hyperparameters& fitted = model.members().front()->at();
  const auto rows = std::make_shared<const Dataset>(model.data().subset(known));
  const Learner learner(rows,
                        learn_settings(specification, *fitted.program, model.prepared().mean));
  if (learner.scales().explained) throw FitError("these rows leave nothing to learn");
  Trial start{.space = learner.space_of(fitted.program)};
  start.ascent.z = start.space->to_z(fitted.theta);
  if (fitted.stand_ins) {
    StandIns some = *fitted.stand_ins;
    some.values = take_rows(fitted.stand_ins->values, known);
    some.variances = take_rows(fitted.stand_ins->variances, known);
    start.stand_ins = std::make_shared<const StandIns>(std::move(some));
  }
  std::vector<Trial> trials{std::move(start)};
  learner.climb(trials, rows, "cross-validating");
  if (!learner.settings().by_likelihood()) learner.finish(trials);
  if (trials.empty()) throw FitError("the likelihood of these rows cannot be computed");
  Vector theta = fitted.theta;
  const std::vector<Index>& learned = trials.front().space->positions();
  theta(learned) = trials.front().theta()(learned);
  specification.members = {
      {.program = fitted.program, .theta = std::move(theta), .stand_ins = fitted.stand_ins}};
  specification.solver.effort.passes = 0;
  return std::make_shared<const Model>(std::move(specification), model.prepared());
}

HeldOut hold_out_relearned(const Model& model, const Folds& part) {
  const std::vector<Index> known = Split{joined(part, 1)}.known(0, model.data().size());
  if (model.classes().empty()) return hold_out(*learned_from(model, known), {part});
  std::vector<std::shared_ptr<const Model>> classes;
  for (const auto& one : model.classes()) classes.push_back(learned_from(*one, known));
  return hold_out(Model(std::move(classes), model.specification().response.classes), {part});
}

/// Whatever the table's order.
std::vector<Folds> deal_parts(const Dataset& data, Folds folds) {
  std::vector<Index> rank(data.size());
  for (Index place = 0; const Index row : shuffled_rows(data)) rank[row] = place++;
  std::ranges::sort(folds, {}, [&](const std::vector<Index>& fold) {
    return rank[std::ranges::min(fold, {}, [&](Index row) { return rank[row]; })];
  });
  std::vector<Folds> parts(std::min(part_count, std::ssize(folds)));
  for (std::size_t k = 0; k < folds.size(); ++k) parts[k % parts.size()].push_back(folds[k]);
  Index rows = 0;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (const std::vector<Index>& fold : parts[k]) rows += std::ssize(fold);
    if (rows >= enough_relearned_rows) parts.resize(k + 1);
  }
  return parts;
}

}  // namespace

Index learned_count(const Model& model) {
  return std::ranges::count(model.specification().learned.parameters, true, &Estimate::learned);
}

std::optional<RowScores> relearned_scores(const Model& model, const Split& split,
                                          const HeldOut& held_out) {
  const RowScores& before = held_out.each;
  RowScores after = before;
  Eigen::ArrayXd relearned = Eigen::ArrayXd::Zero(before.weight.size());
  try {
    for (const Folds& part : deal_parts(model.data(), split.folds)) {
      const HeldOut own = hold_out_relearned(model, part);
      std::vector<Index> places;
      for (const Index row : own.rows)
        places.push_back(std::ranges::lower_bound(held_out.rows, row) - held_out.rows.begin());
      relearned(places) = 1;
      for (const auto score : {&RowScores::error, &RowScores::crps, &RowScores::nll,
                               &RowScores::inside, &RowScores::correct}) {
        if ((after.*score).size() > 0) (after.*score)(places) = own.each.*score;
      }
    }
  } catch (const FitError&) {
    return std::nullopt;
  } catch (const DataError&) {
    return std::nullopt;
  }
  const Eigen::ArrayXd weights = relearned * before.weight.array();
  const auto mean = [&](const Vector& values) {
    return (weights * values.array()).sum() / weights.sum();
  };
  const auto grow_others = [&](Vector& values, double factor) {
    if (std::isfinite(factor)) values = (relearned > 0).select(values, factor * values);
  };
  grow_others(after.error,
              std::sqrt(mean(after.error.cwiseAbs2()) / mean(before.error.cwiseAbs2())));
  grow_others(after.crps, mean(after.crps) / mean(before.crps));
  const double loss = mean(after.nll - before.nll);
  after.nll = (relearned > 0).select(after.nll, after.nll.array() + loss);
  for (const auto score : {&RowScores::inside, &RowScores::correct}) {
    if ((after.*score).size() > 0)
      grow_others(after.*score, std::min(mean(after.*score) / mean(before.*score), 1.0));
  }
  return after;
}

}  // namespace kriga
