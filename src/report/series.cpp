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

std::string fit_figure(const Posterior& model, const Inputs& grid, Index samples,
                       std::string_view title) {
  const Vector x = grid.values.col(0);
  const Range range = Range().cover(x);
  const Prediction p = model.predict(grid);
  Plot plot(grid.columns.front(), {model.report().target});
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

std::string component_figures(const Posterior& model, const Inputs& grid) {
  constexpr double z = 1.96;
  constexpr std::size_t most_terms = 8;
  const std::vector<Component> components = model.components(grid);
  if (components.size() < 3) return "";
  const Vector x = grid.values.col(0);
  std::string html;
  for (std::size_t k = 0; k < std::min(components.size(), most_terms + 1); ++k) {
    const Component& c = components[k];
    if (k == 0 && c.mean.minCoeff() == c.mean.maxCoeff()) continue;
    html += Plot({"", grid.columns.front().kind}, {}, Plot::Shape::strip)
                .fix_x(Range().cover(x))
                .band(x, c.mean - z * c.sd, c.mean + z * c.sd)
                .line(x, c.mean)
                .html(c.name);
  }
  return paragraph(
             std::string("Each term by itself, about its average, with its 95% band. With the "
                         "mean they add up to the ") +
             (model.transform() == Transform::log ? "logarithm of the fit." : "fit.")) +
         html;
}

}  // namespace

std::string series_sections(const Posterior& model) {
  constexpr Index samples = 3;
  constexpr Index sampled_points = 700;
  const Inputs& training = model.training_inputs();
  const Column& input = training.columns.front();
  std::vector<double> x(training.values.data(), training.values.data() + training.rows());
  std::ranges::sort(x);
  x.erase(std::unique(x.begin(), x.end()), x.end());

  // Samples are drawn only where their wiggles can be told apart.
  const bool is_long = std::ssize(x) > 2 * close_up_rows;
  const Index count = is_long ? std::min(4 * std::ssize(x), affordable_points(model, 1000, 40'000))
                              : sampled_points;
  const Inputs whole = points_along(extended({x.front(), x.back()}, input, 0.15), count, input);
  std::string html = fit_figure(model, whole, is_long ? 0 : samples, "");
  if (is_long) {
    const Range end = {x[x.size() - close_up_rows], x.back()};
    html += fit_figure(model, points_along(extended(end, input, 0.5), sampled_points, input),
                       samples, "Close up, where the data end");
  }
  return section("The fit", html) + section("Components", component_figures(model, whole));
}

}  // namespace kriga::report
