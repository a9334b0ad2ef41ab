#include "kriga/gp.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernel/random_function.hpp"
#include "kriga/error.hpp"
#include "model/gaps.hpp"
#include "model/given.hpp"
#include "model/lines.hpp"
#include "model/response.hpp"
#include "model/sampling.hpp"

namespace kriga {
namespace {

struct AsGiven {
  Specification specification;
  Prepared prepared;
};

FitOptions as_fit_options(const ConditionOptions& options) {
  return {.y_error_name = options.y_error_name,
          .solver = options.solver,
          .neighbors = options.neighbors,
          .transform = std::max(options.transform, Transform::none),
          .likelihood = options.likelihood,
          .shape = options.shape,
          .y_range = options.y_range,
          .increasing = options.increasing,
          .decreasing = options.decreasing};
}

/// One function's model at the hyperparameters as given, short of conditioning.
AsGiven as_given(const GP& gp, Schema schema, Observations rows, const ConditionOptions& options) {
  Recipe recipe{gp, as_fit_options(options)};
  check_options(gp, recipe.options);
  check_place(rows.x.columns);
  if (rows.size() == 0) throw DataError(fmt::format("'{}' has no values", rows.target));
  monotone_effects(recipe.options, rows.x.columns);
  Response response = given_response(recipe.options, rows);
  const Likelihood& likelihood = likelihood_named(response.likelihood);
  BoundKernel bound =
      bind_kernel(*kernel_or_default(gp, rows.x).root(), rows.x, Binding::conditioned);
  if (gp.noise_form == NoiseForm::varying)
    throw UsageError("a noise that varies must be learned: use fit");
  if (!gp.noise && !likelihood.counts() && rows.facts.y_error.size() == 0 &&
      !bound.program->has(&Family::is_white)) {
    throw UsageError(
        "without learning, the noise must be given: an sd, or 0 for exact values; error bars or a "
        "white term may stand for it");
  }
  if (!options.shape && &likelihood == &negative_binomial_likelihood()) {
    throw UsageError("without learning, a negative binomial's shape must be given");
  }
  const double noise = gp.noise.value_or(0);
  // Slopes are taken as exact.
  const Likelihood::Traits& traits = likelihood.traits;
  const Vector theta = theta_of(
      *bound.program, noise,
      options.shape.value_or(has_slopes(rows.facts) ? sloped_likelihood().traits.least_shape
                                                    : traits.usual_shape));
  Specification specification{.schema = std::move(schema),
                              .rows = std::move(rows),
                              .recipe = std::move(recipe),
                              .members = {{bound.program, theta}},
                              .response = std::move(response)};
  if (is_noise_free(specification, noise)) specification.repeats = Repeats::noise_free;
  Prepared prepared = prepare(specification, std::move(bound.x));
  const bool noise_free = lacks_noise(specification, specification.members.front(), *prepared.data);
  specification.solver =
      choose_solver({bound.program, prepared.data}, {.name = options.solver,
                                                     .neighbors = options.neighbors,
                                                     .noise_free = noise_free,
                                                     .is_main = true});
  return {std::move(specification), std::move(prepared)};
}

LikelihoodGradient likelihood(const GP& gp, Inputs x, Vector y, const ConditionOptions& options,
                              bool with_gradient) {
  refuse_by_size(options.solver, x.rows());
  if (options.likelihood == "categorical") {
    throw UnsupportedError("classes are several models; condition on them, and ask the posterior");
  }
  auto [specification, prepared] = as_given(
      gp, {}, only_target(checked(std::move(x)), std::move(y), facts_in(options)), options);
  const double jacobian = log_jacobian(specification, prepared);
  const Likelihood& law = specification.likelihood();
  specification.rows = {};  // For a linear-time solver, fresh memory costs as much as the work.
  const Program& program = *specification.program();
  const std::vector<std::string> names = parameter_names(program, law);
  Request request;
  if (with_gradient) {
    for (const Parameter& parameter : program.parameters)
      request.wanted.push_back(!parameter.fixed);
    request.wanted.resize(names.size(), true);
  }
  Evidence evidence({specification.program(), prepared.data, &law}, specification.solver);
  Evaluation evaluation;
  least_jitter([&, &theta = specification.theta()](double jitter) {
    request.jitter = jitter;
    if (!evidence.settle(theta, jitter)) return false;
    evaluation = evidence.evaluate(theta, request);
    return evaluation.ok && evaluation.gradient.allFinite();
  });

  LikelihoodGradient result{.value = evaluation.value - jacobian, .gradient = {}};
  for (Index p = 0; p < std::ssize(request.wanted); ++p) {
    if (request.wanted[p]) result.gradient.emplace_back(names[p], evaluation.gradient[p]);
  }
  return result;
}

}  // namespace

Posterior GP::condition(const Inputs& x, const Targets& y, const ConditionOptions& options) const {
  refuse_by_size(options.solver, x.rows());
  std::vector<Observations> targets = split_targets(checked_with_gaps(x), y, facts_in(options));
  refuse_empty_columns(x);
  const Schema schema = schema_of(x);
  return for_each_target(*this, std::move(targets), [&](Observations rows) {
    std::vector<Note> notes;
    for (const auto& note :
         {note_on_unobserved(x, y), leave_out_unplaced(rows, schema.positions)}) {
      if (note) notes.push_back(*note);
    }
    fill_gaps(rows);
    rows = with_classes_settled(std::move(rows), options.likelihood);
    if (rows.size() > 0) require_information(given_response(as_fit_options(options), rows), rows);
    return for_each_class(std::move(rows), [&](Observations own, Index /*position*/) {
      AsGiven given = as_given(*this, schema, std::move(own), options);
      given.specification.notes = notes;
      return condition_over_gaps(std::move(given.specification), std::move(given.prepared));
    });
  });
}

double GP::log_marginal_likelihood(Inputs x, Vector y, const ConditionOptions& options) const {
  return likelihood(*this, std::move(x), std::move(y), options, false).value;
}

LikelihoodGradient GP::log_marginal_likelihood_gradient(Inputs x, Vector y,
                                                        const ConditionOptions& options) const {
  return likelihood(*this, std::move(x), std::move(y), options, true);
}

Matrix GP::sample(const Inputs& x, const SampleOptions& options) const {
  check_draws(options.n, x.rows());
  check_noise(noise);
  const Inputs points = checked(x);
  if (x.rows() == 0) return Matrix(options.n, 0);
  const BoundKernel bound =
      bind_kernel(*kernel_or_default(*this, points).root(), points, Binding::prior);
  const Hyperparameters at{bound.program, theta_of(*bound.program, noise.value_or(0))};
  return (sample_prior(at, bound.x, options).colwise() + known_mean(mean, points.values))
      .transpose();
}

SampledFunctions GP::sample_functions(Index n, std::uint64_t seed) const {
  check_draws(n, 0);
  // The first points settle the columns and whatever the kernel takes from them.
  struct First {
    Schema schema;
    std::shared_ptr<const Program> program;
    Vector origin;
  };
  return [gp = *this, n, seed, first = std::make_shared<Lazy<First>>()](const Inputs& x) {
    check_draws(n, x.rows());
    if (x.rows() == 0) return Matrix(n, 0);
    const auto& [schema, program, origin] = first->get([&] {
      const Inputs points = checked(x);
      const BoundKernel bound =
          bind_kernel(*kernel_or_default(gp, points).root(), points, Binding::prior);
      return First{schema_of(x), bound.program, Vector::Zero(bound.x.cols())};
    });
    const Matrix values = schema.match(x).values;
    const TileProgram tiles(program, program->given_values());
    const Matrix draws =
        draw_prior_functions(tiles, program->expansion.apply(values), origin, n, seed);
    return Matrix((draws.colwise() + known_mean(gp.mean, values)).transpose());
  };
}

}  // namespace kriga
