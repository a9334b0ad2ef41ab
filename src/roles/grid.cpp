#include "roles/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "cell/time_pattern.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "table/where.hpp"

namespace kriga::table {
namespace {

struct StepUnit {
  std::string_view name;
  double seconds;  ///< On average, for a calendar unit.
  int months;
};

constexpr double mean_month = days_per_year / 12 * seconds_per_day;
constexpr std::array<StepUnit, 7> step_units = {{{"min", 60, 0},
                                                 {"mo", mean_month, 1},
                                                 {"s", 1, 0},
                                                 {"h", 3600, 0},
                                                 {"d", seconds_per_day, 0},
                                                 {"w", 7 * seconds_per_day, 0},
                                                 {"y", 12 * mean_month, 12}}};

/// An axis before its values are made, so that a grid past the limit costs nothing.
struct AxisPlan {
  Grid::Axis axis;
  double count = 0;
  std::function<double(Index)> value;
};

class AxisReader {
 public:
  AxisReader(std::string_view text, const std::vector<Column>& known, const Options& options)
      : text_(text), options_(options) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string_view::npos) fail("write COL=FROM:TO:N");
    values_ = trimmed(text.substr(equals + 1));
    Column& column = plan_.axis.column;
    column.name = composed(trimmed(text.substr(0, equals)));
    auto match = std::ranges::find(known, column.name, &Column::name);
    if (match == known.end()) {
      match = std::ranges::find(known, folded(column.name),
                                [](const Column& other) { return folded(other.name); });
    }
    kind_is_known_ = match != known.end();
    if (kind_is_known_) column = {match->name, match->kind};
  }

  AxisPlan read() && {
    if (plan_.axis.column.kind == ColumnKind::label || !read_range()) read_list();
    return std::move(plan_);
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw UsageError(fmt::format("--grid {}: {}", shown(text_), why));
  }

  bool is_time() const { return plan_.axis.column.kind == ColumnKind::time; }

  std::optional<WrittenTime> time_in(std::string_view cell) const {
    const auto time = read_time(cell);
    return time || !is_time() ? time : read_compact_time(cell);
  }

  void settle_kind(std::string_view first) {
    if (kind_is_known_ || read_number(first)) return;
    plan_.axis.column.kind = read_time(first) ? ColumnKind::time : ColumnKind::label;
  }

  double value_of(std::string_view cell) try {
    const double value = given_value(cell, plan_.axis.column, options_);
    if (const auto time = is_time() ? time_in(cell) : std::nullopt) {
      plan_.axis.zoned = plan_.axis.zoned || time->zoned;
      plan_.axis.dated = plan_.axis.dated || time->dated;
    }
    return value;
  } catch (const UsageError& error) {
    fail(fmt::format("{}{}", error.what(), is_time() ? "" : "; write COL=FROM:TO:N"));
  }

  /// Times have colons of their own, so the ends part at the colon nearest the middle of them all
  /// that leaves a value on each side.
  bool read_range() {
    const std::size_t last = values_.rfind(':');
    if (last == std::string_view::npos) return false;
    const std::string_view ends = values_.substr(0, last);
    std::optional<std::size_t> split;
    Index least_imbalance = std::ssize(ends);
    Index imbalance = -std::ranges::count(ends, ':') + 1;
    for (std::size_t at = ends.find(':'); at < ends.size(); at = ends.find(':', at + 1)) {
      const std::string_view from = trimmed(ends.substr(0, at));
      const std::string_view to = trimmed(ends.substr(at + 1));
      const bool fits =
          (time_in(from) && time_in(to)) || (read_number(from) && read_number(to) && !is_time());
      if (fits && std::abs(imbalance) < least_imbalance) {
        split = at;
        least_imbalance = std::abs(imbalance);
      }
      imbalance += 2;
    }
    if (!split) return false;

    const std::string_view first = trimmed(ends.substr(0, *split));
    settle_kind(first);
    const double from = value_of(first);
    const double to = value_of(trimmed(ends.substr(*split + 1)));
    const std::string_view step = trimmed(values_.substr(last + 1));
    if (const double count = read_number(step, DecimalMark::point); !std::isnan(count)) {
      divide(from, to, count);
    } else {
      step_through(from, to, step, first.size() <= std::string_view("2024-01").size());
    }
    return true;
  }

  void divide(double from, double to, double count) {
    if (count < 1 || count != std::floor(count)) fail("N is the number of points, from 1 up");
    plan_.count = count;
    // Points are rounded, so that their text is short and means just the point that is used: times
    // to the second where that is fine enough, and numbers to 15 digits.
    const bool seconds_suffice = std::abs(to - from) * seconds_per_day >= 10 * count;
    const double decimals = 14 - std::floor(std::log10(std::max(std::abs(from), std::abs(to))));
    constexpr double exact_decimals = 22;  // Greater powers of ten are not doubles.
    const double scale = is_time() ? seconds_per_day * (seconds_suffice ? 1 : 1e6)
                         : decimals >= 0 && decimals <= exact_decimals ? std::pow(10, decimals)
                                                                       : 0;
    plan_.value = [=](Index i) {
      const double share = static_cast<double>(i) / std::max(count - 1, 1.0);
      const double value = std::lerp(from, to, share);
      return share == 0 || share == 1 || scale == 0 ? value
                                                    : std::round(value * scale) / scale + 0.0;
    };
  }

  void step_through(double from, double to, std::string_view step, bool typed_as_month) {
    const auto* unit = std::ranges::find_if(
        step_units, [&](const StepUnit& candidate) { return step.ends_with(candidate.name); });
    if (!is_time()) fail("N is the number of points; only times take a step such as 1d");
    if (unit == step_units.end()) fail("a step is like 30s, 15min, 6h, 1d, 1w, 1mo or 1y");
    const double size =
        read_number(step.substr(0, step.size() - unit->name.size()), DecimalMark::point);
    const double months = size * unit->months;
    if (!(size > 0) || months != std::floor(months) || months > 12'000) {
      fail("a step is positive, and on the calendar a whole number of months");
    }
    if (to < from) fail("with a step, FROM comes before TO");

    const double seconds = size * unit->seconds;
    plan_.value = [=](Index i) {
      const auto steps = static_cast<double>(i);
      return months > 0 ? add_months(from, static_cast<int>(steps * months))
                        : from + steps * seconds / seconds_per_day;
    };
    // Months differ in length and fractions of a day round, so the estimate may be one over.
    plan_.count = std::round((to - from) * seconds_per_day / seconds) + 1;
    constexpr double microsecond = 1e-6 / seconds_per_day;
    if (plan_.count <= most_grid_points + 1 &&
        plan_.value(static_cast<Index>(plan_.count) - 1) > to + microsecond) {
      --plan_.count;
    }
    if (months > 0 && typed_as_month) plan_.axis.characters = std::string_view("2024-01").size();
  }

  void read_list() {
    Column& column = plan_.axis.column;
    std::vector<double> values;
    for (std::size_t at = 0; at <= values_.size();) {
      const std::size_t end = std::min(values_.find(',', at), values_.size());
      const std::string_view cell = trimmed(values_.substr(at, end - at));
      // A range that is written wrongly is no label.
      if (at == 0 && (cell.find(':') == std::string_view::npos || read_time(cell)))
        settle_kind(cell);
      if (cell.empty()) fail("a value is empty");
      if (column.kind == ColumnKind::label) {
        const auto label = std::ranges::find(column.labels, composed(cell));
        values.push_back(static_cast<double>(label - column.labels.begin()));
        if (label == column.labels.end()) column.labels.push_back(composed(cell));
      } else {
        values.push_back(value_of(cell));
      }
      at = end + 1;
    }
    plan_.count = static_cast<double>(values.size());
    plan_.value = [values](Index i) { return values[i]; };
  }

  std::string_view text_;
  std::string_view values_;
  const Options& options_;
  bool kind_is_known_ = false;
  AxisPlan plan_;
};

}  // namespace

Grid::Axis Grid::Axis::like(const Column& column, const Vector& values,
                            const Provenance& provenance) {
  Axis axis{column, {values.begin(), values.end()}};
  if (column.kind != ColumnKind::time) return axis;
  const auto known = provenance.times.find(column.name);
  const TimeSpelling spelling =
      known == provenance.times.end() ? TimeSpelling::plain : known->second;
  axis.zoned = spelling == TimeSpelling::utc || spelling == TimeSpelling::offset;
  // A time of day cannot say that it is on the next day.
  if (spelling == TimeSpelling::clock && values.maxCoeff() > 1)
    throw UsageError(
        fmt::format("{} has no dates, and so cannot go past midnight", shown(column.name)));
  axis.dated = spelling != TimeSpelling::clock;
  axis.has_clock = axis.zoned || std::ranges::any_of(axis.values, has_fraction);
  const auto pattern = provenance.time_patterns.find(column.name);
  const auto suits = [&](double value) { return write_time(value, pattern->second).has_value(); };
  if (pattern != provenance.time_patterns.end() && std::ranges::all_of(axis.values, suits))
    axis.pattern = pattern->second;
  return axis;
}

std::string Grid::Axis::text(double value) const {
  if (column.kind == ColumnKind::label) return column.labels[static_cast<Index>(value)];
  if (column.kind != ColumnKind::time) return fmt::format("{}", value);
  if (auto written = pattern.empty() ? std::nullopt : write_time(value, pattern)) return *written;
  if (!dated) return format_clock(value);
  std::string iso = format_time(value);
  if (has_clock && iso.find('T') == std::string::npos) iso += "T00:00";
  if (characters < iso.size()) iso.resize(characters);
  return zoned ? iso + "Z" : iso;
}

Grid::Grid(const std::vector<std::string>& axes, const std::vector<Column>& known,
           const Options& options) {
  std::vector<AxisPlan> plans;
  double points = 1;
  for (const std::string& text : axes) {
    points *= plans.emplace_back(AxisReader(text, known, options).read()).count;
  }
  if (points > most_grid_points) {
    throw LimitError(
        fmt::format("the grid has {:.0f} points, past the limit of {}", points, most_grid_points));
  }
  require_memory(sizeof(double) * points * static_cast<double>(plans.size()), "the grid");
  rows_ = static_cast<Index>(points);
  for (AxisPlan& plan : plans) {
    if (std::ranges::count(columns(), plan.axis.column.name, &Column::name) > 0) {
      throw UsageError(fmt::format("--grid gives {} twice", shown(plan.axis.column.name)));
    }
    Axis& axis = axes_.emplace_back(std::move(plan.axis));
    for (Index i = 0; i < static_cast<Index>(plan.count); ++i) axis.values.push_back(plan.value(i));
    axis.has_clock = axis.zoned || std::ranges::any_of(axis.values, has_fraction);
  }
}

std::vector<Column> Grid::columns() const {
  std::vector<Column> columns(axes_.size());
  std::ranges::transform(axes_, columns.begin(), &Axis::column);
  return columns;
}

Inputs Grid::points() const {
  Inputs x;
  x.columns = columns();
  x.values.resize(rows_, std::ssize(axes_));
  Index run = rows_;
  for (Index j = 0; j < x.values.cols(); ++j) {
    const std::vector<double>& values = axes_[j].values;
    run /= std::ssize(values);
    for (Index i = 0; i < rows_; ++i) x.values(i, j) = values[i / run % std::ssize(values)];
  }
  return x;
}

std::vector<std::string> Grid::cells(Index row) const {
  std::vector<std::string> cells;
  Index run = rows_;
  for (const Axis& axis : axes_) {
    run /= std::ssize(axis.values);
    cells.push_back(axis.text(axis.values[row / run % std::ssize(axis.values)]));
  }
  return cells;
}

}  // namespace kriga::table
