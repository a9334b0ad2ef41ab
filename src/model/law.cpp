#include "model/law.hpp"

#include <cmath>

#include "likelihood/likelihood.hpp"
#include "numeric/threads.hpp"

namespace kriga {

void for_each_law(const Prediction& prediction,
                  const std::function<void(Index, const Law&)>& visit) {
  for (Index k = 0; k < std::ssize(prediction.parts); ++k) {
    std::vector<Index> points;
    for (Index i = 0; i < std::ssize(prediction.part_of); ++i) {
      if (prediction.part_of[i] == k) points.push_back(i);
    }
    for_each_law(prediction.parts[k], [&](Index i, const Law& law) { visit(points.at(i), law); });
  }
  if (!prediction.parts.empty()) return;
  const bool counts = likelihood_named(prediction.response.likelihood).counts();
  parallel_blocks(prediction.location.size(), counts ? 64 : 1024, [&](Index first, Index count) {
    const std::unique_ptr<Law> law = prediction.sums.size() > 0 ? total_law(prediction)
                                     : counts                   ? count_law(prediction)
                                                                : measurement_law(prediction);
    for (Index i = first; i < first + count; ++i) {
      if (std::isnan(prediction.location[i])) continue;
      law->move_to(i);
      visit(i, *law);
    }
  });
}

}  // namespace kriga
