#include <algorithm>
#include <cmath>
#include <numbers>

#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace kriga::report {
namespace {

/// True to the ground for a place, and for two inputs whose spans suggest one unit.
double map_aspect(const Frame& frame, const Column& across, const Column& up) {
  const double ratio = frame.x.span() / frame.y.span();
  if (up.kind == ColumnKind::latitude) {
    const double middle = (frame.y.low + frame.y.high) / 2 * std::numbers::pi / 180;
    return std::clamp(ratio * std::cos(middle), 0.5, 3.0);
  }
  return across.kind == up.kind && ratio > 0.5 && ratio < 2.5 ? ratio : 1;
}

/// From 1 where the function is known far better than the spread of the data, down to a little
/// above 0 where it is not. Without it the boldest colours of a map are mere extrapolation.
Vector confidence(const Prediction& p, const Vector& observed) {
  constexpr double faintest = 0.15;
  const Vector y = p.logarithmic ? Vector(observed.array().log()) : observed;
  const double spread = std::sqrt((y.array() - y.mean()).square().mean());
  const Vector sd = p.logarithmic ? Vector(p.sd_f.cwiseQuotient(p.mean)) : p.sd_f;
  return sd.unaryExpr([&](double s) {
    return s < spread ? std::clamp(2.5 * (1 - s / spread), faintest, 1.0) : faintest;
  });
}

}  // namespace

std::string map_section(const Posterior& model, Index across, Index up) {
  constexpr Index most_marked_sites = 1500;
  const Inputs& training = model.training_inputs();
  const Vector x = training.values.col(across);
  const Vector y = training.values.col(up);
  const bool few = training.rows() <= most_marked_sites;
  Frame frame = {Range().cover(x).padded(few ? 0.04 : 0), Range().cover(y).padded(few ? 0.04 : 0)};
  if (training.columns[up].kind == ColumnKind::latitude) {
    frame.x = {std::max(frame.x.low, -180.0), std::min(frame.x.high, 360.0)};
    frame.y = {std::max(frame.y.low, -90.0), std::min(frame.y.high, 90.0)};
  }
  const double aspect = map_aspect(frame, training.columns[across], training.columns[up]);

  const auto cells = static_cast<double>(affordable_points(model, 6000, 50'000));
  const auto width = static_cast<Index>(std::sqrt(cells * aspect));
  const auto height = static_cast<Index>(std::sqrt(cells / aspect));
  const auto center = [](const Range& range, Index cell, Index count) {
    return range.low +
           range.span() * (static_cast<double>(cell) + 0.5) / static_cast<double>(count);
  };
  Inputs grid = typical_points(training, width * height);
  for (Index k = 0; k < grid.rows(); ++k) {
    grid.values(k, across) = center(frame.x, k % width, width);
    grid.values(k, up) = center(frame.y, k / width, height);
  }
  const Prediction p = model.predict(grid);

  const auto blank_map = [&] {
    Plot plot(axis_of(model.provenance(), training.columns[across]),
              axis_of(model.provenance(), training.columns[up]), Plot::Shape::square);
    plot.fix_x(frame.x).fix_y(frame.y).aspect(aspect);
    return plot;
  };
  const Vector& observed = model.training_targets();
  const ColorScale values(observed, ColorScale::Palette::value, p.logarithmic);
  const std::string target = target_axis(model).name;
  Plot mean = blank_map();
  Plot sd = blank_map();
  const Vector opacity = confidence(p, observed);
  mean.field(p.mean.reshaped(width, height), values, opacity.reshaped(width, height));
  // Far from the data, a logarithm's sd in the units of y would take up the whole scale.
  const Vector scaled = p.sd_f.cwiseMin(
      std::max(observed.maxCoeff() - observed.minCoeff(), 2 * p.sd_f.minCoeff()) / 2);
  sd.field(p.sd_f.reshaped(width, height),
           {p.logarithmic ? scaled : p.sd_f, ColorScale::Palette::uncertainty, p.logarithmic});

  std::string html;
  if (few) {
    mean.points(x, y, "", "site").tinted_points(x, y, observed, values);
    sd.points(x, y, "", "pin");
  } else {
    html = blank_map().tinted_points(x, y, observed, values).html("Observed " + target);
  }
  const std::string fading = opacity.minCoeff() < 0.7 ? ", faded where the data say little" : "";
  html += mean.html(
      "Predicted " + target,
      "The mean" + fading + (few ? ". Each dot has the colour of its observation." : "."));
  html += sd.html("Uncertainty", "The sd of the function, without the noise.");
  const std::string held =
      training.values.cols() > 2 ? paragraph("The other inputs are held at typical values.") : "";
  return section("Maps", held + side_by_side(html, aspect > 1 ? 24 : 18));
}

}  // namespace kriga::report
