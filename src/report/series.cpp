#include <fmt/format.h>

#include <algorithm>

#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace kriga::report {
namespace {

constexpr Index close_up_rows = 120;

/// A series is shown some way into its future; any other input a little past both ends.
Range extended(const Range& data, const Column& input, double future) {
  if (input.kind != ColumnKind::time || data.span() == 0) return data.padded(0.05);
  return {data.low - 0.01 * data.span(), data.high + future * data.span()};
}

Inputs points_along(const Range& range, Index count, const Column& input) {
  return {Vector::LinSpaced(count, range.low, range.high), {input}};
}

/// The points at which curves are drawn: over all the data and, for a long record, over its end.
struct Views {
  Inputs whole;
  std::optional<Inputs> close_up;

  explicit Views(const Posterior& model) {
    constexpr Index smooth = 700;
    const Inputs& training = model.training_inputs();
    const Column& input = training.columns.front();
    std::vector<double> x(training.values.data(), training.values.data() + training.rows());
    std::ranges::sort(x);
    x.erase(std::unique(x.begin(), x.end()), x.end());

    Index count = smooth;
    if (std::ssize(x) > 2 * close_up_rows) {
      const Range end = {x[x.size() - close_up_rows], x.back()};
      close_up = points_along(extended(end, input, 0.5), smooth, input);
      count = std::min(4 * std::ssize(x), affordable_points(model, 1000, 40'000));
    }
    whole = points_along(extended({x.front(), x.back()}, input, 0.15), count, input);
  }
};

std::string fit_figure(const Posterior& model, const Inputs& grid, Index samples,
                       std::string_view title) {
  const Vector x = grid.values.col(0);
  const Range range = Range().cover(x);
  const Prediction p = model.predict(grid);
  Plot plot(axis_of(model.provenance(), grid.columns.front()), target_axis(model));
  plot.fix_x(range).band(x, p.lower, p.upper, "95% of new observations");
  if (samples > 0) {
    const Matrix draws = model.sample(grid, {.n = samples});
    for (Index k = 0; k < samples; ++k) {
      plot.line(x, draws.row(k).transpose(), k == 0 ? "possible functions" : "", "sample");
    }
  }

  const auto all_x = model.training_inputs().values.col(0);
  std::vector<Index> rows;
  for (Index i = 0; i < all_x.size(); ++i) {
    if (all_x[i] >= range.low) rows.push_back(i);
  }
  const Vector data_x = all_x(rows);
  const Vector data_y = model.training_targets()(rows);
  if (model.training_errors().size() > 0 && std::ssize(rows) <= 2 * close_up_rows) {
    const Vector error = model.training_errors()(rows);
    plot.strokes(data_x, data_y - error, data_y + error, "", "rug");
  }
  // A few points stand out above the line, and a cloud of them would bury it.
  const bool cloud = std::ssize(rows) > 1000;
  if (cloud) plot.points(data_x, data_y, "data");
  plot.line(x, p.mean, "mean");
  if (!cloud) plot.points(data_x, data_y, "data");
  return plot.html(title);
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
  if (has("periodic")) return "A cycle";
  if (has("matern12")) return "Rough variation";
  if (has("matern") || has("rbf") || has("rq")) return "Smooth variation";
  return has("linear") || has("polynomial") ? "A trend" : "A term";
}

std::string component_figure(const Component& part, const Inputs& grid, const std::string& title) {
  constexpr double z = 1.96;
  const Vector x = grid.values.col(0);
  return Plot({"", grid.columns.front().kind}, {}, Plot::Shape::strip)
      .fix_x(Range().cover(x))
      .band(x, part.mean - z * part.sd, part.mean + z * part.sd)
      .line(x, part.mean)
      .html(title);
}

}  // namespace

std::string series_section(const Posterior& model) {
  constexpr Index samples = 3;
  const Views views(model);
  // Samples are drawn only where their wiggles can be told apart.
  if (!views.close_up) return section("The fit", fit_figure(model, views.whole, samples, ""));
  return section("The fit",
                 fit_figure(model, views.whole, 0, "") +
                     fit_figure(model, *views.close_up, samples, "Close up, where the data end"));
}

std::string series_components_section(const Posterior& model) {
  constexpr std::size_t most_terms = 8;
  const Views views(model);
  const std::vector<Component> whole = model.components(views.whole);
  const std::vector<Component> close = views.close_up ? model.components(*views.close_up) : whole;
  std::string html =
      paragraph(std::string("Each term by itself, about its average, with its 95% band. With the "
                            "mean they add up to the ") +
                (model.transform() == Transform::log ? "logarithm of the fit." : "fit."));
  for (std::size_t k = 0; k < std::min(whole.size(), most_terms + 1); ++k) {
    const Component& part = whole[k];
    if (k == 0 && part.mean.minCoeff() == part.mean.maxCoeff()) continue;
    const std::string title =
        k == 0 ? "The mean" : fmt::format("{} ({})", term_in_words(part.name), part.name);
    html += views.close_up && is_blur(part.mean)
                ? component_figure(close[k], *views.close_up, title + ", close up")
                : component_figure(part, views.whole, title);
  }
  return section("Components", html);
}

}  // namespace kriga::report
