// How a model's inputs vary, for its sensitivities.
#pragma once

#include "kriga/suggest.hpp"
#include "model/model.hpp"

namespace kriga::design {

/// One input, or the two of a place, as a function of a uniform number.
struct Variation {
  std::string name;
  std::vector<Index> columns;
  Matrix choices;     ///< Equally likely, one a row; or empty for a range.
  Factor range = {};  ///< Of which the ends, `log` and `step` count.

  bool is_held() const {
    return choices.size() > 0 ? choices.rows() == 1 : range.low == range.high;
  }
  /// Its columns, for shares in (0, 1).
  Matrix at(const Vector& shares) const;
};

/// In the order of the model's columns. Throws `UsageError` for bounds that make no sense.
std::vector<Variation> variations_of(const Model& model, const std::vector<Factor>& bounds);

}  // namespace kriga::design
