// What held in every training row, so that the fit could learn nothing of its effect: a column was
// constant, or in step with another. A model remembers these, and doubts what it says without them.
#pragma once

#include <string>
#include <vector>

#include "kriga/data.hpp"

namespace kriga {

/// column = value + slope · (source − origin), to within the tolerance.
struct Assumption {
  std::string column;
  double value = 0;  ///< Of a label, its position.
  double tolerance = 0;
  std::string source = {};  ///< Empty for a constant.
  double origin = 0;
  double slope = 0;
  double spread = 0;  ///< The column's sd.

  static Assumption constant(const Inputs& x, Index column);
  static Assumption in_step(const Inputs& x, Index column, Index source);

  /// The column's values by this rule. `table` has the source, if there is one.
  Vector expected(const Inputs& table) const;
  /// How far each row breaks the rule, from −1 to 1: not at all where it holds or the value is NaN,
  /// and wholly at another label, or a few sds from the expected number.
  Vector departures(const Inputs& table) const;
};

/// One column an assumption.
Matrix departures_from(const std::vector<Assumption>& assumptions, const Inputs& table);

}  // namespace kriga
