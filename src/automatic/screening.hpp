// Columns that would only spoil an automatic fit.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assess/comparison.hpp"
#include "model/specification.hpp"

namespace kriga {

/// What a fit makes of the columns that it was given.
struct Screening {
  Schema schema;
  std::vector<Assumption> assumptions = {};
  std::vector<Note> notes = {};
  std::vector<Index> identifiers = {};  ///< The columns that only name or number the rows.
};

/// That of a quick model on these columns, or nothing where the rows are too few to tell.
using StandingWith = std::function<std::optional<Standing>(const std::vector<Index>& columns)>;

/// Sets aside constants, columns in step with another, and those that only number or name the
/// rows. It always keeps one, and of those that vary any that are `kept_by_name`, or with
/// `keep_inputs` all. `x` is checked, and `schema` takes all of it; `fullest` is the target with
/// most rows, on which `standing_with` works.
Screening screen_columns(const Inputs& x, const Schema& schema, bool keep_inputs,
                         const Observations& fullest, const StandingWith& standing_with,
                         const std::vector<std::string>& kept_by_name = {});

/// Assumes of each input that is constant in one target's rows that it stays so, if the fit would
/// have had to learn its effect.
void watch_constants(const GP& gp, const Inputs& x, Screening& screening);

}  // namespace kriga
