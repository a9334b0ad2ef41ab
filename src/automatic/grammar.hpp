// The kernels that may be proposed, and the moves between them. Values in a kernel are starts.
//
//     kernel = [linear] + smooth terms in time + [one on the other inputs] + cycles
//     cycle  = periodic | periodic · matern32 (drifting) | periodic · (bias + linear) (growing)
//
// or for a single series, with the prior of learn/structural_prior.hpp,
//
//     structure = wiener + trend + linear + matern12 + a shift for each label + periodic ·
//     matern12s
#pragma once

#include <string>
#include <vector>

#include "kernel/expression.hpp"
#include "learn/scales.hpp"

namespace kriga {

/// With only the values that are fixed, the centres of walks and the places of steps.
ExpressionPointer without_values(const Expression& kernel);

class Grammar {
 public:
  using Kernels = std::vector<ExpressionPointer>;

  /// `time` is a column, or −1. `in_years` says that its numbers are years.
  Grammar(const std::vector<Column>& columns, Index time = -1, ColumnScale time_scale = {},
          bool in_years = false);

  /// Whole structures, for a plain kernel that has used a short length to mimic trend and cycle.
  Kernels fresh_starts(const ExpressionPointer& plain, const std::vector<double>& periods) const;
  /// All that is one move away.
  Kernels neighbors(const ExpressionPointer& kernel, const std::vector<double>& periods) const;

  /// With no cycle. Its walks start from the time `origin`, and all other columns are labels.
  ExpressionPointer structure(double origin) const;
  /// With one more cycle, for each of the periods that it lacks.
  Kernels with_cycles(const ExpressionPointer& structure, const std::vector<double>& periods) const;
  /// With one cycle fewer, for each that it has.
  static Kernels without_cycles(const ExpressionPointer& structure);
  /// With a smooth memory in place of a cycle, for each that forgets its shape in a few turns.
  Kernels without_fleeting_cycles(const ExpressionPointer& structure) const;

  Term periodic_term(double period) const;
  /// Whether none of these terms holds this period already.
  bool is_new(double period, const Kernels& summands) const;

  /// Equal for kernels that differ only in values other than their periods.
  std::string form_of(const Expression& kernel) const;

 private:
  enum class CycleKind { steady, drifting, growing };

  ExpressionPointer on_time(std::string_view family,
                            const std::map<std::string, double>& values = {}) const;
  ExpressionPointer cycle(Term periodic, CycleKind kind) const;
  ExpressionPointer cycle(double period, CycleKind kind) const;
  std::vector<Term> new_periodic_terms(double period, const Kernels& summands) const;
  ExpressionPointer short_term(std::string_view family) const;
  ExpressionPointer timeless_term() const;
  bool is_smooth_in_time(const Expression& summand) const;
  bool is_exact(double period) const;

  std::vector<ColumnReference> numbers_;
  std::vector<ColumnReference> labels_;
  ColumnReference time_;
  ColumnScale scale_;
  bool dated_ = false;
  bool in_years_ = false;
};

}  // namespace kriga
