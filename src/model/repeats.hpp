// Rows at the same inputs. Real repeats tell the noise; copies would say that there is none.
#pragma once

#include <vector>

#include "data/equal_rows.hpp"
#include "kriga/data.hpp"

namespace kriga {

/// Whether repeats agree far more often than their scatter and the rounding of y can explain.
bool has_copied_rows(const Matrix& x, const Vector& y);

/// The rows that count, where some only repeat others.
struct Merging {
  std::vector<Index> kept;      ///< Ascending.
  std::vector<Index> position;  ///< For each row, where in `kept` it or its original is.

  /// Both are empty where every row counts.
  Index user_row(Index row) const { return kept.empty() ? row : kept[row]; }
  Index data_row(Index user_row) const { return kept.empty() ? user_row : position[user_row]; }
};

/// Merges rows without an error bar that share a site. Throws `DataError`, naming two of them, if
/// their values differ.
Merging merge_exact_repeats(const Matrix& sites, const Vector& y, const Vector& error_variance,
                            const Inputs& for_names);

/// Merges the rows of each site where all agree. Elsewhere it would shift the site's average.
Merging merge_copies(const Matrix& sites, const Vector& y);

}  // namespace kriga
