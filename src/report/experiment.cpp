#include "report/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/inputs.hpp"
#include "kriga/sensitivity.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

constexpr std::size_t most_listed_runs = 30;

std::string title_of(const Experiment& experiment) {
  std::vector<std::string> parts;
  for (const design::Outcome* aim : experiment.aims()) {
    parts.push_back((aim->goal == Goal::min   ? "the lowest "
                     : aim->goal == Goal::max ? "the highest "
                                              : "a map of ") +
                    aim->name);
  }
  return "The search for " + listed(parts);
}

/// The runs that count, best first; of several goals, the front.
std::vector<Index> leading_runs(const Experiment& experiment) {
  constexpr std::size_t runners_up = 5;
  std::vector<Index> rows = experiment.next.front;
  if (experiment.aims().size() == 1 && !rows.empty()) {
    const std::vector<Index> counted = where(experiment.campaign.acceptable());
    rows = sorted_order(-take_rows(experiment.aims().front()->results, counted));
    rows.resize(std::min(rows.size(), runners_up));
    for (Index& row : rows) row = counted[row];
  }
  return rows;
}

std::string summary_cards(const Experiment& experiment) {
  const design::Campaign& campaign = experiment.campaign;
  const Index failed = campaign.failed.count();
  const Index finished = campaign.finished.count();
  const Index running = campaign.settings.rows() - finished - failed;
  const std::vector<Index>& front = experiment.next.front;
  std::string html;
  if (!front.empty()) {
    const design::Outcome& aim = *experiment.aims().front();
    html = experiment.aims().size() > 1
               ? card(counted(std::ssize(front)), "runs on the front of best trade-offs")
               : card(rounded(results_of(aim)[front[0]], 5),
                      fmt::format("the best {}, in run {}", aim.name, front[0] + 1));
    const Index since =
        campaign.finished.tail(campaign.settings.rows() - 1 - std::ranges::max(front)).count();
    html += card(counted(since), fmt::format("run{} since the last gain", since == 1 ? "" : "s"));
  }
  std::string others;
  if (campaign.cheap.any())
    others +=
        fmt::format(", {} of them cheap", counted((campaign.cheap && campaign.finished).count()));
  if (running > 0) others += fmt::format("; {} running", counted(running));
  if (failed > 0) others += fmt::format("; {} failed", counted(failed));
  html = cards(
      html + card(counted(finished), (finished == 1 ? "run finished" : "runs finished") + others));
  if (front.empty() && finished > 0 && !campaign.explores()) {
    html += fmt::format("<p class=\"warning\">No {}run has met the requirements yet.</p>\n",
                        campaign.fidelities ? "costly " : "");
  }
  return html;
}

/// A column that says `heading` and gives each row's number, and then the inputs.
TextRows settings_table(const std::string& heading, const Inputs& x,
                        const std::vector<Index>& rows) {
  TextRows table{{heading}};
  for (const Column& column : x.columns) table[0].push_back(column.name);
  for (const Index row : rows) {
    if (table.size() > most_listed_runs) break;
    table.push_back({std::to_string(row + 1)});
    for (Index j = 0; j < x.values.cols(); ++j) {
      const double value = x.values(row, j);
      table.back().push_back(std::isnan(value) ? "–" : value_text(x.columns[j], value, 5));
    }
  }
  return table;
}

void add_estimates(TextRows& table, const std::string& heading, const Prediction& p) {
  table[0].push_back(heading);
  for (Index i = 0; i + 1 < std::ssize(table); ++i) {
    table[i + 1].push_back(fmt::format("{} ({} to {})", rounded(p.mean[i], 4),
                                       rounded(p.lower[i], 4), rounded(p.upper[i], 4)));
  }
}

std::string rest_of(std::size_t count) {
  if (count <= most_listed_runs) return "";
  return paragraph(fmt::format("These are the first {} of {}.", most_listed_runs, count));
}

std::string best_section(const Experiment& experiment) {
  const std::vector<Index> rows = leading_runs(experiment);
  if (rows.empty()) return "";
  TextRows table = settings_table("run", experiment.campaign.settings, rows);
  for (const design::Outcome& outcome : experiment.campaign.outcomes) {
    table[0].push_back(outcome.name);
    const Vector results = results_of(outcome);
    for (std::size_t k = 1; k < table.size(); ++k)
      table[k].push_back(rounded(results[rows[k - 1]], 5));
  }
  std::string text = "Runs are counted in the order of the table.";
  if (experiment.model && experiment.aims().size() == 1) {
    std::vector<Index> among_finished = rows;
    for (Index& row : among_finished) row = experiment.campaign.finished.head(row).count();
    add_estimates(table, "estimated " + experiment.aims().front()->name + " (95%)",
                  experiment.model->target(experiment.aims().front()->name)
                      .predict(select_rows(experiment.next.finished_x, among_finished),
                               {.interval = IntervalOf::function}));
    text += " The estimate is what a setting would give on average, without one run's luck.";
  }
  return section("The best settings", paragraph(text) + text_table(table) + rest_of(rows.size()));
}

std::string next_section(const Experiment& experiment) {
  const Inputs& x = experiment.next.x;
  TextRows table = settings_table("next", x, where(Eigen::ArrayX<bool>::Ones(x.rows())));
  for (const design::Outcome& outcome : experiment.campaign.outcomes) {
    if (const std::optional<Prediction> forecast = experiment.forecast(outcome))
      add_estimates(table, outcome.name + " (95%)", *forecast);
  }
  std::string html = text_table(table) + rest_of(x.rows());
  for (const std::string& note : experiment.next.notes) html += paragraph("Note: " + note + ".");
  return section("To run next", html);
}

/// Sobol's indices take the inputs to be independent, and need a few runs for each.
std::string influence_section(const Experiment& experiment) {
  constexpr Index least_runs_an_input = 3;
  constexpr std::size_t most_bars = 12;
  const design::Campaign& campaign = experiment.campaign;
  const Index inputs = campaign.space.size();
  if (!experiment.model || inputs < 2 || !campaign.space.constraints().empty() ||
      campaign.explores() || campaign.finished.count() < least_runs_an_input * inputs)
    return "";
  SobolOptions options{experiment.space};
  if (const auto& levels = campaign.fidelities) {
    const Column& column = levels->column;
    options.bounds.push_back({.name = column.name, .values = {levels->values[0]}});
    if (!column.labels.empty()) options.bounds.back().labels = {column.labels[0]};
  }
  std::string html;
  for (const design::Outcome* aim : experiment.aims()) {
    const Sensitivity found = experiment.model->target(aim->name).sobol(options);
    std::vector<std::string> names;
    std::vector<double> totals;
    std::vector<std::string> texts;
    for (const Index k : sorted_order(-found.total)) {
      if (names.size() == most_bars || found.total_upper[k] == 0) continue;
      names.push_back(found.inputs[k]);
      totals.push_back(found.total[k]);
      texts.push_back(fmt::format("{:.0f}% ({:.0f} to {:.0f})", 100 * found.total[k],
                                  100 * found.total_lower[k], 100 * found.total_upper[k]));
    }
    html += paragraph(fmt::format(
                "The share of the variance of {} over the whole space in which each input has a "
                "part, alone or with others: Sobol's total index, with its 95% interval.",
                aim->name)) +
            bar_chart(names, totals, texts);
  }
  return section("What matters", html);
}

}  // namespace

std::vector<const design::Outcome*> Experiment::aims() const {
  std::vector<const design::Outcome*> found;
  for (const design::Outcome& outcome : campaign.outcomes) {
    if (outcome.goal != Goal::none) found.push_back(&outcome);
  }
  return found;
}

std::optional<Prediction> Experiment::forecast(const design::Outcome& outcome) const {
  if (!model) return std::nullopt;
  return model->target(outcome.name).predict(next.x);
}

std::string experiment_page(const Experiment& experiment, const std::string& title) {
  const std::string heading = title.empty() ? title_of(experiment) : title;
  std::string html = fmt::format("<h1>{}</h1>\n{}", escaped(heading), summary_cards(experiment));
  for (const auto draw :
       {best_section, progress_section, trade_offs_section, next_section, settings_section})
    html += draw(experiment);
  html += where_possible("What matters", [&] { return influence_section(experiment); });
  return document(heading, fmt::format("<article>\n{}</article>\n", html));
}

}  // namespace kriga::report
