#pragma once

#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace kriga::table {

/// Writes a table cell by cell, as CSV or as a JSON array of objects.
///
/// Numbers have the fewest digits that read back exactly. In CSV, text that a spreadsheet would
/// run as a formula gets an apostrophe in front.
class Writer {
 public:
  enum class Format { csv, json };
  using Sink = std::function<void(std::string_view bytes)>;

  Writer(const std::vector<std::string>& header, Format format, Sink sink);

  /// A cell as the user typed it.
  void text(std::string_view cell);
  /// NaN makes an empty cell; so does infinity in JSON, which has no such number.
  void number(double value);
  /// An empty cell, which is null in JSON.
  void blank() { number(std::numeric_limits<double>::quiet_NaN()); }
  /// Hands the rest to the sink.
  void finish();

 private:
  void begin_cell();
  void end_cell();

  Format format_;
  Sink sink_;
  std::vector<std::string> keys_;  ///< One a column; for JSON, quoted and with their colon.
  std::size_t column_ = 0;
  bool has_rows_ = false;
  std::string buffer_;
};

}  // namespace kriga::table
