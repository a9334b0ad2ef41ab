#include "design/front.hpp"

#include <algorithm>
#include <map>

#include "data/inputs.hpp"
#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

/// The lower and the upper position in each goal, from the last goal back.
using Box = std::vector<int>;

/// In the goals from `goal` on. Between two levels of it, the runs that reach the upper one leave
/// open a region of the later goals; boxes that go on unchanged through several such slabs are one.
std::vector<Box> open_boxes(const OpenRegion& region, const Eigen::MatrixXi& ranks,
                            std::vector<Index> rows, Index goal) {
  const auto top = static_cast<int>(region.levels[goal].size());
  std::ranges::sort(rows, std::greater(), [&](Index i) { return ranks(i, goal); });
  if (goal + 1 == ranks.cols()) return {{rows.empty() ? 0 : ranks(rows[0], goal), top}};
  std::vector<Box> boxes;
  std::map<Box, int> begun;
  for (int level = 0;;) {
    while (!rows.empty() && ranks(rows.back(), goal) <= level) rows.pop_back();
    std::map<Box, int> going;
    for (const Box& box :
         level < top ? open_boxes(region, ranks, rows, goal + 1) : std::vector<Box>()) {
      const auto old = begun.extract(box);
      going[box] = old ? old.mapped() : level;
    }
    for (const auto& [box, from] : begun) {
      boxes.push_back(box);
      boxes.back().insert(boxes.back().end(), {from, level});
    }
    if (level == top) return boxes;
    begun = std::move(going);
    level = rows.empty() ? top : ranks(rows.back(), goal);
  }
}

}  // namespace

std::vector<Index> front_of(const Matrix& values) {
  std::vector<Index> front;
  const auto beats = [&](Index a, Index b) {
    return (values.row(a).array() >= values.row(b).array()).all() && values.row(a) != values.row(b);
  };
  for (const Index i : sorted_order(-values.col(0))) {
    if (std::ranges::any_of(front, [&](Index kept) { return beats(kept, i); })) continue;
    std::erase_if(front, [&](Index kept) { return beats(i, kept); });
    front.push_back(i);
  }
  return front;
}

OpenRegion open_region(const Matrix& values, const Vector& reference) {
  std::vector<Index> rows = front_of(values);
  std::erase_if(rows, [&](Index i) {
    return (values.row(i).transpose().array() <= reference.array()).any();
  });
  const Index goals = values.cols();
  OpenRegion region;
  Eigen::MatrixXi ranks = Eigen::MatrixXi::Zero(values.rows(), goals);
  for (Index k = 0; k < goals; ++k) {
    std::vector<double>& levels = region.levels.emplace_back(distinct(values(rows, k)));
    levels.insert(levels.begin(), reference[k]);
    for (const Index i : rows)
      ranks(i, k) =
          static_cast<int>(std::ranges::lower_bound(levels, values(i, k)) - levels.begin());
  }
  const std::vector<Box> boxes = open_boxes(region, ranks, rows, 0);
  region.lower = region.upper = Eigen::MatrixXi::Zero(std::ssize(boxes), goals);
  for (Index b = 0; b < std::ssize(boxes); ++b) {
    for (Index k = 0; k < goals; ++k) {
      region.lower(b, k) = boxes[b][2 * (goals - 1 - k)];
      region.upper(b, k) = boxes[b][2 * (goals - 1 - k) + 1];
    }
  }
  return region;
}

}  // namespace kriga::design
