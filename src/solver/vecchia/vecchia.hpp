// The approximate solver for any kernel and any size (Vecchia 1988; Guinness 2018 and 2021).
//
// Rows with equal inputs are pooled into sites, exactly. The sites are put in maximin order, and in
//
//     p(y) = Π_i p(y_i | y_1 … y_i−1)
//
// each is conditioned only on its m nearest predecessors, in inputs divided by the kernel's
// lengths. Value, gradient and Fisher information cost O(n m³) time and O(n m) memory. A prediction
// is kriging from the sites around the point, about a trend that is estimated from all rows: the
// mean, and where far rows matter f's values at some knots. With every site for a neighbour, all of
// it is exact.
#pragma once

#include <limits>
#include <memory>

#include "kriga/report.hpp"
#include "solver/solver.hpp"

namespace kriga {

struct VecchiaSettings {
  Index neighbors = 0;  ///< Of a prediction.
  Index likelihood_neighbors = 0;
  Index knots = 0;
  Index passes = 0;  ///< Over all pairs of sites, to correct the means.
  /// With more sites, `evaluate` sums only the earliest conditionals and a sample of the others.
  /// Each is a density of its own, so the gradient still vanishes at the true θ on average.
  Index most_conditionals = std::numeric_limits<Index>::max();
};

std::unique_ptr<Solver> make_vecchia_solver(const Problem& problem,
                                            const VecchiaSettings& settings);

/// A posterior of that solver, which has neighbours alone, with as many knots, neighbours and
/// passes as improve its predictions, within `most`. Writes their numbers, and the movement that
/// remains, into the report.
std::shared_ptr<const Conditioned> settle_approximation(const Conditioned& posterior,
                                                        const VecchiaSettings& most,
                                                        SolverReport& report);

}  // namespace kriga
