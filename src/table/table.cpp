#include "table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/relay.hpp"
#include "table/text.hpp"

namespace kriga::table {

Table::Table(const std::string& path, Options options)
    : options_(std::move(options)),
      source_(path, options_.encoding),
      layout_(find_layout(source_, options_)),
      surveys_(layout_.header.size()),
      values_(surveys_.size()) {
  for (const std::string& typed : layout_.header) {
    names_.push_back(typed.empty() ? fmt::format("column{}", width() + 1) : composed(typed));
    keys_.push_back(folded(names_.back()));
  }
  note_skipped(layout_.title_lines, "above the header");
  note_skipped(layout_.unit_lines, "as units");
  if (layout_.header_line == 0) {
    options_.note(name() + " has no header, so its columns are column1, column2 and so on");
  }
  for (const auto& [column, value] : options_.where) {
    const std::size_t position = require(column);
    conditions_.push_back({position, composed(trimmed(value)), is_declared_labels(position)});
  }
  survey();
  if (rows_ == 0 && (has_data_ || !options_.may_be_empty)) {
    throw DataError(
        fmt::format("{} has no rows{}", name(), has_data_ ? " that match --where" : " of data"));
  }
}

void Table::survey() {
  const auto counted = options_.expected.empty() ? std::nullopt : find(options_.expected.front());
  const double most_kept = memory_limit() / 8 / sizeof(double);
  FooterFilter filter(layout_, options_, surveys_,
                      [this](const Record& row) { return survey_row(row); });
  const auto prepare = [&](Batch& batch) {
    for (Record& record : batch.records) {
      record.numbers.resize(record.cells.size());
      for (std::size_t j = 0; j < record.cells.size(); ++j)
        record.numbers[j] = read_number(record.cells[j]);
      record.ordinary = filter.is_ordinary(record);
    }
  };
  std::vector<Index> commented_rows;
  const auto take = [&](const Batch& batch) {
    const Index before = rows_;
    for (const Record& record : batch.records) {
      if (!is_no_row(record)) {
        filter.add(record);
      } else if (record.comment && record.cells.size() == width() &&
                 is_value(record.cells.back())) {
        commented_rows.push_back(record.line);
      }
    }
    filter.settle();
    if (batch.failure) std::rethrow_exception(batch.failure);
    if (counted && rows_ / 65'536 > before / 65'536) options_.counted(filled(*counted));
    for (std::size_t j = 0; j < width(); ++j) {
      if (static_cast<double>(rows_ * width()) > most_kept || surveys_[j].has_only_words())
        values_[j].clear();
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
  for (const Survey& column : surveys_) {
    if (const auto mark = column.proven_mark()) proven_marks_.at(static_cast<int>(*mark)) = true;
  }
}

void Table::note_skipped(const std::vector<Index>& lines, std::string_view why) const {
  if (!lines.empty())
    options_.note(fmt::format("{}: skipped {} {}", name(), line_list(lines), why));
}

/// Returns whether the row is selected.
bool Table::survey_row(const Record& record) {
  check_width(record);
  check_quotes(record);
  has_data_ = true;
  if (!is_selected(record)) {
    check_near_misses(record);
    return false;
  }
  ++rows_;
  lines_.push_back(record.line);
  for (std::size_t j = 0; j < width(); ++j) {
    const std::string_view cell = j < record.cells.size() ? record.cells[j] : "";
    values_[j].push_back(is_absent(cell, options_) ? NAN
                         : j < record.numbers.size()
                             ? surveys_[j].add(record.line, cell, record.numbers[j])
                             : surveys_[j].add(record.line, cell, read_number(cell)));
  }
  return true;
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
      "give --separator or --skip, and for rows below the data --footer",
      name(), record.line, size, size == 1 ? "" : "s", width(), width() == 1 ? "" : "s",
      size == width() + 1 && !has_data_
          ? "Name every column in the header, that of R's row names too, and put quotes around a "
            "cell that holds the separator"
      : size > width() ? "Put quotes around a cell that holds the separator"
                       : "Write NA for a cell that has no value"));
}

/// Two stray quotes, such as ditto marks or inches, make one cell of all that lies between them.
/// Its first line would then end a row, or its last line begin one.
void Table::check_quotes(const Record& record) const {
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
  for (std::size_t j = 0; record.spans_lines && j < std::min(width(), record.cells.size()); ++j) {
    const std::string_view cell = record.cells[j];
    const std::size_t last_break = cell.find_last_of("\r\n");
    if (last_break == std::string_view::npos && j + 1 < width()) continue;
    std::string rest_of_row(cell.substr(0, cell.find_first_of("\r\n")));
    rest_of_row += layout_.separator;
    rest_of_row.erase(0, rest_of_row.find(layout_.separator) + 1);
    if (is_part_of_row(rest_of_row, j + 1, width()) ||
        is_part_of_row(cell.substr(last_break + 1), 0, j)) {
      throw DataError(fmt::format(
          "{}, line {}: a quote opens a cell that swallows the rows below it. Take the quote out",
          place(j).column, record.line));
    }
  }
}

/// A row that --where passes over only for the case of a letter.
void Table::check_near_misses(const Record& record) const {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  for (const auto& [column, value, as_text] : conditions_) {
    if (as_text || column >= record.cells.size()) continue;
    const std::string_view cell = record.cells[column];
    if (!std::ranges::equal(cell, value, same_letter) || same_cell(cell, value)) continue;
    refuse_twin(place(column), {record.line, std::string(cell)}, value);
  }
}

/// A comment; a header, which files joined end to end bring along; or "" among wider rows.
bool Table::is_no_row(const Record& record) const {
  return record.comment || (width() > 1 && record.cells.size() == 1 && record.cells[0].empty()) ||
         (std::ranges::equal(record.cells, layout_.header) &&
          std::ranges::any_of(layout_.holds_values, std::identity()));
}

bool Table::is_selected(const Record& record) const {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    const std::string_view cell =
        condition.column < record.cells.size() ? record.cells[condition.column] : "";
    return condition.as_text ? composed(cell) == condition.value : same_cell(cell, condition.value);
  });
}

void Table::for_each_row(const Visitor& visit) {
  Index visited = 0;
  Record padded;
  const auto take = [&](const Record& record) {
    if (is_no_row(record) || !is_selected(record) ||
        std::ranges::binary_search(footer_.skipped, record.line))
      return true;
    if (record.cells.size() != width()) (padded = record).cells.resize(width());
    visit(record.cells.size() == width() ? record : padded);
    return ++visited < rows_;
  };
  if (rows_ > 0 &&
      !RecordReader(source_, layout_.separator, layout_.first_line - 1).visit_while(take))
    throw FileError(name() + " changed while it was being read");
}

}  // namespace kriga::table
