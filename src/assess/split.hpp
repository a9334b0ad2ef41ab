// Which rows are held out together, and which rows their predictions may know.
#pragma once

#include <limits>

#include "model/model.hpp"

namespace kriga {

/// Of the rows of a model's data.
struct Split {
  Folds folds;
  /// Only forward in time: the rows in that order, and where among them each fold starts.
  std::vector<Index> order = {};
  std::vector<Index> starts = {};

  bool is_forward() const { return !starts.empty(); }
  /// Of so many rows, those that are known while this fold is held out.
  std::vector<Index> known(Index fold, Index rows) const;
};

/// Beyond `most_rows`, single rows and forward blocks are cut down to a random sample of that many.
/// Throws `UsageError` for options that do not go together.
Split split_rows(const Model& model, const CvOptions& options,
                 Index most_rows = std::numeric_limits<Index>::max());

}  // namespace kriga
