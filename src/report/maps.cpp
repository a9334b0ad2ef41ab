#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "data/names.hpp"
#include "data/time.hpp"
#include "model/repeats.hpp"
#include "numeric/statistics.hpp"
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

std::string value_text(const Column& column, double value) {
  if (column.kind == ColumnKind::label) return column.labels[static_cast<std::size_t>(value)];
  return column.kind == ColumnKind::time ? format_time(value) : rounded(value, 4);
}

/// The rows that belong on a map whose other inputs are `held`, and the words that say which.
struct Slice {
  std::vector<Index> rows;
  std::string text = {};
};

/// A held value that several sites share, as a date or a depth may be, selects its rows. Where a
/// site still has several, those nearest to the held values stay.
Slice slice_at(const Inputs& x, const Inputs& held, Index across, Index up) {
  Slice slice{std::vector<Index>(x.rows())};
  std::iota(slice.rows.begin(), slice.rows.end(), 0);
  if (x.values.cols() == 2) return slice;
  const std::vector<Index> site_of = first_equal_rows(x.values(Eigen::all, {across, up}));
  Vector distances = Vector::Zero(x.rows());
  std::vector<std::string> values;
  std::vector<std::string> unmatched;
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (j == across || j == up) continue;
    values.push_back(x.columns[j].name + " = " + value_text(x.columns[j], held.values(0, j)));
    const Eigen::ArrayXd gaps = x.values.col(j).array() - held.values(0, j);
    std::vector<Index> equal = slice.rows;
    std::erase_if(equal, [&](Index row) { return gaps[row] != 0; });
    std::set<Index> sites;
    for (const Index row : equal) sites.insert(site_of[row]);
    if (sites.size() >= 3) {
      slice.rows = std::move(equal);
    } else if (const double size = spread(gaps); size > 0) {
      unmatched.push_back(x.columns[j].name);
      distances.array() += (gaps / size).square();
    }
  }
  Vector nearest = Vector::Constant(x.rows(), distances.maxCoeff());
  for (const Index row : slice.rows) {
    nearest[site_of[row]] = std::min(nearest[site_of[row]], distances[row]);
  }
  std::erase_if(slice.rows, [&](Index row) { return distances[row] > nearest[site_of[row]]; });
  slice.text =
      fmt::format("The maps are for {}, and show {}.", list_some(values, 20),
                  unmatched.empty()
                      ? "the observations made there"
                      : fmt::format("the observation nearest to that at each site, with its own {}",
                                    list_some(unmatched)));
  return slice;
}

}  // namespace

std::string map_section(const Posterior& model, Index across, Index up) {
  constexpr Index most_marked_sites = 1500;
  const Inputs& training = model.training_inputs();
  const Vector x = training.values.col(across);
  const Vector y = training.values.col(up);
  const Slice slice = slice_at(training, typical_points(training, 1), across, up);
  const bool few = std::ssize(slice.rows) <= most_marked_sites;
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
  const Vector site_x = x(slice.rows);
  const Vector site_y = y(slice.rows);
  const Vector shown = observed(slice.rows);
  Vector colored = shown;  // A few dots may span less than the surface does.
  if (shown.size() < observed.size()) {
    colored = stack_rows(shown, Eigen::Vector2d(quantile({p.mean.begin(), p.mean.end()}, 0.1),
                                                quantile({p.mean.begin(), p.mean.end()}, 0.9)));
  }
  const ColorScale values(colored, ColorScale::Palette::value, p.logarithmic);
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
    mean.points(site_x, site_y, "", "site").tinted_points(site_x, site_y, shown, values);
    sd.points(site_x, site_y, "", "pin");
  } else {
    html = blank_map().tinted_points(site_x, site_y, shown, values).html("Observed " + target);
  }
  const std::string fading = opacity.minCoeff() < 0.7 ? ", faded where the data say little" : "";
  html += mean.html(
      "Predicted " + target,
      "The mean" + fading + (few ? ". Each dot has the colour of its observation." : "."));
  html += sd.html("Uncertainty", "The sd of the function, without the noise.");
  const std::string held = slice.text.empty() ? "" : paragraph(slice.text);
  return section("Maps", held + side_by_side(html, aspect > 1 ? 24 : 18));
}

}  // namespace kriga::report
