#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "kernel/expression.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"

namespace kriga::report {
namespace {

std::string card(std::string_view value, std::string_view meaning) {
  return fmt::format("<div><b>{}</b>{}</div>\n", escaped(value), escaped(meaning));
}

std::string with_unit(double value, const std::string& unit, int digits = 3) {
  if (unit == "days") return print_duration(value, digits);
  return unit.empty() ? rounded(value, digits) : rounded(value, digits) + " " + unit;
}

std::string inputs_sentence(const Report& report) {
  if (report.relevance.size() < 3) return "";
  constexpr double most_of_it = 0.8;
  std::vector<std::string> leading;
  double share = 0;
  for (const Relevance& input : report.relevance) {
    if (share >= most_of_it || leading.size() == 4) break;
    leading.push_back(input.input);
    share += input.share;
  }
  const std::string last = leading.back();
  leading.pop_back();
  return leading.empty() ? fmt::format(" The input that matters most is {}.", last)
                         : fmt::format(" The inputs that matter most are {} and {}.",
                                       fmt::join(leading, ", "), last);
}

}  // namespace

std::string headline(const Report& report, const std::vector<std::string>& notes) {
  std::string html;
  std::string words;
  std::string cards = card(counted(report.rows), "rows of data");
  if (const auto& held_out = report.validation) {
    const Scores& scores = held_out->scores;
    words = fmt::format(
        "On rows that it has not seen ({}), the model is typically off by {}, where the plain mean "
        "is off by {}. Its 95% intervals hold {:.0f}% of those rows.",
        held_out->method, rounded(scores.rmse), rounded(held_out->baseline_rmse),
        100 * scores.coverage);
    if (scores.coverage <
        0.95 - std::max(0.05, 2 * std::sqrt(0.95 * 0.05 / static_cast<double>(scores.rows)))) {
      words += " For such rows they are too narrow.";
    }
    cards += card(rounded(scores.rmse), "held-out error (RMS)");
    cards += card(fmt::format("{:.0f}%", 100 * scores.coverage), "inside 95% intervals");
    if (!held_out->beats_baseline) {
      html += "<p class=\"warning\">This model predicts no better than the plain mean.</p>\n";
    }
  }
  const bool logarithmic = report.transform == "log";
  cards += card(rounded(report.noise), logarithmic ? "noise (sd of the log)" : "noise (sd)");
  for (const Trend& trend : report.trends) {
    if (report.trends.size() <= 3) words += " " + trend.text(logarithmic);
  }
  for (const Cycle& cycle : report.cycles) {
    words += fmt::format(" Along {}, it finds a {} cycle with a period of {}.", cycle.input,
                         cycle.kind, with_unit(cycle.period, cycle.unit, 4));
  }
  words += inputs_sentence(report);
  if (logarithmic) {
    words += fmt::format(
        " It works on the logarithm of {}, so its intervals reach further up than down.",
        report.target);
  }
  std::vector<std::string> all_notes = notes;
  all_notes.insert(all_notes.end(), report.notes.begin(), report.notes.end());
  for (std::string& note : all_notes) note.insert(0, "Note: ");
  return fmt::format("{}{}<div class=\"cards\">\n{}</div>\n{}", html, paragraph(words), cards,
                     bullets(all_notes));
}

std::string model_details(const Report& report) {
  constexpr std::size_t most_rows = 200;
  std::vector<std::vector<std::string>> rows = {{"hyperparameter", "value", "95% interval"}};
  for (const Estimate& p : report.parameters) {
    if (rows.size() > most_rows) break;
    // Enough digits to tell the ends of a narrow interval apart, as a period's is.
    const double narrowness = p.learned ? std::abs(p.value) / (p.upper - p.lower) : 1;
    const int digits = narrowness > 1000 ? 6 : narrowness > 100 ? 5 : narrowness > 10 ? 4 : 3;
    rows.push_back({p.name, with_unit(p.value, p.unit, digits),
                    p.learned ? with_unit(p.lower, p.unit, digits) + " to " +
                                    with_unit(p.upper, p.unit, digits)
                              : "fixed"});
  }

  const SolverReport& solver = report.solver;
  std::vector<std::string> facts = {
      fmt::format("Mean: {}. Log marginal likelihood: {}", report.mean,
                  rounded(report.log_marginal_likelihood, 6)),
      fmt::format("Solver: {}, {} ({})", solver.name, solver.exact ? "exact" : "approximate",
                  solver.reason)};
  if (!solver.accuracy.empty()) facts.push_back("Accuracy: " + solver.accuracy);
  if (solver.jitter > 0) facts.push_back("Jitter: " + rounded(solver.jitter) + " of the diagonal");
  if (const auto& optimizer = report.optimizer) {
    facts.push_back(fmt::format("Learning: objective {}; {} ({})", optimizer->objective,
                                optimizer->converged ? "converged" : "did not converge",
                                optimizer->stop));
  }
  return section("The model", fmt::format("<code>{}</code>\n{}{}", escaped(report.kernel),
                                          text_table(rows), bullets(facts)));
}

}  // namespace kriga::report
