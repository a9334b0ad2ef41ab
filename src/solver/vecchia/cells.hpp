// Where each row says as little as a 0 or a 1, hundreds bear on each value of f, and no affordable
// number of neighbours holds them. But then rows that lie close cannot be told apart either. So
// they are pooled into one site, at the most central of them, as far as
//
//     Var(f at one of them − f at the site) ≪ the variance of their pooled value.
//
// A neighbour then stands for many rows, and the algebra shrinks by as much. What is lost is the
// variation of f within a cell, which for a cell of k rows is a small part of 1/k of a row's noise.
#pragma once

#include "kernel/tile_program.hpp"
#include "solver/vecchia/sites.hpp"

namespace kriga::vecchia {

/// Joins the sites of distinct inputs into cells, by halving boxes until each is fine enough.
Grouping join_into_cells(const Grouping& distinct, const TileProgram& kernel,
                         const PerRow& variance);

/// Whether there are enough sites for any to be joined.
bool may_join(const Grouping& distinct);

}  // namespace kriga::vecchia
