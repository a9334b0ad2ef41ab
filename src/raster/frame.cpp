#include "raster/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <numeric>

#include "cell/options.hpp"
#include "kriga/error.hpp"
#include "numeric/threads.hpp"

namespace kriga::raster {
namespace {

constexpr auto most_cells = static_cast<double>(table::most_grid_points);
constexpr double longest_side = 1e6;

/// Without the last digits' rounding, so that three cells of 0.1 make 0.3.
double tidied(double value) {
  const std::string text = fmt::format("{:.15g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

Frame::Frame(const Box& box, double cell, const Point& origin) : cell_(cell) {
  const Point low = ((box.min() - origin) / cell).unaryExpr(&tidied).array().floor();
  const Point high =
      ((box.max() - origin) / cell).unaryExpr(&tidied).array().ceil().max(low.array() + 1);
  const Point counts = high - low;
  if (!(counts.array() >= 1 && counts.array() <= longest_side).all()) {
    throw LimitError(
        fmt::format("cells of {} make a map over {:.0f} cells long, which is the limit; give a "
                    "larger --cell",
                    cell, longest_side));
  }
  north_west_ = {tidied(origin.x() + low.x() * cell), tidied(origin.y() + high.y() * cell)};
  for (Index k = 0; k < static_cast<Index>(counts.x()); ++k)
    easts_.push_back(tidied(origin.x() + (low.x() + static_cast<double>(k) + 0.5) * cell));
  for (Index k = 0; k < static_cast<Index>(counts.y()); ++k)
    norths_.push_back(tidied(origin.y() + (high.y() - static_cast<double>(k) - 0.5) * cell));
}

void Frame::check_count(double cells) const {
  if (cells <= most_cells) return;
  throw LimitError(
      fmt::format("cells of {} make {:.0f} of them, past the limit of {:.0f}; give a larger --cell",
                  cell_, cells, most_cells));
}

Index Frame::cell_at(const Point& point) const {
  return std::min(row_from(point.y() + cell_ / 2), height() - 1) * width() +
         std::min(column_from(point.x() - cell_ / 2), width() - 1);
}

Index Frame::column_from(double east) const {
  return std::ranges::lower_bound(easts_, east) - easts_.begin();
}

Index Frame::row_from(double north) const {
  return std::ranges::lower_bound(norths_, north, std::greater()) - norths_.begin();
}

Cells Frame::all() const {
  check_count(static_cast<double>(width() * height()));
  Cells cells(width() * height());
  std::iota(cells.begin(), cells.end(), 0);
  return cells;
}

// Along each row, a polygon's rings are crossed an even number of times, and it lies between pairs.
Cells Frame::inside(const std::vector<Polygon>& polygons) const {
  std::vector<std::pair<Index, Index>> runs;
  for (const Polygon& polygon : polygons) {
    check_interrupt();
    std::vector<std::pair<Index, Index>> crossings;
    for (const Ring& ring : polygon) {
      for (std::size_t k = 0; k < ring.size(); ++k) {
        Point top = ring[k];
        Point bottom = ring[(k + 1) % ring.size()];
        if (top.y() < bottom.y()) top.swap(bottom);
        for (Index row = row_from(top.y()), end = row_from(bottom.y()); row < end; ++row) {
          const double along = (top.y() - norths_[row]) / (top.y() - bottom.y());
          crossings.emplace_back(row, column_from(top.x() + along * (bottom.x() - top.x())));
        }
      }
    }
    std::ranges::sort(crossings);
    for (std::size_t k = 0; k + 1 < crossings.size(); k += 2) {
      const Index start = crossings[k].first * width();
      runs.emplace_back(start + crossings[k].second, start + crossings[k + 1].second);
    }
  }
  std::ranges::sort(runs);
  Index count = 0;
  for (Index covered = 0; auto& [first, end] : runs) {
    first = std::max(first, covered);
    covered = end = std::max(end, first);
    count += end - first;
  }
  check_count(static_cast<double>(count));
  Cells cells;
  cells.reserve(count);
  for (const auto& [first, end] : runs) {
    for (Index cell = first; cell < end; ++cell) cells.push_back(cell);
  }
  return cells;
}

// Each site reaches a run of a row's cells. `ends` has the farthest end of those from each column.
Cells Frame::near(const Cells& cells, std::vector<Point> sites, double reach,
                  bool on_sphere) const {
  const auto north_of = [](const Point& site) { return site.y(); };
  std::ranges::sort(sites, {}, north_of);
  const auto column_of = [&](double east) {
    return static_cast<Index>(
        std::clamp(std::ceil((east - easts_.front()) / cell_), 0.0, static_cast<double>(width())));
  };
  Cells kept;
  std::vector<Index> ends(width() + 1);
  for (auto cell = cells.begin(); cell != cells.end();) {
    check_interrupt();
    const Index row = *cell / width();
    const double north = norths_[row];
    const double shrink = on_sphere ? std::cos(north * std::numbers::pi / 180) : 1;
    std::ranges::fill(ends, 0);
    for (auto site = std::ranges::lower_bound(sites, north - reach, {}, north_of);
         site != sites.end() && site->y() <= north + reach; ++site) {
      const double across = site->y() - north;
      const double half = std::sqrt(std::max(reach * reach - across * across, 0.0)) / shrink;
      Index& end = ends[column_of(site->x() - half)];
      end = std::max(end, column_of(site->x() + half));
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin(), std::ranges::max);
    for (; cell != cells.end() && *cell / width() == row; ++cell) {
      if (ends[*cell % width()] > *cell % width()) kept.push_back(*cell);
    }
  }
  return kept;
}

}  // namespace kriga::raster
