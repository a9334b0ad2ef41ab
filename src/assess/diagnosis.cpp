#include "assess/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/cycles.hpp"
#include "assess/joint_text.hpp"
#include "assess/observation_text.hpp"
#include "assess/steps.hpp"
#include "assess/trends.hpp"
#include "assess/validation.hpp"
#include "assess/variogram.hpp"
#include "kriga/error.hpp"
#include "learn/parameter_space.hpp"
#include "model/joint.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

std::vector<Estimate> all_parameters(const Specification& specification) {
  const Program& program = *specification.program();
  const std::vector<Estimate>& learned = specification.learned.parameters;
  const Vector values = program.stated_values(specification.theta());
  std::vector<Estimate> estimates;
  for (const std::string& name : parameter_names(program, specification.likelihood())) {
    const Index p = std::ssize(estimates);
    const double value = values[p];
    const auto found = std::ranges::find(learned, name, &Estimate::name);
    Estimate estimate =
        found != learned.end() ? *found : Estimate{name, value, false, value, value};
    estimate.value = value;
    if (p < program.parameter_count()) estimate.unit = program.parameters[p].unit;
    estimates.push_back(std::move(estimate));
  }
  return estimates;
}

/// `error` is the held-out RMSE on the modelled scale.
std::vector<Relevance> relevance_of_inputs(const Model& model, double error) {
  const Inputs& training = model.specification().rows.x;
  const Index width = training.values.cols();
  if (width < 2 || training.rows() < 2) return {};
  const Index affordable =
      std::clamp<Index>(affordable_rows(model) / width, 30, width > 20 ? 100 : 300);
  const Index count = std::min(training.rows(), affordable);
  std::vector<Index> rows = Random(0).permutation(training.rows());
  rows.resize(count);
  const Inputs sample = select_rows(training, rows);
  const auto mean_at = [&, functions = model.functions()](const Inputs& x) {
    Matrix means(count, functions.size());
    for (Index k = 0; k < means.cols(); ++k) {
      const Query query = functions[k]->query(x);
      means.col(k) = functions[k]->conditioned().predict(query.rows, false).mean + query.known_mean;
    }
    return means;
  };
  const Matrix unchanged = mean_at(sample);
  std::vector<Relevance> result;
  double total = 0;
  for (Index j = 0; j < width; ++j) {
    Inputs shuffled = sample;  // The sample is in random order, so a rotation shuffles it.
    std::rotate(&shuffled.values(0, j), &shuffled.values(1, j), &shuffled.values(0, j) + count);
    result.push_back({training.columns[j].name, (mean_at(shuffled) - unchanged).squaredNorm()});
    total += result.back().share;
  }
  if (!(total > 0)) return {};
  for (Relevance& input : result) {
    // A shuffle moves the mean by the difference of two values of the input's effect.
    const double effect = std::sqrt(input.share / static_cast<double>(2 * count));
    input.share /= total;
    input.idle = input.share < 0.005 && !(effect > error);
  }
  std::ranges::stable_sort(result, std::greater(), &Relevance::share);
  return result;
}

Misfit misfit_of(std::string name, const Prediction& p, Index point, double observed, double z,
                 const RowFacts& facts) {
  const int side = side_of(facts, point);
  if (p.label.empty()) {
    return {std::move(name),          observed, p.mean[point],
            std::clamp(z, -1e9, 1e9), "",       side < 0 ? "at most" : side > 0 ? "at least" : ""};
  }
  const auto position = static_cast<Index>(observed);
  return {std::move(name), observed, p.probability(point, position), z,
          p.response.classes[position]};
}

/// They have no say, so that the model's own prediction is one without them.
std::vector<Misfit> discounted_misfits(const Model& model) {
  const Specification& specification = model.specification();
  if (specification.discounted.empty()) return {};
  const Observations rows = specification.rows.subset(specification.discounted_rows());
  const Prediction p = model.predict(rows.given_inputs(), {.y_error = rows.facts.y_error,
                                                           .trials = rows.facts.trials,
                                                           .exposure = rows.facts.exposure});
  // A value that the model rules out has no surprise of its own.
  const Vector z = (rows.y - p.mean).cwiseQuotient(p.sd_y);
  std::vector<Misfit> all;
  for (Index k = 0; k < rows.size(); ++k)
    all.push_back(misfit_of(specification.discounted[k].name, p, k, rows.y[k], z[k], rows.facts));
  return all;
}

/// Returns the leave-one-out RMSE on the modelled scale, or infinity where there is none.
double add_held_out(const Model& model, Report& report) {
  constexpr double unknown = std::numeric_limits<double>::infinity();
  const Observations& rows = model.specification().rows;
  if (model.data().size() < 3 || spread(rows.y) == 0) return unknown;
  try {
    const HeldOut loo = cross_validate(model, {}, affordable_rows(model));
    const Vector z = surprises(loo.prediction, loo.observed, loo.facts);
    for (const Index k : sorted_order(-z.cwiseAbs())) {
      if (report.worst_rows.size() == 3 || !(std::abs(z[k]) > 0)) break;
      report.worst_rows.push_back(misfit_of(row_name(rows.x, loo.rows[k]), loo.prediction, k,
                                            loo.observed[k], z[k], loo.facts));
    }
    report.validation = validate(model, loo);
    report.place_validation = validate_by_station(model, loo);
    if (report.validation->method.starts_with("clusters") && !loo.scores.accuracy) {
      report.notes.push_back(fmt::format(
          "the rows lie in clusters, so the held-out error is that at new places; close beside a "
          "row it is nearer {}",
          print_value(loo.scores.rmse, 4)));
    }
    if (loo.scores.rows >= 30 && loo.scores.coverage < 0.75) {
      report.notes.emplace_back(
          "the intervals are far too narrow for these rows: the kernel or its values do not suit "
          "them");
    }
    return std::sqrt(z.cwiseProduct(loo.prediction.scale).cwiseAbs2().mean());
  } catch (const DataError& error) {
    report.notes.push_back(std::string("no held-out scores: ") + error.what());
    return unknown;
  }
}

/// With `keep_inputs` a constant is an input too, though no term of the kernel can use it yet.
std::vector<std::string> input_names(const Specification& specification) {
  const Schema& schema = specification.schema;
  const bool all = specification.recipe.options.keep_inputs;
  return names_of(all ? schema.requiring(names_of(schema.optional)).columns : schema.columns);
}

}  // namespace

Report outline(const Model& model) {
  const Specification& specification = model.specification();
  const Response& response = specification.response;
  return {.target = specification.rows.target,
          .rows = specification.rows.size(),
          .inputs = input_names(specification),
          .kernel = print_formula(*model.kernel().root(), 4),
          .mean = specification.recipe.gp.mean.name(),
          .transform =
              (response.mirrored ? "mirrored " : "") + std::string(name_of(response.transform)),
          .noise = specification.members.front().noise(),
          .log_marginal_likelihood = model.log_marginal_likelihood(),
          .solver = report_of(specification.solver, model.conditioned()),
          .optimizer = specification.learned.optimizer,
          .likelihood = response.likelihood,
          .observation = describe_observation(model),
          .discounted = discounted_misfits(model),
          .joint = describe_joint(model)};
}

Report carried_over(const Model& earlier, const Model& model) {
  constexpr std::string_view stale =
      "rows have been added since the held-out scores and trends were found";
  Report report = earlier.report(diagnose);
  Report now = outline(model);
  if (now.solver.accuracy.empty()) now.solver.accuracy = report.solver.accuracy;
  report.rows = now.rows;
  report.log_marginal_likelihood = now.log_marginal_likelihood;
  report.solver = std::move(now.solver);
  report.observation = std::move(now.observation);
  report.discounted = std::move(now.discounted);
  report.coefficients = estimate_coefficients(model);
  for (const Note& note : earlier.specification().notes) std::erase(report.notes, note.text);
  for (const Note& note : model.specification().notes) report.notes.push_back(note.text);
  if (std::ranges::none_of(report.notes, [&](const auto& note) { return note.starts_with(stale); }))
    report.notes.push_back(
        fmt::format("{}, on the first {}", stale, earlier.specification().rows.size()));
  return report;
}

Report diagnose(const Model& model) {
  const Specification& specification = model.specification();
  Report report = outline(model);
  if (is_one_of_many(model)) {
    add_held_out(model, report);
    for (const Note& note : specification.notes) report.notes.push_back(note.text);
    return report;
  }
  if (model.classes().empty()) {
    report.parameters = all_parameters(specification);
    report.coefficients = estimate_coefficients(model);
    report.variogram = variogram_of(model);
  }
  // Quantities of different kinds have no one trend.
  if (model.classes().empty() && specification.program()->mixed_column() < 0) {
    const Changes changes(model);
    report.trends = find_trends(changes, report.coefficients);
    report.steps = measure_steps(changes);
    report.cycles = find_cycles(changes);
    report.notes = qualify_trends(changes, report.trends);
  }
  for (const Note& note : specification.notes) report.notes.push_back(note.text);
  report.relevance = relevance_of_inputs(model, add_held_out(model, report));
  return report;
}

}  // namespace kriga
