#include "table/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "cell/text.hpp"
#include "kriga/error.hpp"

namespace kriga::table {
namespace {

using Bytes [[gnu::vector_size(16)]] = char;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
const char* past_line_end(const char* at) { return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1); }

[[gnu::always_inline]] inline void add_cell(std::vector<std::string_view>& cells,
                                            std::string_view cell) {
  // Neither padding nor an apostrophe.
  const auto is_plain = [](char c) { return c > '\'' && c < '\x7F'; };
  if (!cell.empty() && !(is_plain(cell.front()) && is_plain(cell.back())))
    cell = unguarded(trimmed(cell));
  cells.emplace_back(cell.data(), cell.size());
}

}  // namespace

RecordReader::RecordReader(Source& source, char separator, Index skipped_lines)
    : source_(source), separator_(separator), skipped_lines_(skipped_lines) {
  source_.rewind();
}

const char* RecordReader::past_blanks(const char* at) const {
  while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
  return at;
}

/// Looks at 16 bytes at once, which spares the processor a guess at each cell's length.
inline const char* RecordReader::end_of_cell(const char* at) const {
  static_assert(std::endian::native == std::endian::little);
  const char other = separator_ == ' ' ? '\t' : separator_;
  for (Bytes bytes;; at += sizeof bytes) {
    std::memcpy(&bytes, at, sizeof bytes);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
        (bytes == '\n') | (bytes == '\r') | (bytes == separator_) | (bytes == other));
    const int bits = std::countr_zero(low) + (std::countr_zero(high) & -static_cast<int>(low == 0));
    if ((low | high) != 0) return at + bits / 8;
  }
}

void RecordReader::check_length(std::size_t bytes) const {
  if (bytes <= most_line_bytes) return;
  throw LimitError(fmt::format("{}, line {}: {} than the limit of {} MiB", source_.name(), line_,
                               breaks_ > 0 ? "a quote opens a cell longer" : "longer",
                               most_line_bytes >> 20));
}

const char* RecordReader::read_quoted(const char* at, Batch& batch, bool in_comment) {
  const char* const first = ++at;
  const Index breaks_before = breaks_;
  bool is_verbatim = true;
  while (*at > '"') ++at;  // Most bytes need no thought.
  for (; at < end_ && !(*at == '"' && at[1] != '"') && !(in_comment && is_line_end(*at)); ++at) {
    if (*at == '\r' || (*at == '\n' && at[-1] != '\r')) ++breaks_;
    is_verbatim = is_verbatim && *at != '"' && *at != sheet_line_break;
    if (*at == '"') ++at;
  }
  if (at == end_ && status_ != Source::Status::end) return nullptr;
  const char* const after = at < end_ && *at == '"' ? at + 1 : at;
  // A stray quote would otherwise swallow every row up to the next one.
  if (at == end_ || (breaks_ > breaks_before && end_of_cell(after) > after)) {
    check_length(at - first);
    throw DataError(
        fmt::format("{}, line {}: a quote is not closed", source_.name(), line_ + breaks_before));
  }
  const char* const end = end_of_cell(after);
  std::string_view cell(first, at);
  if (!is_verbatim || end > after) {
    std::string& text = batch.rewritten.emplace_back();
    for (const char* c = first; c < at; c += *c == '"' ? 2 : 1)
      text += *c == sheet_line_break && !source_.sheet().empty() ? '\n' : *c;
    cell = text.append(after, end);
  }
  add_cell(batch.cells, cell);
  return end;
}

const char* RecordReader::read_record(const char* at, Batch& batch) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (std::string_view(at, end_).starts_with(byte_order_mark)) at += byte_order_mark.size();
  at = past_blanks(at);
  const char first_byte = *at;
  std::vector<std::string_view>& cells = batch.cells;
  const std::size_t first = cells.size();
  for (bool more = true; more;) {
    const char* const start = at;
    at = *at == '"' ? read_quoted(at, batch, first_byte == '#') : end_of_cell(at);
    if (at == nullptr) return nullptr;
    if (*start != '"') add_cell(cells, {start, at});
    if (cells.size() - first > most_columns && first_byte != '#') {
      throw LimitError(fmt::format("{}, line {}: more than the limit of {} columns", source_.name(),
                                   line_, most_columns));
    }
    more = !is_line_end(*at);
    if (more) at = past_blanks(at + 1);
    more = more && (separator_ != ' ' || !is_line_end(*at));
  }

  const bool is_empty =
      std::all_of(&cells[first], &cells.back() + 1, std::mem_fn(&std::string_view::empty));
  if (!is_empty) cells.resize(std::max(cells.size(), first + source_.sheet().size()));
  // In a table of one column, "" is how a missing value is told from an empty row.
  if (is_empty && (first_byte != '"' || cells.size() > first + 1)) {
    cells.resize(first);
  } else {
    batch.records.push_back({.line = line_,
                             .cells = std::span(cells).subspan(first),
                             .comment = first_byte == '#' && !is_missing(cells[first]),
                             .spans_lines = breaks_ > 0});
  }
  return at;
}

void RecordReader::split(Batch& batch) {
  constexpr std::size_t batch_bytes = std::size_t{1} << 16;  // All of it stays in a core's cache.
  constexpr std::size_t batch_cells = std::size_t{1} << 15;
  std::string& text = batch.text;
  text = rest_;
  // A record that did not fit is tried again with twice the text.
  const std::size_t wanted = std::max(batch_bytes, is_stuck_ ? 2 * text.size() : 0);
  while (text.size() < wanted && status_ == Source::Status::more) status_ = source_.read(text);
  if (status_ == Source::Status::end && !text.ends_with('\n')) text += '\n';
  // A last \r may be half of \r\n.
  const bool is_open = status_ == Source::Status::more && text.ends_with('\r');
  const std::size_t whole_lines = text.find_last_of("\r\n", text.size() - (is_open ? 2 : 1)) + 1;
  const std::size_t size = text.size();
  text.append(sizeof(Bytes), '\0');  // A scan may look past the last line's end.
  end_ = text.data() + whole_lines;

  const char* at = text.data();
  for (breaks_ = 0; at < end_ && batch.cells.size() < batch_cells; breaks_ = 0) {
    const char* const end =
        line_ <= skipped_lines_ ? std::find_if(at, end_, is_line_end) : read_record(at, batch);
    if (end == nullptr) break;
    check_length(end - at);
    line_ += breaks_ + 1;
    at = past_line_end(end);
  }
  rest_.assign(at, text.data() + size - at);
  is_stuck_ = at == text.data();
  if (is_stuck_) check_length(rest_.size());
  if (is_stuck_ && status_ == Source::Status::undecodable) {
    throw DataError(
        fmt::format("{}, line {}: this is not {} text. Name the encoding with --encoding (such as "
                    "windows-1252 or utf-16); save a spreadsheet as .xlsx or CSV",
                    source_.name(), line_ + breaks_, source_.encoding()));
  }
}

bool RecordReader::read(Batch& batch) {
  batch.records.clear();
  batch.cells.clear();
  batch.rewritten.clear();
  try {
    split(batch);
  } catch (const Error&) {
    batch.failure = std::current_exception();
  }
  // The cells moved as they grew.
  for (const std::string_view* cells = batch.cells.data(); Record & record : batch.records) {
    record.cells = {cells, record.cells.size()};
    cells += record.cells.size();
  }
  return !batch.failure && (status_ != Source::Status::end || !rest_.empty());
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
