#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"
#include "table/writer.hpp"

namespace kriga::cli {

/// The columns of a table that output repeats: all but those with neither a name nor a value.
///
/// In CSV and JSON their cells are as they were typed. A workbook gets numbers and times as such,
/// if the table can tell what they mean.
class Echo {
 public:
  explicit Echo(const table::Table& table);

  const std::vector<std::string>& names() const { return names_; }
  /// Of the k-th of them.
  std::string_view cell(const table::Record& row, std::size_t k) const {
    return row.cells[columns_[k].position];
  }
  void write(table::Writer& writer, std::size_t k, std::string_view cell) const;
  void write(table::Writer& writer, const table::Record& row) const;

 private:
  struct Repeated {
    std::size_t position;
    table::CellReader read = {};  ///< Empty for text.
    std::string (*spell)(double value) = nullptr;
    std::optional<ColumnKind> guessed = {};  ///< Its kind, if its cells may be codes.
  };

  static Repeated repeated(const table::Table& table, std::size_t position);

  std::vector<std::string> names_;
  std::vector<Repeated> columns_;
};

}  // namespace kriga::cli
