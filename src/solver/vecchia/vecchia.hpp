// The approximate solver for any kernel and any size (Vecchia 1988; Guinness 2018 and 2021).
//
// Rows with equal inputs are pooled into sites, exactly, and stand-ins also with those close by;
// see cells.hpp. The sites are put in maximin order, and in
//
//     p(y) = Π_i p(y_i | y_1 … y_i−1)
//
// each is conditioned only on its m nearest predecessors, in inputs divided by the kernel's
// lengths. Value, gradient and Fisher information cost O(n m³) time and O(n m) memory. A prediction
// is kriging from the sites around the point, about a trend that is estimated from all rows: the
// mean, and where far rows matter f's values at some knots. With every site for a neighbour, all of
// it is exact.
#pragma once

#include "solver/plan.hpp"

namespace kriga {

extern const SolverKind vecchia_solver;

namespace vecchia {
Quote quote(const Process& process, const SolverNeeds& needs);
double prediction_flops(double rows, const Effort& effort);
}  // namespace vecchia

}  // namespace kriga
