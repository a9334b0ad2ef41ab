#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "assess/formula_text.hpp"
#include "data/inputs.hpp"
#include "kernel/expression.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/warped_axis.hpp"
#include "report/wording.hpp"
#include "solver/choice.hpp"

namespace kriga::report {
namespace {

constexpr std::size_t most_effects = 12;

Plot label_effect(const Posterior& model, const Sightings& seen, Index column, Range& covered) {
  constexpr std::size_t most_labels = 8;
  const Inputs& training = model.training_inputs();
  std::vector<double> labels = labels_by_frequency(training, column);
  Column axis = {training.columns[column].name, ColumnKind::label};
  if (labels.size() > most_labels) axis.name += fmt::format(" ({} commonest)", most_labels);
  labels.resize(std::min(labels.size(), most_labels));

  const Index count = std::ssize(labels);
  Inputs points = typical_points(training, count);
  for (Index k = 0; k < count; ++k) {
    points.values(k, column) = labels[k];
    const Column& input = training.columns[column];
    axis.labels.push_back(input.kind == ColumnKind::label
                              ? input.labels[static_cast<std::size_t>(labels[k])]
                              : print_value(labels[k], 7));
  }
  const Prediction p = model.predict(points, seen.options());
  covered.cover(p.mean);
  const auto last = static_cast<double>(count - 1);
  const Vector x = Vector::LinSpaced(count, 0, last);
  Plot plot(axis, seen.axis(), Plot::Shape::panel);
  plot.fix_x({-0.5, last + 0.5});
  if (model.classes().size() <= 2)
    return plot.strokes(x, p.lower, p.upper).points(x, p.mean, "", "mark");
  const ClassColors colors(model);
  // Side by side, or equal probabilities would hide each other.
  const double step = 0.5 / static_cast<double>(colors.shown().size());
  double offset = -0.25 - step / 2;
  for (const Index k : colors.shown()) {
    plot.pen(colors(k)).points(x.array() + (offset += step), p.probability.col(k),
                               model.classes()[k], "tinted");
  }
  return plot;
}

Plot number_effect(const Posterior& model, const Sightings& seen, Index column, Range& covered) {
  const Inputs& training = model.training_inputs();
  const Column& input = training.columns[column];
  const Range range = Range().cover(training.values.col(column));
  // Time may hold cycles, which a coarse grid would turn into false slow waves.
  const Index count = input.kind == ColumnKind::time ? affordable_points(model, 200, 4000) : 80;
  const Warp warp = warp_of(model, column);
  const Vector x = evenly_over(range, count, warp);
  Inputs points = typical_points(training, count);
  points.values.col(column) = x;
  const Prediction p = model.predict(points, seen.options());
  covered.cover(p.mean);
  Plot plot(axis_of(model.provenance(), input), seen.axis(), Plot::Shape::panel, warp);
  plot.rug(training.values.col(column));
  if (model.classes().size() <= 2) return plot.band(x, p.lower, p.upper).line(x, p.mean);
  const ClassColors colors(model);
  for (const Index k : colors.shown())
    plot.pen(colors(k)).line(x, p.probability.col(k), model.classes()[k], "curve");
  return plot;
}

/// The coordinates count as one input.
std::string relevance_chart(const std::vector<Relevance>& relevance, const Layout& layout) {
  std::vector<Relevance> merged;
  for (const Relevance& input : relevance) {
    const Index j = position_of(layout.columns, input.input);
    const bool is_place = layout.place && (layout.is_mapped(j) || j == layout.site_label);
    const std::string name = is_place ? "location" : input.input;
    auto same = std::ranges::find(merged, name, &Relevance::input);
    if (same == merged.end()) same = merged.insert(same, {name});
    same->share += input.share;
  }
  if (merged.size() < 2) return "";
  std::ranges::stable_sort(merged, std::greater(), &Relevance::share);
  std::vector<std::string> labels;
  std::vector<double> shares;
  std::vector<std::string> texts;
  for (const Relevance& input : merged) {
    if (labels.size() == most_effects) break;
    labels.push_back(input.input);
    shares.push_back(input.share);
    texts.push_back(fmt::format("{:.0f}%", 100 * input.share));
  }
  return paragraph("How much the estimates depend on each input.") +
         bar_chart(labels, shares, texts);
}

bool is_shown_elsewhere(Index column, const Layout& layout) {
  return layout.is_mapped(column) || column == layout.site_label || column == layout.along ||
         std::ranges::count(layout.groupings, column, &Grouping::column) > 0;
}

}  // namespace

bool is_level(const Component& part) {
  return spread(part.mean) <= 1e-9 * (part.mean.cwiseAbs().maxCoeff() + part.sd.maxCoeff());
}

Index affordable_points(const Posterior& model, Index least, Index most) {
  constexpr double flops = 4e10;
  const Report& report = model.report();
  const double each = plan_from(report.solver).prediction_flops(report.rows) *
                      static_cast<double>(model.models().front()->members().size() *
                                          model.models().front()->functions().size());
  return std::clamp(static_cast<Index>(flops / each), least, most);
}

std::string effects_section(const Posterior& model, const Layout& layout) {
  const std::vector<Column>& columns = layout.columns;
  const std::vector<Relevance>& relevance = model.report().relevance;
  std::vector<Index> order(columns.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index j) { return is_shown_elsewhere(j, layout); });
  if (order.empty()) return "";
  std::ranges::stable_sort(order, {}, [&](Index j) {
    return std::ranges::find(relevance, columns[j].name, &Relevance::input) - relevance.begin();
  });
  order.resize(std::min(order.size(), most_effects));

  // One scale for all. A band that runs far past the data is cut, lest it flatten the rest.
  // Single counts reach far past their means, and do not set it.
  const Sightings seen(model);
  const Vector observed = seen.values()(seen.kept());
  Range covered = !model.classes().empty() ? Range{0, 1}
                  : seen.is_discrete()     ? Range{0, quantile(observed, 0.95)}
                                           : Range().cover(observed);
  std::vector<Plot> plots;
  for (const Index j : order) {
    const bool is_label = columns[j].kind == ColumnKind::label;
    plots.push_back(is_label ? label_effect(model, seen, j, covered)
                             : number_effect(model, seen, j, covered));
  }
  std::string html;
  for (Plot& plot : plots) html += plot.fix_y(covered.padded(0.06)).html("");
  const std::string shading =
      model.classes().size() > 2 ? "" : " The shading is " + seen.band_words() + ".";
  return section(
      "Each input's effect",
      relevance_chart(relevance, layout) +
          paragraph(
              "How the estimate changes with one input, while the others stay at typical values." +
              shading + " Marks at the foot show where there are data.") +
          side_by_side(html, 14));
}

std::string component_sizes_chart(const Posterior& model) {
  const Inputs& training = model.training_inputs();
  const Index stride = training.rows() / 500 + 1;
  const std::vector<Component> components = model.components(
      {training.values(Eigen::seq(0, training.rows() - 1, stride), Eigen::all), training.columns});
  if (components.size() < 3) return "";
  std::vector<std::string> names;
  std::vector<double> sizes;
  std::vector<std::string> texts;
  for (const Component& c : components) {
    if (is_level(c) && &c == components.data()) continue;
    names.push_back(with_label_columns(c.name, model.report().kernel));
    sizes.push_back(std::sqrt((c.mean.array() - c.mean.mean()).square().mean()));
    texts.push_back(rounded(sizes.back()));
  }
  const std::string scale = scale_words(model.response());
  return section("Components",
                 paragraph(fmt::format("How far each term varies over the data, as an sd{}.",
                                       scale.empty() ? "" : " on the " + scale + " scale")) +
                     bar_chart(names, sizes, texts));
}

}  // namespace kriga::report
