// A long table as a grid: a row for each site, and a column for each label.
#pragma once

#include <optional>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

struct Panel {
  struct Cell {
    Index site = 0;
    Index label = 0;
  };

  /// Of points whose column `label` holds positions among the labels. They may repeat a cell.
  Panel(Matrix x, Index label);

  Index size() const { return sites.rows(); }
  /// The row in each cell, or −1. Nothing where two rows share a cell, or a label is past these.
  std::optional<Eigen::MatrixX<Index>> rows(Index labels) const;
  /// The points that have no row, a label at a time. `label` is their column.
  Matrix empty_cells(Index labels, Index label) const;
  /// With `elsewhere` in the cells that have no row.
  Matrix spread(const Vector& values, Index labels, double elsewhere) const;

  Matrix sites;             ///< With 0 for the label.
  std::vector<Cell> cells;  ///< One a row of the table.
};

}  // namespace kriga
