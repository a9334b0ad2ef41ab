// One target's rows, from the user's arrays to a solver's data set.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "data/inputs.hpp"
#include "kernel/program.hpp"
#include "kriga/observation.hpp"
#include "model/mean_model.hpp"
#include "model/repeats.hpp"

namespace kriga {

/// visit(name, that member of each of the `RowFacts`), for those that have a value a row and
/// target.
void for_each_fact(const auto& visit, auto&... facts) {
  visit("y_error", facts.y_error...);
  visit("sample_weight", facts.sample_weight...);
  visit("trials", facts.trials...);
  visit("exposure", facts.exposure...);
  visit("at_most", facts.at_most...);
  visit("at_least", facts.at_least...);
}

/// Those that are among some options.
RowFacts facts_in(const auto& options) {
  RowFacts facts;
  for_each_fact([](const char* /*name*/, auto& own, const auto& given) { own = given; }, facts,
                options);
  facts.y_gradient = options.y_gradient;
  return facts;
}

RowFacts subset_of(const RowFacts& facts, const std::vector<Index>& rows);
/// −1 where the truth is at most y, 1 where it is at least y, and otherwise 0.
int side_of(const RowFacts& facts, Index row);
inline bool has_limits(const RowFacts& facts) {
  return facts.at_most.size() + facts.at_least.size() > 0;
}
inline bool has_slopes(const RowFacts& facts) { return facts.y_gradient.values.size() > 0; }
/// The trials or the exposure, or empty.
inline const Vector& sizes_of(const RowFacts& facts) {
  return facts.trials.size() > 0 ? facts.trials : facts.exposure;
}
/// Throws `DataError` for a wrong length or a value that no row can have. `x` names the rows.
void check_facts(const RowFacts& facts, const Inputs& x, Index rows);

/// The inputs that some rows lack, and what that does to the function: see gaps.hpp.
struct Gaps {
  /// By the column's name, which of its values only stand in for missing ones.
  std::map<std::string, Eigen::ArrayX<bool>> cells;
  /// On the modelled scale, for each row; or empty until they are measured.
  Vector shift = {};
  Vector variance = {};
  /// By the column's name, a part of the shift of each row that lacks it: see gap_offsets.hpp.
  std::map<std::string, double> offsets = {};
};

/// As the user gave them, checked; and once their gaps are filled, with no NaN among the inputs.
struct Observations {
  std::string target;
  Inputs x;
  Vector y;
  RowFacts facts = {};
  std::vector<std::string> classes = {};  ///< Where y is a position among them.
  Gaps gaps = {};

  Index size() const { return y.size(); }
  Observations subset(const std::vector<Index>& rows) const;
  /// With NaN in the gaps.
  Inputs given_inputs() const;
  /// The share of its inputs that each row lacks, or empty if none lacks any.
  Vector gap_shares() const;
};

/// So that messages name the rows by their present positions, after some are left out.
Observations named_as_given(Observations rows);

/// Each target's rows, where it is present and has weight. `x` is already checked. Throws
/// `DataError` for mismatched shapes and for infinite values.
std::vector<Observations> split_targets(Inputs x, const Targets& y, const RowFacts& facts);
Observations only_target(Inputs x, Vector y, RowFacts facts);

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
