#pragma once

#include <string>
#include <vector>

#include "report/layout.hpp"

namespace kriga::report {

/// One layer of a model's inputs, such as a date: the values at which a map holds them.
struct Slice {
  /// The layout's held inputs are those of `point`, a row in the model's columns.
  Slice(const Inputs& training, const Layout& layout, Inputs point);

  Inputs at;
  /// The rows that belong on the map. A held value that several sites share selects its rows.
  /// Where a site still has several, those nearest to the held values stay.
  std::vector<Index> rows;
  /// For each site, its row that is nearest to the held values.
  std::vector<Index> nearest_rows;
  std::string text;  ///< Says which; empty if nothing is held.
};

}  // namespace kriga::report
