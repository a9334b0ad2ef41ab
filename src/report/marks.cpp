#include "report/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace kriga::report {
namespace {

constexpr Index most_dots = 5000;

using Spot = std::pair<long, long>;

long units(double share) { return std::lround(frame_units * std::clamp(share, -10.0, 10.0)); }

Spot spot(const Frame& frame, double x, double y) {
  return {units(frame.x.share(x)), units(1 - frame.y.share(y))};
}

bool both_finite(double x, double y) { return std::isfinite(x) && std::isfinite(y); }

enum class Keep { both, lowest, highest };

/// Where several points fall in one narrow column, only its extremes can be seen.
std::vector<Spot> outline(const Frame& frame, const Vector& x, const Vector& y, Keep keep) {
  constexpr long column_units = 3;
  std::vector<Spot> all;
  for (Index i = 0; i < x.size(); ++i) {
    if (both_finite(x[i], y[i])) all.push_back(spot(frame, x[i], y[i]));
  }
  std::vector<Spot> kept;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&](const Spot& other) {
      return other.first / column_units != first->first / column_units;
    });
    auto [top, bottom] = std::minmax_element(
        first, last, [](const Spot& a, const Spot& b) { return a.second < b.second; });
    if (keep == Keep::lowest) top = bottom;
    if (keep == Keep::highest) bottom = top;
    kept.push_back(*std::min(top, bottom));
    if (top != bottom) kept.push_back(*std::max(top, bottom));
    first = last;
  }
  return kept;
}

std::string path(std::string_view style, std::string_view steps, std::string_view attributes = "") {
  return fmt::format("<path class=\"{}\"{} d=\"{}\"/>\n", style, attributes, steps);
}

std::string steps_through(const std::vector<Spot>& spots) {
  std::string steps;
  Spot pen;
  for (const Spot& next : spots) {
    steps += fmt::format("{}{} {}", steps.empty() ? 'M' : 'l', next.first - pen.first,
                         next.second - pen.second);
    pen = next;
  }
  return steps;
}

/// A stroke of no length with round ends stays a circle however the frame is stretched.
std::string dot(const Spot& at) { return fmt::format("M{} {}h0", at.first, at.second); }

std::string dot_size(Index count) {
  return fmt::format(" style=\"--dot:{}px\"", count < 30     ? 6
                                              : count < 300  ? 5
                                              : count < 1500 ? 3.5
                                                             : 2.5);
}

/// The finite points, evenly thinned to a thousand or two.
std::vector<Spot> some_spots(const Frame& frame, const Vector& x, const Vector& y) {
  std::vector<Spot> spots;
  for (Index i = 0; i < x.size(); i += x.size() / 2000 + 1) {
    if (both_finite(x[i], y[i])) spots.push_back(spot(frame, x[i], y[i]));
  }
  return spots;
}

/// The sum of `values` over the points in each cell of a grid on the frame.
Matrix binned(const Frame& frame, const Vector& x, const Vector& y, const Vector& values,
              Index width, Index height) {
  Matrix sums = Matrix::Zero(width, height);
  for (Index k = 0; k < x.size(); ++k) {
    const double across = frame.x.share(x[k]);
    const double up = frame.y.share(y[k]);
    if (!(across >= 0 && across <= 1 && up >= 0 && up <= 1)) continue;
    sums(std::min(static_cast<Index>(across * static_cast<double>(width)), width - 1),
         std::min(static_cast<Index>(up * static_cast<double>(height)), height - 1)) += values[k];
  }
  return sums;
}

}  // namespace

Range& Range::cover(const Vector& values) {
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return *this;
}

Range Range::padded(double share) const {
  if (low > high) return {0, 1};
  const bool flat = span() <= 1e-13 * std::abs(low);
  const double margin = !flat ? share * span() : low == 0 ? 1 : 0.01 * std::abs(low);
  return {low - margin, high + margin};
}

std::string image_mark(Index width, Index height, const std::function<Color(Index, Index)>& pixel) {
  return fmt::format(
      "<image width=\"{0}\" height=\"{0}\" preserveAspectRatio=\"none\" href=\"{1}\"/>\n",
      frame_units, image_address(width, height, pixel));
}

std::string line_mark(const Frame& frame, const Vector& x, const Vector& y,
                      std::string_view style) {
  return path(style, steps_through(outline(frame, x, y, Keep::both)));
}

std::string band_mark(const Frame& frame, const Vector& x, const Vector& lower,
                      const Vector& upper) {
  std::vector<Spot> around = outline(frame, x, upper, Keep::highest);
  const std::vector<Spot> back = outline(frame, x, lower, Keep::lowest);
  around.insert(around.end(), back.rbegin(), back.rend());
  return path("band", steps_through(around));
}

std::string strokes_mark(const Frame& frame, const Vector& x, const Vector& lower,
                         const Vector& upper, std::string_view style) {
  std::string steps;
  for (Index i = 0; i < std::min(x.size(), most_dots); ++i) {
    if (!std::isfinite(x[i]) || !both_finite(lower[i], upper[i])) continue;
    steps +=
        dot(spot(frame, x[i], lower[i])) + fmt::format("V{}", spot(frame, x[i], upper[i]).second);
  }
  return path(style, steps);
}

std::string rug_mark(const Frame& frame, const Vector& x) {
  constexpr long apart = 16;
  std::set<long> places;
  for (const double value : x) places.insert((units(frame.x.share(value)) + apart / 2) / apart);
  std::string steps;
  for (const long place : places) steps += fmt::format("M{} {}v-140", place * apart, frame_units);
  return path("rug", steps);
}

std::string points_mark(const Frame& frame, const Vector& x, const Vector& y,
                        std::string_view style) {
  if (x.size() <= most_dots) {
    std::string steps;
    for (Index i = 0; i < x.size(); ++i) {
      if (both_finite(x[i], y[i])) steps += dot(spot(frame, x[i], y[i]));
    }
    return path(style, steps, dot_size(x.size()));
  }
  // A grey that shows on light and on dark paper, in a few strengths by the log of the count.
  constexpr double strengths = 6;
  const Matrix counts = binned(frame, x, y, Vector::Ones(x.size()), 360, 240);
  const double most = std::log1p(counts.maxCoeff());
  return image_mark(counts.rows(), counts.cols(), [&](Index i, Index j) {
    if (counts(i, j) == 0) return Color{};
    const double strength = std::round(strengths * std::log(counts(i, j)) / most) / strengths;
    return Color{92, 104, 122, static_cast<std::uint8_t>(110 + 145 * strength)};
  });
}

std::string limits_mark(const Frame& frame, const Vector& x, const Vector& y, bool at_most) {
  std::string heads;
  std::string tails;
  for (const Spot& at : some_spots(frame, x, y)) {
    heads += dot(at);
    tails += fmt::format("M{} {}v{}", at.first, at.second, at_most ? 110 : -110);
  }
  return path("tail", tails) + path("limit", heads, dot_size(x.size()));
}

std::string strays_mark(const Frame& frame, const Vector& x, const Vector& y) {
  const auto inside = [](long place) { return std::clamp<long>(place, 40, frame_units - 40); };
  std::string steps;
  for (const Spot& at : some_spots(frame, x, y))
    steps += dot({inside(at.first), inside(at.second)});
  return path("stray", steps);
}

std::string tinted_points_mark(const Frame& frame, const Vector& x, const Vector& y,
                               const Vector& values, const ColorScale& colors) {
  if (x.size() > most_dots) {
    // A few points a cell on average, so that holes are gaps in the data and not in the binning.
    const auto side =
        static_cast<Index>(std::min(std::sqrt(static_cast<double>(x.size()) / 2), 320.0));
    const Matrix counts = binned(frame, x, y, Vector::Ones(x.size()), side, side);
    return field_mark(binned(frame, x, y, values, side, side).cwiseQuotient(counts), colors);
  }
  std::map<Color, std::string> steps_by_color;
  for (Index i = 0; i < x.size(); ++i)
    steps_by_color[colors(values[i])] += dot(spot(frame, x[i], y[i]));
  std::string svg;
  for (const auto& [color, steps] : steps_by_color) {
    svg += path("tinted", steps, fmt::format(" stroke=\"{}\"", css_color(color)));
  }
  return fmt::format("<g{}>\n{}</g>\n", dot_size(x.size()), svg);
}

std::string field_mark(const Matrix& values, const ColorScale& colors, const Matrix& opacity) {
  return image_mark(values.rows(), values.cols(), [&](Index i, Index j) {
    Color color = colors(values(i, j));
    // In steps of 15, which pack better.
    if (opacity.size() > 0 && color[3] > 0) color[3] = 15 * std::lround(17 * opacity(i, j));
    return color;
  });
}

}  // namespace kriga::report
