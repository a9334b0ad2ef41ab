// Columns that would only spoil an automatic fit.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "data/inputs.hpp"
#include "model/specification.hpp"

namespace kriga {

/// What a fit makes of the columns that it was given.
struct Screening {
  Schema schema;
  std::vector<Assumption> assumptions = {};
  std::vector<Note> notes = {};
};

/// The held-out RMSE of a quick model on these columns, or 0 where the rows are too few to tell.
using ErrorWith = std::function<double(const std::vector<Index>& columns)>;

/// Sets aside constants, columns in step with another, and those that only number or name the
/// rows. It always keeps one, and with `keep_inputs` all that vary. `x` is checked, and `schema`
/// takes all of it; `fullest` is the target with most rows, on which `error_with` works.
Screening screen_columns(const Inputs& x, const Schema& schema, bool keep_inputs,
                         const Observations& fullest, const ErrorWith& error_with);

/// Adds the assumption that this column is constant, with its note.
void assume_constant(const Inputs& x, Index column, Screening& screening);

/// The schema with only these of its columns.
Schema narrowed(Schema schema, std::vector<Index> kept);

bool is_constant(const Inputs& x, Index column);
/// The same, but a latitude or a longitude moves if the other does.
bool never_moves(const Inputs& x, Index column);

}  // namespace kriga
