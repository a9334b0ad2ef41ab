// Any bytes are refused with kriga's own error, or give whole, finite rows. The first line is also
// tried as the axis of a grid.

#include "table/table.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "kriga/error.hpp"
#include "table/grid.hpp"
#include "table/observations.hpp"
#include "table/writer.hpp"

namespace kriga::table {
namespace {

void expect(bool holds) {
  if (!holds) std::abort();
}

void fuzz_table(std::string_view bytes) try {
  static const int file = memfd_create("table", 0);
  expect(ftruncate(file, 0) == 0 &&
         pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  Options options{.expected = {"y"}};
  if (bytes.size() % 4 == 1) options.missing = {"-999"};
  if (bytes.size() % 8 == 2) options.dates = DateOrder::day_first;
  if (bytes.size() % 16 == 3) options.where = {{"k", "a"}};
  if (bytes.size() % 16 == 4) options.encoding = "windows-1252";
  if (bytes.size() % 16 == 6) options.footer = 2;
  Table table("/proc/self/fd/" + std::to_string(file), options);

  Writer writer(std::vector<std::string>(table.width(), "name"), Writer::Format::csv, [](auto) {});
  table.for_each_row([&](const Record& row) {
    for (const std::string_view cell : row.cells) writer.text(cell);
  });
  const Observations data =
      read_training(table, {.targets = {table.column_name(table.width() - 1)}});
  expect(data.x.values.allFinite() && data.y.values.allFinite());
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
