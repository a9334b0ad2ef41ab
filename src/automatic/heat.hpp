#pragma once

#include <optional>
#include <vector>

#include "assess/comparison.hpp"
#include "learn/learner.hpp"
#include "model/model.hpp"

namespace kriga {

/// Whether the rows are a series of dates or years, and not just a curve.
bool runs_in_time(const Inputs& x);

/// One choice of columns and response, which makes one data set, and the kernels that are tried on
/// a sample of it.
struct Heat {
  /// For a specification that still lacks its kernel.
  explicit Heat(Specification unfinished);

  /// Climbs these kernels on the sample: from their own values and the best noise so far, or where
  /// there is neither from several starts.
  void enter(const std::vector<ExpressionPointer>& kernels, bool selective = false);
  void enter_given_kernel();
  /// A start from a kernel's own values and another trial's noise, unless it is not allowed.
  std::optional<Trial> start_from(const Expression& kernel, const Trial& other) const;
  /// A start at these values of a kernel that is bound to the heat's columns.
  Trial start_at(const std::shared_ptr<const Program>& bound, const Vector& theta,
                 bool selective) const;
  /// With its lesser optima. The others were steps on the way to it.
  void keep_best_kernel();
  /// The best kernel on the sample, with each row's CRPS: left out alone, and then forward in time
  /// or by site, where near rows flatter. Nothing where there are no trials, or too few rows.
  std::optional<Standing> standing() const;

  bool is_series() const { return learner.settings().time_column >= 0; }
  bool is_network() const { return !learner.settings().place_columns.empty(); }
  Inputs sample_inputs() const;
  bool runs_in_time() const { return kriga::runs_in_time(specification.rows.x); }
  /// The best trial that is a structural model, or the best that is not. Null if there is none.
  const Trial* best_of(bool structural) const;
  /// No other kernel is worth a climb. It would have to make up for the structural model's favour,
  /// which on few rows it does only where that model strains against its prior.
  bool is_settled() const;

  /// The user's row for each of the data, or of the sample.
  std::vector<Index> user_rows(bool of_sample) const;
  /// After a change to how the specification's rows count. The trials stay where they are.
  void prepare_again();

  Specification specification;
  std::shared_ptr<const Program> program;  ///< The user's kernel, or else the default one.
  Prepared prepared;
  Learner learner;
  std::vector<Trial> trials;  ///< Best first.
  int starts = 0;
};

/// With only the columns that are at these positions in the user's table.
Specification in_columns(Specification specification, const std::vector<Index>& positions);

}  // namespace kriga
