#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "assess/formula_text.hpp"
#include "assess/validation.hpp"
#include "data/names.hpp"
#include "kernel/expression.hpp"
#include "kriga/report.hpp"
#include "likelihood/likelihood.hpp"

namespace kriga {
namespace {

std::string quantity(double value, const std::string& unit = {}) {
  if (unit == "days") return print_duration(value, 4);
  return print_value(value, 4) + (unit.empty() ? "" : " " + unit);
}

std::string describe_model(const Report& report) {
  const SolverReport& solver = report.solver;
  std::string text =
      fmt::format("{} from {} ({} row{})\n\n", report.target, list_some(report.inputs, 60),
                  report.rows, report.rows == 1 ? "" : "s");
  for (const char* heading = "observed"; const std::string& sentence : report.observation) {
    text += fmt::format("  {:12}{}\n", std::exchange(heading, ""), sentence);
  }
  if (report.transform != "none") {
    constexpr std::string_view mirrored = "mirrored ";
    text += fmt::format(
        "  scale       {}; the kernel and the noise are on that scale\n",
        report.transform.starts_with(mirrored)
            ? fmt::format("-{}(-{})", report.transform.substr(mirrored.size()), report.target)
            : fmt::format("{}({})", report.transform, report.target));
  }
  if (!report.joint.empty()) {
    text += fmt::format("  joint       {}\n", report.joint);
  } else if (report.likelihood != "categorical") {
    constexpr std::size_t width = 86;
    text += fmt::format("  kernel      {}\n",
                        fmt::join(formula_lines(report.kernel, width), "\n              "));
  }
  text += fmt::format("  mean        {}\n", report.mean);
  if (report.noise > 0 || !likelihood_named(report.likelihood).counts()) {
    text += fmt::format("  noise       {}\n", quantity(report.noise));
  }
  text += fmt::format("  solver      {}, {}{}: {}\n", solver.name,
                      solver.exact ? "exact" : "approximate",
                      solver.device.empty() ? "" : ", on the " + solver.device, solver.reason);
  if (!solver.accuracy.empty()) text += fmt::format("              {}\n", solver.accuracy);
  if (solver.jitter > 0)
    text += fmt::format("  jitter      {:.0e} of each variance\n", solver.jitter);
  text += fmt::format("  likelihood  {:.2f} (log marginal{})\n", report.log_marginal_likelihood,
                      report.solver.exact ? "" : ", approximate");
  if (const auto& optimizer = report.optimizer) {
    text +=
        fmt::format("  learning    {} from {} start{}; {} after {} evaluation{}: {}\n",
                    optimizer->objective, optimizer->starts, optimizer->starts == 1 ? "" : "s",
                    optimizer->converged ? "converged" : "NOT converged", optimizer->evaluations,
                    optimizer->evaluations == 1 ? "" : "s", optimizer->stop);
  }
  return text;
}

std::string describe_estimates(std::string_view heading, const std::vector<Estimate>& estimates) {
  std::size_t width = 0;
  for (const Estimate& estimate : estimates) width = std::max(width, estimate.name.size());
  std::string text;
  for (const Estimate& e : estimates) {
    if (!e.learned) continue;
    text += fmt::format("  {:{}}  {:>11}  ({} to {})\n", e.name, width, quantity(e.value, e.unit),
                        quantity(e.lower, e.unit), quantity(e.upper, e.unit));
  }
  return text.empty() ? text : fmt::format("\n{}, with 95% intervals:\n{}", heading, text);
}

std::string describe_parameters(const Report& report) {
  std::vector<Estimate> shown = report.parameters;
  for (Estimate& estimate : shown) estimate.name = with_label_columns(estimate.name, report.kernel);
  return describe_estimates("Learned", shown) +
         (report.mean == "constant"
              ? ""
              : describe_estimates("The mean's coefficients", report.coefficients));
}

/// The largest, in their order.
std::string describe_steps(const std::vector<Step>& steps) {
  constexpr std::ptrdiff_t most_lines = 12;
  std::string text;
  std::size_t hidden = 0;
  for (const Step& step : steps) {
    const auto is_larger = [&](const Step& one) {
      return std::abs(one.size) > std::abs(step.size);
    };
    if (std::ranges::count_if(steps, is_larger) < most_lines) {
      text += step.text() + "\n";
    } else {
      ++hidden;
    }
  }
  if (hidden == 0) return text;
  return text +
         fmt::format("The JSON summary has {} smaller step{}.\n", hidden, hidden == 1 ? "" : "s");
}

std::string describe_findings(const Report& report) {
  std::string text;
  if (report.variogram) text += report.variogram->text() + "\n";
  for (const Trend& trend : report.trends) text += trend.text() + "\n";
  text += describe_steps(report.steps);
  for (const Cycle& cycle : report.cycles) text += cycle.text() + "\n";
  std::vector<std::string> important;
  std::vector<std::string> others;
  for (const Relevance& input : report.relevance) {
    if (input.idle) {
      others.push_back(input.input);
    } else {
      important.push_back(input.share < 0.005
                              ? input.input + " under 1%"
                              : fmt::format("{} {:.0f}%", input.input, 100 * input.share));
    }
  }
  if (!important.empty()) text += "Inputs that matter: " + list_some(important, 20) + ".\n";
  if (!others.empty()) text += "Little or no effect: " + list_some(others) + ".\n";
  return text.empty() ? text : "\n" + text;
}

std::string describe_rows(std::string_view heading, const std::vector<Misfit>& misfits) {
  constexpr std::size_t most_lines = 100;
  std::string text(misfits.empty() ? "" : heading);
  for (const Misfit& misfit : std::span(misfits).first(std::min(misfits.size(), most_lines))) {
    if (!misfit.label.empty()) {
      text += fmt::format("  {}: '{}', which had a probability of {}\n", misfit.row, misfit.label,
                          print_value(misfit.predicted, 2));
      continue;
    }
    int digits = 6;  // And more until the two differ.
    while (digits < 15 && std::abs(misfit.observed - misfit.predicted) <
                              std::abs(misfit.observed) * std::pow(0.1, digits - 2))
      ++digits;
    text += fmt::format(
        "  {}: observed {}{}, expected {} ({} sd {})\n", misfit.row,
        misfit.limit.empty() ? "" : misfit.limit + " ", print_value(misfit.observed, digits),
        print_value(misfit.predicted, digits),
        std::abs(misfit.z) < 1000 ? fmt::format("{:.1f}", std::abs(misfit.z)) : "over 1000",
        misfit.z > 0 ? "above" : "below");
  }
  if (misfits.size() <= most_lines) return text;
  return text +
         fmt::format("  and {} more, which the JSON summary names\n", misfits.size() - most_lines);
}

std::string describe_scores(const Validation& validation) {
  const Scores& scores = validation.scores;
  const std::string covered =
      tells_coverage(scores) ? fmt::format("; 95% intervals cover {:.0f}%", 100 * scores.coverage)
                             : "";
  if (!validation.baseline_nll) {
    return fmt::format("RMSE {}, where the plain mean has {}{}", quantity(scores.rmse),
                       quantity(validation.baseline_rmse), covered);
  }
  return fmt::format(
      "log loss {}, where {} {}; {}", quantity(scores.nll),
      scores.accuracy ? "the classes' plain shares have" : "one distribution for all rows has",
      quantity(*validation.baseline_nll),
      scores.accuracy ? fmt::format("{:.1f}% are in the likeliest class", 100 * *scores.accuracy)
                      : fmt::format("RMSE {}{}", quantity(scores.rmse), covered));
}

std::string describe_validation(const Report& report) {
  if (!report.validation) return {};
  const Validation& validation = *report.validation;
  std::string text = fmt::format("\nHeld out ({}{}{}): {}.\n", validation.method,
                                 validation.relearned ? ", hyperparameters relearned" : "",
                                 report.discounted.empty() ? "" : ", without the discounted rows",
                                 describe_scores(validation));
  if (!validation.beats_baseline) {
    text += fmt::format(
        "The model is no better than the plain mean{}{}.\n",
        validation.method.starts_with("forward") ? " at forecasting that far ahead" : "",
        validation.scores.rmse < 0.97 * validation.baseline_rmse
            ? ", beyond what chance can give with so few rows"
            : "");
  }
  if (const std::optional<Validation>& by_place = report.place_validation)
    text += fmt::format("Held out ({}): {}.\n", by_place->method, describe_scores(*by_place));
  return text + describe_rows("Worst-fitting rows:\n", report.worst_rows);
}

}  // namespace

bool Report::is_logarithmic() const {
  return transform == "log" || likelihood_named(likelihood).traits.link == Link::log;
}

std::string Report::text() const {
  std::string all =
      describe_model(*this) + describe_parameters(*this) + describe_findings(*this) +
      describe_rows("\nDiscounted as mistakes, since no other row bears them out:\n", discounted) +
      describe_validation(*this);
  if (!notes.empty()) all += "\n";
  for (const std::string& note : notes) all += "Note: " + note + ".\n";
  return all;
}

}  // namespace kriga
