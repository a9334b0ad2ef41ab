#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace kriga::workbook {

/// Throws a `LimitError` unless a sheet holds a table of this size, with its header.
void check_sheet_size(std::size_t rows, std::size_t columns);

/// Writes a workbook of one sheet, cell by cell. The same cells give the same bytes.
class SheetWriter {
 public:
  /// In the order of the styles that the workbook lists.
  enum class Style { number, text, percent, date, date_and_time, time_of_day };
  /// It is given the bytes at the end, and none now and then before, so that it may throw.
  using Sink = std::function<void(std::string_view bytes)>;

  SheetWriter(std::size_t columns, Sink sink);

  /// No spreadsheet takes it for a formula or a number, even once the cell is edited.
  void text(std::string_view cell);
  /// Finite. A date is a serial number.
  void number(double value, Style style = Style::number);
  void blank();
  void finish();

 private:
  void begin_part(const char* name);
  void flush();
  void check(bool is_written) const;
  void end_cell();

  std::size_t columns_;
  Sink sink_;
  /// minizip goes back to write each part's size, as a pipe would not let it.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<void, int (*)(void*)> zip_;
  std::string xml_;
  std::size_t unpacked_bytes_ = 0;
  std::string row_;  ///< The cells so far.
  std::size_t row_number_ = 1;
  std::size_t column_ = 0;
};

}  // namespace kriga::workbook
