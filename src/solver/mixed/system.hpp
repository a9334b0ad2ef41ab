#pragma once

#include "data/panel.hpp"
#include "kernel/mixing.hpp"
#include "solver/draws.hpp"
#include "solver/plan.hpp"

namespace kriga::mixed {

/// What follows from the kernel's form and the rows' places.
struct Layout {
  /// Sets `obstacle` where the solver cannot take them.
  Layout(const Process& process, const Expression& kernel);

  Index quantities() const { return mixing.quantities(); }
  Index processes() const { return mixing.processes(); }
  /// The columns of G: one an empty cell, and then the mean's.
  Index unknowns() const { return std::ssize(empty) + basis.cols(); }
  /// Those that a process sees: one a site with an empty cell, and then the mean's.
  Index directions() const { return std::ssize(incomplete) + basis.cols(); }
  Matrix directions_of(Index process) const;
  /// From a process's directions to the unknowns: out += diag(weights) · values.
  void add_as_unknowns(Index process, const ConstView& values, const Vector& weights,
                       View out) const;

  std::string obstacle;
  Mixing mixing;
  Matrix unmixing;        ///< The w_k, one column each.
  Vector noises;          ///< The variance of each Y w_k about its process.
  Matrix rest;            ///< R, or empty.
  double log_volume = 0;  ///< Of a site's values, over that of the processes' and the rest's.
  std::optional<Panel> panel;
  Matrix basis;                    ///< H, one row a cell of the panel.
  std::vector<Panel::Cell> empty;  ///< By site.
  std::vector<Index> incomplete;   ///< Their sites, ascending,
  std::vector<Index> slots;        ///< and each cell's position among those.
  std::vector<Process> parts;
  std::vector<SolverPlan> plans;
};

/// The processes, conditioned on the grid less Gγ.
struct System {
  /// Null where a matrix cannot be factorised.
  static std::shared_ptr<const System> of(Layout layout, const Vector& y, double jitter);

  Layout layout;
  double jitter = 0;
  std::vector<Drawing> parts = {};
  Matrix residual = {};  ///< Y − Gγ, n × t.
  Vector gamma = {};
  Matrix factor = {};  ///< Lower, of Gᵀ(the grid's precision)G.
  double log_likelihood = 0;
};

}  // namespace kriga::mixed
