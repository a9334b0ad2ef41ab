// What a colleague would want to check, and a client need not open.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/formula_text.hpp"
#include "kernel/expression.hpp"
#include "likelihood/likelihood.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

std::string with_unit(double value, const std::string& unit, int digits = 3) {
  if (unit == "days") return print_duration(value, digits);
  return unit.empty() ? rounded(value, digits) : rounded(value, digits) + " " + unit;
}

std::string parameter_table(const Report& report) {
  constexpr std::size_t most_rows = 200;
  std::vector<std::vector<std::string>> rows = {{"hyperparameter", "value", "95% interval"}};
  for (const Estimate& p : report.parameters) {
    if (rows.size() > most_rows) break;
    if (p.name == "noise" && p.value == 0 && likelihood_named(report.likelihood).counts()) continue;
    // Enough digits to tell the ends of a narrow interval apart, as a period's is.
    const double narrowness = p.learned ? std::abs(p.value) / (p.upper - p.lower) : 1;
    const int digits = narrowness > 1000 ? 6 : narrowness > 100 ? 5 : narrowness > 10 ? 4 : 3;
    rows.push_back({with_label_columns(p.name, report.kernel), with_unit(p.value, p.unit, digits),
                    p.learned ? with_unit(p.lower, p.unit, digits) + " to " +
                                    with_unit(p.upper, p.unit, digits)
                              : "fixed"});
  }
  return text_table(rows);
}

/// Decimals of over seven digits, such as a formula's centres, are cut to that many.
std::string with_short_numbers(std::string_view text) {
  constexpr std::string_view numeral = "0123456789.";
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of(numeral, at), text.size());
    const std::string word(text.substr(at, std::max<std::size_t>(end - at, 1)));
    const bool is_long =
        word.size() > 8 && std::ranges::count(word, '.') == 1 && word.back() != '.';
    result += is_long ? value_text({}, std::strtod(word.c_str(), nullptr)) : word;
    at += word.size();
  }
  return result;
}

std::string formula_html(const std::string& text) {
  return fmt::format("<code>{}</code>\n", escaped(with_short_numbers(text)));
}

std::string kernels_html(const Posterior& model) {
  if (model.classes().size() <= 2)
    return formula_html(model.report().kernel) + parameter_table(model.report());
  std::string html = paragraph("Each class against the rest:");
  for (const WeightedPosterior& one : model.members()) {
    html += formula_html(one.posterior.classes().back() + ": " +
                         print_formula(*one.posterior.kernel().root(), 4));
  }
  return html;
}

std::string validation_fact(const Validation& held_out) {
  const Scores& scores = held_out.scores;
  return fmt::format(
      "Held out ({}): {}log loss {}{}", held_out.method,
      scores.accuracy ? "" : "RMSE " + rounded(scores.rmse, 4) + ", ", rounded(scores.nll, 4),
      held_out.baseline_nll
          ? ", where one distribution for all rows has " + rounded(*held_out.baseline_nll, 4)
          : "");
}

std::vector<std::string> fit_facts(const Posterior& model) {
  const Report& report = model.report();
  const SolverReport& solver = report.solver;
  std::vector<std::string> facts;
  if (const std::string scale = scale_words(model.response()); !scale.empty())
    facts.push_back(fmt::format("The kernel and the noise are on the {} scale", scale));
  for (const std::string& sentence : report.observation) {
    // Each class's kernel is given already.
    if (!sentence.starts_with('\'') || model.classes().size() <= 2)
      facts.push_back("Observed: " + sentence);
  }
  if (report.validation) facts.push_back(validation_fact(*report.validation));
  facts.push_back(fmt::format("Mean: {}. Log marginal likelihood: {}", report.mean,
                              rounded(report.log_marginal_likelihood, 6)));
  facts.push_back(fmt::format("Solver: {}, {} ({})", solver.name,
                              solver.exact ? "exact" : "approximate", solver.reason));
  if (!solver.device.empty()) facts.push_back("GPU: " + solver.device);
  if (!solver.accuracy.empty()) facts.push_back("Accuracy: " + solver.accuracy);
  if (solver.jitter > 0) facts.push_back("Jitter: " + rounded(solver.jitter) + " of the diagonal");
  if (const auto& optimizer = report.optimizer) {
    facts.push_back(fmt::format("Learning: objective {}; {} ({})", optimizer->objective,
                                optimizer->converged ? "converged" : "did not converge",
                                optimizer->stop));
  }
  for (const auto* notes : {&model.provenance().notes, &report.notes}) {
    for (const std::string& note : *notes) facts.push_back("Note: " + note);
  }
  for (std::string& fact : facts) fact = with_short_numbers(fact);
  return facts;
}

}  // namespace

std::string technical_section(const Posterior& model, std::string_view components_html) {
  return folded_away("Technical details",
                     section("The model", paragraph("Gaussian-process regression, or kriging.") +
                                              kernels_html(model) + bullets(fit_facts(model))) +
                         std::string(components_html));
}

}  // namespace kriga::report
