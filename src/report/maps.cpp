#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "data/names.hpp"
#include "data/time.hpp"
#include "likelihood/scale.hpp"
#include "model/repeats.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace kriga::report {
namespace {

constexpr Index most_marked_sites = 1500;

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
Vector confidence(const Prediction& p, const Sightings& seen) {
  constexpr double faintest = 0.15;
  Vector sd = p.scale;
  // A count shows little of the function behind it, whose spread is taken from the map itself.
  double size = std::hypot(spread(p.location), p.scale.maxCoeff());
  if (!seen.is_discrete()) {
    const Scale scale(p.response);
    std::vector<double> modelled;
    for (const Index row : seen.kept()) modelled.push_back(scale.forward(seen.values()[row]));
    std::erase_if(modelled, [](double z) { return !std::isfinite(z); });
    size = spread(Vector::Map(modelled.data(), std::ssize(modelled)));
    sd = p.sd_f.binaryExpr(p.mean,
                           [&](double s, double y) { return s == 0 ? 0 : s / scale.stretch(y); });
  }
  return sd.unaryExpr([&](double s) {
    return s < size ? std::clamp(2.5 * (1 - s / size), faintest, 1.0) : faintest;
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

/// Whether a column cuts the rows into layers. The equal elevations of a few sites do not.
bool is_layered(const Inputs& x, Index column, const std::vector<Index>& site_of) {
  constexpr Index least_rows_a_layer = 10;
  const Index sites = std::ssize(std::set(site_of.begin(), site_of.end()));
  return x.columns[column].kind != ColumnKind::number || 2 * sites <= x.rows() ||
         least_rows_a_layer * std::ssize(distinct(x.values.col(column))) <= x.rows();
}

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
    if (sites.size() >= 3 && is_layered(x, j, site_of)) {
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

/// A prediction over a frame, and the training rows that belong on it.
struct Map {
  Plot blank;
  Index width;
  Index height;
  Prediction p;
  Matrix sites;  ///< Of every training row: across, and up.
  std::vector<Index> rows;
  bool few;  ///< Then the rows are drawn on the prediction.
};

std::string value_maps(const Map& map, const Sightings& seen) {
  const Prediction& p = map.p;
  const std::vector<Index> rows = seen.kept(map.rows);
  const Vector observed = seen.values()(seen.kept());
  const Vector site_x = map.sites(rows, 0);
  const Vector site_y = map.sites(rows, 1);
  const Vector shown = seen.values()(rows);
  const Vector usual = Eigen::Vector2d(quantile(p.mean, 0.1), quantile(p.mean, 0.9));
  // Counts span far more than the surface does, and a few dots may span less.
  const Vector colored = seen.is_discrete()               ? p.mean
                         : shown.size() < observed.size() ? Vector(stack_rows(shown, usual))
                                                          : shown;
  const bool logarithmic = seen.is_discrete()
                               ? p.response.likelihood != "binomial" && usual[1] > 10 * usual[0]
                               : p.response.transform == Transform::log && !p.response.mirrored;
  const ColorScale values(colored, ColorScale::Palette::value, logarithmic);
  Plot mean = map.blank;
  Plot sd = map.blank;
  const Vector opacity = confidence(p, seen);
  mean.field(p.mean.reshaped(map.width, map.height), values,
             opacity.reshaped(map.width, map.height));
  // Far from the data, a logarithm's sd in the units of y would take up the whole scale.
  const Vector scaled = p.sd_f.cwiseMin(
      std::max(observed.maxCoeff() - observed.minCoeff(), 2 * p.sd_f.minCoeff()) / 2);
  sd.field(p.sd_f.reshaped(map.width, map.height),
           {logarithmic ? scaled : p.sd_f, ColorScale::Palette::uncertainty, logarithmic});

  std::string html;
  Plot dots = map.blank;
  Plot& marked = map.few ? mean : dots;
  if (map.few) {
    mean.points(site_x, site_y, "", "site");
    sd.points(site_x, site_y, "", "pin");
  }
  seen.ring(marked, map.rows, map.sites);
  marked.tinted_points(site_x, site_y, shown, values);
  const std::string& target = seen.axis().name;
  if (!map.few) html = dots.html("Observed " + target);
  const std::string fading = opacity.minCoeff() < 0.7 ? ", faded where the data say little" : "";
  html += mean.html(
      "Predicted " + target,
      "The mean" + fading + (map.few ? ". Each dot has the colour of its observation." : "."));
  return html + sd.html("Uncertainty", seen.is_discrete()
                                           ? "The sd of that mean."
                                           : "The sd of the function, without the noise.");
}

std::string class_maps(const Map& map, const Posterior& model) {
  const ClassColors colors(model);
  const Matrix& probability = map.p.probability;
  const double even = 1 / static_cast<double>(probability.cols());
  Plot likeliest = map.blank;
  likeliest.picture(map.width, map.height, [&](Index i, Index j) {
    Index position = 0;
    const double most = probability.row(i + j * map.width).maxCoeff(&position);
    Color color = colors(position);
    color[3] = 15 * std::lround(1 + 10 * (most - even) / (1 - even));
    return color;
  });
  std::vector<Index> rows;
  const std::vector<Index> kept = Sightings(model).kept(map.rows);
  for (std::size_t k = 0; k < kept.size(); k += kept.size() / most_marked_sites + 1)
    rows.push_back(kept[k]);
  likeliest.points(map.sites(rows, 0), map.sites(rows, 1), "", "site");
  for (const Index k : colors.shown()) {
    const std::vector<Index> own = colors.rows_of(k, rows);
    likeliest.pen(colors(k)).points(map.sites(own, 0), map.sites(own, 1), model.classes()[k],
                                    "tinted");
  }
  const Vector sureness = probability.rowwise().maxCoeff();
  return likeliest.html("The likeliest class",
                        fmt::format("Paler where it is less sure. The dots are {}.",
                                    rows.size() < kept.size() ? "some of the observations"
                                                              : "the observations")) +
         Plot(map.blank)
             .field(sureness.reshaped(map.width, map.height),
                    {sureness, ColorScale::Palette::value})
             .html("Its probability");
}

}  // namespace

std::string map_section(const Posterior& model, Index across, Index up) {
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

  Plot blank(axis_of(model.provenance(), training.columns[across]),
             axis_of(model.provenance(), training.columns[up]), Plot::Shape::square);
  blank.fix_x(frame.x).fix_y(frame.y).aspect(aspect);
  const Map map{
      blank,      width, height, model.predict(grid), training.values(Eigen::all, {across, up}),
      slice.rows, few};
  const std::string html =
      model.classes().size() > 2 ? class_maps(map, model) : value_maps(map, Sightings(model));
  const std::string held = slice.text.empty() ? "" : paragraph(slice.text);
  return section("Maps", held + side_by_side(html, aspect > 1 ? 24 : 18));
}

}  // namespace kriga::report
