// One target's rows, from the user's arrays to a solver's data set.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "data/inputs.hpp"
#include "kernel/program.hpp"
#include "likelihood/scale.hpp"
#include "model/mean_model.hpp"
#include "model/repeats.hpp"

namespace kriga {

/// As the user gave them, checked.
struct Observations {
  std::string target;
  Inputs x;
  Vector y;
  Vector y_error;  ///< Empty if there are none.

  Index size() const { return y.size(); }
  Observations subset(const std::vector<Index>& rows) const;
};

/// Each target's rows, where it is present. `x` is already checked. Throws `DataError` for
/// mismatched shapes and for values that are not finite.
std::vector<Observations> split_targets(Inputs x, const Targets& y, const Vector& y_error);
Observations only_target(Inputs x, Vector y, const Vector& y_error);

/// y on that scale. Throws `DataError`, naming the row, for a value that the scale does not take.
Vector modelled_values(const Observations& rows, Transform transform);

enum class Repeats {
  all_count,
  copies_merged,
  noise_free,  ///< Those at one site of the kernel must agree, and count once.
};

/// Drops from `data` the rows that do not count. Returns nothing merged as an empty `Merging`.
/// `program` says which columns make a site.
Merging merge_repeats(Dataset& data, const Observations& rows, Repeats repeats,
                      const Program& program);

}  // namespace kriga
