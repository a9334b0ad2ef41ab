#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/held_field.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

std::string_view compass_words(double azimuth) {
  constexpr std::array<std::string_view, 8> words = {"N–S", "NNE–SSW", "NE–SW", "ENE–WSW",
                                                     "E–W", "ESE–WNW", "SE–NW", "SSE–NNW"};
  return words.at(std::lround(azimuth / 22.5) % words.size());
}

std::string distance_text(double distance, const Place& place) {
  return rounded(distance) + (place.unit.empty() ? "" : " " + place.unit);
}

/// The held inputs at each of whose values there are rows enough to pair.
std::vector<Index> layering_columns(const Inputs& x, const Layout& layout) {
  constexpr Index least_rows_a_layer = 4;
  std::vector<Index> columns;
  for (const Index j : layout.held) {
    columns.push_back(j);
    const std::vector<Index> firsts = first_equal_rows(x.values(Eigen::all, columns));
    Index layers = 0;
    for (Index i = 0; i < x.rows(); ++i) layers += firsts[i] == i ? 1 : 0;
    if (least_rows_a_layer * layers > x.rows()) columns.pop_back();
  }
  return columns;
}

/// A third of the extent in 15 classes is the custom. A short range gets a closer look, and a few
/// sites need all the pairs they have.
Lags lags_for(const Sites& sites, const std::optional<Variogram>& fitted) {
  constexpr Index few_sites = 50;
  Lags lags{.cutoff = sites.extent() / 3, .azimuth = fitted ? fitted->azimuth.value_or(0) : 0};
  if (sites.size() < few_sites) {
    lags.cutoff = 0.6 * sites.extent();
    lags.classes = sites.size() < few_sites / 2 ? 6 : 10;
  } else if (fitted && fitted->range > 0) {
    lags.cutoff = std::min(std::max(2.5 * fitted->range, 4 * sites.reach()), lags.cutoff);
  }
  return lags;
}

struct VariogramDots {
  /// Classes with a tenth of the usual pairs, or under 10, say little, and are drawn faintly.
  explicit VariogramDots(const std::vector<Lag>& lags) : values(std::ssize(lags), 2) {
    double usual = 0;
    for (const Lag& lag : lags)
      usual += static_cast<double>(lag.pairs) / static_cast<double>(lags.size());
    for (Index k = 0; k < values.rows(); ++k) {
      values.row(k) << lags[k].distance, lags[k].semivariance;
      (static_cast<double>(lags[k].pairs) < std::max(usual / 10, 10.0) ? weak : firm).push_back(k);
    }
  }

  Plot& draw(Plot& plot, bool with_legend) const {
    plot.points(values(firm, 0), values(firm, 1), with_legend ? "observed" : "", "lag");
    if (weak.empty()) return plot;
    return plot.points(values(weak, 0), values(weak, 1), with_legend ? "few pairs" : "",
                       "lag weak");
  }

  Matrix values;
  std::vector<Index> firm;
  std::vector<Index> weak;
};

std::string figure_cards(const Variogram& fitted, const Place& place) {
  const std::string range = distance_text(fitted.range, place);
  return card(rounded(fitted.sill), "the level at which the differences stop growing", "Sill") +
         card(range,
              fitted.azimuth
                  ? fmt::format("past which sites are unrelated, along the azimuth; {} across it",
                                distance_text(fitted.range * fitted.ratio, place))
                  : "past which sites are unrelated",
              "Range") +
         (fitted.azimuth
              ? card(fmt::format("{:.0f}° ({})", *fitted.azimuth, compass_words(*fitted.azimuth)),
                     "the direction in which values stay alike longest, clockwise from north",
                     "Azimuth")
              : card("none", "the model is the same in all directions", "Azimuth"));
}

std::string method_words(const Posterior& model, const Layout& layout, const HeldField& field,
                         const std::vector<Index>& layering) {
  std::string words = "Each dot is half the mean squared difference between pairs of sites";
  const std::string scale = scale_words(model.response());
  if (!scale.empty()) words += fmt::format(", on the {} scale", scale);
  std::vector<std::string> same;
  std::vector<std::string> removed;
  for (Index j = 0; j < std::ssize(layout.columns); ++j) {
    if (!layout.is_mapped(j))
      (std::ranges::count(layering, j) > 0 ? same : removed).push_back(layout.columns[j].name);
  }
  if (!same.empty()) words += ", at the same " + listed(same);
  if (field.adjusts()) words += ", after the effect of " + listed(removed) + " is taken out";
  if (model.training_errors().size() > 0) words += ", less the known error of each observation";
  if (has_limits(model.training_facts())) words += ". A limit stands in for its value";
  if (Sightings(model).is_discrete()) {
    words +=
        ". That scale is not observed, so the dots rest on the model too, most of all where counts "
        "are small";
  } else if (field.adjusts()) {
    words += ". That effect is estimated, so the dots rest on the model too";
  }
  return words + ".";
}

std::string lag_table(const std::vector<Lag>& lags,
                      const std::function<Vector(const Vector&)>& fitted) {
  const Vector model = fitted(VariogramDots(lags).values.col(0));
  std::vector<std::vector<std::string>> rows = {{"distance", "pairs", "observed", "model"}};
  for (Index k = 0; k < model.size(); ++k) {
    rows.push_back({rounded(lags[k].distance, 4), counted(lags[k].pairs),
                    rounded(lags[k].semivariance, 4), rounded(model[k], 4)});
  }
  return folded_away("The variogram as a table", text_table(rows));
}

}  // namespace

std::string variogram_section(const Posterior& model, const Layout& layout) {
  const Inputs& training = model.training_inputs();
  const Place& place = *layout.place;
  const std::optional<Variogram>& stated = model.report().variogram;
  const std::vector<Index> layering = layering_columns(training, layout);
  const HeldField field(*model.models().front(), place, typical_points(training, 1), layering);
  const Lags lags = lags_for(*layout.sites, stated);
  const SampleVariogram observed = sample_variogram(field.rows(), lags);
  const std::string figures =
      card(rounded(field.nugget()), "the difference that remains at one spot", "Nugget") +
      (stated ? figure_cards(*stated, place) : "");
  if (observed.all.empty()) return section("Variogram", cards(figures));

  const auto over_directions = [&](const Vector& distances) {
    constexpr int turns = 12;
    Vector sum = Vector::Zero(distances.size());
    for (int k = 0; k < turns; ++k) sum += field.semivariances(distances, 180.0 * k / turns);
    return Vector(sum / turns);
  };
  const Vector distances = lags.cutoff * Vector::LinSpaced(60, 0, 1).array().pow(1.5);
  const Vector curve = over_directions(distances);
  const VariogramDots all(observed.all);
  Range heights = Range{0, 0}.cover(curve).cover(all.values.col(1));
  const Column along = {place.unit.empty() ? "distance" : "distance (" + place.unit + ")"};
  const Vector ends{{0, lags.cutoff}};

  Plot main(along, {"how much sites differ (semivariance)"}, Plot::Shape::half);
  all.draw(main.line(distances, curve, "model"), true);
  if (stated && stated->sill < 1.5 * heights.high) {
    main.line(ends, Vector::Constant(2, stated->sill), "sill", "guide");
    heights.cover(Vector::Constant(1, stated->sill));
  }
  main.fix_x({0, lags.cutoff}).fix_y({1.08 * heights.low, 1.08 * heights.high});

  std::vector<Plot> panels;
  for (Index k = 0; k < lags.directions; ++k) {
    const VariogramDots dots(observed.by_direction[k]);
    const Vector own = field.semivariances(distances, lags.azimuth_of(k));
    heights.cover(own).cover(dots.values(dots.firm, 1));
    dots.draw(panels.emplace_back(along, Column(), Plot::Shape::panel).line(distances, own), false);
  }
  std::string directions;
  for (Index k = 0; k < lags.directions; ++k) {
    const double azimuth = lags.azimuth_of(k);
    directions += panels[k]
                      .fix_x({0, lags.cutoff})
                      .fix_y({1.08 * heights.low, 1.08 * heights.high})
                      .html(fmt::format("{} ({:.0f}°)", compass_words(azimuth), azimuth));
  }
  const std::string overall =
      main.html("All directions", method_words(model, layout, field, layering));
  return section(
      "Variogram",
      paragraph("Sites that are close together tend to be alike. The variogram shows how fast that "
                "fades with distance, and so how far each observation informs the map. The dots "
                "come from the data, and the line is the model.") +
          cards(figures) + overall + side_by_side(directions, 12) +
          lag_table(observed.all, over_directions));
}

}  // namespace kriga::report
