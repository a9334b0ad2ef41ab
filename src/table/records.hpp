#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cell/cell.hpp"
#include "table/source.hpp"

namespace kriga::table {

/// One line of a file, or several where a quoted cell holds line ends. The cells are trimmed,
/// unquoted and unguarded.
struct Record {
  Index line = 0;
  std::span<const std::string_view> cells;
  /// Each cell's `read_number`, unless it is absent. A table's first pass fills them in.
  std::span<const Number> numbers = {};
  bool comment = false;  ///< It starts with a `#` that begins no spreadsheet error.
  bool spans_lines = false;
};

/// Consecutive records, and all that they point into.
struct Batch {
  std::vector<Record> records;
  std::vector<std::string_view> cells;
  std::vector<Number> numbers;
  std::string text;
  std::deque<std::string> rewritten;  ///< Cells that are not in the text as they stand.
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
  void split(Batch& batch);
  /// These return where they end, or null if that is past the text.
  const char* read_record(const char* at, Batch& batch);
  const char* read_quoted(const char* at, Batch& batch, bool in_comment);
  const char* past_blanks(const char* at) const;
  const char* end_of_cell(const char* at) const;
  void check_length(std::size_t bytes) const;

  Source& source_;
  char separator_;
  Index skipped_lines_;
  Source::Status status_ = Source::Status::more;
  std::string rest_;           ///< Text that no batch has split yet.
  bool is_stuck_ = false;      ///< It holds no whole record.
  const char* end_ = nullptr;  ///< Of a batch's whole lines, so that every scan meets a line end.
  Index line_ = 1;
  Index breaks_ = 0;  ///< Inside the quotes of the record that is being read.
};

}  // namespace kriga::table
