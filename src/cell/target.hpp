// What a target's cells are: classes, or numbers of which some may be limits. The command's tables
// and the Python package's text both come through here.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cell/survey.hpp"
#include "kriga/observation.hpp"

namespace kriga::table {

/// What the rows are read for.
enum class Purpose {
  fit,     ///< Words are classes, unless the likelihood is one of numbers.
  update,  ///< The model says whether there are classes, and the rows may bring new ones.
  score,   ///< Each class must be one of the model's.
  invert,  ///< As for a score, and no cell may be a limit.
};

struct TargetRules {
  Purpose purpose = Purpose::invert;
  Response response = {};  ///< The model's; for a fit, the likelihood that the user implied.
  bool declared_labels = false;
  bool has_floor = false;
};

/// Whether the cells are classes. Throws a `DataError` unless they are that or measurements.
bool check_target(const Survey& cells, const Place& place, const TargetRules& rules);

/// Reads a limit as its number, and other cells as `read` does. Of a count, <5 is at most 4.
CellReader measurement_reader(CellReader read, const Response& response);

/// The classes that `labels` stand for. `values`, which are positions among the labels or NaN,
/// become positions among the classes. `lines` is empty for a program's rows.
///
/// A model's classes come first. A fit's are sorted, but of two the one that says "no" is first.
std::vector<std::string> settle_classes(std::span<double> values,
                                        const std::vector<std::string>& labels,
                                        const TargetRules& rules, const Place& place,
                                        const Note& note, std::span<const Index> lines = {});

/// Whether a cell of a column of flags is set. A blank is not, and other text is a `DataError`.
bool is_flagged(std::string_view cell, const Place& place, Index line);

}  // namespace kriga::table
