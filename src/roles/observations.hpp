#pragma once

#include <string>
#include <vector>

#include "cell/target.hpp"
#include "kriga/data.hpp"
#include "kriga/posterior.hpp"
#include "table/table.hpp"

namespace kriga::table {

/// The columns of a table that a job needs. Any part may be empty.
struct Selection {
  std::vector<Column> inputs = {};
  /// Read after the inputs, if the table has them. A cell that cannot be read is missing.
  std::vector<Column> optional = {};
  std::vector<std::string> targets = {};
  std::vector<Response> responses = {};  ///< Empty, or for each target as in `TargetRules`.
  Purpose purpose = Purpose::invert;
  FactColumns facts = {};
  std::optional<double> floor = {};  ///< Stands for a target too weak to be measured.
};

/// NaN stands for a missing cell. The columns bear the names that were asked for.
struct Observations {
  Inputs x;
  Targets y;
  RowFacts facts;
  Index optional = 0;          ///< The last columns of `x`, which are no inputs.
  std::optional<Gap> floored;  ///< The kind of gap that the floor stands for.

  Index needed() const { return x.values.cols() - optional; }
  bool has_input(Index row) const {
    return !x.values.row(row).head(needed()).array().isNaN().all();
  }
  /// Whether the cell of its weight, its trials or its exposure is missing.
  bool lacks_fact(Index row) const;
};

std::vector<Response> responses_of(const Posterior& model, const std::vector<std::string>& targets);

Observations read(Table& table, const Selection& selection);

/// Leaves out the rows that lack a fact, every input or every target, and notes which. It is
/// a `DataError` if none remain, or one holds a code for no value. `model` is the one that the rows
/// are for, or null.
void keep_observed(Observations& data, const Table& table, const Selection& selection,
                   const Posterior* model);

/// The columns that the user named for a fit.
struct Roles {
  std::vector<std::string> targets = {};
  std::vector<std::string> inputs = {};  ///< Empty means every column that has no other role.
  std::vector<std::string> excluded = {};
  std::vector<std::string> lat_lon = {};  ///< Empty, or two columns; they are always inputs.
  std::vector<std::string> coords = {};   ///< The same, for east, north and perhaps depth.
  FactColumns facts = {};
  std::optional<double> floor = {};
  std::string likelihood = "auto";
};

/// The rows for a fit. A column that the user did not name is left out, with a note, if it is
/// mostly empty.
Observations read_training(Table& table, const Roles& roles);

/// What a model must remember of how those rows were read.
Provenance provenance_of(const Table& table, const Observations& data, const Roles& roles);

}  // namespace kriga::table
