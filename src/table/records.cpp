#include "table/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kriga/error.hpp"
#include "table/text.hpp"

namespace kriga::table {

RecordReader::RecordReader(Source& source, char separator, Index skipped_lines)
    : source_(source),
      separator_(separator),
      cell_ends_{'\n', '\r', separator, separator == ' ' ? '\t' : '\0'} {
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
        "{}, line {}: {} than the limit of {} MiB", source_.name(), first_line_,
        line_ > first_line_ ? "a quote opens a cell longer" : "longer", most_line_bytes >> 20));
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
    if (comment_ && at_line_end()) return out;
    if (peek() == '\r' || (peek() == '\n' && text_[at_ - 1] != '\r')) ++line_;
    if (peek() != '"') continue;
    ++at_;
    if (peek() == '"') continue;
    // A stray quote would otherwise swallow every row up to the next one.
    if (line_ == opened || at_separator() || at_line_end()) return out;
    break;
  }
  if (comment_) return out;
  throw DataError(fmt::format("{}, line {}: a quote is not closed", source_.name(), opened));
}

void RecordReader::read_cell() {
  const std::size_t first = at_;
  const std::size_t unquoted_end = peek() == '"' ? read_quoted(first) : first;
  const std::size_t rest = at_;
  while (!at_separator() && !at_line_end())
    at_ += 1 + std::strcspn(&text_[at_ + 1], cell_ends_.c_str());
  if (unquoted_end < rest) std::copy(&text_[rest], &text_[at_], &text_[unquoted_end]);
  const std::string_view cell =
      unguarded(trimmed({&text_[first], unquoted_end - first + at_ - rest}));
  spans_.emplace_back(cell.data() - text_.data(), cell.size());
  if (spans_.size() - first_span_ > most_columns && !comment_) {
    throw LimitError(fmt::format("{}, line {}: more than the limit of {} columns", source_.name(),
                                 first_line_, most_columns));
  }
}

/// Returns whether the line holds anything. The cells are set later, since the text may yet move.
bool RecordReader::read_record(Record& record) {
  record.line = first_line_ = line_;
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (peek() == 0xEF && std::string_view(text_).substr(at_).starts_with(byte_order_mark)) {
    at_ += byte_order_mark.size();
  }
  skip_blanks();
  comment_ = peek() == '#';
  const bool quoted = peek() == '"';

  first_span_ = spans_.size();
  for (read_cell(); at_separator();) {
    ++at_;
    skip_blanks();
    if (separator_ != ' ' || !at_line_end()) read_cell();
  }
  record.spans_lines = line_ > record.line;
  skip_line_end();

  const auto own = std::span(spans_).subspan(first_span_);
  record.comment = comment_ && !is_missing({&text_[own[0].first], own[0].second});
  record.cells.resize(own.size());
  // In a table of one column, "" is how a missing value is told from an empty row.
  if (quoted && own.size() == 1) return true;
  if (std::ranges::any_of(own, [](const auto& span) { return span.second > 0; })) return true;
  spans_.resize(first_span_);
  return false;
}

bool RecordReader::read(Batch& batch) {
  constexpr std::size_t batch_bytes = std::size_t{1} << 17;  // It stays in a core's cache.
  std::size_t count = 0;
  spans_.clear();
  try {
    while (start_ = at_, at_ < batch_bytes && peek() != end_of_text) {
      if (count == batch.records.size()) batch.records.emplace_back();
      if (read_record(batch.records[count])) ++count;
    }
  } catch (const Error&) {
    batch.failure = std::current_exception();
  }
  batch.records.resize(count);
  batch.text.swap(text_);
  text_.assign(batch.text, at_);
  for (auto span = spans_.begin(); Record & record : batch.records) {
    for (std::string_view& cell : record.cells)
      cell = {&batch.text[span->first], span->second}, ++span;
  }
  return std::exchange(at_, 0) >= batch_bytes && !batch.failure;
}

bool RecordReader::visit_while(const std::function<bool(const Record&)>& visit) {
  Batch batch;
  for (bool more = true; more;) {
    more = read(batch);
    if (!std::ranges::all_of(batch.records, std::cref(visit))) return true;
  }
  if (batch.failure) std::rethrow_exception(batch.failure);
  return false;
}

}  // namespace kriga::table
