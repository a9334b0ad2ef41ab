#include "table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "kriga/error.hpp"
#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 20> summary_words = {
    "total",  "totals", "grand total", "subtotal", "sum",    "mean",  "average",
    "median", "summe",  "gesamt",      "totale",   "totaal", "somme", "suma",
    "razem",  "итого",  "всего",       "合计",     "合計",   "합계"};

bool starts_with_digit(std::string_view cell) { return cell[0] >= '0' && cell[0] <= '9'; }

/// Whether the first thing in the row is a word such as "Total".
bool is_summary(const Record& record) {
  std::string_view first = *std::ranges::find_if_not(record.cells, &std::string_view::empty);
  if (first.size() > 16 || first[0] == '-' || starts_with_digit(first)) return false;
  if (first.ends_with(':')) first.remove_suffix(1);
  return std::ranges::find(summary_words, folded(first)) != summary_words.end();
}

bool same_cell(std::string_view cell, const std::string& wanted) {
  if (cell == wanted) return true;
  const double number = read_number(wanted, DecimalMark::point);
  if (std::isnan(number)) return composed(cell) == wanted;
  const auto readings = read_number(cell);
  return readings && (std::isnan((*readings)[0]) ? (*readings)[1] : (*readings)[0]) == number;
}

struct KeptRecord {
  Index line;
  std::vector<std::string> cells;

  Record view() const { return {line, false, {cells.begin(), cells.end()}}; }
};

}  // namespace

Table::Table(const std::string& path, Options options)
    : options_(std::move(options)),
      source_(path, options_.encoding),
      layout_(find_layout(source_, options_)),
      surveys_(layout_.header.size()) {
  for (const std::string& typed : layout_.header) {
    names_.push_back(typed.empty() ? fmt::format("column{}", width() + 1) : composed(typed));
    keys_.push_back(folded(names_.back()));
  }
  const auto note = [&](const std::vector<Index>& lines, std::string_view why) {
    if (!lines.empty())
      options_.note(fmt::format("{}: skipped {} {}", name(), line_list(lines), why));
  };
  note(layout_.title_lines, "above the header");
  note(layout_.unit_lines, "as units");
  if (layout_.header_line == 0) {
    options_.note(name() + " has no header, so its columns are column1, column2 and so on");
  }
  for (const auto& [column, value] : options_.where) {
    conditions_.emplace_back(require(column), composed(trimmed(value)));
  }
  survey();
  if (rows_ == 0) {
    throw DataError(fmt::format("{} has no rows{}", name(),
                                last_line_ > 0 ? " that match --where" : " of data"));
  }
}

/// Rows that look like a footer are held back, and count as data only if more data follow them.
void Table::survey() {
  constexpr std::size_t longest_footer = 100;
  std::vector<KeptRecord> footer;
  std::vector<Index> commented_rows;
  bool summaries_are_data = false;
  RecordReader reader(source_, layout_.separator, layout_.first_line - 1);
  while (const Record* record = reader.next()) {
    if (is_repeated_header(*record)) continue;
    if (record->comment) {
      if (record->cells.size() == width() && is_value(record->cells.back())) {
        commented_rows.push_back(record->line);
      }
    } else if (last_line_ > 0 && footer.size() < longest_footer &&
               (is_footer(*record) || (!summaries_are_data && is_summary(*record)))) {
      footer.push_back({record->line, {record->cells.begin(), record->cells.end()}});
    } else {
      for (const KeptRecord& kept : footer) {
        summaries_are_data = summaries_are_data || is_summary(kept.view());
        survey_row(kept.view());
      }
      if (last_line_ == 0) summaries_are_data = is_summary(*record);
      footer.clear();
      survey_row(*record);
    }
  }

  for (const Survey& column : surveys_) {
    if (const auto mark = column.proven_mark()) proven_marks_.at(static_cast<int>(*mark)) = true;
  }
  if (!commented_rows.empty()) {
    options_.note(
        fmt::format("{}: skipped {} for the # in front; a label that starts with # needs quotes",
                    name(), line_list(commented_rows)));
  }
  if (!footer.empty()) {
    std::vector<Index> lines(footer.size());
    std::ranges::transform(footer, lines.begin(), &KeptRecord::line);
    options_.note(fmt::format("{}: skipped {} as totals or remarks below the data", name(),
                              line_list(lines)));
  }
}

void Table::survey_row(const Record& record) {
  check_width(record);
  last_line_ = record.line;
  if (!is_selected(record)) return;
  ++rows_;
  for (std::size_t j = 0; j < std::min(width(), record.cells.size()); ++j) {
    if (!is_absent(record.cells[j])) surveys_[j].add(record.line, record.cells[j]);
  }
}

void Table::check_width(const Record& record) const {
  const std::size_t size = record.cells.size();
  if (size == width()) return;
  // Empty cells at the end come and go, but only remarks can go without casting doubt on which
  // cell is which.
  const bool harmless =
      size > width()
          ? std::ranges::all_of(std::span(record.cells).subspan(width()), &std::string_view::empty)
          : std::none_of(layout_.holds_values.begin() + std::ssize(record.cells),
                         layout_.holds_values.end(), std::identity());
  if (harmless && (size > width() || layout_.separator != ' ')) return;
  throw DataError(fmt::format(
      "{}, line {}: {} cell{} where the table has {} column{}. {}; if the header was misjudged, "
      "give --separator or --skip",
      name(), record.line, size, size == 1 ? "" : "s", width(), width() == 1 ? "" : "s",
      size > width() ? "Put quotes around a cell that holds the separator"
                     : "Write NA for a cell that has no value"));
}

/// Words where the data have values, and no value anywhere.
bool Table::is_footer(const Record& record) const {
  bool wordy = false;
  for (std::size_t j = 0; j < width(); ++j) {
    if (!layout_.holds_values[j]) continue;
    if (j >= record.cells.size()) return true;
    const std::string_view cell = record.cells[j];
    if (is_absent(cell) || is_placeholder(cell)) continue;
    if (starts_with_digit(cell) || is_value(cell) || resembles_value(cell)) return false;
    wordy = true;
  }
  return wordy;
}

/// Files that were joined end to end bring their headers along.
bool Table::is_repeated_header(const Record& record) const {
  return std::ranges::equal(record.cells, layout_.header) &&
         std::ranges::any_of(layout_.holds_values, std::identity());
}

bool Table::is_selected(const Record& record) const {
  return std::ranges::all_of(conditions_, [&](const auto& condition) {
    const auto& [column, value] = condition;
    return same_cell(column < record.cells.size() ? record.cells[column] : "", value);
  });
}

bool Table::is_absent(std::string_view cell) const {
  return is_missing(cell) || std::ranges::any_of(options_.missing, [&](const std::string& mark) {
           return same_cell(cell, mark);
         });
}

void Table::for_each_row(const Visitor& visit) {
  RecordReader reader(source_, layout_.separator, layout_.first_line - 1);
  Index visited = 0;
  Record row;
  while (visited < rows_) {
    const Record* record = reader.next();
    if (record == nullptr) throw FileError(name() + " changed while it was being read");
    if (record->comment || is_repeated_header(*record) || !is_selected(*record)) continue;
    row = *record;
    row.cells.resize(width());
    visit(row);
    ++visited;
  }
}

}  // namespace kriga::table
