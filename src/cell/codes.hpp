#pragma once

#include <span>
#include <string>

#include "kriga/data.hpp"
#include "kriga/posterior.hpp"

namespace kriga::table {

/// Where rows came from; nowhere, for a program's own.
struct Origin {
  std::string_view file = {};
  std::span<const Index> lines = {};
};

/// Throws a `DataError` if `find_missing_code` finds one, such as -999, in this column.
void refuse_missing_code(const std::string& name, std::span<const double> values,
                         std::span<const double> known, std::span<const double> real,
                         const Origin& origin = {});

/// The same for each input and target. Rows for a `model`, which may be null, are judged beside its
/// own. A limit, such as >999, is no code. `file` is empty for a program's rows.
void refuse_missing_codes(const Inputs& x, const Targets& y, const RowFacts& facts,
                          std::span<const double> real, const Posterior* model,
                          const std::string& file);

}  // namespace kriga::table
