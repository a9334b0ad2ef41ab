#include "automatic/tiled_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "automatic/mistakes.hpp"
#include "automatic/policy.hpp"
#include "kriga/error.hpp"
#include "model/gaps.hpp"
#include "model/monotone.hpp"
#include "model/response.hpp"

namespace kriga {
namespace {

/// The columns of a tile's answer.
enum Answer : Index { latent_mean, of_function, of_observation, of_noise, is_outside };

/// Between the pilot's few rows, the places of steps are known only roughly.
Hyperparameters without_found_steps(const Specification& pilot) {
  const Hyperparameters& best = pilot.members.front();
  if (pilot.recipe.gp.kernel || !best.program->has(&Family::is_step))
    return {best.program, best.theta};
  std::vector<ExpressionPointer> terms = outer_terms(best.program->with_values(best.theta));
  std::erase_if(terms, [](const ExpressionPointer& one) {
    return one->kind == Expression::Kind::term && one->term.family->is_step;
  });
  const auto program =
      bind_kernel(*combine(Expression::Kind::sum, terms), pilot.rows.x, Binding::fitted).program;
  return {program, theta_of(*program, best.noise(), best.shape())};
}

void set_mistakes(Specification& specification, const std::vector<Index>& rows) {
  specification.discounted.clear();
  for (const Index row : rows) specification.discounted.push_back({row});
}

/// The pilot has the least and the largest y, so that its response takes all values but those
/// beyond its sound ones.
Eigen::VectorXi ruled_out_by(const Specification& pilot, const Observations& rows) {
  const Vector sound = pilot.sound_values();
  Eigen::VectorXi flags = Eigen::VectorXi::Zero(rows.size());
  for (const Index row :
       where(rows.y.array() < sound.minCoeff() || rows.y.array() > sound.maxCoeff()))
    flags[row] = fault_in_rows(pilot.response, rows.subset({row})).empty() ? 0 : 1;
  return flags;
}

Prepared prepare_tile(const Specification& specification) {
  return prepare(specification,
                 specification.program()->expansion.apply(specification.rows.x.values));
}

SolverNeeds needs_of_tile(const Specification& specification, const Dataset& data) {
  const FitOptions& asked = specification.recipe.options;
  return {.name = asked.solver,
          .neighbors = asked.neighbors,
          .noise_free = lacks_noise(specification, specification.members.front(), data)};
}

}  // namespace

TiledFit::TiledFit(const Model& pilot) : pattern_(pilot.specification()) {
  const auto refuse_if = [](bool unfit, std::string_view what) {
    if (unfit) throw UnsupportedError(fmt::format("a fit in tiles takes no {}", what));
  };
  const FitOptions& options = pattern_.recipe.options;
  refuse_if(!pilot.classes().empty(), "more than two classes");
  refuse_if(has_slopes(pattern_.rows.facts), "observed slopes");
  refuse_if(has_monotone_effects(options), "monotone effects");
  refuse_if(options.objective > Objective::ml, "objective of held-out rows");
  refuse_if(pattern_.program()->has(&Family::is_shared),
            "labels that are quantities of one model; give joint=False");
  pattern_.members = {without_found_steps(pattern_)};
  pattern_.notes = {};
}

Observations TiledFit::rows_of(const Inputs& x, const Targets& y, const RowFacts& facts) const {
  const std::vector<std::string>& known = pattern_.rows.classes;
  Observations rows =
      in_classes(split_targets(pattern_.schema.match_with_gaps(x), y, facts).at(0), known);
  if (rows.classes.size() > known.size()) {
    throw DataError(fmt::format(
        "a fit in tiles takes no more than two classes, and '{}' is a third", rows.classes.back()));
  }
  if (rows.size() < x.rows())
    throw DataError(
        fmt::format("some cells of '{}' are text for no value; drop them", rows.target));
  fill_gaps(rows);
  return rows;
}

Specification TiledFit::of_rows(Observations rows, const Findings& findings,
                                const Vector& theta) const {
  if (findings.levels.size() != rows.size() || findings.is_a_mistake.size() != rows.size() ||
      theta.size() != pattern_.theta().size())
    throw UsageError("these findings, or these values, are of another tile or model");
  Specification specification = pattern_;
  specification.schema.columns = rows.x.columns;
  specification.rows = std::move(rows);
  specification.members.front().theta = theta;
  specification.levels = findings.levels;
  set_mistakes(specification, where(findings.is_a_mistake.array() != 0));
  specification.repeats = repeats_in(specification);
  return specification;
}

// The rounds of revision.cpp, with the noise held as the pilot found it.
Findings TiledFit::examine(Observations rows) const {
  const bool by_level = pattern_.noise_shape.uses(NoiseEffect::of_level);
  Findings found{Vector::Zero(rows.size()), ruled_out_by(pattern_, rows)};
  if (!pattern_.learned.optimizer || (!by_level && !looks_for_blunders(pattern_))) return found;
  const Scale scale(pattern_.response);
  if (by_level) {
    found.levels = (found.is_a_mistake.array() == 0)
                       .select(rows.y, average(pattern_.sound_values()))
                       .unaryExpr([&](double y) { return scale.forward(y); });
  }
  Heat heat(of_rows(std::move(rows), found, pattern_.theta()));
  Specification& specification = heat.specification;
  Trial trial = heat.start_at(pattern_.program(), pattern_.theta(), false);
  const NoiseFit noise{std::pow(pattern_.members.front().noise(), 2), pattern_.noise_shape};
  Witnesses witnesses;
  for (int round = 0; round < policy::most_revisions; ++round, heat.prepare_again()) {
    const LeftOutRows left_out(heat, trial);
    if (!left_out.exist()) break;
    for (Index row = 0; row < specification.rows.size() && by_level; ++row)
      specification.levels[row] = left_out.levels()[heat.prepared.merging.data_row(row)];
    const std::vector<Index> mistakes =
        judge_rows(heat, left_out, left_out.noise_under(noise), witnesses).mistakes;
    if (mistakes == specification.discounted_rows()) break;
    set_mistakes(specification, mistakes);
  }
  found.levels = specification.levels;
  found.is_a_mistake.setZero();
  found.is_a_mistake(specification.discounted_rows()).setOnes();
  return found;
}

Evaluation TiledFit::evaluate(Observations rows, const Findings& findings,
                              const Vector& theta) const {
  const Specification specification = of_rows(std::move(rows), findings, pattern_.theta());
  const Program& program = *specification.program();
  const Problem problem{specification.program(), prepare_tile(specification).data,
                        &specification.likelihood()};
  SolverNeeds needs = needs_of_tile(specification, *problem.data);
  needs.learning = true;
  needs.may_skip_rows = problem.is_gaussian();
  Evidence evidence(problem, choose_solver(problem, needs),
                    specification.recipe.options.objective == Objective::ml);
  // The same neighbours at every θ, or values could not be compared.
  evidence.refresh(pattern_.theta());
  Request request{.curvature = true};
  for (const Parameter& parameter : program.parameters) request.wanted.push_back(!parameter.fixed);
  request.wanted.resize(theta.size(), true);
  Evaluation at;
  least_jitter(
      [&](double jitter) {
        request.jitter = jitter;
        return evidence.settle(theta, jitter) && (at = evidence.evaluate(theta, request)).ok;
      },
      learning_jitter);
  return at;
}

Vector TiledFit::learn(const std::function<std::vector<Evaluation>(const Vector&)>& terms_at,
                       Index rows) const {
  if (!pattern_.learned.optimizer) return pattern_.theta();
  const Trial start = Heat(pattern_).start_at(pattern_.program(), pattern_.theta(), false);
  const ParameterSpace& space = *start.space;
  if (space.size() == 0) return pattern_.theta();
  const auto objective = [&](const Vector& z) {
    const Index size = pattern_.theta().size();
    Evaluation sum{
        .ok = true, .gradient = Vector::Zero(size), .curvature = Matrix::Zero(size, size)};
    for (const Evaluation& term : terms_at(space.to_theta(z))) {
      sum.value += term.value;
      sum.gradient += term.gradient;
      sum.curvature += term.curvature;
    }
    return space.pull_back(sum, z, pattern_.recipe.options.objective == Objective::map);
  };
  const AscentOptions options{.tolerance = last_tolerance(rows),
                              .most_evaluations = policy::most_passes_over_tiles};
  return space.to_theta(
      maximize(objective, start.ascent.z, space.lower(), space.upper(), options).z);
}

Kernel TiledFit::kernel(const Vector& theta) const {
  return Kernel(pattern_.program()->with_values(theta));
}

Matrix TiledFit::predict(Observations rows, const Findings& findings, const Vector& theta,
                         const Inputs& points, const Vector& y_error) const {
  Specification specification = of_rows(std::move(rows), findings, theta);
  Prepared prepared = prepare_tile(specification);
  specification.solver = choose_solver({specification.program(), prepared.data},
                                       needs_of_tile(specification, *prepared.data));
  const auto model = condition_over_gaps(std::move(specification), std::move(prepared));
  Query query = model->query(points);
  query.y_error = y_error;
  const Outlook outlook = model->outlook(query, true);
  const Latent& latent = outlook.latent;
  Matrix answers(points.rows(), answer_width);
  answers << latent.mean, latent.function_variance, latent.observation_variance,
      latent.noise.size() > 0 ? latent.noise : Matrix::Zero(points.rows(), 1),
      outlook.outside.cast<double>();
  return answers;
}

Prediction TiledFit::blend(const Inputs& points, const Eigen::VectorX<Index>& owners,
                           const Vector& weights, const Matrix& answers, const Vector& theta,
                           const PredictOptions& options) const {
  if (owners.size() != answers.rows() || weights.size() != answers.rows() ||
      answers.cols() != answer_width ||
      (owners.array() < 0 || owners.array() >= points.rows()).any())
    throw UsageError("these answers are of other points");
  Matrix sums = Matrix::Zero(points.rows(), answer_width);
  for (Index k = 0; k < owners.size(); ++k) sums.row(owners[k]) += weights[k] * answers.row(k);
  Latent latent{Vector::Ones(1), sums.col(latent_mean), sums.col(of_function),
                sums.col(of_observation)};
  latent.shape = shape_of(*pattern_.program(), theta);
  if (pattern_.likelihood().spread(latent.shape) != 1) latent.noise = sums.col(of_noise);
  const Response& response = pattern_.response;
  Prediction prediction =
      to_prediction(std::move(latent), response, options.level, options.interval,
                    sizes_at(response, options.trials, options.exposure, points));
  prediction.outside = (sums.col(is_outside).array() > 0.5).cast<int>();
  return prediction;
}

}  // namespace kriga
