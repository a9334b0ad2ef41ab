// Evidence on how to read a column, and the errors for when it does not settle that.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>

#include "kriga/matrix.hpp"

namespace kriga::table {

/// A cell that a message can point at. It keeps the first that it is offered.
struct Witness {
  Index line = 0;
  std::string cell;

  explicit operator bool() const { return line > 0; }
  void offer(Index at, std::string_view text) {
    if (line == 0) *this = {at, std::string(text)};
  }
};

/// A column, for messages. What settles a doubt differs between the command and a program.
struct Place {
  std::string column;   ///< "a.csv, column 'x'"
  bool in_file = true;  ///< Otherwise a witness's line is its row, counted from 1.

  std::string row_of(const Witness& witness) const;
  /// "a.csv, column 'x', line 3: 'cell'"
  std::string cell(const Witness& witness) const;
  /// How to say that the cells are labels.
  std::string_view as_labels() const;
};

/// Which of some ways to read a column are left: its decimal marks, or its orders of day and month.
template <std::size_t count>
struct Readings {
  std::array<Witness, count> ruled_out;
  /// For a > b, a cell that has different values under the two.
  std::array<std::array<Witness, count>, count> differing;

  /// What these cells leave open, for a survey of just some of them; all, if they contradict.
  Readings for_part() const {
    const bool is_open = std::ranges::any_of(ruled_out, std::logical_not());
    return is_open ? Readings{ruled_out, {}} : Readings();
  }

  /// `values` has NaN for a reading that does not fit.
  void add(Index line, std::string_view cell, const std::array<double, count>& values) {
    for (std::size_t a = 0; a < count; ++a) {
      if (std::isnan(values[a])) ruled_out[a].offer(line, cell);
      for (std::size_t b = 0; b < a; ++b) {
        if (std::islessgreater(values[a], values[b])) differing[a][b].offer(line, cell);
      }
    }
  }
};

/// Each throws a `DataError` that starts with the place.
[[noreturn]] void refuse(const Place& place, const Witness& witness, std::string_view why);
[[noreturn]] void refuse_stray(const Place& place, const Witness& witness, std::string_view kind);
[[noreturn]] void refuse_twin(const Place& place, const Witness& witness, std::string_view label);
[[noreturn]] void refuse_mixture(const Place& place, const Witness& a, const Witness& b,
                                 std::string_view what);

}  // namespace kriga::table
