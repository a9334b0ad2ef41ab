#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "workbook/package.hpp"
#include "workbook/spelling.hpp"

namespace kriga::workbook {

struct Sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

/// A cell that is not empty. A formula gives the value that was saved with it.
struct Cell {
  std::size_t column = 0;
  std::string text = {};  ///< As `number_text` has it, or TRUE, FALSE, or an error such as #N/A.
  bool is_text = false;   ///< It is none of those.
};

/// Of a sheet. Programs that write formulas seldom compute them, and save no value or 0.
struct Formulas {
  std::string first_unsaved;  ///< The name of a cell that has no value, if there is one.
  bool are_all_zero = false;
};

/// An .xlsx or .xlsm file, for reading.
class Book {
 public:
  using RowVisitor = std::function<void(std::size_t row, std::span<const Cell> cells)>;

  /// `name` is for messages. The file must stay open.
  Book(std::FILE* file, std::string name);

  /// Those of cells, without those of charts. There is at least one.
  const std::vector<Sheet>& sheets() const { return sheets_; }
  /// Visits the rows that hold something, in order. They count from 1. It stops soon after
  /// `last_row`.
  Formulas read(const Sheet& sheet, const RowVisitor& visit,
                std::size_t last_row = most_sheet_rows);

 private:
  class SheetReader;

  void read_index(const std::string& part, const std::vector<Relationship>& links);
  void read_styles(const std::string& part);
  void read_strings(const std::string& part);

  Package package_;
  std::vector<Sheet> sheets_;
  bool counts_from_1904_ = false;
  std::vector<Look> looks_;  ///< By style.
  /// The text that cells share, end to end, and where each piece starts.
  std::string strings_;
  std::vector<std::size_t> string_starts_ = {0};
};

}  // namespace kriga::workbook
