// The tables that `kriga suggest` writes.
#pragma once

#include "invocation.hpp"
#include "kriga/suggest.hpp"

namespace kriga::cli {

/// None where the runs give no model, which is no reason to withhold the rows.
std::optional<Posterior> fit_finished(Invocation& invocation, const Suggestion& result);

struct SuggestedFrom {
  const table::Table* runs = nullptr;
  table::Table* candidates = nullptr;
  std::vector<std::string> targets = {};
  bool has_fidelity = false;
};

/// Each row to run, or its candidate's whole row, and what the model predicts for it. The runs' own
/// columns come first, with the targets empty, so that a row pasted under them is a run under way.
void write_suggestion(const Invocation& invocation, const std::string& path,
                      const Suggestion& result, const std::optional<Posterior>& model,
                      const SuggestedFrom& from);

/// These rows of a table, as they were typed.
void write_typed_rows(const Invocation& invocation, const std::string& path, table::Table& table,
                      const std::vector<Index>& rows);

/// Whether `write_suggestion` gives a column this name.
bool is_prediction_column(const std::string& name, const std::vector<std::string>& targets);

}  // namespace kriga::cli
