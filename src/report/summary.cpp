// The top of a target's page: what was estimated from what, and how far to trust it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/validation.hpp"
#include "data/stray_sites.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

std::string data_sentence(const Posterior& model, const Layout& layout) {
  const Report& report = model.report();
  std::vector<std::string> inputs;
  if (layout.place) inputs.emplace_back("location");
  for (Index j = 0; j < std::ssize(layout.columns); ++j) {
    if (!layout.place || (!layout.is_mapped(j) && j != layout.site_label))
      inputs.push_back(layout.columns[j].name);
  }
  const std::string sites = layout.sites && layout.sites->size() < report.rows
                                ? " at " + count_of(layout.sites->size(), "site")
                                : "";
  return fmt::format("This page estimates {} from {}, using {}{}.", report.target, listed(inputs),
                     count_of(report.rows, "observation"), sites);
}

std::string_view test_sentence(std::string_view method) {
  const auto has = [&](std::string_view word) { return method.find(word) != std::string::npos; };
  if (method.starts_with("leave-one-out"))
    return "As a test, observations were hidden one at a time and estimated from the others.";
  if (method.starts_with("forward"))
    return "As a test, later observations were hidden and forecast from the earlier ones.";
  if (has("station") || has("site"))
    return "As a test, whole sites were hidden and estimated from the others.";
  return "As a test, groups of neighbouring observations were hidden and estimated from the rest.";
}

struct Verdict {
  std::string words;
  std::string cards;
  std::vector<std::string> warnings = {};
};

Verdict verdict_on_classes(const Scores& scores) {
  const std::string share = percent(*scores.accuracy);
  const std::string beside =
      scores.baseline_accuracy
          ? ", where always naming the commonest gets " + percent(*scores.baseline_accuracy)
          : "";
  return {fmt::format("The likeliest class was right for {} of them{}.", share, beside),
          card(share, "put in the right class")};
}

Verdict verdict_on_numbers(const Posterior& model, const Validation& held_out) {
  const Scores& scores = held_out.scores;
  const std::string error = amount_text(model, scores.rmse);
  Verdict verdict{
      fmt::format("The estimates were typically off by {}, where the plain average is off by {}.",
                  error, amount_text(model, held_out.baseline_rmse)),
      card(error, "typical error") +
          card(percent(explained_share(held_out)), "of the variation explained")};
  if (!tells_coverage(scores)) return verdict;
  const std::string share = percent(scores.coverage);
  verdict.words += fmt::format(" Their 95% ranges held {} of the hidden values.", share);
  verdict.cards += card(share, "fell inside their 95% range");
  if (scores.coverage <
      0.95 - std::max(0.05, 2 * std::sqrt(0.95 * 0.05 / static_cast<double>(scores.rows)))) {
    verdict.warnings.push_back(
        fmt::format("The ranges are too narrow: in the test they held {}, not 95%.", share));
  }
  return verdict;
}

Verdict verdict_on(const Posterior& model, const Validation& held_out) {
  Verdict verdict = held_out.scores.accuracy ? verdict_on_classes(held_out.scores)
                                             : verdict_on_numbers(model, held_out);
  verdict.words = fmt::format(" {} {}", test_sentence(held_out.method), verdict.words);
  if (!held_out.beats_baseline)
    verdict.warnings.push_back(
        fmt::format("In the test, this model {}.", shortfall_words(held_out)));
  return verdict;
}

/// A network's second test, at places that have no station.
void add_place_verdict(const Posterior& model, const Validation& by_place, Verdict& verdict) {
  const Verdict own = by_place.scores.accuracy ? verdict_on_classes(by_place.scores)
                                               : verdict_on_numbers(model, by_place);
  verdict.words +=
      " To test the maps, whole sites were hidden and estimated from the others. " + own.words;
  if (!by_place.beats_baseline) {
    verdict.warnings.push_back(
        fmt::format("At the hidden sites, this model {}.", shortfall_words(by_place)));
  }
}

std::string without_stop(std::string sentence) {
  if (sentence.ends_with('.')) sentence.pop_back();
  return sentence;
}

/// Trends, steps and cycles, with what the summary's notes qualify of them.
std::vector<std::string> findings_of(const Report& report, const Layout& layout) {
  constexpr std::size_t most_trends = 3;
  std::vector<std::string> findings;
  for (const Trend& trend : report.trends) {
    const bool is_across_map =
        layout.place && layout.is_mapped(position_of(layout.columns, trend.input));
    if (report.trends.size() <= most_trends && !is_across_map)
      findings.push_back(without_stop(trend.text()));
  }
  for (std::string note : report.notes) {
    if (findings.empty() || !(note.starts_with("the trend ") || note.starts_with("a trend ")))
      continue;
    note[0] = static_cast<char>(std::toupper(note[0]));
    findings.back() += ". " + note;
  }
  for (const Step& step : report.steps) findings.push_back(without_stop(step.text()));
  for (const Cycle& cycle : report.cycles) findings.push_back(without_stop(cycle.text()));
  return findings;
}

std::vector<std::string> remarks_on_data(const Posterior& model) {
  std::vector<std::string> remarks;
  const Response& response = model.response();
  if (response.transform == Transform::log || response.transform == Transform::sqrt) {
    remarks.push_back(
        fmt::format("{} values are taken to scatter more, so the ranges reach further {}",
                    response.mirrored ? "Lower" : "Higher",
                    response.mirrored ? "down than up" : "up than down"));
  }
  const RowFacts facts = model.training_facts();
  if (const Index limits = facts.at_most.count() + facts.at_least.count(); limits > 0) {
    remarks.push_back(fmt::format("For {} only a limit is known, such as a detection limit",
                                  count_of(limits, "observation")));
  }
  if (const Index mistakes = std::ssize(model.report().discounted); mistakes > 0) {
    remarks.push_back(fmt::format("Set aside as likely mistakes, and listed under Checks: {}",
                                  count_of(mistakes, "observation")));
  }
  return remarks;
}

}  // namespace

std::string headline(const Posterior& model, const Layout& layout) {
  const Report& report = model.report();
  Verdict verdict = report.validation ? verdict_on(model, *report.validation) : Verdict();
  if (report.place_validation) add_place_verdict(model, *report.place_validation, verdict);
  if (!layout.strays.empty()) {
    verdict.warnings.push_back(
        fmt::format("In the fit, but {}.", stray_note(model.training_inputs(), layout.strays)));
  }
  std::string html = paragraph(data_sentence(model, layout) + verdict.words);
  for (const std::string& warning : verdict.warnings)
    html += fmt::format("<p class=\"warning\">{}</p>\n", escaped(warning));
  html += cards(card(counted(report.rows), report.rows == 1 ? "observation" : "observations") +
                verdict.cards);
  std::vector<std::string> points = findings_of(report, layout);
  if (std::ranges::any_of(
          points, [](const std::string& text) { return text.find(" to ") != std::string::npos; }))
    points.back() += ". Figures in brackets are 95% ranges";
  std::ranges::move(remarks_on_data(model), std::back_inserter(points));
  return html + bullets(points);
}

}  // namespace kriga::report
