#pragma once

#include <string>
#include <vector>

#include "cell/options.hpp"
#include "kriga/data.hpp"

namespace kriga::table {

/// Every combination of the values along some axes. The last axis changes fastest.
class Grid {
 public:
  /// Each axis is COL=FROM:TO:N, COL=FROM:TO:STEP for times (15min, 6h, 1d, 1w, 1mo, 1y), or
  /// COL=VALUE,VALUE,…. It takes the name and kind of the column in `known` that it names, and
  /// otherwise the kind that its values have.
  Grid(const std::vector<std::string>& axes, const std::vector<Column>& known,
       const Options& options);

  Index rows() const { return rows_; }
  std::vector<Column> columns() const;
  Inputs points() const;
  /// One point, as text.
  std::vector<std::string> cells(Index row) const;

  struct Axis {
    Column column;
    std::vector<double> values;
    /// How times are written: cut to the month, with the hour even at midnight, with a Z, with the
    /// date.
    std::size_t characters = std::string::npos;
    bool has_clock = false;
    bool zoned = false;
    bool dated = false;
    std::string pattern = {};  ///< Or else by this one, which suits them all.

    /// Of a model's column, to be written as its table had it.
    static Axis like(const Column& column, const Vector& values, const Provenance& provenance);
    std::string text(double value) const;
  };
  const std::vector<Axis>& axes() const { return axes_; }

 private:
  std::vector<Axis> axes_;
  Index rows_ = 1;
};

}  // namespace kriga::table
