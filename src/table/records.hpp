#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "kriga/matrix.hpp"
#include "table/cell.hpp"
#include "table/source.hpp"

namespace kriga::table {

/// One line of a file, or several where a quoted cell holds line ends. The cells are trimmed,
/// unquoted and unguarded.
struct Record {
  Index line = 0;
  bool comment = false;  ///< It starts with a `#` that begins no spreadsheet error.
  std::vector<std::string_view> cells;
  bool spans_lines = false;
  /// What a table works out ahead, on any thread: each cell's `read_number`, and whether the row
  /// looks like no part of a footer.
  std::vector<Number> numbers = {};
  bool ordinary = false;
};

/// Consecutive records, and the text that their cells point into.
struct Batch {
  std::string text;
  std::vector<Record> records;
  std::exception_ptr failure;  ///< Of the next record, to be thrown once these have been seen.
};

/// Splits a source from its start, passing over empty lines and those of separators alone.
class RecordReader {
 public:
  RecordReader(Source& source, char separator, Index skipped_lines);

  /// Returns whether more may follow.
  bool read(Batch& batch);
  /// Visits records until `visit` returns false. Returns whether it did.
  bool visit_while(const std::function<bool(const Record&)>& visit);

 private:
  static constexpr int end_of_text = -1;

  int peek() { return at_ < text_.size() || refill() ? text_[at_] & 0xFF : end_of_text; }
  bool refill();
  bool is_separator(int c) const { return c == separator_ || (separator_ == ' ' && c == '\t'); }
  static bool is_line_end(int c) { return c == '\n' || c == '\r' || c == end_of_text; }
  bool at_separator() { return is_separator(peek()); }
  bool at_line_end() { return is_line_end(peek()); }
  void skip_blanks();
  void skip_line_end();
  bool read_record(Record& record);
  void read_cell();
  std::size_t read_quoted(std::size_t out);

  Source& source_;
  char separator_;
  std::string cell_ends_;
  Source::Status status_ = Source::Status::more;
  std::string text_;
  std::size_t start_ = 0;  ///< Of the record in `text_`.
  std::size_t at_ = 0;
  Index line_ = 1;
  Index first_line_ = 0;  ///< Of the record.
  bool comment_ = false;
  std::size_t first_span_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> spans_;  ///< Of the batch's cells.
};

}  // namespace kriga::table
