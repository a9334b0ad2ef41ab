#include "learn/structural_prior.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "inference/parameters.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Of a logarithm, with time counted in steps. The centre is that for a series of `usual_steps`,
/// and grows by a power of its length.
struct Part {
  double center;
  double sd;
  double growth;
  double far_growth;  ///< Beyond `farthest`: what keeps the term's share of the whole series.
};

// These minimise the errors of forecasts of M3's series, but for those that the benchmark takes.
// Longer series than those speak for themselves, so there the beliefs loosen.
constexpr double usual_steps = 40;
constexpr double farthest = 1;
constexpr double far_loosening = 0.5;
constexpr Part noise_size{0.16, 2.07, 0.29, 0};
constexpr Part walk_size{-2.17, 0.63, -0.04, 0};
constexpr Part trend_size{-0.91, 0.92, -0.51, 0.5};
constexpr Part trend_length{1.33, 0.69, 0.68, 1};
constexpr Part line_size{-1.98, 0.51, -0.85, -0.5};
constexpr Part memory_size{-1.34, 0.89, 0.63, 0};
constexpr Part memory_length{1.95, 1.57, 0.13, 0};
constexpr Part cycle_size{0.59, 1.92, 0.27, 0};
constexpr Part cycle_length{-0.83, 0.42, -0.42, 0.15};
constexpr Part drift_length{5.2, 1.32, 0.86, 1};
constexpr Part shift_size{1, 2, 0, 0};
/// A series of those proportions changes by about this much a step.
constexpr double usual_change = 2.5;
/// A cycle is taken to be smooth across this share of any arc that the rows never visit, and
/// firmly. A sharper one would claim that the phases seen have shown its whole range.
constexpr double unseen_share = 0.9;
constexpr double unseen_sd = 0.15;

/// In radians: how much wider than a step the widest gap between the times' phases is.
double unseen_arc(const Vector& times, double period, double step) {
  const Eigen::ArrayXd turns = (times.array() - times[0]) / period;
  std::vector<double> phases = distinct(turns - turns.floor());
  phases.push_back(1);
  std::adjacent_difference(phases.begin(), phases.end(), phases.begin());
  return 2 * std::numbers::pi * (std::ranges::max(phases) - step / period);
}

}  // namespace

std::vector<Belief> structural_prior(const Program& program, const Vector& held,
                                     const Vector& times, const ColumnScale& time, double change) {
  const double step = time.spacing;
  const double excess = std::log((1 + time.range / step) / usual_steps);
  const double beyond = std::max(excess - farthest, 0.0);
  std::vector<Belief> beliefs;
  const auto add = [&](Index position, const Part& part, double unit, bool is_size) {
    const double grown = part.growth * (excess - beyond) + part.far_growth * beyond;
    beliefs.push_back({position, std::log(unit) + part.center + grown,
                       std::hypot(part.sd, far_loosening * beyond), is_size});
  };
  const auto add_size = [&](Index position, const Part& part, double factor = 1) {
    add(position, part, factor * change / usual_change, true);
  };
  add_size(noise_position(program), noise_size);
  for (const Summand& summand : program.summands()) {
    const std::vector<Index> leaves = program.leaves_under(summand.node);
    for (const Index index : leaves) {
      const Leaf& leaf = program.leaves[index];
      const Family& family = *leaf.family;
      const Index length = leaf.axes.front().length;
      if (family.compares_labels || family.is_step) {
        add_size(leaf.sd, shift_size);
      } else if (family.is_scale_free) {
        add_size(leaf.sd, walk_size, std::sqrt(held[length] / step));
      } else if (family.is_line) {
        add_size(leaf.sd, line_size, held[length] / step);
      } else if (family.is_periodic) {
        add(length, cycle_length, 1, false);
        const double reach = unseen_share * unseen_arc(times, held[leaf.axes.front().period], step);
        const double stretch = std::max(reach / std::exp(beliefs.back().center), 1.0);
        if (stretch > 1) beliefs.back() = {length, std::log(reach), unseen_sd};
        add_size(leaf.sd, cycle_size, stretch);  // Its slopes stay as steep.
      } else if (leaves.size() > 1) {
        add(length, drift_length, step, false);
      } else {
        add_size(leaf.sd, family.is_anchored ? trend_size : memory_size);
        add(length, family.is_anchored ? trend_length : memory_length, step, false);
      }
    }
  }
  return beliefs;
}

double typical_change(const Dataset& data, Index time) {
  const Vector y = data.y(sorted_order(data.x.col(time)));
  const Index steps = y.size() - 1;
  return steps > 0 ? (y.tail(steps) - y.head(steps)).stableNorm() / std::sqrt(steps) : 0;
}

}  // namespace kriga
