#include "table/text_column.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "table/cell.hpp"
#include "table/survey.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

using Cells = std::vector<std::optional<std::string_view>>;

Cells cleaned(std::span<const std::optional<std::string_view>> given, const Column& column) {
  Cells cells(given.begin(), given.end());
  const std::set<std::string_view> own(column.labels.begin(), column.labels.end());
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

}  // namespace

TextColumn read_text(std::span<const std::optional<std::string_view>> given, TextRequest request,
                     const Note& note) {
  const Cells cells = cleaned(given, request.column);
  TextColumn result{Vector(std::ssize(cells)), std::move(request.column)};
  Column& column = result.column;
  Survey survey;
  if (!request.kind_is_known || column.kind != ColumnKind::label) {
    for (Index i = 0; const auto& cell : cells) {
      ++i;
      if (cell) survey.add(i, *cell);
    }
  }
  if (!request.kind_is_known) column.kind = survey.kind(folded(column.name));
  const Place place{request.place, /*in_file=*/false};
  if (!request.optional) survey.check_cells(place, column.kind);

  const Options options{.note = note};
  CellReader read;
  if (column.kind == ColumnKind::label) {
    add_labels(cells, column.labels);
    read = label_reader(column.labels);
  } else if (column.kind == ColumnKind::time) {
    read = survey.time_reader(place, options);
    result.spelling = survey.times().spelling();
  } else {
    const auto usual = survey.has_open_comma() ? std::nullopt : std::optional(DecimalMark::point);
    read = survey.number_reader(place, options, usual);
  }
  std::ranges::transform(cells, result.values.data(), [&](const auto& cell) {
    return cell ? read(*cell) : std::numeric_limits<double>::quiet_NaN();
  });
  return result;
}

}  // namespace kriga::table
