#include "assess/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "assess/comparison.hpp"
#include "assess/cross_validation.hpp"
#include "assess/trends.hpp"
#include "kriga/error.hpp"
#include "learn/parameter_space.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

std::vector<Estimate> all_parameters(const Specification& specification) {
  const Program& program = *specification.program();
  const std::vector<Estimate>& learned = specification.learned.parameters;
  std::vector<Estimate> estimates;
  for (const std::string& name : parameter_names(program)) {
    const Index p = std::ssize(estimates);
    const double value = specification.theta()[p];
    const auto found = std::ranges::find(learned, name, &Estimate::name);
    Estimate estimate =
        found != learned.end() ? *found : Estimate{name, value, false, value, value};
    estimate.value = value;
    if (p < program.parameter_count()) estimate.unit = program.parameters[p].unit;
    estimates.push_back(std::move(estimate));
  }
  return estimates;
}

std::vector<Cycle> cycles_in(const Specification& specification) {
  const Program& program = *specification.program();
  std::vector<Cycle> cycles;
  for (const Summand& summand : program.summands()) {
    const std::vector<Index> leaves = program.leaves_under(summand.node);
    const auto with = [&](Trait trait) {
      return std::ranges::any_of(leaves,
                                 [&](Index leaf) { return program.leaves[leaf].family->*trait; });
    };
    const char* kind = with(&Family::is_local)   ? "drifting"
                       : with(&Family::is_trend) ? "growing"
                                                 : "steady";
    for (const Index leaf : leaves) {
      for (const Axis& axis : program.leaves[leaf].axes) {
        if (axis.period < 0) continue;
        cycles.push_back({axis.name, specification.theta()[axis.period],
                          program.parameters[axis.period].unit, kind});
      }
    }
  }
  return cycles;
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
  const auto mean_at = [&](const Inputs& x) -> Vector {
    const Query query = model.query(x);
    return model.conditioned().predict(query.rows, false).mean + query.known_mean;
  };
  const Vector unchanged = mean_at(sample);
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

/// On the modelled scale.
Vector residuals_of(const Model& model, const CrossValidation& loo) {
  const Vector values =
      modelled_values(model.specification().rows, model.specification().transform);
  return take_rows(values, loo.rows) - loo.prediction.location;
}

std::vector<Misfit> worst_rows(const Model& model, const CrossValidation& loo) {
  const Observations& rows = model.specification().rows;
  const Vector z = residuals_of(model, loo).cwiseQuotient(loo.prediction.scale);
  std::vector<Misfit> worst;
  for (const Index k : sorted_order(-z.cwiseAbs())) {
    if (worst.size() == 3 || !(std::abs(z[k]) > 0)) break;
    worst.push_back({row_name(rows.x, loo.rows[k]), loo.observed[k], loo.prediction.mean[k], z[k]});
  }
  return worst;
}

/// The model beats the mean if its squared errors are smaller by more than chance would make them.
/// The held-out rows had a say in the hyperparameters: on pure noise each learned one gains about 1
/// in log density, and seldom 2.
Validation against_mean(const Model& model, const CrossValidation& held_out,
                        const Vector& plain_mean, std::string method) {
  const Vector plain_errors = (held_out.observed - plain_mean).cwiseAbs2();
  const Vector errors = (held_out.observed - held_out.prediction.mean).cwiseAbs2();
  const double baseline = std::sqrt(plain_errors.mean());
  const double log_gain =
      static_cast<double>(model.data().size()) * std::log(baseline / held_out.scores.rmse);
  const auto learned = static_cast<double>(
      std::ranges::count(model.specification().learned.parameters, true, &Estimate::learned));
  return {.method = std::move(method),
          .scores = held_out.scores,
          .baseline_rmse = baseline,
          .beats_baseline = clearly_less({errors}, {plain_errors}) && log_gain > 2 * learned};
}

Validation validate(const Model& model, const CrossValidation& loo) {
  const Observations& rows = model.specification().rows;
  const std::optional<CvOptions> stricter = stricter_folds(model);
  const double center = average(rows.y);
  const Index most = affordable_rows(model);
  const std::string sampled = model.data().size() > most ? ", on a sample of rows" : "";
  if (!stricter) {
    const auto others = static_cast<double>(rows.size() - 1);
    return against_mean(model, loo, center - (loo.observed.array() - center) / others,
                        "leave-one-out" + sampled);
  }
  if (!stricter->forward) {
    const CrossValidation by_site = cross_validate(model, *stricter, most);
    Vector sums = Vector::Zero(std::ranges::max(stricter->groups) + 1);
    Vector others = Vector::Constant(sums.size(), static_cast<double>(rows.size()));
    for (Index i = 0; i < rows.size(); ++i) {
      sums[stricter->groups[i]] += rows.y[i] - center;
      others[stricter->groups[i]] -= 1;
    }
    const Vector means =
        take_rows(Vector(center - sums.cwiseQuotient(others).array()), stricter->groups);
    return against_mean(model, by_site, take_rows(means, by_site.rows),
                        "repeats together" + sampled);
  }
  const CrossValidation forward = cross_validate(model, *stricter, most);
  const Vector times = rows.x.values.col(find_time_column(rows.x.columns));
  Vector starts = Vector::Constant(std::ranges::max(forward.fold) + 1, times.maxCoeff());
  for (std::size_t k = 0; k < forward.rows.size(); ++k) {
    starts[forward.fold[k]] = std::min(starts[forward.fold[k]], times[forward.rows[k]]);
  }
  const Vector means = starts.unaryExpr([&](double start) {
    const auto earlier = times.array() < start;
    return center +
           earlier.select(rows.y.array() - center, 0).sum() / static_cast<double>(earlier.count());
  });
  return against_mean(model, forward, take_rows(means, forward.fold), "forward in time" + sampled);
}

/// Returns the leave-one-out RMSE on the modelled scale, or infinity where there is none.
double add_held_out(const Model& model, Report& report) {
  constexpr double unknown = std::numeric_limits<double>::infinity();
  if (model.data().size() < 3 || spread(model.specification().rows.y) == 0) return unknown;
  try {
    const CrossValidation loo = cross_validate(model, {}, affordable_rows(model));
    report.worst_rows = worst_rows(model, loo);
    report.validation = validate(model, loo);
    if (loo.scores.rows >= 30 && loo.scores.coverage < 0.75) {
      report.notes.emplace_back(
          "the intervals are far too narrow for these rows: the kernel or its values do not suit "
          "them");
    }
    return std::sqrt(residuals_of(model, loo).cwiseAbs2().mean());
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

Report diagnose(const Model& model) {
  const Specification& specification = model.specification();
  Report report{.target = specification.rows.target,
                .rows = specification.rows.size(),
                .inputs = input_names(specification),
                .kernel = print_formula(*model.kernel().root(), 4),
                .mean = specification.recipe.gp.mean.name(),
                .transform = std::string(name_of(specification.transform)),
                .noise = likelihood_at(specification.theta()).noise(),
                .log_marginal_likelihood = model.log_marginal_likelihood(),
                .solver = report_of(specification.solver, model.conditioned()),
                .optimizer = specification.learned.optimizer,
                .parameters = all_parameters(specification),
                .coefficients = estimate_coefficients(model),
                .trends = {},
                .cycles = cycles_in(specification),
                .relevance = {},
                .validation = {},
                .worst_rows = {},
                .notes = {}};
  report.trends = find_trends(model, report.coefficients);
  for (const Note& note : specification.notes) report.notes.push_back(note.text);
  report.relevance = relevance_of_inputs(model, add_held_out(model, report));
  return report;
}

}  // namespace kriga
