#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kriga/matrix.hpp"
#include "table/source.hpp"

namespace kriga::table {

/// One line of a file, or several where a quoted cell holds line ends. The cells are trimmed,
/// unquoted and unguarded, and last until the next record is read.
struct Record {
  Index line = 0;
  bool comment = false;  ///< It starts with a `#` that begins no spreadsheet error.
  std::vector<std::string_view> cells;
  bool spans_lines = false;
};

/// Splits a source from its start, passing over empty lines and those of separators alone.
class RecordReader {
 public:
  RecordReader(Source& source, char separator, Index skipped_lines);

  /// Null at the end.
  const Record* next();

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
  void read_record();
  void read_cell();
  std::size_t read_quoted(std::size_t out);

  Source& source_;
  char separator_;
  Source::Status status_ = Source::Status::more;
  std::string text_;
  std::size_t start_ = 0;  ///< Of the record in `text_`.
  std::size_t at_ = 0;
  Index line_ = 1;
  std::vector<std::pair<std::size_t, std::size_t>> spans_;
  Record record_;
};

}  // namespace kriga::table
