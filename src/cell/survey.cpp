#include "cell/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/name_hints.hpp"
#include "kriga/error.hpp"

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 2> mark_names = {"point", "comma"};
constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr auto date_names = std::to_array<std::string_view>(
    {"month", "date", "day", "time", "period", "yymmdd", "yyyymm", "yearmonth", "year month",
     "monat", "datum", "mois", "mes", "fecha"});

}  // namespace

double Survey::add_news(Index line, std::string_view cell, Number number) {
  if (number) {
    add_number(line, cell, number);
    return add_marks(line, cell, number);
  }
  if (const auto word = coded_ > 0 ? positions_.find(cell) : positions_.end();
      word != positions_.end()) {
    ++words_;
    ++coded_;
    return static_cast<double>(word->second);
  }
  if (const auto time = read_time(cell)) {
    ++times_;
    for (Strays* strays : {&bare_, &with_unit_}) {
      strays->not_number.offer(line, cell);
      strays->not_measurement.offer(line, cell);
    }
    written_times_.add(line, cell, *time);
    return time->days[0];
  }
  return is_placeholder(cell) ? NAN : add_text(line, cell);
}

double Survey::add_marks(Index line, std::string_view cell, Number number) {
  marks_.add(line, cell, number.both());
  const auto [point, comma] = number;
  if (!std::islessgreater(point, comma)) return std::isnan(point) ? comma : point;
  const bool has_comma = std::abs(comma) < std::abs(point);
  has_thousands_.at(has_comma ? 0 : 1) = true;
  return has_comma ? comma : point;
}

void Survey::add_number(Index line, std::string_view cell, Number number) {
  if (++numbers_ == 1) {
    with_unit_.not_number.offer(line, cell);
    with_unit_.not_measurement.offer(line, cell);
  }
  const double value = std::isnan(number.point) ? number.comma : number.point;
  if (has_fraction(value)) ++fractions_;
  const bool is_unmarked = number.point == number.comma;
  double& largest = is_unmarked ? largest_whole_ : largest_marked_;
  largest = std::max(largest, std::abs(value));
  if (is_unmarked) least_whole_ = std::min(least_whole_, std::abs(value));
  if (is_unmarked && cell.size() > 2 && cell[0] == '0') padded_.offer(line, cell);

  if (const auto terse = terse_dates_ + 1 == numbers_ ? read_terse_time(cell) : std::nullopt) {
    ++terse_dates_;
    terse_times_.add(line, cell, *terse);
    terse_date_.offer(line, cell);
  }
  const bool may_be_time = is_unmarked || (cell.size() == 7 && cell[2] == '.');
  const auto time = may_be_time ? read_compact_time(cell) : std::nullopt;
  if (!time && terse_dates_ < numbers_ && std::isunordered(number.point, number.comma))
    settled_ = std::isnan(number.point) ? DecimalMark::comma : DecimalMark::point;
  if (!time) return not_time_.offer(line, cell);
  ++compact_dates_;
  written_times_.add(line, cell, *time);
  if (cell.size() < 8) compact_month_.offer(line, cell);
  // 10.2024 and 11.2024 may be weights, and 202401 and 202402 serial numbers.
  const bool spans_years = !compact_month_.cell.starts_with(cell.substr(0, 4));
  compact_proven_ = compact_proven_ || cell.size() >= 8 ||
                    (cell[2] == '.' ? cell[0] == '0' : spans_years && compact_dates_ >= 6);
}

double Survey::add_text(Index line, std::string_view cell) {
  const bool partial = is_partial_date(cell);
  if (partial) ++partial_dates_;
  const auto limit = read_limit(cell);
  const bool is_word = !partial && !limit && !resembles_value(cell) && !is_non_detect(cell);
  ++(is_word ? words_ : is_non_detect(cell) ? non_detects_ : near_values_);
  not_time_.offer(line, cell);
  bare_.not_number.offer(line, cell);

  const auto quantity = read_quantity(limit ? limit->number : cell);
  if (quantity && !quantity_) unit_ = quantity->unit;
  const bool in_unit = quantity && quantity->unit == unit_;
  if (in_unit) quantity_.offer(line, cell);
  quantities_ += in_unit ? 1 : 0;
  suffixed_ += in_unit && is_word ? 1 : 0;
  if (!in_unit || limit) with_unit_.not_number.offer(line, cell);

  // A limit need not repeat its column's unit.
  const bool is_bare_limit = limit && !quantity;
  if (is_below_detection(cell)) {
    below_detection_.offer(line, cell);
  } else {
    (is_bare_limit ? bare_.limit : bare_.not_measurement).offer(line, cell);
    if (!is_bare_limit && !in_unit) with_unit_.not_measurement.offer(line, cell);
    if (limit && (is_bare_limit || in_unit)) with_unit_.limit.offer(line, cell);
  }
  if (in_unit) return add_marks(line, cell, read_number(quantity->number));
  if (is_bare_limit) return add_marks(line, cell, read_number(limit->number));
  if (!is_word || positions_.size() >= most_words_kept) return NAN;
  ++coded_;
  return static_cast<double>(positions_.emplace(cell, positions_.size()).first->second);
}

Survey Survey::for_part() const {
  Survey part;
  part.marks_ = marks_.for_part();
  part.written_times_.inherit(written_times_);
  return part;
}

std::optional<std::vector<std::string_view>> Survey::words() const {
  if (coded_ < cells_) return {};
  std::vector<std::string_view> words(positions_.size());
  for (const auto& [word, position] : positions_) words[position] = word;
  return words;
}

ColumnKind Survey::kind(std::string_view key) const {
  // Labels may be whole numbers, but a fair share of fractions or dates means measurements, however
  // many of the other cells say "below detection".
  const bool has_values = numbers_ + times_ > 0 || has_unit();
  // Capitals alone, as in 4WD and 12A, are a code unless some cell shows a measurement.
  const bool are_amounts = words_ > 1 && suffixed_ == words_ &&
                           (near_values_ > 0 || unit_.find_first_not_of(capitals) < unit_.size());
  const Index words = are_amounts ? 0 : words_ + (has_values ? 0 : non_detects_);
  const bool measured =
      words <= filled() / 2 || 10 * (fractions_ + times_ + partial_dates_) >= filled();
  if (!measured) return ColumnKind::label;
  const Index dates = times_ + compact_dates_;
  // Any other numbers are then errors.
  const bool compact = starts_with_word(key, date_names)
                           ? is_terse() || 2 * dates > numbers_
                           : compact_proven_ && 10 * dates >= 9 * numbers_;
  const bool dated = times_ > 0 ? 2 * dates >= times_ + numbers_ : compact;
  return dated ? ColumnKind::time : ColumnKind::number;
}

std::optional<DecimalMark> Survey::proven_mark() const {
  const auto& [no_point, no_comma] = marks_.ruled_out;
  if (kind() != ColumnKind::number || bool(no_point) == bool(no_comma)) return {};
  return no_point ? DecimalMark::comma : DecimalMark::point;
}

void Survey::refuse_number(const Place& place, const Witness& stray) const {
  if (quantity_ && stray.line != quantity_.line &&
      (read_number(stray.cell) || read_quantity(stray.cell)) && kind() != ColumnKind::label)
    refuse_mixture(place, quantity_, stray,
                   fmt::format("their unit (for categories, {})", place.as_labels()));
  refuse_stray(place, stray, "number");
}

void Survey::check_cells(const Place& place, ColumnKind wanted) const {
  const Witness& not_number = strays().not_number;
  const Witness& stray = is_terse() ? bare_.not_number : not_time_;
  if (wanted == ColumnKind::time && stray) refuse_stray(place, stray, "date or time");
  if (wanted == ColumnKind::time || wanted == ColumnKind::label || !not_number) return;
  if (has_unit()) refuse_number(place, not_number);
  if (kind() == ColumnKind::label && numbers_ == 0)
    refuse(place, not_number, "is not a number, nor is any cell of its column");
  if ((partial_dates_ > 0 && numbers_ == 0) || near_values_ + 2 * suffixed_ > numbers_ + words_) {
    refuse(
        place, not_number,
        fmt::format("is no plain number or date, nor are most cells of its column. Give them all "
                    "one unit, write dates like 2024-01-31, or {} if they are categories",
                    place.as_labels()));
  }
  refuse_number(place, not_number);
}

void Survey::check_measurements(const Place& place, bool has_floor) const {
  if (strays().not_measurement) {
    if (!has_limits()) check_cells(place, ColumnKind::number);
    refuse_number(place, strays().not_measurement);
  }
  if (!below_detection_ || has_floor) return;
  refuse(place, below_detection_,
         fmt::format("states no limit. Write it like <0.5, or {} if it means no value",
                     place.in_file ? "give the limit with --floor, or --missing " +
                                         shown(below_detection_.cell)
                                   : "drop its row"));
}

DecimalMark Survey::decimal_mark(const Place& place, const Options& options,
                                 std::optional<DecimalMark> usual) const {
  const auto& [no_point, no_comma] = marks_.ruled_out;
  if (no_point && no_comma) refuse_mixture(place, no_point, no_comma, "their decimal mark");
  if (no_point || no_comma) return no_point ? DecimalMark::comma : DecimalMark::point;

  const Witness& open = open_mark();
  if (!open || options.decimal) return options.decimal.value_or(DecimalMark::point);
  if (!usual) {
    refuse(place, open,
           fmt::format("may hold a decimal mark or a thousands mark. {}",
                       place.in_file
                           ? "Say which marks decimals, with --decimal point or --decimal comma"
                           : "Convert the column to numbers"));
  }
  if ((*usual == DecimalMark::comma) != has_open_comma()) {
    options.note(fmt::format("{}: {} is read as thousands, since other columns have a decimal {}",
                             place.column, shown(open.cell),
                             mark_names.at(static_cast<std::size_t>(*usual))));
  }
  return *usual;
}

Survey::Reading Survey::number_reader(const Place& place, const Options& options,
                                      std::optional<DecimalMark> usual) const {
  const DecimalMark mark = decimal_mark(place, options, usual);
  constexpr Index past_chance = 12;
  if (is_terse() && numbers_ >= past_chance) {
    options.note(place.cell(terse_date_) +
                 " is read as a number; if it is a date, name its column 'date'");
  } else if (padded_) {
    options.note(fmt::format("{} is read as a number; for codes, {}", place.cell(padded_),
                             place.as_labels()));
  }
  if (has_unit())
    options.note(fmt::format("{} is read as numbers in {}", place.column, shown(unit_)));
  const auto read = [mark, unit = has_unit() ? unit_ : "",
                     gaps = Options{.missing = options.missing}](std::string_view cell) {
    const auto quantity = unit.empty() ? std::nullopt : read_quantity(cell);
    if (quantity && quantity->unit == unit) {
      if (is_absent(quantity->number, gaps)) return std::numeric_limits<double>::quiet_NaN();
      cell = quantity->number;
    }
    const double value = read_number(cell, mark);
    return std::isnan(value) ? unreadable(cell) : value;
  };
  return {read, !strays().not_number && !has_thousands_.at(static_cast<std::size_t>(mark)) &&
                    (!has_unit() || options.missing.empty())};
}

Survey::Reading Survey::time_reader(const Place& place, const Options& options) const {
  const auto order = static_cast<std::size_t>(times().date_order(place, options));
  const auto read_digits = is_terse() ? read_terse_time : read_compact_time;
  const auto read = [order, read_digits](std::string_view cell) {
    auto time = read_time(cell);
    if (!time) time = read_digits(cell);
    return time ? time->days.at(order) : unreadable(cell);
  };
  if (is_terse()) {
    options.note(fmt::format("{} is read as {}", place.cell(terse_date_),
                             format_time(read(terse_date_.cell))));
  } else if (compact_month_) {
    options.note(place.cell(compact_month_) + " is read as a year and a month");
  }
  return {read, numbers_ == 0 && !not_time_ && order == 0};
}

void check_compass(const Place& place, const Column& column, std::string_view unit) {
  const std::string_view points = unit.size() <= 3 ? "SWOsw" : "SWO";
  if (unit.empty() || points.find(unit.back()) > points.size()) return;
  const NameHint hint = hint_of(column.name);
  if (column.kind != ColumnKind::number || hint == NameHint::latitude ||
      hint == NameHint::longitude) {
    throw DataError(fmt::format("{} has {} in its cells. Write west and south as negative numbers",
                                place.column, shown(unit)));
  }
}

void check_same_unit(const Place& place, std::string_view own, std::string_view known,
                     const Note& note) {
  if (own.empty() && known == "%")
    note(place.column + " is taken to be in '%', as the model's was: 7% is 7, and not 0.07");
  if (own.empty() || own == known) return;
  throw DataError(fmt::format(
      "{} is in {}, and the model's {}", place.column, shown(own),
      known.empty()
          ? "had no unit. Write it as that was"
          : "in " + shown(known) + ". Convert it or, if they are the same, write them alike"));
}

CellReader label_reader(std::vector<std::string>& labels) {
  ByText<std::size_t> positions;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    positions[labels[k]] = k;
    positions.emplace(composed(unguarded(trimmed(labels[k]))), k);
  }
  return [&labels, positions = std::move(positions)](std::string_view cell) mutable {
    const auto exact = positions.find(cell);
    if (exact != positions.end()) return static_cast<double>(exact->second);
    const auto [entry, added] = positions.try_emplace(composed(cell), labels.size());
    if (added) labels.push_back(entry->first);
    return static_cast<double>(entry->second);
  };
}

}  // namespace kriga::table
