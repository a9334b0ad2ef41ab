#include "automatic/exploration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/cross_validation.hpp"
#include "automatic/search.hpp"
#include "automatic/spatial_blocks.hpp"
#include "automatic/starts.hpp"
#include "automatic/uncertainty.hpp"
#include "kernel/finite_features.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Each learned parameter with its 95% interval, from the curvature at the optimum.
std::vector<Estimate> estimates_of(const Trial& trial, bool with_prior) {
  const ParameterSpace& space = *trial.space;
  const Vector reach = 1.96 * covariance_root(trial).rowwise().norm();
  const Vector lower = space.to_theta(trial.ascent.z - reach);
  Vector upward = reach;
  if (const Index last = reach.size() - 1; space.wanted().back() && reach[last] > 1) {
    // Near 0 the likelihood is flat in the noise's logarithm, and quadratic in its square.
    const double information =
        trial.ascent.at.curvature(last, last) - (with_prior ? space.prior_precisions()[last] : 0);
    upward[last] = std::clamp(std::log1p(2 * 1.96 / std::sqrt(std::max(information, 1e-30))) / 2,
                              1.0, reach[last]);
  }
  const Vector upper = space.to_theta(trial.ascent.z + upward);
  const std::vector<std::string> names = parameter_names(*trial.program());
  std::vector<Estimate> estimates;
  for (const Index p : space.positions()) {
    estimates.push_back({.name = names[p], .learned = true, .lower = lower[p], .upper = upper[p]});
  }
  return estimates;
}

}  // namespace

Exploration::Exploration(const Recipe& recipe, Screening screening, Observations rows,
                         Transform transform)
    : gp_(recipe.gp),
      options_(recipe.options),
      specification_{.schema = std::move(screening.schema),
                     .rows = std::move(rows),
                     .recipe = recipe,
                     .assumptions = std::move(screening.assumptions),
                     .notes = std::move(screening.notes),
                     .transform = transform} {
  const auto& [gp, options] = recipe;
  const Observations& given = specification_.rows;
  BoundKernel bound = bind_kernel(*kernel_or_default(gp, given.x).root(), given.x, Binding::fitted);
  specification_.program = bound.program;
  const bool noise_free = is_noise_free(*bound.program, gp.noise, given.y_error);
  if (noise_free) {
    specification_.repeats = Repeats::noise_free;
  } else if (!gp.noise && options.objective != Objective::ml &&
             has_copied_rows(given.x.values, given.y)) {
    specification_.repeats = Repeats::copies_merged;
  }
  prepared_ = prepare(specification_, std::move(bound.x));
  if (const Index merged = given.size() - prepared_->data->size(); merged > 0 && !noise_free) {
    specification_.notes.push_back(
        {.text = fmt::format("{} rows are exact copies of others, and count once", merged),
         .warns = true});
  }

  const SolverNeeds needs{
      .name = options.solver, .neighbors = options.neighbors, .noise_free = noise_free};
  SolverNeeds hardest = needs;
  hardest.learning = true;
  hardest.held_out_objective =
      options.objective == Objective::loo || options.objective == Objective::kfold;
  choose_solver({bound.program, prepared_->data}, hardest);  // To refuse now, not after exploring.
  learner_.emplace(
      prepared_->data,
      LearnSettings{.space = {gp.noise, prepared_->mean.has_constant(), options.bounds},
                    .solver = needs,
                    .objective = options.objective,
                    .folds = options.folds,
                    .starts = options.starts,
                    .spatial_columns =
                        gp.kernel ? std::vector<Index>() : find_spatial_columns(given.x.columns),
                    .time_column = find_time_column(given.x.columns),
                    .few_features = !noise_free && count_features(*bound.program) <= 1000});
  if (!has_nothing_to_learn()) explore();
}

/// If so, sets the hyperparameters.
bool Exploration::has_nothing_to_learn() {
  const Program& program = *specification_.program;
  const Dataset& data = *prepared_->data;
  const Freedom freedom = find_freedom(program, !gp_.noise, prepared_->mean.has_constant());
  const bool all_fixed = std::ranges::count(freedom.learned, true) == 0;
  if (data.size() > 1 && data.size() <= data.basis.cols() && !all_fixed) {
    throw DataError(
        fmt::format("the mean has as many coefficients as there are rows ({}), which leaves "
                    "nothing to learn a scale from; give more rows or a simpler mean",
                    data.size()));
  }
  if (data.size() == 1 && !all_fixed) {
    bool all_given = !freedom.learned.back();
    for (Index p = 0; p < program.parameter_count(); ++p) {
      all_given = all_given && (program.parameters[p].given || !freedom.learned[p]);
    }
    if (!all_given) {
      throw DataError(
          "no scale can be learned from one row; give more rows, or give the noise and a kernel "
          "with all its values");
    }
    note("nothing can be learned from one row, so the hyperparameters are as given");
    specification_.theta = theta_of(program, gp_.noise.value_or(0));
    return true;
  }
  Scales scales = learner_->scales();
  if (!scales.explained && scales.signal < 1e-70) {
    throw DataError("the target varies by under the limit of 1e-70; give it in other units");
  }
  if (!scales.explained && !all_fixed) return false;
  if (scales.explained && !all_fixed) {
    const Vector values = modelled_values(specification_.rows, specification_.transform);
    note(
        spread(values) == 0
            ? fmt::format("'{}' is {} in every row, so there is nothing to learn",
                          specification_.rows.target, specification_.rows.y[0])
            : "the mean alone fits every row exactly, so there is nothing for the kernel to learn");
    // What is left is rounding, and that is the size of the error bars.
    scales.signal = scales.variation = std::max(1e-12 * values.cwiseAbs().maxCoeff(), 1e-60);
  }
  specification_.theta = ParameterSpace(specification_.program, scales, learner_->sample()->x,
                                        learner_->settings().space)
                             .starting_values({});
  return true;
}

void Exploration::explore() {
  if (!gp_.kernel) {
    trials_ = search_kernels(*learner_, specification_.rows.x.columns);
    return;
  }
  trials_ = starting_points(*learner_, specification_.program, options_.starts);
  // One start on few rows has nothing to gain from a sample.
  const bool worth_sampling = prepared_->data->size() > 2 * learner_->sample()->size();
  if (trials_.size() > 1 || (worth_sampling && options_.starts != 1)) {
    trials_ = learner_->explore(std::move(trials_));
  }
}

std::optional<Exploration::HeldOut> Exploration::held_out() {
  const Dataset& sample = *learner_->sample();
  if (trials_.empty() || trials_.front().rows == 0 || sample.size() < sample.basis.cols() + 5) {
    return std::nullopt;
  }
  std::vector<Index> rows = learner_->sample_rows();
  if (!prepared_->merging.kept.empty()) {
    for (Index& row : rows) row = prepared_->merging.kept[row];
  }
  Specification small{.schema = specification_.schema,
                      .rows = specification_.rows.subset(rows),
                      .recipe = specification_.recipe,
                      .program = trials_.front().program(),
                      .theta = trials_.front().theta(),
                      .transform = specification_.transform};
  Prepared prepared{prepared_->mean, learner_->sample(), {}};
  small.solver = choose_solver({small.program, prepared.data},
                               {.noise_free = likelihood_at(small.theta).noise() == 0});
  try {
    const Model model(std::move(small), std::move(prepared));
    const CrossValidation loo = cross_validate(model, {});
    const std::optional<CvOptions> stricter = stricter_folds(model);
    return HeldOut{negative_log_densities(loo.prediction, loo.observed), loo.scores,
                   model.log_marginal_likelihood(),
                   stricter ? cross_validate(model, *stricter).scores.crps : 0};
  } catch (const DataError&) {  // Too few rows for the mean.
    return std::nullopt;
  }
}

void Exploration::learn() {
  trials_ = learner_->finish(std::move(trials_));
  for (const std::string& text : learner_->notes()) note(text);
  const Trial& best = trials_.front();
  specification_.program = best.program();
  specification_.theta = best.theta();
  specification_.learned.parameters = estimates_of(best, options_.objective == Objective::map);
  specification_.learned.optimizer = {.objective = std::string(name_of(options_.objective)),
                                      .starts = std::max(learner_->starts_tried(), 1),
                                      .evaluations = best.ascent.evaluations,
                                      .converged = best.ascent.converged,
                                      .stop = std::string(best.ascent.stop)};
  if (options_.objective == Objective::map && !options_.plug_in) {
    specification_.uncertainty = measure_uncertainty(*learner_, trials_);
  }
}

std::shared_ptr<const Model> Exploration::finish() && {
  const bool learning = specification_.theta.size() == 0;
  if (learning) learn();
  const Problem problem{specification_.program, prepared_->data};
  const SolverNeeds& needs = learner_->settings().solver;
  const bool by_likelihood =
      options_.objective == Objective::map || options_.objective == Objective::ml;
  specification_.solver = learning && by_likelihood ? choose_solver_after_learning(problem, needs)
                                                    : choose_solver(problem, needs);
  learner_.reset();
  return std::make_shared<const Model>(std::move(specification_), std::move(*prepared_));
}

}  // namespace kriga
