#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "echo.hpp"
#include "invocation.hpp"
#include "roles/grid.hpp"
#include "roles/observations.hpp"

namespace kriga::cli {

struct ResultColumn {
  std::string name;
  Vector values;
  std::vector<std::string> labels = {};  ///< If there are any, the values are positions in them.

  void write(table::Writer& writer, Index row) const;
};

/// The rows at which results are wanted: those of a table, a grid or a map, or ahead of a series.
class Points {
 public:
  /// Results for some consecutive rows; of their facts, the error bars, trials and exposure.
  using Compute = std::function<std::vector<ResultColumn>(const Inputs& x, const RowFacts& facts)>;

  /// The model's inputs, from the table at `path`, the grid, or so many steps `ahead`. The trials
  /// and the exposure of `sizes` are each a column, a number for all rows, or empty for the fit's
  /// column. A map's `cells` are two coordinates and then any labels, each with all of the grid.
  Points(Invocation& invocation, const std::string& path, const std::vector<std::string>& grid,
         const Posterior& model, const FactColumns& sizes, Index ahead = 0,
         const Inputs& cells = {});
  /// The named columns as whatever they hold; with no names, all columns.
  Points(Invocation& invocation, const std::string& path, const std::vector<std::string>& grid,
         const std::vector<std::string>& names);

  Index rows() const { return x_.rows(); }
  bool is_incomplete(Index row) const { return incomplete_[row]; }

  /// The columns that output repeats.
  std::vector<std::string> names() const;
  /// The position among those of this name, or of one that differs only in case or spacing.
  std::optional<std::size_t> find(const std::string& name) const;
  /// One of them: as it was typed, but for blanks at its ends; and as whatever it holds.
  std::vector<std::string> cells(std::size_t column);
  Inputs values(std::size_t column);
  /// One of those cells.
  void write_cell(table::Writer& writer, std::size_t column, std::string_view cell) const;

  /// For at most `block` rows.
  std::vector<ResultColumn> results(Index first, Index block, const Compute& compute) const;
  /// Writes each row as it was typed, followed by its results, which are computed `block` rows at
  /// a time. Those of a row with a missing input are empty.
  void write(const std::string& path, Index block, const Compute& compute);

 private:
  void make_grid(const std::vector<std::string>& axes, const std::vector<Column>& needed,
                 const std::vector<Column>& known);
  void make_map(const Inputs& cells, const std::vector<std::string>& axes, const Posterior& model);
  /// Of a row that is in no table.
  std::vector<std::string> cells_of(Index row) const;
  void read_table(const table::Selection& selection);
  /// Fills `values` if `given` is a number or an axis. Returns the table's column, if it is one.
  std::string find_size(const std::string& given, const std::string& usual, const Vector& trained,
                        std::string_view role, Vector& values);

  Invocation& invocation_;
  std::unique_ptr<table::Table> table_;
  std::optional<Echo> echo_;  ///< Of the table, once it is read.
  std::optional<table::Grid> grid_;
  /// Each has a value for every row, or for every run through the grid.
  std::vector<table::Grid::Axis> listed_;
  Inputs x_;
  RowFacts facts_;
  std::vector<bool> incomplete_;
};

/// The user's columns and then the results. Scripts find the results by name, so where two share
/// one it is the user's column that gives way.
std::vector<std::string> joined_header(std::vector<std::string> names,
                                       const std::vector<std::string>& results);

/// A time in ISO 8601, as its column was spelled: with a Z, or as a time of day.
std::string time_text(const Provenance& provenance, const std::string& column, double days);

/// "" for a model's only target, and "NAME_" for one of several.
std::string prefix_of(const Posterior& model, const std::string& target);

/// Those facts that are not empty, for some rows and one target.
RowFacts facts_at(const RowFacts& facts, const std::vector<Index>& rows, Index target = 0);

/// A column for each input that is no label, with that input's name after `prefix`.
void add_slopes(std::vector<ResultColumn>& columns, const std::string& prefix,
                const Posterior& model, const Matrix& slopes);

/// mean, median, sd_f, sd_y, lower and upper where y is a number, and label and p_LABEL for
/// classes; each after `prefix`.
std::vector<ResultColumn> prediction_columns(const Prediction& p, const std::string& prefix);

}  // namespace kriga::cli
