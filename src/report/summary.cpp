#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "assess/formula_text.hpp"
#include "assess/validation.hpp"
#include "kernel/expression.hpp"
#include "likelihood/likelihood.hpp"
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

std::string skew_sentence(const Response& response, const std::string& target) {
  if (response.transform != Transform::log && response.transform != Transform::sqrt) return "";
  return fmt::format(" It works on the {} of {}{}, so its intervals reach further {}.",
                     response.transform == Transform::log ? "logarithm" : "square root",
                     response.mirrored ? "−" : "", target,
                     response.mirrored ? "down than up" : "up than down");
}

struct Verdict {
  std::string words;
  std::string cards;
};

Verdict verdict_on_classes(const Validation& held_out, double accuracy) {
  const double loss = held_out.scores.nll;
  const std::string share = fmt::format("{:.0f}%", 100 * accuracy);
  const std::string beside = held_out.baseline_nll
                                 ? fmt::format(", where the classes' plain shares have {}",
                                               rounded(*held_out.baseline_nll))
                                 : "";
  return {fmt::format("Of rows that it has not seen ({}), the model puts {} in the right class. "
                      "Its log loss is {}{}.",
                      held_out.method, share, rounded(loss), beside),
          card(share, "held-out accuracy") + card(rounded(loss), "held-out log loss")};
}

Verdict verdict_on(const Validation& held_out) {
  const Scores& scores = held_out.scores;
  if (scores.accuracy) return verdict_on_classes(held_out, *scores.accuracy);
  const std::string share = fmt::format("{:.0f}%", 100 * scores.coverage);
  const std::string comparison =
      held_out.baseline_nll
          ? fmt::format(
                "the model's log loss is {}, where one distribution for all rows has {}, and it is "
                "typically off by {}",
                rounded(scores.nll, 4), rounded(*held_out.baseline_nll, 4), rounded(scores.rmse))
          : fmt::format("the model is typically off by {}, where the plain mean is off by {}",
                        rounded(scores.rmse), rounded(held_out.baseline_rmse));
  std::string words =
      fmt::format("On rows that it has not seen ({}), {}.", held_out.method, comparison);
  const std::string cards =
      (held_out.baseline_nll ? card(rounded(scores.nll), "held-out log loss") : "") +
      card(rounded(scores.rmse), "held-out error (RMS)");
  if (!tells_coverage(scores)) return {words, cards};
  words += fmt::format(" Its 95% intervals hold {} of those rows.", share);
  if (scores.coverage <
      0.95 - std::max(0.05, 2 * std::sqrt(0.95 * 0.05 / static_cast<double>(scores.rows)))) {
    words += " For such rows they are too narrow.";
  }
  return {words, cards + card(share, "inside 95% intervals")};
}

}  // namespace

std::string scale_words(const Response& response) {
  const std::string& likelihood = response.likelihood;
  if (likelihood == "binomial" || likelihood == "categorical") return "probit";
  if (likelihood == "poisson" || likelihood == "negative_binomial") return "log";
  if (response.transform == Transform::none) return "";
  return fmt::format(
      "{}{}", response.mirrored ? "mirrored " : "",
      response.transform == Transform::sqrt ? "square-root" : name_of(response.transform));
}

std::string headline(const Posterior& model, const std::vector<std::string>& notes) {
  const Report& report = model.report();
  const auto& held_out = report.validation;
  auto [words, cards] = held_out ? verdict_on(*held_out) : Verdict();
  cards.insert(0, card(counted(report.rows), "rows of data"));
  std::string html;
  if (held_out && !held_out->beats_baseline) {
    html =
        fmt::format("<p class=\"warning\">This model predicts no better than the plain {}.</p>\n",
                    model.classes().empty() ? "mean" : "shares of the classes");
  }
  const std::string scale = scale_words(model.response());
  if (!Sightings(model).is_discrete()) {
    cards += card(rounded(report.noise),
                  scale.empty() ? "noise (sd)" : fmt::format("noise (sd, on the {} scale)", scale));
  }
  if (!report.discounted.empty()) {
    cards += card(counted(std::ssize(report.discounted)),
                  report.discounted.size() == 1 ? "row discounted" : "rows discounted");
  }
  if (report.trends.size() <= 3) {
    for (const Trend& trend : report.trends) words += " " + trend.text();
  }
  for (const Cycle& cycle : report.cycles) words += " " + cycle.text();
  words += inputs_sentence(report);
  words += skew_sentence(model.response(), report.target);
  std::vector<std::string> all_notes = notes;
  all_notes.insert(all_notes.end(), report.notes.begin(), report.notes.end());
  for (std::string& note : all_notes) note.insert(0, "Note: ");
  std::vector<std::string> observed;
  for (const std::string& sentence : report.observation) {
    // Each class's kernel is among the details.
    if (!sentence.starts_with('\'') || model.classes().size() <= 2)
      observed.push_back("Observed: " + sentence);
  }
  all_notes.insert(all_notes.begin(), observed.begin(), observed.end());
  return fmt::format("{}{}<div class=\"cards\">\n{}</div>\n{}", html, paragraph(words), cards,
                     bullets(all_notes));
}

std::string model_details(const Posterior& model) {
  const Report& report = model.report();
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
  const auto formula = [](const std::string& text) {
    return fmt::format("<code>{}</code>\n", escaped(text));
  };
  if (model.classes().size() <= 2)
    return section("The model", formula(report.kernel) + text_table(rows) + bullets(facts));
  std::string html = paragraph("Each class against the rest:");
  for (const WeightedPosterior& one : model.members()) {
    html += formula(one.posterior.classes().back() + ": " +
                    print_formula(*one.posterior.kernel().root(), 4));
  }
  return section("The model", html + bullets(facts));
}

}  // namespace kriga::report
