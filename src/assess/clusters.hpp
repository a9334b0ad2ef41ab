// Rows that lie much nearer to each other than new points will lie to them.
//
// A row that is left out alone is then predicted from its companions, which a new point has not.
// So clusters are held out whole, and made just large enough that held-out rows are as far from the
// others as new points are (after Milà et al. 2022).
//
// On a map, new points are taken to lie evenly within the rows' convex hull. Of other inputs
// nothing says where they lie, so that only near repeats count: clusters far smaller than the gaps
// between.
#pragma once

#include <vector>

#include "kriga/data.hpp"

namespace kriga {

/// Each row's cluster, numbered from 0 so that near numbers are far apart. Empty if there are none.
std::vector<Index> find_clusters(const Inputs& x);

}  // namespace kriga
