#include "workbook/sheet_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <iterator>
#include <system_error>

#include "kriga/error.hpp"
#include "workbook/package.hpp"
#include "workbook/spelling.hpp"
#include "workbook/zip_file.hpp"

namespace kriga::workbook {
namespace {

constexpr std::size_t writing_block = std::size_t{1} << 16;
constexpr std::string_view schemas = "http://schemas.openxmlformats.org";

/// Each part's name and XML, in which {0} is `schemas` and the rest are shorthands. The rows go on
/// from the last.
constexpr auto part_templates = std::to_array<std::array<const char*, 2>>({
    {"[Content_Types].xml", R"(<Types xmlns="{0}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{1}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{1}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{1}.worksheet+xml"/></Types>)"},
    {"_rels/.rels", R"(<Relationships xmlns="{0}/package/2006/relationships">
<Relationship Id="rId1" Type="{0}/{2}/officeDocument" Target="xl/workbook.xml"/></Relationships>)"},
    {"xl/workbook.xml", R"(<workbook xmlns="{0}/spreadsheetml/2006/main" xmlns:r="{0}/{2}">
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>)"},
    {"xl/_rels/workbook.xml.rels", R"(<Relationships xmlns="{0}/package/2006/relationships">
<Relationship Id="rId1" Type="{0}/{2}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{0}/{2}/styles" Target="styles.xml"/></Relationships>)"},
    {"xl/styles.xml", R"(<styleSheet xmlns="{0}/spreadsheetml/2006/main">
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>
<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" {3}/></cellStyleXfs>
<cellXfs count="6"><xf numFmtId="0" {3} xfId="0"/><xf numFmtId="0" {3} xfId="0" quotePrefix="1"/>
<xf numFmtId="10" {3} xfId="0" applyNumberFormat="1"/>
<xf numFmtId="164" {3} xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" {3} xfId="0" applyNumberFormat="1"/>
<xf numFmtId="21" {3} xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)"},
    // A date is shown as #### unless its column is wide enough.
    {"xl/worksheets/sheet1.xml", R"(<worksheet xmlns="{0}/spreadsheetml/2006/main">
<cols><col min="1" max="{4}" width="19" customWidth="1"/></cols><sheetData>)"},
});

[[noreturn]] void refuse_size(std::string_view limit) {
  throw LimitError(fmt::format("a workbook has a limit of {}; write CSV instead", limit));
}

}  // namespace

void check_sheet_size(std::size_t rows, std::size_t columns) {
  if (rows >= most_sheet_rows) refuse_size("1,048,575 rows below its header");
  if (columns > most_sheet_columns) refuse_size("16,384 columns");
}

SheetWriter::SheetWriter(std::size_t columns, Sink sink)
    : columns_(columns),
      sink_(std::move(sink)),
      file_(std::tmpfile(), std::fclose),
      zip_(nullptr, [](void* zip) { return zipClose(zip, nullptr); }) {
  check_sheet_size(0, columns);
  zlib_filefunc64_def functions = open_file_functions();
  if (file_) zip_.reset(zipOpen2_64(file_.get(), APPEND_STATUS_CREATE, nullptr, &functions));
  check(zip_ != nullptr);
  for (const auto& [name, xml] : part_templates) {
    begin_part(name);
    xml_ += fmt::format(
        fmt::runtime(xml), schemas, "application/vnd.openxmlformats-officedocument.spreadsheetml",
        "officeDocument/2006/relationships", R"(fontId="0" fillId="0" borderId="0")", columns);
    flush();
  }
}

void SheetWriter::check(bool is_written) const {
  if (is_written) return;
  throw FileError("cannot write a temporary copy of the workbook: " +
                  std::generic_category().message(errno));
}

void SheetWriter::begin_part(const char* name) {
  zip_fileinfo entry{};
  entry.tmz_date.tm_mday = 1;  // Of January 1980, the earliest that a zip archive has.
  check(zipOpenNewFileInZip(zip_.get(), name, &entry, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED,
                            Z_BEST_SPEED) == ZIP_OK);
  xml_ = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
}

void SheetWriter::flush() {
  sink_({});
  // So that what is written can be read again.
  if ((unpacked_bytes_ += xml_.size()) > most_unpacked_bytes) refuse_size("1 GiB unpacked");
  check(zipWriteInFileInZip(zip_.get(), xml_.data(), static_cast<unsigned>(xml_.size())) == ZIP_OK);
  xml_.clear();
}

void SheetWriter::text(std::string_view cell) {
  if (cell.empty()) return blank();
  constexpr std::ptrdiff_t most_characters = 32'767;
  if (std::ranges::count_if(cell, [](char c) { return (c & 0xC0) != 0x80; }) > most_characters)
    refuse_size("32,767 characters in a cell");
  fmt::format_to(std::back_inserter(row_),
                 R"(<c r="{}" s="{}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>)",
                 cell_name(column_, row_number_), static_cast<int>(Style::text), escaped(cell));
  end_cell();
}

void SheetWriter::number(double value, Style style) {
  fmt::format_to(std::back_inserter(row_), FMT_COMPILE(R"(<c r="{}" s="{}"><v>{}</v></c>)"),
                 cell_name(column_, row_number_), static_cast<int>(style), value);
  end_cell();
}

void SheetWriter::blank() { end_cell(); }

void SheetWriter::end_cell() {
  if (++column_ < columns_) return;
  check_sheet_size(row_number_ - 1, columns_);
  xml_ += fmt::format(R"(<row r="{}">{}</row>)", row_number_++, row_);
  row_.clear();
  column_ = 0;
  if (xml_.size() >= writing_block) flush();
}

void SheetWriter::finish() {
  xml_ += "</sheetData></worksheet>";
  flush();
  check(zipClose(zip_.release(), nullptr) == ZIP_OK && std::fseek(file_.get(), 0, SEEK_SET) == 0);
  std::string block(writing_block, '\0');
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file_.get()))
    sink_({block.data(), size});
  check(std::ferror(file_.get()) == 0);
}

}  // namespace kriga::workbook
