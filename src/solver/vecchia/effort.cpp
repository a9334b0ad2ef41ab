// How hard the approximation works on a problem of a given size, and what that costs.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numeric/memory.hpp"
#include "solver/vecchia/vecchia.hpp"

namespace kriga::vecchia {
namespace {

// Predictions start with enough neighbours to fill a gap in a map, which left-out rows do not show,
// and may double them; see `settle`.
constexpr int first_neighbors = 100;
constexpr int most_default_neighbors = 400;
constexpr int head_sites = 1000;

/// As many as n·m³ = 10⁹ allows: 60 at 4,500 rows, and 20 from 125,000. The user's number may cost
/// a hundred times that, or whatever it takes if it means all rows.
int likelihood_neighbors(double n, std::optional<int> given) {
  const auto within = [&](double budget) {
    return std::max(static_cast<int>(std::cbrt(budget / n)), 20);
  };
  if (!given) return std::min(within(1e9), 60);
  return std::min(*given, *given >= n - 1 ? most_neighbors : within(1e11));
}

/// Their features take 8 bytes a knot and a row, which is held to 200 MB down to the 150 knots that
/// carry a smooth function through heavy noise, and always to a quarter of the memory.
Index affordable_knots(double n) {
  const double wanted = std::clamp<double>(2.4e7 / n, 150, most_knots);
  return static_cast<Index>(std::min(wanted, memory_limit() / (32 * n)));
}

/// Together they take half as long as the dense solver at the switch: 27 there, and none from some
/// 32,000 rows, by when the further rows have made up for them.
Index affordable_passes(double n) {
  const double passes = 4e9 / (n * n);
  return passes < 4 ? 0 : static_cast<Index>(std::min<double>(passes, most_passes));
}

}  // namespace

Quote quote(const Process& process, const SolverNeeds& needs) {
  const Rows& rows = *process.rows;
  if (std::min<Index>(needs.neighbors.value_or(0), rows.size()) > most_neighbors) {
    return {fmt::format("takes at most {} neighbours", most_neighbors)};
  }
  const auto n = static_cast<double>(rows.size());
  const Index links = likelihood_neighbors(n, needs.neighbors);
  Effort effort{std::min(needs.neighbors.value_or(first_neighbors), most_neighbors), links};
  if (needs.may_skip_rows) {
    // These pin a handful of parameters to a percent or two, which no prediction notices.
    effort.conditionals = static_cast<Index>(std::clamp(3e10 / std::pow(links, 3), 1e4, 4e4));
  }
  if (needs.learning && !needs.approximate && !needs.neighbors) effort.head = head_sites;
  const Index numbers = rows.x.cols() + 5 * process.program->coordinates + 4 * rows.basis.cols();
  return {.bytes = n * static_cast<double>(4 * links + 8 * numbers + 200),
          .effort = effort,
          .most = Effort{needs.neighbors ? 0 : most_default_neighbors, links, affordable_knots(n),
                         affordable_passes(n)}};
}

// A kernel's value, and a small factorisation's part in it, take as long as 300 flops of gemm.
double prediction_flops(double rows, const Effort& effort) {
  const auto neighbors = static_cast<double>(std::max<Index>(effort.neighbors, first_neighbors));
  const auto knots = static_cast<double>(effort.knots);
  return neighbors * neighbors * (300 + knots) + 10 * knots * knots +
         (effort.passes > 0 ? 100 * rows : 0);
}

}  // namespace kriga::vecchia
