#include "cell/text_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "cell/cell.hpp"
#include "cell/survey.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"

namespace kriga::table {
namespace {

using Cells = std::vector<std::optional<std::string_view>>;

/// Each of `own` stands for itself.
Cells cleaned(std::span<const std::optional<std::string_view>> given,
              const std::set<std::string_view>& own) {
  Cells cells(given.begin(), given.end());
  for (auto& cell : cells) {
    if (!cell) continue;
    const std::string_view text = own.contains(*cell) ? *cell : unguarded(trimmed(*cell));
    const bool gap = is_missing(text) && !own.contains(text);
    cell = gap ? std::nullopt : std::optional(text);
  }
  return cells;
}

void add_labels(const Cells& cells, std::vector<std::string>& labels) {
  const auto known = std::ssize(labels);
  const CellReader add = label_reader(labels);
  for (const auto& cell : cells) {
    if (cell) add(*cell);
  }
  std::sort(labels.begin() + known, labels.end());
}

Survey survey_of(const Cells& cells) {
  Survey survey;
  for (Index i = 0; const auto& cell : cells) {
    ++i;
    if (cell) survey.add(i, *cell, read_number(*cell));
  }
  return survey;
}

CellReader number_reader_for(const Survey& survey, const Place& place, const Note& note) {
  const auto usual = survey.has_open_comma() ? std::nullopt : std::optional(DecimalMark::point);
  return survey.number_reader(place, {.note = note}, usual).read;
}

Vector values_of(const Cells& cells, const CellReader& read) {
  Vector values(std::ssize(cells));
  std::ranges::transform(cells, values.data(), [&](const auto& cell) {
    return cell ? read(*cell) : std::numeric_limits<double>::quiet_NaN();
  });
  return values;
}

Vector limit_flags(const Cells& cells, bool at_most) {
  Vector flags(std::ssize(cells));
  std::ranges::transform(cells, flags.data(), [&](const auto& cell) {
    const auto limit = read_limit(cell.value_or(""));
    return limit && limit->at_most == at_most ? 1 : 0;
  });
  return flags.any() ? flags : Vector();
}

}  // namespace

TextColumn read_text(std::span<const std::optional<std::string_view>> given, TextRequest request,
                     const Note& note) {
  TextColumn result{{}, std::move(request.column)};
  Column& column = result.column;
  const Cells cells = cleaned(given, {column.labels.begin(), column.labels.end()});
  const bool known_labels = request.kind_is_known && column.kind == ColumnKind::label;
  const Survey survey = known_labels ? Survey() : survey_of(cells);
  if (!request.kind_is_known) column.kind = survey.kind(folded(column.name));
  const Place place{request.place, /*in_file=*/false};
  if (!request.optional) survey.check_cells(place, column.kind);

  CellReader read;
  if (column.kind == ColumnKind::label) {
    add_labels(cells, column.labels);
    read = label_reader(column.labels);
  } else if (column.kind == ColumnKind::time) {
    read = survey.time_reader(place, {.note = note}).read;
    result.spelling = survey.times().spelling();
  } else {
    read = number_reader_for(survey, place, note);
    result.unit = survey.unit();
    check_compass(place, column, result.unit);
  }
  result.values = values_of(cells, read);
  return result;
}

TextTarget read_text_target(std::span<const std::optional<std::string_view>> given,
                            const std::string& name, const TargetRules& rules, const Note& note) {
  std::set<std::string_view> own(rules.response.classes.begin(), rules.response.classes.end());
  for (const auto& cell : given) {
    if (rules.declared_labels && cell) own.insert(*cell);
  }
  const Cells cells = cleaned(given, own);
  const Survey survey = survey_of(cells);
  const Place place{name, /*in_file=*/false};
  if (!check_target(survey, place, rules)) {
    if (const std::string unit = survey.unit(); !unit.empty())
      throw DataError(fmt::format("{} has {} in its cells. Convert it to numbers, or {}",
                                  place.column, shown(unit), place.as_labels()));
    return {.values = values_of(
                cells, measurement_reader(number_reader_for(survey, place, note), rules.response)),
            .at_most = limit_flags(cells, true),
            .at_least = limit_flags(cells, false)};
  }
  std::vector<std::string> labels;
  TextTarget target{values_of(cells, label_reader(labels))};
  target.classes =
      settle_classes(std::span(target.values.data(), cells.size()), labels, rules, place, note);
  return target;
}

Vector read_text_flags(std::span<const std::optional<std::string_view>> given,
                       const std::string& name) {
  const Place place{name, /*in_file=*/false};
  Vector flags(std::ssize(given));
  for (Index i = 0; i < flags.size(); ++i) {
    flags[i] = is_flagged(trimmed(given[i].value_or("")), place, i + 1) ? 1 : 0;
  }
  return flags;
}

}  // namespace kriga::table
