#include "report/densities.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "likelihood/likelihood.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace kriga::report {
namespace {

/// The part of the line where the density shows, with the region shaded.
Plot density_line(const Inversion& inversion, const std::vector<Column>& axes, Index row) {
  const Vector x = inversion.points.col(0);
  const Vector density = inversion.density.row(row);
  Plot plot(axes[0], {inversion.shape.empty() ? "probability" : "density"}, Plot::Shape::panel);
  if (inversion.shape.empty()) return plot.strokes(x, Vector::Zero(x.size()), density);
  const std::vector<Interval>& parts = inversion.intervals[row];
  const Range shown = Range{parts.front().lower, parts.back().upper}.padded(0.4);
  const Index first = std::lower_bound(x.begin(), x.end(), shown.low) - x.begin();
  const Index count = std::upper_bound(x.begin(), x.end(), shown.high) - x.begin() - first;
  const Vector near = density.segment(first, count);
  const Vector inside = (near.array() >= inversion.threshold[row]).select(near, 0);
  return plot.band(x.segment(first, count), Vector::Zero(count), inside)
      .line(x.segment(first, count), near);
}

/// Over the first two inputs, summed over any third.
Plot density_map(const Inversion& inversion, const std::vector<Column>& axes, Index row) {
  constexpr Index most_pixels = 160;
  const Matrix& points = inversion.points;
  const Vector density = inversion.density.row(row);
  const Vector ends{{0, density.maxCoeff()}};
  Plot plot(axes[0], axes[1], Plot::Shape::square);
  if (inversion.shape.empty()) {
    return plot.tinted_points(points.col(0), points.col(1), density,
                              {ends, ColorScale::Palette::value});
  }
  const Index across = inversion.shape[0];
  const Index up = inversion.shape[1];
  Matrix image = Matrix::Zero(std::min(across, most_pixels), std::min(up, most_pixels));
  Matrix counts = image;
  for (Index k = 0; k < density.size(); ++k) {
    const Index i = k % across * image.rows() / across;
    const Index j = k / across % up * image.cols() / up;
    image(i, j) += density[k];
    counts(i, j) += 1;
  }
  image = image.cwiseQuotient(counts);
  image /= image.maxCoeff();
  const auto cells = [&](Index axis, Index count) {
    return Range().cover(points.col(axis)).padded(0.5 / static_cast<double>(count - 1));
  };
  const Frame frame{cells(0, across), cells(1, up)};
  const double ratio = frame.x.span() / frame.y.span();
  return plot.fix_x(frame.x)
      .fix_y(frame.y)
      .aspect(ratio > 0.25 && ratio < 4 ? ratio : 1)
      .field(image, {Vector{{0, 1}}, ColorScale::Palette::value});
}

}  // namespace

std::string errors_in_words(const ErrorModel& errors, const std::vector<Response>& responses) {
  const auto counts = [](const Response& r) { return likelihood_named(r.likelihood).counts(); };
  if (errors.sites == 0 && std::ranges::any_of(responses, counts))
    return "observations are taken as independent, each with the model's own probability";
  if (errors.sites == 0) return "errors are taken as Gaussian and independent";
  return fmt::format(
      "on {} held-out sites the errors are {}{}{}, and 95% regions hold {:.0f}% of them",
      errors.sites,
      errors.degrees
          ? fmt::format("heavy-tailed (Student-t, {} degrees of freedom)", *errors.degrees)
          : "Gaussian",
      errors.scatter > 0 ? ", wider than predicted" : "",
      errors.sharing > 0 ? fmt::format(", shared between targets ({:.2f})", errors.sharing) : "",
      100 * errors.coverage);
}

std::string inversion_page(const Inversion& inversion, const std::vector<DensityCaption>& captions,
                           double level, const std::vector<Response>& responses,
                           const Provenance& provenance, const std::string& given_title) {
  const bool on_line = inversion.inputs.size() == 1;
  const Index shown = std::min(inversion.density.rows(), std::ssize(captions));
  std::vector<Column> axes;
  for (const Column& input : inversion.inputs) axes.push_back(axis_of(provenance, input));
  std::string figures;
  for (Index row = 0; row < shown; ++row) {
    if (std::isnan(inversion.size[row])) continue;
    const std::string caption = fmt::format(
        "The {:g}% region has size {}{}.{}{}", 100 * level, rounded(inversion.size[row]),
        captions[row].region.empty() ? "" : ": " + captions[row].region,
        inversion.misfit[row] != 0 ? " This observation fits nowhere." : "",
        inversion.edge[row] != 0 ? " It lies at the edge of the range." : "");
    figures += (on_line ? density_line : density_map)(inversion, axes, row)
                   .html(captions[row].title, caption);
  }
  std::vector<std::string> names;
  for (const Column& input : inversion.inputs) names.push_back(input.name);
  const std::string title =
      !given_title.empty() ? given_title : fmt::format("Densities of {}", fmt::join(names, ", "));
  const std::vector<std::string> notes = {
      fmt::format("Of {} rows, those among the first {} that have a value are drawn",
                  inversion.mean.rows(), shown),
      "Note: " + errors_in_words(inversion.errors, responses),
      on_line ? "The highest-density region is shaded" : "Colours run up to each row's peak"};
  return document(title, fmt::format("<article>\n<h1>{}</h1>\n{}{}</article>\n", escaped(title),
                                     bullets(notes), side_by_side(figures)));
}

}  // namespace kriga::report
