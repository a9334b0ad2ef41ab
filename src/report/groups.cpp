// A curve for each group or station, with its rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "numeric/statistics.hpp"
#include "report/exceedance.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/warped_axis.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

constexpr Index most_panels = 12;

/// The equal mixture of the predictions at `count` consecutive sets of the same points.
Prediction mixture_over(const Posterior& posterior, const Inputs& points, Index count,
                        const Sightings& seen) {
  if (count == 1) return posterior.predict(points, seen.options());
  const Model& model = *posterior.models().front();
  Latent latent = model.latent(model.query(points));
  latent.observation_variance.array() += model.typical_error_variance();
  for (Matrix* values :
       {&latent.mean, &latent.function_variance, &latent.observation_variance, &latent.noise}) {
    if (values->size() > 0)
      *values = values->reshaped(points.rows() / count, Eigen::AutoSize).eval();
  }
  latent.weights = Matrix(latent.weights.transpose().replicate(count, 1)).reshaped() / count;
  return to_prediction(std::move(latent), posterior.response(), seen.options().level,
                       seen.options().interval);
}

struct GroupCurve {
  std::vector<Index> rows;  ///< In order along the curve.
  Vector x;
  Prediction p;
  bool is_average = false;
};

/// Where the group has one row at a time, the curve has the other inputs of the nearest row.
/// Otherwise it is the average over the group's members, and its band is that of any of them.
GroupCurve curve_of(const Posterior& model, const Sightings& seen, Index along,
                    std::vector<Index> rows, const Range& range, Index most_points) {
  constexpr Index most_members = 20;
  const Inputs& training = model.training_inputs();
  const auto position = [&](Index row) { return training.values(row, along); };
  std::ranges::stable_sort(rows, {}, position);
  std::erase_if(rows, [&](Index row) { return position(row) < range.low; });
  Matrix others = training.values(rows, Eigen::all);
  const std::vector<double> stops = distinct(others.col(along));
  others.col(along).setZero();
  std::vector<Index> members;
  const std::vector<Index> firsts = first_equal_rows(others);
  for (Index k = 0; stops.size() < rows.size() && k < std::ssize(rows); ++k) {
    if (firsts[k] == k) members.push_back(k);
  }
  const Index count = std::clamp<Index>(std::ssize(members), 1, most_members);

  constexpr Index smooth = 50;
  Vector x = evenly_over(range, smooth, warp_of(model, along));
  if (std::ssize(stops) * count <= most_points) {
    const std::vector<double> both =
        distinct(stack_rows(x, Vector::Map(stops.data(), std::ssize(stops))));
    x = Vector::Map(both.data(), std::ssize(both));
  } else {
    x = evenly_over(range, std::max(smooth, most_points / count), warp_of(model, along));
  }
  Inputs points(Matrix(count * x.size(), others.cols()), training.columns);
  for (Index i = 0; i < points.rows(); ++i) {
    const double at = x[i % x.size()];
    const Index next = std::ranges::lower_bound(rows, at, {}, position) - rows.begin();
    points.values.row(i) =
        others.row(count > 1 ? members[i / x.size() * std::ssize(members) / count]
                             : std::min(next, std::ssize(rows) - 1));
    points.values(i, along) = at;
  }
  return {std::move(rows), x, mixture_over(model, points, count, seen), count > 1};
}

/// All of them, or of many, some from the lowest to the highest.
std::vector<Group> shown_groups(const Grouping& grouping, const Sightings& seen) {
  const Index count = std::ssize(grouping.groups);
  if (count <= most_panels) return grouping.groups;
  Vector levels(count);
  for (Index k = 0; k < count; ++k) levels[k] = seen.values()(grouping.groups[k].rows).mean();
  const std::vector<Index> order = sorted_order(levels);
  std::vector<Group> some;
  for (Index k = 0; k < most_panels; ++k)
    some.push_back(grouping.groups[order[k * (count - 1) / (most_panels - 1)]]);
  return some;
}

std::string grouping_figures(const Posterior& model, const Sightings& seen, Index along,
                             const Grouping& grouping, const std::vector<double>& above) {
  constexpr Index most_stops = 1000;  // Past these, a panel is a blur.
  constexpr Index short_curve = 60;
  const Inputs& training = model.training_inputs();
  const Column axis = axis_of(model.provenance(), training.columns[along]);
  const Warp warp = warp_of(model, along);
  const std::vector<double> stops = distinct(training.values.col(along));
  std::vector<Group> groups = shown_groups(grouping, seen);
  Index longest = 0;
  for (const Group& group : groups)
    longest = std::max(longest, std::ssize(distinct(training.values(group.rows, along))));
  const bool is_cut = longest > most_stops && axis.kind == ColumnKind::time;
  const Range range{is_cut ? stops[stops.size() - stops.size() * 400 / longest] : stops.front(),
                    stops.back()};
  std::erase_if(groups, [&](const Group& group) {
    return training.values(group.rows, along).maxCoeff() < range.low;
  });

  const Index most_points = affordable_points(model, 4800, 24'000) / most_panels;
  const bool compares = grouping.groups.size() <= palette_size && longest <= short_curve;
  Plot together(axis, seen.axis(), Plot::Shape::half, warp);
  std::vector<Plot> panels;
  Range heights;
  bool averages = false;
  for (const Group& group : groups) {
    const GroupCurve curve = curve_of(model, seen, along, group.rows, range, most_points);
    std::vector<Index> rows;
    for (std::size_t k = 0; k < curve.rows.size(); k += curve.rows.size() / most_stops + 1)
      rows.push_back(curve.rows[k]);
    const Vector x = training.values(rows, along);
    if (compares)
      together.pen(palette_color(panels.size())).line(curve.x, curve.p.mean, group.name, "curve");
    Plot& plot = panels.emplace_back(axis, Column(), Plot::Shape::panel, warp);
    plot.band(curve.x, curve.p.lower, curve.p.upper).line(curve.x, curve.p.mean);
    seen.draw(plot, rows, x, seen.values()(rows));
    heights.cover(seen.values()(seen.kept(rows))).cover(curve.p.mean);
    averages = averages || curve.is_average;
  }
  std::string html;
  for (std::size_t k = 0; k < panels.size(); ++k) {
    draw_thresholds(panels[k], range, above, false);
    html += panels[k].fix_y(heights.padded(0.08)).html(groups[k].name);
  }
  std::string words =
      fmt::format("Dots are the observed {}, the line is the estimate{}, and the shading is {}.",
                  seen.axis().name, averages ? " averaged over the group" : "", seen.band_words());
  for (const double threshold : above)
    words += fmt::format(" A dashed line marks {}.", threshold_text(threshold));
  if (groups.size() < grouping.groups.size()) {
    words += fmt::format(" These are {} of the {}, chosen to run from the lowest to the highest.",
                         groups.size(), counted(std::ssize(grouping.groups)));
  }
  if (is_cut) words += " Only the end of the record is shown.";
  if (compares) draw_thresholds(together, range, above, true);
  return section("Curves by " + grouping.name,
                 (compares ? together.html("") : "") + paragraph(words) +
                     (longest > short_curve ? in_pairs(html) : side_by_side(html, 12)));
}

}  // namespace

std::string groups_section(const Posterior& model, const Layout& layout,
                           const std::vector<double>& above) {
  const Sightings seen(model);
  std::string html;
  for (const Grouping& grouping : layout.groupings)
    html += grouping_figures(model, seen, layout.along, grouping, above);
  return html;
}

}  // namespace kriga::report
