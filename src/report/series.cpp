#include <fmt/format.h>

#include <algorithm>

#include "report/exceedance.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/warped_axis.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

constexpr Index close_up_rows = 120;

/// A series is shown some way into its future; any other input a little past both ends.
Inputs points_along(const Posterior& model, const Range& data, double future, Index count) {
  const Column& input = model.training_inputs().columns.front();
  if (input.kind != ColumnKind::time || data.span() == 0)
    return {evenly_over(data, count, warp_of(model, 0), 0.05), {input}};
  return {Vector::LinSpaced(count, data.low - 0.01 * data.span(), data.high + future * data.span()),
          {input}};
}

/// The points at which curves are drawn: over all the data and, for a long record, over its end.
struct Views {
  Inputs whole;
  std::optional<Inputs> close_up;

  explicit Views(const Posterior& model) {
    const Index smooth = std::clamp<Index>(8 * model.training_inputs().rows(), 300, 700);
    const Inputs& training = model.training_inputs();
    std::vector<double> x(training.values.data(), training.values.data() + training.rows());
    std::ranges::sort(x);
    x.erase(std::unique(x.begin(), x.end()), x.end());

    Index count = smooth;
    if (std::ssize(x) > 2 * close_up_rows) {
      count = std::min(3 * std::ssize(x), affordable_points(model, 1000, 40'000));
    }
    // So few rows of classes show nothing.
    if (std::ssize(x) > 2 * close_up_rows && model.classes().empty()) {
      const Range end = {x[x.size() - close_up_rows], x.back()};
      close_up = points_along(model, end, 0.5, smooth);
    }
    whole = points_along(model, {x.front(), x.back()}, 0.15, count);
  }
};

/// The training rows that the grid reaches.
std::vector<Index> rows_in_view(const Posterior& model, const Inputs& grid) {
  const auto x = model.training_inputs().values.col(0);
  std::vector<Index> rows;
  for (Index i = 0; i < x.size(); ++i) {
    if (x[i] >= grid.values(0, 0)) rows.push_back(i);
  }
  return rows;
}

/// Each class's probability, above a row of its observations.
std::string classes_figure(const Posterior& model, const Inputs& grid, std::string_view title) {
  const Vector x = grid.values.col(0);
  const Prediction p = model.predict(grid);
  const Column along = axis_of(model.provenance(), grid.columns.front());
  const ClassColors colors(model);
  const std::vector<Index> rows = Sightings(model).kept(rows_in_view(model, grid));
  Plot curves(along, {"probability"}, Plot::Shape::wide, warp_of(model, 0));
  Plot seen(along, {"observed"}, Plot::Shape::strip, warp_of(model, 0));
  double height = 0;
  for (const Index k : colors.shown()) {
    curves.pen(colors(k)).line(x, p.probability.col(k), model.classes()[k], "curve");
    const std::vector<Index> own = colors.rows_of(k, rows);
    seen.pen(colors(k)).points(model.training_inputs().values(own, 0),
                               Vector::Constant(std::ssize(own), --height), "", "tinted");
  }
  const Range range = Range().cover(x);
  return curves.fix_x(range).fix_y({-0.02, 1.02}).html(title) +
         seen.fix_x(range).fix_y({height - 0.5, -0.5}).without_y_ticks().html("");
}

std::string fit_figure(const Posterior& model, const Inputs& grid, Index samples,
                       const std::vector<double>& above, std::string_view title) {
  if (model.classes().size() > 2) return classes_figure(model, grid, title);
  const Sightings seen(model);
  const Vector x = grid.values.col(0);
  const Prediction p = model.predict(grid, seen.options());
  Plot plot(axis_of(model.provenance(), grid.columns.front()), seen.axis(), Plot::Shape::wide,
            warp_of(model, 0));
  plot.fix_x(Range().cover(x)).band(x, p.lower, p.upper, seen.band_words());
  if (samples > 0) {
    const Matrix draws = model.sample(grid, {.n = samples});
    for (Index k = 0; k < samples; ++k) {
      plot.line(x, draws.row(k).transpose(), k == 0 ? "possible courses" : "", "sample");
    }
  }

  const auto all_x = model.training_inputs().values.col(0);
  const std::vector<Index> rows = rows_in_view(model, grid);
  const std::vector<Index> kept = seen.kept(rows);
  const Vector kept_y = seen.values()(kept);
  if (model.training_errors().size() > 0 && std::ssize(rows) <= 2 * close_up_rows) {
    const Vector error = model.training_errors()(kept);
    plot.strokes(all_x(kept), kept_y - error, kept_y + error, "", "rug");
  }
  // A few points stand out above the line, and a cloud of them would bury it.
  const bool cloud = std::ssize(rows) > 1000;
  if (!cloud) plot.line(x, p.mean, "estimate");
  seen.draw(plot, rows, all_x(rows), seen.values()(rows), "observed");
  if (cloud) plot.line(x, p.mean, "estimate");
  // Two rows of dots do not show the eye a probability.
  if (constexpr Index least_group = 15;
      model.classes().size() == 2 && std::ssize(kept) >= 4 * least_group) {
    const auto [middles, shares] =
        local_means(all_x(kept), kept_y, std::max(least_group, std::ssize(kept) / 30));
    plot.points(middles, shares, "share among neighbours", "mark");
  }
  draw_thresholds(plot, Range().cover(x), above, true);
  std::string html = plot.html(title);
  for (const double threshold : above) {
    html += Plot({"", grid.columns.front().kind}, {}, Plot::Shape::strip, warp_of(model, 0))
                .fix_x(Range().cover(x))
                .fix_y({-3, 103})
                .line(x, 100 * chance_above(p, threshold, seen))
                .html(fmt::format("The chance that {} (%)", exceeding_words(threshold, seen)));
  }
  return html;
}

/// Whether a curve turns so often that it would be drawn as a solid block.
bool is_blur(const Vector& y) {
  constexpr Index most_turns = 1200;
  Index turns = 0;
  for (Index i = 2; i < y.size(); ++i) turns += (y[i] > y[i - 1]) != (y[i - 1] > y[i - 2]) ? 1 : 0;
  // A slow swing stays visible under any amount of fine jitter.
  const Index lag = y.size() / most_turns + 1;
  const Vector change = y.tail(y.size() - lag) - y.head(y.size() - lag);
  return turns > most_turns && change.norm() > 0.5 * (y.array() - y.mean()).matrix().norm();
}

std::string_view term_in_words(std::string_view name) {
  const auto has = [&](std::string_view family) {
    return name.find(family) != std::string_view::npos;
  };
  if (has("periodic") || has("cosine") || has("sho")) return "A cycle";
  if (has("step")) return "A change of level";
  if (has("wiener")) return "A wandering level";
  if (has("trend")) return "Bends in the trend";
  if (has("matern12")) return "Rough variation";
  if (has("matern") || has("rbf") || has("rq")) return "Smooth variation";
  return has("linear") || has("polynomial") ? "A trend" : "Another part";
}

std::string component_figure(const Component& part, const Inputs& grid, const Warp& warp,
                             const std::string& title) {
  constexpr double z = 1.96;
  const Vector x = grid.values.col(0);
  return Plot({"", grid.columns.front().kind}, {}, Plot::Shape::strip, warp)
      .fix_x(Range().cover(x))
      .band(x, part.mean - z * part.sd, part.mean + z * part.sd)
      .line(x, part.mean)
      .html(title);
}

}  // namespace

std::string series_section(const Posterior& model, const std::vector<double>& above) {
  constexpr Index samples = 3;
  const Views views(model);
  // Samples are drawn only where their wiggles can be told apart.
  if (!views.close_up)
    return section("The fit", fit_figure(model, views.whole, samples, above, ""));
  return section("The fit", fit_figure(model, views.whole, 0, above, "") +
                                fit_figure(model, *views.close_up, samples, above,
                                           "Close up, where the data end"));
}

std::string series_components_section(const Posterior& model) {
  constexpr std::size_t most_terms = 8;
  const Views views(model);
  const std::vector<Component> whole = model.components(views.whole);
  const std::vector<Component> close = views.close_up ? model.components(*views.close_up) : whole;
  const std::string scale = scale_words(model.response());
  std::string html =
      paragraph(fmt::format("The estimate is the sum of these parts{}. Each is drawn about its own "
                            "average, with its 95% range.",
                            scale.empty() ? "" : ", on the " + scale + " scale"));
  for (std::size_t k = 0; k < std::min(whole.size(), most_terms + 1); ++k) {
    const Component& part = whole[k];
    if (k == 0 && is_level(part)) continue;
    const std::string title = k == 0 ? "The overall level" : std::string(term_in_words(part.name));
    html +=
        views.close_up && is_blur(part.mean)
            ? component_figure(close[k], *views.close_up, warp_of(model, 0), title + ", close up")
            : component_figure(part, views.whole, warp_of(model, 0), title);
  }
  return section("Components", html);
}

}  // namespace kriga::report
