#include "learn/patches.hpp"

#include <algorithm>
#include <span>

#include "learn/scales.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr Index times_a_patch = 5;
constexpr std::size_t most_patch_rows = 32;

/// Halves the rows by each coordinate in turn.
void cut_into_patches(const Matrix& x, const std::vector<Index>& place, std::size_t depth,
                      std::span<Index> rows, std::vector<std::span<Index>>& patches) {
  if (rows.size() <= most_patch_rows) {
    patches.push_back(rows);
    return;
  }
  std::ranges::stable_sort(rows, {},
                           [&](Index row) { return x(row, place[depth % place.size()]); });
  cut_into_patches(x, place, depth + 1, rows.first(rows.size() / 2), patches);
  cut_into_patches(x, place, depth + 1, rows.subspan(rows.size() / 2), patches);
}

}  // namespace

std::vector<Index> shuffled_patches(const Dataset& data, Index time,
                                    const std::vector<Index>& place) {
  std::vector<Index> rows = shuffled_rows(data);
  std::ranges::stable_sort(rows, {}, [&](Index row) { return data.x(row, time); });
  std::vector<std::span<Index>> patches;
  for (std::size_t first = 0, end = 0, run = 0; first < rows.size(); first = end, ++run) {
    for (Index times = 0; end < rows.size(); ++end) {
      const bool is_new = end == first || data.x(rows[end], time) > data.x(rows[end - 1], time);
      if (is_new && times++ == times_a_patch) break;
    }
    cut_into_patches(data.x, place, run, std::span(rows).subspan(first, end - first), patches);
  }
  std::vector<Index> order;
  for (const Index k : Random(0).permutation(std::ssize(patches)))
    order.insert(order.end(), patches[k].begin(), patches[k].end());
  return order;
}

}  // namespace kriga
