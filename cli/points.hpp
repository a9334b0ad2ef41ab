#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "invocation.hpp"
#include "table/grid.hpp"
#include "table/observations.hpp"

namespace kriga::cli {

struct ResultColumn {
  std::string name;
  Vector values;
};

/// The rows at which results are wanted: those of a table, or of a grid.
class Points {
 public:
  /// Results for some consecutive rows; `y_error` is empty where the table has none.
  using Compute = std::function<std::vector<ResultColumn>(const Inputs& x, const Vector& y_error)>;

  /// The model's inputs, from the table at `path` or else from the grid.
  Points(Invocation& invocation, const std::string& path, const std::vector<std::string>& grid,
         const Posterior& model);
  /// The named columns as whatever they hold; with no names, all columns.
  Points(Invocation& invocation, const std::string& path, const std::vector<std::string>& grid,
         const std::vector<std::string>& names);

  Index rows() const { return x_.rows(); }

  /// Writes each row as it was typed, followed by its results, which are computed `block` rows at
  /// a time. Those of a row with a missing input are empty.
  void write(const std::string& path, Index block, const Compute& compute);

 private:
  void make_grid(const std::vector<std::string>& axes, const std::vector<Column>& needed,
                 const std::vector<Column>& known);
  void read_table(table::Selection selection);
  std::vector<std::string> header(const std::vector<ResultColumn>& results) const;

  Invocation& invocation_;
  std::unique_ptr<table::Table> table_;
  std::optional<table::Grid> grid_;
  Inputs x_;
  Vector y_error_;
  std::vector<bool> incomplete_;
};

/// The user's columns and then the results. Scripts find the results by name, so where two share
/// one it is the user's column that gives way.
std::vector<std::string> joined_header(std::vector<std::string> names,
                                       const std::vector<std::string>& results);

/// The columns of a table that output repeats: all but those with neither a name nor a value.
std::vector<std::size_t> repeated_columns(const table::Table& table);

/// A time in ISO 8601, as its column was spelled: with a Z, or as a time of day.
std::string time_text(const Provenance& provenance, const std::string& column, double days);

/// "" for a model's only target, and "NAME_" for one of several.
std::string prefix_of(const Posterior& model, const std::string& target);

/// mean, median, sd_f, sd_y, lower and upper, each after `prefix`.
std::vector<ResultColumn> prediction_columns(const Prediction& p, const std::string& prefix);

}  // namespace kriga::cli
