#include "table/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kriga/error.hpp"
#include "table/cell.hpp"
#include "table/options.hpp"
#include "table/text.hpp"

namespace kriga::table {

RecordReader::RecordReader(Source& source, char separator, Index skipped_lines)
    : source_(source), separator_(separator) {
  source_.rewind();
  while (line_ <= skipped_lines && peek() != end_of_text) {
    text_.erase(0, at_ > most_line_bytes ? std::exchange(at_, 0) : 0);
    start_ = at_;
    while (!at_line_end()) ++at_;
    skip_line_end();
  }
}

bool RecordReader::refill() {
  while (at_ == text_.size() && status_ == Source::Status::more) status_ = source_.read(text_);
  if (at_ - start_ > most_line_bytes) {
    throw LimitError(fmt::format(
        "{}, line {}: {} than the limit of {} MiB", source_.name(), record_.line,
        line_ > record_.line ? "a quote opens a cell longer" : "longer", most_line_bytes >> 20));
  }
  if (at_ == text_.size() && status_ == Source::Status::undecodable) {
    throw DataError(
        fmt::format("{}, line {}: this is not {} text. Name the encoding with --encoding (such as "
                    "windows-1252 or utf-16); save a spreadsheet as CSV",
                    source_.name(), line_, source_.encoding()));
  }
  return at_ < text_.size();
}

void RecordReader::skip_blanks() {
  while (peek() == ' ' || (peek() == '\t' && separator_ != '\t')) ++at_;
}

void RecordReader::skip_line_end() {
  if (peek() == '\r') ++at_;
  ++line_;
  if (peek() == '\n') ++at_;
}

/// Writes the cell back over the text from `out` on, without its quotes, and returns its end.
std::size_t RecordReader::read_quoted(std::size_t out) {
  const Index opened = line_;
  for (++at_; peek() != end_of_text; text_[out++] = text_[at_++]) {
    if (record_.comment && at_line_end()) return out;
    if (peek() == '\r' || (peek() == '\n' && text_[at_ - 1] != '\r')) ++line_;
    if (peek() != '"') continue;
    ++at_;
    if (peek() == '"') continue;
    // A stray quote would otherwise swallow every row up to the next one.
    if (line_ == opened || at_separator() || at_line_end()) return out;
    break;
  }
  if (record_.comment) return out;
  throw DataError(fmt::format("{}, line {}: a quote is not closed", source_.name(), opened));
}

void RecordReader::read_cell() {
  const std::size_t first = at_;
  const std::size_t unquoted_end = peek() == '"' ? read_quoted(first) : first;
  const std::size_t rest = at_;
  for (int c = peek(); !is_separator(c) && !is_line_end(c); c = peek()) ++at_;
  if (unquoted_end < rest) std::copy(&text_[rest], &text_[at_], &text_[unquoted_end]);
  spans_.emplace_back(first, unquoted_end - first + at_ - rest);
  if (spans_.size() > most_columns && !record_.comment) {
    throw LimitError(fmt::format("{}, line {}: more than the limit of {} columns", source_.name(),
                                 record_.line, most_columns));
  }
}

void RecordReader::read_record() {
  if (at_ > text_.size() / 2) text_.erase(0, std::exchange(at_, 0));
  start_ = at_;
  record_.line = line_;
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (peek() == 0xEF && std::string_view(text_).substr(at_).starts_with(byte_order_mark)) {
    at_ += byte_order_mark.size();
  }
  skip_blanks();
  record_.comment = peek() == '#';

  spans_.clear();
  for (read_cell(); at_separator();) {
    ++at_;
    skip_blanks();
    if (separator_ != ' ' || !at_line_end()) read_cell();
  }
  record_.spans_lines = line_ > record_.line;
  skip_line_end();

  record_.cells.clear();
  for (const auto& [first, size] : spans_) {
    record_.cells.push_back(unguarded(trimmed({text_.data() + first, size})));
  }
  record_.comment = record_.comment && !is_missing(record_.cells.front());
}

const Record* RecordReader::next() {
  while (start_ = at_, peek() != end_of_text) {
    read_record();
    // In a table of one column, "" is how a missing value is told from an empty row.
    const bool quoted_gap =
        spans_.size() == 1 && spans_[0].second == 0 && text_[spans_[0].first] == '"';
    if (quoted_gap || !std::ranges::all_of(record_.cells, &std::string_view::empty))
      return &record_;
  }
  return nullptr;
}

}  // namespace kriga::table
