// Any bytes are refused with kriga's own error, or give whole rows with no infinity. The first line
// is also tried as the axis of a grid.
//
// A change to a zip archive seldom passes its checksum, so bytes that start with < are taken for
// the XML of a workbook, and zipped here.

#include "table/table.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

#include <cstdint>
#include <cstdlib>

#include "kriga/error.hpp"
#include "roles/grid.hpp"
#include "roles/observations.hpp"
#include "table/writer.hpp"

namespace kriga::table {
namespace {

void expect(bool holds) {
  if (!holds) std::abort();
}

/// Form feeds part the sheet, the shared text, the styles and the workbook's own part.
void write_workbook(const std::string& path, std::string_view bytes) {
  zipFile zip = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  const auto add = [&](const char* name, std::string_view xml) {
    expect(zipOpenNewFileInZip(zip, name, nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0) ==
               ZIP_OK &&
           zipWriteInFileInZip(zip, xml.data(), xml.size()) == ZIP_OK);
  };
  const auto add_next = [&](const char* name, std::string_view otherwise) {
    const std::string_view xml = bytes.substr(0, bytes.find('\f'));
    bytes.remove_prefix(std::min(xml.size() + 1, bytes.size()));
    add(name, xml.empty() ? otherwise : xml);
  };
  add("_rels/.rels", "<Relationship Type='officeDocument' Target='book.xml'/>");
  add_next("sheet", "<a/>");
  add_next("strings", "<a/>");
  add_next("styles", "<a/>");
  add_next("book.xml", "<sheet id='1'/>");
  add_next("_rels/book.xml.rels",
           "<a><Relationship Id='1' Type='worksheet' Target='sheet'/>"
           "<Relationship Type='sharedStrings' Target='strings'/>"
           "<Relationship Type='styles' Target='styles'/></a>");
  expect(zipClose(zip, nullptr) == ZIP_OK);
}

void fuzz_table(std::string_view bytes) try {
  static const int file = memfd_create("table", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  expect(ftruncate(file, 0) == 0 &&
         pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  if (bytes.starts_with('<')) write_workbook(path, bytes);
  Options options{.expected = {"y"}, .joinable = std::vector<std::string>()};
  if (bytes.size() % 4 == 1) options.missing = {"-999"};
  if (bytes.size() % 8 == 2) options.dates = DateOrder::day_first;
  if (bytes.size() % 16 == 3) options.where = {parse_condition("k=a,b")};
  if (bytes.size() % 16 == 4) options.encoding = "windows-1252";
  if (bytes.size() % 16 == 7) options.where = {parse_condition("y>1")};
  if (bytes.size() % 16 == 6) options.footer = 2;
  Table table(path, options);

  const auto format = bytes.size() % 16 == 8 ? Writer::Format::xlsx : Writer::Format::csv;
  Writer writer(std::vector<std::string>(table.width(), "name"), format, [](auto) {});
  table.for_each_row([&](const Record& row) {
    for (const std::string_view cell : row.cells) writer.value(cell);
  });
  const std::string target = table.column_name(table.find("y").value_or(table.width() - 1));
  const Observations data = read_training(table, {.targets = {target}});
  expect(!data.x.values.array().isInf().any() && data.y.values.allFinite());
  expect(data.x.rows() > 0 && data.x.rows() == std::ssize(data.x.lines));
} catch (const Error& error) {
  // Both passes over the file must see the same rows.
  expect(!std::string_view(error.what()).ends_with("changed while it was being read"));
}

void fuzz_grid(std::string_view axis) try {
  const Grid grid({std::string(axis)}, {}, {});
  expect(grid.cells(0).size() == grid.cells(grid.rows() - 1).size());
} catch (const Error&) {
  return;
}

}  // namespace
}  // namespace kriga::table

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  kriga::table::fuzz_table(bytes);
  kriga::table::fuzz_grid(bytes.substr(0, bytes.find('\n')));
  return 0;
}
