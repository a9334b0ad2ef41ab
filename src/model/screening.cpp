#include "model/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Whether one of the name's words, split at anything but letters and at inner capitals, is listed.
bool has_word(const std::string& name, const std::set<std::string_view>& words) {
  std::string word;
  unsigned char previous = 0;
  for (const unsigned char c : name + " ") {
    if (std::isalpha(c) == 0 || (std::isupper(c) != 0 && std::islower(previous) != 0)) {
      if (words.contains(word)) return true;
      word.clear();
    }
    if (std::isalpha(c) != 0) word += static_cast<char>(std::tolower(c));
    previous = c;
  }
  return false;
}

enum class Use { input, constant, identifier, counter };

Use use_of(const Column& column, const Vector& values) {
  if (values.minCoeff() == values.maxCoeff()) return Use::constant;
  const auto rows = static_cast<double>(values.size());
  const auto levels = [&] { return static_cast<double>(distinct(values).size()); };
  if (column.kind == ColumnKind::label) return levels() > 0.9 * rows ? Use::identifier : Use::input;
  if (column.kind != ColumnKind::number || is_time_name(column.name) ||
      (values.array() != values.array().round()).any() || levels() < rows) {
    return Use::input;
  }
  if (has_word(column.name, {"id", "uid", "row", "rownames", "unnamed", "serial", "key"})) {
    return Use::identifier;
  }
  // A table may have lost rows since it was numbered.
  const bool counts = values.maxCoeff() - values.minCoeff() < 2 * rows && rows >= 10;
  return counts && (values.minCoeff() < 1600 || values.maxCoeff() > 2200) ? Use::counter
                                                                          : Use::input;
}

/// The same quantity twice, or a number that only tells the date: to within a step, or more
/// coarsely under a name such as year. Both vectors are centred and of length 1.
bool repeats(const Vector& kept, const Vector& other, bool kept_is_date, const Column& column) {
  const double correlation = kept.dot(other);
  if (std::abs(correlation) > 1 - 1e-10) return true;
  if (!kept_is_date || std::abs(correlation) < 0.98) return false;
  const double step =
      (kept.maxCoeff() - kept.minCoeff()) / static_cast<double>(distinct(kept).size());
  if ((correlation * kept - other).cwiseAbs().maxCoeff() < 0.2 * step) return true;
  return (column.kind == ColumnKind::time || is_time_name(column.name)) && is_monotone(other, kept);
}

}  // namespace

bool is_monotone(const Vector& values, const Vector& along) {
  const Vector in_order = take_rows(values, sorted_order(along));
  const double* first = in_order.data();
  return std::is_sorted(first, first + in_order.size()) ||
         std::is_sorted(first, first + in_order.size(), std::greater());
}

bool is_counter_name(const std::string& name) {
  const bool numbered =
      name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string::npos;
  return name.empty() || numbered ||
         has_word(name, {"i",    "n",     "no",          "nr",     "num",      "number", "index",
                         "idx",  "obs",   "observation", "sample", "specimen", "record", "run",
                         "case", "entry", "line",        "item",   "seq",      "test",   "trial"});
}

bool is_time_name(const std::string& name) {
  return has_word(name, {"t",      "time", "timestamp", "date",  "year",    "years",  "yr",
                         "month",  "week", "day",       "days",  "hour",    "hours",  "minute",
                         "second", "step", "epoch",     "cycle", "quarter", "period", "age"});
}

Screening screen_columns(const Inputs& x, bool only_constants) {
  Screening result;
  std::vector<Index> order;  // Dates first, so that they are the ones to stay.
  for (const bool dates : {true, false}) {
    for (Index j = 0; j < x.values.cols(); ++j) {
      if ((x.columns[j].kind == ColumnKind::time) == dates) order.push_back(j);
    }
  }
  std::vector<std::pair<Index, Vector>> directions;
  std::vector<Index> identifiers;
  for (const Index j : order) {
    const Column& column = x.columns[j];
    const bool is_place =
        column.kind == ColumnKind::latitude || column.kind == ColumnKind::longitude;
    const Use use = is_place ? Use::input : use_of(column, x.values.col(j));
    if (use == Use::constant) {
      result.notes.push_back(
          fmt::format("'{}' is the same in every row, and is not used", column.name));
      continue;
    }
    if (only_constants) {
      result.kept.push_back(j);
      continue;
    }
    if (column.kind != ColumnKind::label && !is_place && x.rows() > 3) {
      Vector direction = x.values.col(j).array() - average(x.values.col(j));
      direction.stableNormalize();
      const auto twin = std::ranges::find_if(directions, [&](const auto& earlier) {
        return repeats(earlier.second, direction, x.columns[earlier.first].kind == ColumnKind::time,
                       column);
      });
      if (twin != directions.end()) {
        result.notes.push_back(fmt::format("'{}' says the same as '{}', and is not used",
                                           column.name, x.columns[twin->first].name));
        continue;
      }
      if (use == Use::input) directions.emplace_back(j, std::move(direction));
    }
    (use == Use::input     ? result.kept
     : use == Use::counter ? result.counters
                           : identifiers)
        .push_back(j);
  }
  for (std::vector<Index>* reserve : {&result.counters, &identifiers}) {
    if (result.kept.empty() && !reserve->empty()) {
      result.kept = {reserve->back()};
      reserve->pop_back();
    }
  }
  if (result.kept.empty()) return {{0}, {}, {"no input varies, so the model is the plain mean"}};
  for (const Index j : identifiers) {
    result.notes.push_back(
        fmt::format("'{}' looks like an identifier, and is not used", x.columns[j].name));
  }
  std::ranges::sort(result.kept);
  return result;
}

}  // namespace kriga
