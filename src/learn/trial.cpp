#include "learn/trial.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/blas.hpp"

namespace kriga {
namespace {

SolverPlan plan_to_climb(const Process& process, const SolverNeeds& needs) {
  SolverPlan plan = choose_solver(process, needs);
  plan.may_round = !needs.noise_free && !needs.held_out_objective;
  return plan;
}

}  // namespace

void rank(std::vector<Trial>& trials) {
  std::ranges::stable_sort(trials, std::greater(), &Trial::score);
  std::vector<Trial> kept;
  for (Trial& trial : trials) {
    const auto same = [&](const Trial& better) {
      return better.space == trial.space &&
             (trial.ascent.z.size() == 0 ||
              (better.ascent.z - trial.ascent.z).cwiseAbs().maxCoeff() < 0.7 ||
              better.score() - trial.score() < 0.1);
    };
    if (trial.ascent.at.ok && std::ranges::none_of(kept, same)) kept.push_back(std::move(trial));
  }
  trials = std::move(kept);
}

Matrix covariance_root(const Trial& trial) {
  // No direction may be looser than the loosest prior.
  const Eigensystem system = symmetric_eigensystem(trial.ascent.at.curvature);
  Matrix scaled = system.vectors;
  for (Index k = 0; k < scaled.cols(); ++k) {
    scaled.col(k) /= std::sqrt(std::max(system.values[k], 1.0 / 25));
  }
  return outer_product(scaled, system.vectors);
}

std::vector<Estimate> estimates_of(const Trial& trial, bool with_prior) {
  const ParameterSpace& space = *trial.space;
  const Vector reach = 1.96 * covariance_root(trial).rowwise().norm();
  const Vector lower = trial.program()->stated_values(space.to_theta(trial.ascent.z - reach));
  Vector upward = reach;
  const Index noise = std::ranges::find(space.positions(), noise_position(*trial.program())) -
                      space.positions().begin();
  if (noise < reach.size() && reach[noise] > 1) {
    // Near 0 the likelihood is flat in the noise's logarithm, and quadratic in its square.
    const double information = trial.ascent.at.curvature(noise, noise) -
                               (with_prior ? space.prior_precisions()[noise] : 0);
    upward[noise] = std::clamp(std::log1p(2 * 1.96 / std::sqrt(std::max(information, 1e-30))) / 2,
                               1.0, reach[noise]);
  }
  const Vector upper = trial.program()->stated_values(space.to_theta(trial.ascent.z + upward));
  const std::vector<std::string> names = parameter_names(*trial.program(), space.likelihood());
  std::vector<Estimate> estimates;
  for (const Index p : space.positions()) {
    estimates.push_back({.name = names[p], .learned = true, .lower = lower[p], .upper = upper[p]});
  }
  return estimates;
}

Criterion::Criterion(std::shared_ptr<const ParameterSpace> space,
                     const std::shared_ptr<const Dataset>& data, const SolverNeeds& needs,
                     bool with_prior, const StandIns* start, Folds held_out)
    : space_(std::move(space)),
      evidence_({space_->program(), data, &space_->likelihood()},
                plan_to_climb({space_->program(), data}, needs), !with_prior, start),
      with_prior_(with_prior),
      held_out_(std::move(held_out)),
      is_wide_(std::ssize(space_->wanted()) >
               std::max(data->measurement_count(), most_for_whole_curvature)) {}

Evaluation Criterion::evaluate(const Vector& z, bool with_derivatives) {
  const Request request{.wanted = with_derivatives ? space_->wanted() : Wanted(),
                        .curvature = with_derivatives,
                        .jitter = jitter_,
                        .held_out = held_out_.empty() ? nullptr : &held_out_,
                        .is_wide = is_wide_};
  return space_->pull_back(evidence_.evaluate(space_->to_theta(z), request), z, with_prior_);
}

Evaluation Criterion::operator()(const Vector& z, bool with_derivatives) {
  Evaluation at = evaluate(z, with_derivatives);
  if (with_derivatives) at.thin_curvature.move_into(at.curvature);
  return at;
}

Moments Criterion::cavities(const Vector& z) {
  Evaluation at;
  for (double jitter = jitter_; !at.ok && jitter < 1e-7; jitter *= 100) {
    at = evidence_.evaluate(space_->to_theta(z), {.jitter = jitter, .cavities = true});
  }
  return std::move(at.cavities);
}

Ascent Criterion::climb(const Vector& start, const AscentOptions& options,
                        const std::function<void()>& on_evaluation) {
  const auto from = [&](const Vector& z) {
    const auto objective = [&](const Vector& at) {
      on_evaluation();
      return evaluate(at, true);
    };
    return maximize(objective, z, space_->lower(), space_->upper(), options);
  };
  evidence_.refresh(space_->to_theta(start));
  Ascent ascent = from(start);
  while (!ascent.at.ok && jitter_ < 1e-8) {
    jitter_ *= 100;
    ascent = from(start);
  }
  for (int round = 0;
       round < 2 && ascent.converged && evidence_.refresh(space_->to_theta(ascent.z)); ++round) {
    const int earlier = ascent.evaluations;
    ascent = from(ascent.z);
    ascent.evaluations += earlier;
  }
  return ascent;
}

}  // namespace kriga
