#include "table/writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cell/cell.hpp"
#include "workbook/spelling.hpp"

namespace kriga::table {
namespace {

void append_csv(std::string& out, std::string_view cell) {
  // Semicolons and tabs are separators to some spreadsheets, and would start a cell of their own.
  const auto is_special = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  const bool quoted =
      std::ranges::any_of(cell, is_special) || (cell.starts_with('#') && !is_missing(cell));
  if (quoted) out += '"';
  if (needs_guard(cell)) out += '\'';
  if (!quoted) return void(out += cell);
  for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Writer::Writer(const std::vector<std::string>& header, Format format, Sink sink)
    : format_(format), sink_(std::move(sink)), keys_(header.size()) {
  if (format_ == Format::xlsx) sheet_.emplace(header.size(), sink_);
  if (format_ != Format::json) {
    for (const std::string& name : header) text(name);
    return;
  }
  buffer_ = "[";
  for (std::size_t j = 0; j < header.size(); ++j) keys_[j] = json_string(header[j]) + ": ";
}

void Writer::begin_cell() {
  if (format_ == Format::json) {
    buffer_ += column_ > 0 ? ", " : has_rows_ ? ",\n  {" : "\n  {";
    buffer_ += keys_[column_];
  } else if (column_ > 0) {
    buffer_ += ',';
  }
}

void Writer::end_cell() {
  if (++column_ < keys_.size()) return;
  column_ = 0;
  has_rows_ = true;
  buffer_ += format_ == Format::json ? '}' : '\n';
  constexpr std::size_t flush_bytes = std::size_t{1} << 16;
  if (buffer_.size() < flush_bytes) return;
  sink_(buffer_);
  buffer_.clear();
}

void Writer::text(std::string_view cell) {
  if (sheet_) return sheet_->text(cell);
  begin_cell();
  if (format_ == Format::json) {
    buffer_ += json_string(cell);
  } else {
    append_csv(buffer_, cell);
  }
  end_cell();
}

void Writer::value(std::string_view cell) {
  if (!sheet_) return text(cell);
  using Style = workbook::SheetWriter::Style;
  const bool is_percent = cell.ends_with('%');
  const double amount =
      read_number(cell.substr(0, cell.size() - (is_percent ? 1 : 0)), DecimalMark::point);
  if (!std::isnan(amount))
    return is_percent ? sheet_->number(amount / 100, Style::percent) : sheet_->number(amount);
  const auto time = read_time(cell);
  if (!time || time->zoned || time->days[0] != time->days[2]) return text(cell);
  if (!time->dated) return sheet_->number(time->days[0], Style::time_of_day);
  const double serial = time->days[0] + workbook::serial_of_1970;
  if (serial < workbook::serial_of_march_1900) return text(cell);
  sheet_->number(serial, cell.find(':') < cell.size() ? Style::date_and_time : Style::date);
}

void Writer::number(double value) {
  if (sheet_ && std::isfinite(value)) return sheet_->number(value);
  if (sheet_) return sheet_->text(std::isnan(value) ? "" : value > 0 ? "inf" : "-inf");
  begin_cell();
  if (std::isfinite(value) || (std::isinf(value) && format_ == Format::csv)) {
    std::array<char, 32> characters{};
    buffer_.append(characters.data(), fmt::format_to(characters.data(), FMT_COMPILE("{}"), value));
  } else if (format_ == Format::json) {
    buffer_ += "null";
  }
  end_cell();
}

void Writer::finish() {
  if (sheet_) return sheet_->finish();
  if (format_ == Format::json) buffer_ += "\n]\n";
  sink_(buffer_);
  buffer_.clear();
}

}  // namespace kriga::table
