#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workbook/sheet_writer.hpp"

namespace kriga::table {

/// Writes a table cell by cell, as CSV, as a JSON array of objects, or as a workbook.
///
/// Numbers have the fewest digits that read back exactly. In CSV, text that a spreadsheet would
/// run as a formula gets an apostrophe in front.
class Writer {
 public:
  enum class Format { csv, json, xlsx };
  using Sink = std::function<void(std::string_view bytes)>;

  Writer(const std::vector<std::string>& header, Format format, Sink sink);

  Format format() const { return format_; }

  void text(std::string_view cell);
  /// Text such as 0.5, 10% or a time in ISO 8601, which a workbook holds as what it means. It has
  /// no times with a zone, nor any before March 1900; those stay text.
  void value(std::string_view cell);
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
  std::optional<workbook::SheetWriter> sheet_;
  std::vector<std::string> keys_;  ///< One a column; for JSON, quoted and with their colon.
  std::size_t column_ = 0;
  bool has_rows_ = false;
  std::string buffer_;
};

}  // namespace kriga::table
