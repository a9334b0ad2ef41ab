#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "data/inputs.hpp"
#include "numeric/statistics.hpp"
#include "report/exceedance.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/surface.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

constexpr Index most_marked_sites = 1500;

/// What all of a target's maps share.
struct Atlas {
  const Posterior& model;
  const Layout& layout;
  Sightings seen;
  Canvas canvas;

  Plot blank(bool titled = true) const {
    const auto axis = [&](Index j) {
      return titled ? axis_of(model.provenance(), layout.columns[j])
                    : Column{"", layout.columns[j].kind};
    };
    Plot plot(axis((*layout.plane)[0]), axis((*layout.plane)[1]), Plot::Shape::square);
    return plot.fix_x(canvas.frame.x).fix_y(canvas.frame.y).aspect(canvas.aspect);
  }
  Vector across(const std::vector<Index>& rows) const { return canvas.spots(rows, 0); }
  Vector up(const std::vector<Index>& rows) const { return canvas.spots(rows, 1); }
  std::string_view noun() const { return layout.place ? "site" : "observation"; }
};

/// The spots that a slice has rows at, with their mean value.
struct Dots {
  Dots(const Atlas& atlas, const Slice& slice) {
    std::map<std::pair<double, double>, std::vector<Index>> at_spot;
    for (const Index row : atlas.seen.kept(slice.rows))
      at_spot[{atlas.canvas.spots(row, 0), atlas.canvas.spots(row, 1)}].push_back(row);
    values.resize(std::ssize(at_spot));
    for (const auto& [spot, own] : at_spot) {
      values[std::ssize(rows)] = atlas.seen.values()(own).mean();
      rows.push_back(own.front());
    }
  }

  bool are_few() const { return std::ssize(rows) <= most_marked_sites; }
  void paint(const Atlas& atlas, const ColorScale& colors, Plot& plot) const {
    if (are_few()) plot.points(atlas.across(rows), atlas.up(rows), "", "site");
    plot.tinted_points(atlas.across(rows), atlas.up(rows), values, colors);
  }
  /// Returns the words for them.
  std::string pin(const Atlas& atlas, Plot& plot) const {
    if (!are_few()) return "";
    plot.points(atlas.across(rows), atlas.up(rows), "", "halo")
        .points(atlas.across(rows), atlas.up(rows), "", "pin");
    return fmt::format(" Dots mark the {}s.", atlas.noun());
  }

  std::vector<Index> rows;
  Vector values;
};

/// A map has little detail that is finer than its sites.
Index affordable_cells(const Atlas& atlas) {
  const Index sites = atlas.layout.sites ? atlas.layout.sites->size() : 0;
  const Index cells = affordable_points(atlas.model, std::clamp<Index>(sites / 8, 3000, 20'000),
                                        std::clamp<Index>(12 * sites, 3000, 40'000));
  return atlas.layout.surveyed.empty() ? cells : std::max<Index>(cells / 3, 1800);
}

Vector painted(const Vector& values) { return values(where(values.array().isFinite())); }

/// For these estimates, and the observations that are drawn on them.
ColorScale value_colors(const Atlas& atlas, const Vector& estimates, const Vector& observed) {
  const Response& response = atlas.model.response();
  const Vector mean = painted(estimates);
  const Vector usual = Eigen::Vector2d(quantile(mean, 0.1), quantile(mean, 0.9));
  // Counts span far more than the surface does, and a few dots may span less.
  if (atlas.seen.is_discrete()) {
    const bool has_rates =
        atlas.seen.shows_function() && response.classes.empty() && observed.size() > 0;
    const Vector middle =
        has_rates ? Vector{{quantile(observed, 0.2), quantile(observed, 0.8)}} : usual;
    return {stack_rows(mean, middle.replicate(mean.size() / 100 + 1, 1)),
            ColorScale::Palette::value,
            response.likelihood != "binomial" && usual[1] > 10 * usual[0]};
  }
  return {stack_rows(observed, usual), ColorScale::Palette::value,
          response.transform == Transform::log && !response.mirrored};
}

std::string estimate_maps(const Atlas& atlas, const Slice& slice, const Surface& surface,
                          const Dots& dots) {
  const ColorScale colors = value_colors(atlas, surface.mean, dots.values);
  Plot estimate = atlas.blank();
  estimate.field(surface.grid(surface.mean), colors, surface.grid(surface.opacity));
  Plot apart = atlas.blank();
  Plot& marked = dots.are_few() ? estimate : apart;
  atlas.seen.ring(marked, slice.rows, atlas.canvas.spots);
  dots.paint(atlas, colors, marked);
  if (const auto& names = atlas.layout.site_names; !names.empty()) {
    const std::vector<Index>& rows = atlas.layout.sites->first_rows();
    estimate.names(atlas.across(rows), atlas.up(rows), names);
  }
  std::string caption =
      dots.are_few() ? fmt::format("Each dot is a{} {}, in the colour of what was observed. ",
                                   atlas.layout.place ? "" : "n", atlas.noun())
                     : "";
  if (surface.opacity.minCoeff() < 0.7) {
    caption += atlas.layout.place ? "Ground that is far from every site is left blank."
                                  : "The colours fade where the data say little.";
  }
  const std::string& target = atlas.seen.axis().name;
  const std::string html = estimate.html("Estimated " + target, caption);
  return dots.are_few() ? fmt::format("<div class=\"lead\" style=\"--aspect:{:.3f}\">\n{}</div>\n",
                                      atlas.canvas.aspect, html)
                        : side_by_side(apart.html("Observed " + target) + html, 20);
}

std::string uncertainty_map(const Atlas& atlas, const Surface& surface, const Dots& dots) {
  // An error that grows with the value would only draw the first map again.
  const bool is_relative = atlas.model.report().is_logarithmic();
  const Vector sd = is_relative ? Vector(100 * surface.sd.cwiseQuotient(surface.mean)) : surface.sd;
  Plot plot = atlas.blank();
  plot.field(surface.grid(sd), {sd, ColorScale::Palette::uncertainty},
             atlas.layout.place ? surface.grid(surface.opacity) : Matrix());
  const std::string pins = dots.pin(atlas, plot);
  return plot.html(is_relative ? "Uncertainty (± % of the estimate)" : "Uncertainty (±)",
                   "Two times in three, the true level lies within this of the estimate. Darker is "
                   "less sure." +
                       pins);
}

std::string exceedance_map(const Atlas& atlas, const Surface& surface, const Dots& dots,
                           const Vector& chance, double threshold, bool is_given) {
  Plot plot = atlas.blank();
  const Matrix opacity = atlas.layout.place ? surface.grid(surface.opacity) : Matrix();
  plot.field(surface.grid(100 * chance), {Vector{{0, 100}}, ColorScale::Palette::chance}, opacity);
  std::string caption = fmt::format("The chance that {}.", exceeding_words(threshold, atlas.seen));
  if (atlas.layout.place) {
    const double share = (painted(chance).array() > 0.5).cast<double>().mean();
    caption += share == 0 ? " Nowhere is that more likely than not."
                          : fmt::format(" That is more likely than not on {} of the mapped area.",
                                        share < 0.01 ? "under 1%" : percent(share));
  }
  if (!is_given) {
    caption +=
        fmt::format(" {} is no official limit, only a round value among the higher ones here.",
                    threshold_text(threshold));
  }
  caption += dots.pin(atlas, plot);
  return plot.html(fmt::format("Chance of exceeding {} (%)", threshold_text(threshold)), caption);
}

/// Small maps at times spread over the record, in one scale of colours.
std::string maps_through_time(const Atlas& atlas) {
  constexpr std::size_t most_maps = 4;
  const Inputs& training = atlas.model.training_inputs();
  const Index time = atlas.layout.time;
  if (std::ranges::count(atlas.layout.held, time) == 0) return "";
  const std::vector<double> times = distinct(training.values.col(time));
  const std::size_t count = std::min(times.size(), most_maps);
  if (count < 2) return "";
  std::vector<Surface> surfaces;
  std::vector<Dots> dots;
  std::vector<std::string> titles;
  Vector estimates;
  Vector observed;
  for (std::size_t k = 0; k < count; ++k) {
    Inputs at = typical_points(training, 1);
    at.values(0, time) = times[k * (times.size() - 1) / (count - 1)];
    titles.push_back(value_text(training.columns[time], at.values(0, time)));
    const Slice slice(training, atlas.layout, at);
    surfaces.emplace_back(atlas.model, atlas.layout, atlas.canvas, slice,
                          affordable_cells(atlas) / 8);
    dots.emplace_back(atlas, slice);
    estimates = stack_rows(estimates, surfaces.back().mean);
    observed = stack_rows(observed, dots.back().values);
  }
  const ColorScale colors = value_colors(atlas, estimates, observed);
  std::string html;
  for (std::size_t k = 0; k < count; ++k) {
    const Surface& surface = surfaces[k];
    Plot plot = atlas.blank(false);
    plot.without_ticks().field(surface.grid(surface.mean), colors, surface.grid(surface.opacity));
    if (constexpr std::size_t most_dots = 60; dots[k].rows.size() <= most_dots)
      dots[k].paint(atlas, colors, plot);
    html += plot.html(titles[k]);
  }
  return fmt::format("<div class=\"together\"><h3>Estimated {} at other times</h3>\n{}</div>\n",
                     escaped(atlas.seen.axis().name), side_by_side(html, 9));
}

/// What a threshold is compared with: the observations, or the level that underlies them.
Vector levels_at(const Atlas& atlas, const Dots& dots) {
  if (!atlas.seen.shows_function()) return dots.values;
  std::vector<Index> rows;
  for (std::size_t k = 0; k < dots.rows.size(); k += dots.rows.size() / 200 + 1)
    rows.push_back(dots.rows[k]);
  return atlas.model.predict(select_rows(atlas.model.training_inputs(), rows), atlas.seen.options())
      .mean;
}

std::string value_maps(const Atlas& atlas, const Slice& slice, Index cells,
                       const std::vector<double>& above) {
  // The map of two classes is one of a chance already.
  const bool chooses = above.empty() && atlas.layout.place && atlas.model.classes().empty();
  const Dots dots(atlas, slice);
  const std::vector<double> thresholds =
      chooses && !dots.rows.empty() ? std::vector{round_threshold(levels_at(atlas, dots))} : above;
  const Surface surface(atlas.model, atlas.layout, atlas.canvas, slice, cells, thresholds);
  std::string others = uncertainty_map(atlas, surface, dots);
  for (Index k = 0; k < std::ssize(thresholds); ++k)
    others += exceedance_map(atlas, surface, dots, surface.above.col(k), thresholds[k], !chooses);
  return estimate_maps(atlas, slice, surface, dots) + in_pairs(others) + maps_through_time(atlas);
}

std::string class_maps(const Atlas& atlas, const Slice& slice, Index cells) {
  const Surface surface(atlas.model, atlas.layout, atlas.canvas, slice, cells);
  const ClassColors colors(atlas.model);
  const Matrix& probability = surface.probability;
  const double even = 1 / static_cast<double>(probability.cols());
  Plot likeliest = atlas.blank();
  likeliest.picture(surface.width, surface.height, [&](Index i, Index j) {
    const Index cell = i + j * surface.width;
    if (surface.opacity[cell] < 0.5) return Color{};
    Index position = 0;
    const double most = probability.row(cell).maxCoeff(&position);
    Color color = colors(position);
    color[3] = 15 * std::lround(1 + 10 * (most - even) / (1 - even));
    return color;
  });
  std::vector<Index> rows;
  const std::vector<Index> kept = atlas.seen.kept(slice.rows);
  for (std::size_t k = 0; k < kept.size(); k += kept.size() / most_marked_sites + 1)
    rows.push_back(kept[k]);
  likeliest.points(atlas.across(rows), atlas.up(rows), "", "site");
  for (const Index k : colors.shown()) {
    const std::vector<Index> own = colors.rows_of(k, rows);
    likeliest.pen(colors(k)).points(atlas.across(own), atlas.up(own), atlas.model.classes()[k],
                                    "tinted");
  }
  const Vector doubt = 100 * (1 - probability.rowwise().maxCoeff().array());
  return in_pairs(
      likeliest.html("The likeliest class",
                     fmt::format("Paler where it is less sure. The dots are {}the observations.",
                                 rows.size() < kept.size() ? "some of " : "")) +
      atlas.blank()
          .field(surface.grid(doubt), {doubt, ColorScale::Palette::uncertainty},
                 surface.grid(surface.opacity))
          .html("The chance that it is wrong (%)"));
}

std::string borrowing_sentence(const Layout& layout) {
  std::vector<std::string> names;
  for (const Index j : layout.surveyed) {
    if (j != layout.site_label) names.push_back(layout.columns[j].name);
  }
  if (names.empty()) return "";
  return fmt::format(
      "The estimates use {}, known only at the sites. In between, the maps take the values at the "
      "nearest sites, and count the disagreement among those as uncertainty. ",
      listed(names));
}

}  // namespace

std::string map_section(const Posterior& model, const Layout& layout,
                        const std::vector<double>& above) {
  const Inputs& training = model.training_inputs();
  const Atlas atlas{model, layout, Sightings(model), Canvas(training, layout)};
  const Slice slice(training, layout, typical_points(training, 1));
  const Index cells = affordable_cells(atlas);
  const std::string words = borrowing_sentence(layout) + slice.text;
  return section("Maps", (words.empty() ? "" : paragraph(words)) +
                             (model.classes().size() > 2 ? class_maps(atlas, slice, cells)
                                                         : value_maps(atlas, slice, cells, above)));
}

}  // namespace kriga::report
