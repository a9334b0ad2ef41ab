#include "table/sheet_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "workbook/book.hpp"

namespace kriga::table {
namespace {

using workbook::Sheet;

/// Of those that are not hidden, the first with the most expected names in one of its top rows.
const Sheet& likeliest_sheet(workbook::Book& book, const Options& options) {
  constexpr std::size_t top_rows = 100;
  constexpr std::size_t most_sheets = 100;
  std::set<std::string> expected;
  for (const std::string& name : options.expected) expected.insert(folded(name));
  const auto is_expected = [&](const workbook::Cell& cell) {
    return expected.contains(folded(trimmed(cell.text)));
  };
  const std::vector<Sheet>& sheets = book.sheets();
  const Sheet* best = &sheets.front();
  Index most = -1;
  for (const Sheet& sheet : std::span(sheets).first(std::min(sheets.size(), most_sheets))) {
    if (sheet.hidden) continue;
    Index names = 0;
    const auto count = [&](std::size_t row, std::span<const workbook::Cell> cells) {
      if (row <= top_rows) names = std::max(names, std::ranges::count_if(cells, is_expected));
    };
    book.read(sheet, count, top_rows);
    if (names > most) std::tie(best, most) = std::pair(&sheet, names);
  }
  return *best;
}

const Sheet& chosen_sheet(workbook::Book& book, const std::string& name, const Options& options) {
  const std::vector<Sheet>& sheets = book.sheets();
  std::vector<std::string> names;
  for (const Sheet& sheet : sheets) names.push_back(sheet.name);
  if (options.sheet.empty() && sheets.size() == 1) return sheets.front();
  if (options.sheet.empty()) {
    const Sheet& sheet = likeliest_sheet(book, options);
    options.note(fmt::format("{}: reading the sheet {}; --sheet chooses among {}", name,
                             shown(sheet.name), shown(names)));
    return sheet;
  }
  std::size_t k = std::ranges::find(names, options.sheet) - names.begin();
  if (k == names.size())
    k = std::ranges::find(names, folded(options.sheet), folded) - names.begin();
  for (std::size_t number = 1; k == names.size() && number <= names.size(); ++number) {
    if (options.sheet == std::to_string(number)) k = number - 1;
  }
  if (k < names.size()) return sheets[k];
  throw DataError(
      fmt::format("{} has no sheet {}; it has {}", name, shown(options.sheet), shown(names)));
}

void append_cell(std::string& line, const workbook::Cell& cell) {
  const bool quoted = cell.column > 0 || !cell.text.starts_with("# ");  // That is a comment.
  if (quoted) line += '"';
  for (const char c : cell.text) {
    if (c != '\r') line.append(c == '"' && quoted ? 2 : 1, c == '\n' ? sheet_line_break : c);
  }
  if (quoted) line += '"';
}

}  // namespace

std::vector<SheetColumn> write_sheet_text(std::FILE* archive, const std::string& name,
                                          const Options& options, std::FILE* text) {
  workbook::Book book(archive, name);
  std::vector<SheetColumn> columns;
  std::size_t rows = 0;
  std::size_t last_row = 0;
  std::string line;
  const auto write_row = [&](std::size_t row, std::span<const workbook::Cell> cells) {
    columns.resize(std::max(columns.size(), cells.back().column + 1));
    if (columns.size() > most_columns || ++rows * columns.size() > most_sheet_cells) {
      throw LimitError(fmt::format(
          "{} reaches column {} by line {}, past the limit of {} columns or {} cells. Delete any "
          "stray cell far to the right",
          name, columns.size(), row, most_columns, most_sheet_cells));
    }
    line.assign(row - std::exchange(last_row, row) - 1, '\n');
    for (std::size_t column = 0; const workbook::Cell& cell : cells) {
      line.append(cell.column - column, ',');
      column = cell.column;
      append_cell(line, cell);
      if (cell.is_text) continue;
      columns[column] = {true, columns[column].has_point || cell.text.find('.') < cell.text.size()};
    }
    line += '\n';
    std::fwrite(line.data(), 1, line.size(), text);
  };
  const auto [unsaved, are_zero] = book.read(chosen_sheet(book, name, options), write_row);
  if (!unsaved.empty() || are_zero) {
    options.note(fmt::format(
        "{}: {}. To compute them, open the workbook in a spreadsheet and save it", name,
        are_zero
            ? "every formula was saved as 0, as they are where a program wrote them"
            : "formulas such as that in " + unsaved + " have no saved value, and are missing"));
  }
  return columns;
}

}  // namespace kriga::table
