#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "assess/formula_text.hpp"
#include "kernel/expression.hpp"
#include "model/labels.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/warped_axis.hpp"
#include "solver/choice.hpp"

namespace kriga::report {
namespace {

constexpr std::size_t most_effects = 12;

/// The values that a column has, commonest first.
std::vector<double> labels_by_frequency(const Inputs& x, Index column) {
  std::map<double, Index> counts;
  for (const double label : x.values.col(column)) ++counts[label];
  std::vector<double> order = distinct(x.values.col(column));
  std::ranges::stable_sort(order, std::greater(), [&](double label) { return counts[label]; });
  return order;
}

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
                              : print_value(labels[k], 0));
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
  const Index count = input.kind == ColumnKind::time ? affordable_points(model, 200, 4000) : 120;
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

std::string relevance_chart(const std::vector<Relevance>& relevance) {
  if (relevance.size() < 2) return "";
  std::vector<std::string> labels;
  std::vector<double> shares;
  std::vector<std::string> texts;
  for (const Relevance& input : relevance) {
    if (labels.size() == most_effects) break;
    labels.push_back(input.input);
    shares.push_back(input.share);
    texts.push_back(fmt::format("{:.0f}%", 100 * input.share));
  }
  return paragraph("Each input's share of the change in the prediction when inputs are shuffled.") +
         bar_chart(labels, shares, texts);
}

}  // namespace

Inputs typical_points(const Inputs& training, Index count) {
  Inputs points(Matrix(count, training.values.cols()), training.columns);
  for (Index j = 0; j < training.values.cols(); ++j) {
    Vector values = training.values.col(j);
    double* const middle = values.data() + values.size() / 2;
    std::nth_element(values.data(), middle, values.data() + values.size());
    const bool is_label = training.columns[j].kind == ColumnKind::label;
    points.values.col(j).setConstant(is_label ? labels_by_frequency(training, j).front() : *middle);
  }
  return points;
}

Index affordable_points(const Posterior& model, Index least, Index most) {
  constexpr double flops = 1e11;
  const Report& report = model.report();
  const double each = plan_from(report.solver).prediction_flops(report.rows);
  return std::clamp(static_cast<Index>(flops / each), least, most);
}

std::string effects_section(const Posterior& model) {
  const std::vector<Column> columns = columns_as_taken(*model.models().front());
  const std::vector<Relevance>& relevance = model.report().relevance;
  std::vector<Index> order(columns.size());
  std::iota(order.begin(), order.end(), 0);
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
  const std::string drawn = model.classes().size() > 2 ? "Each class's probability"
                            : seen.shows_function()
                                ? "The mean and its 95% interval"
                                : "The mean and the range of 95% of new observations";
  return section("Each input's effect",
                 relevance_chart(relevance) +
                     paragraph(drawn + " along one input, with the others at their medians. Marks "
                                       "at the foot show the data.") +
                     side_by_side(html));
}

std::string component_sizes_section(const Posterior& model) {
  const Inputs& training = model.training_inputs();
  const Index stride = training.rows() / 500 + 1;
  const std::vector<Component> components = model.components(
      {training.values(Eigen::seq(0, training.rows() - 1, stride), Eigen::all), training.columns});
  if (components.size() < 3) return "";
  std::vector<std::string> names;
  std::vector<double> sizes;
  std::vector<std::string> texts;
  for (const Component& c : components) {
    if (c.mean.minCoeff() == c.mean.maxCoeff() && &c == components.data()) continue;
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
