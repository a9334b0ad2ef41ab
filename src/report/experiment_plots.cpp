#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/inputs.hpp"
#include "numeric/statistics.hpp"
#include "report/experiment.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/warped_axis.hpp"

namespace kriga::report {
namespace {

/// The axis of a target's results. It leaves out a tail of bad ones, which would flatten the rest.
Range results_axis(const design::Outcome& outcome, const std::optional<Prediction>& forecast) {
  constexpr double tail_share = 0.15;
  const Vector known = take_rows(outcome.results, where(outcome.results.array().isFinite()));
  Range range;
  if (known.size() > 0) {
    const double poor = quantile(known, tail_share);
    const double lead = known.maxCoeff() - poor;
    const bool cuts = outcome.goal != Goal::explore && lead > 0;
    range.cover((outcome.goal == Goal::min ? -1 : 1) *
                (cuts ? Vector(known.cwiseMax(poor - lead)) : known));
  }
  if (forecast) range.cover(forecast->mean);
  return range.padded(0.06);
}

/// The results against `x`, on a fixed axis: those that count, those that do not, and those beyond.
void add_runs(Plot& plot, const Experiment& experiment, const Vector& x, const Vector& y,
              const Range& axis, bool with_legend) {
  const design::Campaign& campaign = experiment.campaign;
  const auto legend = [&](const char* text) { return std::string(with_legend ? text : ""); };
  const Eigen::ArrayX<bool> counts = campaign.acceptable();
  const Eigen::ArrayX<bool> within = y.array() >= axis.low && y.array() <= axis.high;
  const auto add = [&](const Eigen::ArrayX<bool>& chosen, const char* text, const char* style) {
    const std::vector<Index> rows = where(chosen && within);
    if (!rows.empty()) plot.points(take_rows(x, rows), take_rows(y, rows), legend(text), style);
  };
  add(campaign.cheap, "cheap runs", "aside cheap");
  add(!counts && !campaign.cheap, "runs that miss a requirement or a result", "aside");
  add(counts, "runs", "data");
  if (const std::vector<Index> rows = where(!within && y.array().isFinite()); !rows.empty())
    plot.strays(take_rows(x, rows), take_rows(y, rows), legend("beyond the axis"));
  if (campaign.failed.any()) plot.rug(take_rows(x, where(campaign.failed)));
  if (const std::vector<Index>& best = experiment.next.front; !best.empty()) {
    plot.points(take_rows(x, best), take_rows(y, best),
                legend(experiment.aims().size() > 1 ? "the front" : "the best"), "mark");
  }
  plot.fix_y(axis);
}

std::string failures_caption(const design::Campaign& campaign) {
  return campaign.failed.any() ? "Marks at the foot are runs that failed." : "";
}

std::string progress_plot(const Experiment& experiment, const design::Outcome& outcome,
                          Plot::Shape shape) {
  const design::Campaign& campaign = experiment.campaign;
  const Index runs = campaign.settings.rows();
  const Vector number = Vector::LinSpaced(runs, 1, static_cast<double>(runs));
  const Vector y = results_of(outcome);
  Plot plot({"run"}, {outcome.name}, shape);
  std::vector<double> corners;
  std::vector<double> records;
  for (Index best = -1; const Index row : where(campaign.acceptable())) {
    if (best >= 0 && outcome.results[row] <= outcome.results[best]) continue;
    corners.insert(corners.end(), best >= 0 ? 2 : 1, number[row]);
    records.insert(records.end(), 2, y[best = row]);
  }
  if (!records.empty()) {
    corners.push_back(static_cast<double>(runs));
    plot.line(Vector::Map(corners.data(), std::ssize(corners)),
              Vector::Map(records.data(), std::ssize(records)), "the best so far");
  }
  const std::optional<Prediction> forecast = experiment.forecast(outcome);
  add_runs(plot, experiment, number, y, results_axis(outcome, forecast), true);
  const Index added = forecast ? forecast->mean.size() : 0;
  if (forecast) {
    const Vector next =
        Vector::LinSpaced(added, static_cast<double>(runs + 1), static_cast<double>(runs + added));
    plot.strokes(next, forecast->lower, forecast->upper, "", "next-range")
        .points(next, forecast->mean, "next, as predicted", "next");
  }
  constexpr Index fewest_for_whole_ticks = 6;
  plot.fix_x(
      Range{1, static_cast<double>(std::max(runs + added, fewest_for_whole_ticks))}.padded(0.03));
  return plot.html("", failures_caption(campaign));
}

Warp axis_warp(const Experiment& experiment, Index column) {
  const Inputs& runs = experiment.campaign.settings;
  const auto given = std::ranges::find(experiment.space, runs.columns[column].name, &Factor::name);
  const bool log = given != experiment.space.end() && given->log &&
                   !(runs.values.col(column).array() <= 0).any();
  return log ? Warp{Warp::Kind::log} : Warp();
}

std::string input_panel(const Experiment& experiment, Index column, const design::Outcome& outcome,
                        const std::optional<Prediction>& forecast) {
  constexpr std::size_t most_lettered = 8;
  const Inputs& runs = experiment.campaign.settings;
  Column axis = runs.columns[column];
  const auto labels = static_cast<double>(axis.labels.size());
  if (axis.labels.size() > most_lettered) {
    axis.name += fmt::format(" ({} labels)", axis.labels.size());
    axis.labels.clear();
  }
  Plot plot(axis, {outcome.name}, Plot::Shape::panel, axis_warp(experiment, column));
  add_runs(plot, experiment, runs.values.col(column), results_of(outcome),
           results_axis(outcome, forecast), false);
  if (forecast) plot.points(experiment.next.x.values.col(column), forecast->mean, "", "next");
  const Range range =
      Range().cover(runs.values.col(column)).cover(experiment.next.x.values.col(column));
  if (labels > 0) {
    plot.fix_x({-0.5, labels - 0.5});
  } else {
    plot.fix_x(Range().cover(evenly_over(range, 2, axis_warp(experiment, column), 0.04)));
  }
  return plot.html("");
}

std::string plane_of_runs(const Experiment& experiment) {
  const design::Campaign& campaign = experiment.campaign;
  const Inputs& runs = campaign.settings;
  if (runs.columns.size() != 2 ||
      std::ranges::count(runs.columns, ColumnKind::label, &Column::kind) > 0)
    return "";
  // Only the axis across can be a logarithm.
  const Index across = axis_warp(experiment, 1) ? 1 : 0;
  Plot plot(runs.columns[across], runs.columns[1 - across], Plot::Shape::square,
            axis_warp(experiment, across));
  const auto add = [&](const Matrix& x, const char* legend, const char* style) {
    if (x.rows() > 0) plot.points(x.col(across), x.col(1 - across), legend, style);
  };
  add(take_rows(runs.values, where(campaign.finished)), "runs", "data");
  add(take_rows(runs.values, where(!campaign.finished && !campaign.failed)), "running", "aside");
  add(take_rows(runs.values, where(campaign.failed)), "failed", "stray");
  add(take_rows(runs.values, experiment.next.front), "the best", "mark");
  add(experiment.next.x.values, "next", "next");
  return side_by_side(plot.aspect(1.3).html(""));
}

}  // namespace

std::string progress_section(const Experiment& experiment) {
  if (!experiment.campaign.finished.any() || experiment.campaign.explores()) return "";
  const std::vector<const design::Outcome*> aims = experiment.aims();
  std::string html;
  for (const design::Outcome* aim : aims)
    html +=
        progress_plot(experiment, *aim, aims.size() > 1 ? Plot::Shape::half : Plot::Shape::wide);
  return section("Progress", aims.size() > 1 ? in_pairs(html) : html);
}

std::string trade_offs_section(const Experiment& experiment) {
  const std::vector<const design::Outcome*> aims = experiment.aims();
  if (aims.size() < 2 || experiment.next.front.empty()) return "";
  std::string html;
  for (std::size_t a = 0; a < aims.size(); ++a) {
    for (std::size_t b = a + 1; b < aims.size(); ++b) {
      Plot plot({aims[a]->name}, {aims[b]->name}, Plot::Shape::half);
      const std::optional<Prediction> across = experiment.forecast(*aims[a]);
      const std::optional<Prediction> up = experiment.forecast(*aims[b]);
      add_runs(plot, experiment, results_of(*aims[a]), results_of(*aims[b]),
               Range().cover(results_of(*aims[b])).cover(up ? up->mean : Vector()).padded(0.06),
               true);
      if (across && up) plot.points(across->mean, up->mean, "next, as predicted", "next");
      html += plot.html("");
    }
  }
  return section("Trade-offs",
                 paragraph("No other run beats one on the front in every goal.") + in_pairs(html));
}

std::string settings_section(const Experiment& experiment) {
  constexpr Index most_panels = 30;
  const design::Campaign& campaign = experiment.campaign;
  std::string html = plane_of_runs(experiment);
  if (campaign.finished.any()) {
    const design::Outcome& aim = *experiment.aims().front();
    const std::optional<Prediction> forecast = experiment.forecast(aim);
    std::string panels;
    for (Index j = 0; j < std::min(campaign.space.size(), most_panels); ++j)
      panels += input_panel(experiment, j, aim, forecast);
    html += paragraph(fmt::format("Each run's {} against each input{}. {}", aim.name,
                                  campaign.explores() ? "" : ", marked as under Progress",
                                  failures_caption(campaign))) +
            side_by_side(panels, 14);
  }
  return section("Where the runs are", html);
}

}  // namespace kriga::report
