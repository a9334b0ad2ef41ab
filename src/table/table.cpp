#include "table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cell/codes.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/relay.hpp"

namespace kriga::table {

Table::Table(const std::string& path, Options options)
    : options_(std::move(options)),
      source_(path, options_),
      layout_(find_layout(source_, options_)) {
  for (const std::string& typed : layout_.header) add_column(typed);
  find_split_date();
  note_skipped(layout_.title_lines, "above the header");
  note_skipped(layout_.unit_lines, "as units");
  if (layout_.header_line == 0) {
    options_.note(name() + " has no header, so its columns are column1, column2 and so on");
  }
  for (const Condition& condition : options_.where) {
    const std::size_t j = require(condition.column);
    if (!condition.is_ordered())
      matches_.emplace_back(condition, j, place(j), is_declared_labels(j), options_.dates);
  }
  if (matches_.size() < options_.where.size()) select_by_order();
  survey();
  settle_split_date();
  for (const Match& match : matches_) match.check(options_.note);
  if (rows_ == 0 && (has_data_ || !options_.may_be_empty)) {
    throw DataError(
        fmt::format("{} has no rows{}", name(), has_data_ ? " that match --where" : " of data"));
  }
}

void Table::add_column(const std::string& typed) {
  const std::string own = typed.empty() ? fmt::format("column{}", width() + 1) : composed(typed);
  columns_.push_back({own, folded(own)});
}

/// Only all of a column shows what its cells mean, so comparisons take a pass of their own.
void Table::select_by_order() {
  const Options given = options_;
  options_.note = [](const std::string&) {};
  options_.counted = [](Index) {};
  survey();
  footer_.doubtful.clear();  // They may be ruled out.
  std::vector<Index> rejected;
  std::vector<Index> lines;
  std::vector<std::pair<std::string, std::vector<double>>> compared;
  for (const Condition& condition : options_.where) {
    if (!condition.is_ordered() || rows_ == 0) continue;
    const std::size_t j = require(condition.column);
    std::vector<double> values(rows_);
    Request request{{column_name(j), kind(j) == ColumnKind::time ? kind(j) : ColumnKind::number},
                    values.data()};
    lines = read({&request, 1});
    const Bound bound =
        bound_of(condition, request.column, unit(j),
                 {.dates = given.dates, .known = {.times = {{column_name(j), spelling(j)}}}});
    for (Index i = 0; i < rows_; ++i) {
      const double value = values[i];
      if (std::isnan(value) || !(value < bound.first  ? condition.below
                                 : value > bound.last ? condition.above
                                                      : condition.equal))
        rejected.push_back(lines[i]);
    }
    if (request.column.kind == ColumnKind::number)
      compared.emplace_back(column_name(j), std::move(values));
  }
  std::ranges::sort(rejected);
  for (auto& [column, values] : compared) {  // -999 is not below 0.3.
    for (Index i = 0; i < rows_; ++i) {
      if (std::ranges::binary_search(rejected, lines[i])) values[i] = NAN;
    }
    refuse_missing_code(column, values, {}, given.real, {name(), lines});
  }
  rejected_ = std::move(rejected);
  options_ = given;
  for (Surveyed& column : columns_) column = {column.name, column.key, column.survey.for_part()};
  rows_ = 0;
}

void Table::survey() {
  const auto counted = options_.expected.empty() ? std::nullopt : find(options_.expected.front());
  const double most_kept = memory_limit() / 8 / sizeof(double);
  FooterFilter filter(layout_, options_, [this](const Record& row) { return survey_row(row); });
  const auto prepare = [&](Batch& batch) {
    batch.numbers.resize(batch.cells.size());
    std::ranges::transform(batch.cells, batch.numbers.begin(), [&](std::string_view cell) {
      return !options_.missing.empty() && is_absent(cell, options_) ? Number() : read_number(cell);
    });
    for (Record& record : batch.records)
      record.numbers = {&batch.numbers[record.cells.data() - batch.cells.data()],
                        record.cells.size()};
  };
  std::vector<Index> commented_rows;
  const auto take = [&](const Batch& batch) {
    const Index before = rows_;
    for (const Record& record : batch.records) {
      if (!is_no_row(record)) {
        filter.add(record);
      } else if (record.comment && record.cells.size() == layout_.header.size() &&
                 is_value(record.cells.back())) {
        commented_rows.push_back(record.line);
      }
    }
    if (batch.failure) std::rethrow_exception(batch.failure);
    if (counted && rows_ / 65'536 > before / 65'536) options_.counted(filled(*counted));
    for (Surveyed& column : columns_) {
      if (static_cast<double>(rows_ * width()) > most_kept || !column.survey.is_worth_keeping())
        column.values.reset();
    }
  };
  RecordReader reader(source_, layout_.separator, layout_.first_line - 1);
  relay<Batch>([&](Batch& batch) { return reader.read(batch); }, prepare, take);
  footer_ = std::move(filter).finish();
  note_skipped(commented_rows, "for the # in front; a label that starts with # needs quotes");
  note_skipped(footer_.skipped, "as totals or remarks; --footer 0 keeps every row");
  if (footer_.namesake && footer_.doubtful.empty()) {
    options_.note(fmt::format("{}, line {}: {} is taken for a label, and its row for data", name(),
                              footer_.namesake.line, shown(footer_.namesake.cell)));
  }
  for (std::size_t j = 0; j < width(); ++j) {
    // A sheet's numbers say nothing of how its text was typed.
    const auto mark = has_sheet_point(j) ? std::nullopt : cells(j).proven_mark();
    if (mark) proven_marks_.at(static_cast<int>(*mark)) = true;
  }
}

void Table::note_skipped(const std::vector<Index>& lines, std::string_view why) const {
  if (!lines.empty())
    options_.note(fmt::format("{}: skipped {} {}", name(), line_list(lines), why));
}

/// Returns whether the row is selected.
bool Table::survey_row(const Record& record) {
  if (record.cells.size() != layout_.header.size()) check_width(record);
  if (record.spans_lines) check_quotes(record);
  has_data_ = true;
  const Record& row = completed(record);
  if (!options_.where.empty() && !is_selected(row)) return false;
  const std::size_t numbered = std::min(row.numbers.size(), layout_.header.size());
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    const Number number = j < numbered ? row.numbers[j] : Number();
    if (!number && is_absent(row.cells[j], options_)) continue;
    auto& [own_name, key, cells, values, read_as] = columns_[j];
    const double value = cells.add(row.line, row.cells[j], number);
    if (values) values->set(rows_, value);
  }
  ++rows_;
  lines_.push_back(row.line);
  return true;
}

/// With `width()` cells.
const Record& Table::completed(const Record& record) {
  if (record.cells.size() == width() && !split_date_) return record;
  auto& [row, cells, date] = completion_;
  cells.assign(record.cells.begin(), record.cells.end());
  cells.resize(width());
  if (split_date_) cells.back() = date = split_date_->text(cells, options_);
  (row = record).cells = cells;
  return row;
}

void Table::check_width(const Record& record) const {
  const std::size_t size = record.cells.size();
  const std::size_t columns = layout_.header.size();
  // Empty cells at the end come and go, but only remarks can go without casting doubt on which
  // cell is which.
  const bool harmless =
      size > columns ? std::ranges::all_of(record.cells.subspan(columns), &std::string_view::empty)
                     : std::none_of(layout_.holds_values.begin() + std::ssize(record.cells),
                                    layout_.holds_values.end(), std::identity());
  if (harmless && (size > columns || layout_.separator != ' ')) return;
  throw DataError(fmt::format(
      "{}, line {}: {} cell{} where the table has {} column{}. {}; if the header was misjudged, "
      "give --separator or --skip, and for rows below the data --footer",
      name(), record.line, size, size == 1 ? "" : "s", columns, columns == 1 ? "" : "s",
      size == columns + 1 && !has_data_
          ? "Name every column in the header, that of R's row names too, and put quotes around a "
            "cell that holds the separator"
      : size > columns ? "Put quotes around a cell that holds the separator"
                       : "Write NA for a cell that has no value"));
}

/// Two stray quotes, such as ditto marks or inches, make one cell of all that lies between them.
/// Its first line would then end a row, or its last line begin one.
void Table::check_quotes(const Record& record) const {
  const std::size_t columns = layout_.header.size();
  const auto is_part_of_row = [&](std::string_view text, std::size_t first, std::size_t end) {
    bool has_value = false;
    for (std::size_t k = first; k < end; ++k) {
      const std::size_t mark = text.find(layout_.separator);
      if (mark == std::string_view::npos) return false;
      if (layout_.holds_values[k] && !is_value(trimmed(text.substr(0, mark)))) return false;
      has_value = has_value || layout_.holds_values[k];
      text.remove_prefix(mark + 1);
    }
    return has_value;
  };
  for (std::size_t j = 0; j < std::min(columns, record.cells.size()); ++j) {
    const std::string_view cell = record.cells[j];
    const std::size_t last_break = cell.find_last_of("\r\n");
    if (last_break == std::string_view::npos && j + 1 < columns) continue;
    std::string rest_of_row(cell.substr(0, cell.find_first_of("\r\n")));
    rest_of_row += layout_.separator;
    rest_of_row.erase(0, rest_of_row.find(layout_.separator) + 1);
    if (is_part_of_row(rest_of_row, j + 1, columns) ||
        is_part_of_row(cell.substr(last_break + 1), 0, j)) {
      throw DataError(fmt::format(
          "{}, line {}: a quote opens a cell that swallows the rows below it. Take the quote out",
          place(j).column, record.line));
    }
  }
}

/// A comment; a header, which files joined end to end bring along; or "" among wider rows.
bool Table::is_no_row(const Record& record) const {
  return record.comment ||
         (layout_.header.size() > 1 && record.cells.size() == 1 && record.cells[0].empty()) ||
         (std::ranges::equal(record.cells, layout_.header) &&
          std::ranges::any_of(layout_.holds_values, std::identity()));
}

bool Table::is_selected(const Record& record) {
  bool selected = !std::ranges::binary_search(rejected_, record.line);
  for (Match& match : matches_)
    selected = match.holds(record.line, record.cells[match.column()]) && selected;
  return selected;
}

void Table::for_each_row(const Visitor& visit) {
  Index visited = 0;
  const auto take = [&](const Record& record) {
    if (is_no_row(record) || std::ranges::binary_search(footer_.skipped, record.line)) return true;
    const Record& row = completed(record);
    if (!is_selected(row)) return true;
    visit(row);
    return ++visited < rows_;
  };
  if (rows_ > 0 &&
      !RecordReader(source_, layout_.separator, layout_.first_line - 1).visit_while(take))
    throw FileError(name() + " changed while it was being read");
}

}  // namespace kriga::table
