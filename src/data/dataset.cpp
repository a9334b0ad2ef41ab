#include "data/dataset.hpp"

#include <algorithm>

#include "numeric/statistics.hpp"

namespace kriga {

Dataset Dataset::subset(const std::vector<Index>& rows) const {
  const auto some = [&](const Vector& all) { return all.size() > 0 ? Vector(all(rows)) : all; };
  Dataset result{{take_rows(x, rows), take_rows(basis, rows)},
                 some(y),
                 some(error_variance),
                 some(noise_factor),
                 some(weight)};
  for (std::size_t k = 0; k < rows.size() && !readings.empty(); ++k) {
    result.readings.push_back(readings[rows[k]]);
  }
  return result;
}

Folds joined(const Folds& folds, std::size_t count) {
  Folds result(std::min(count, folds.size()));
  for (std::size_t k = 0; k < folds.size(); ++k) {
    result[k % count].insert(result[k % count].end(), folds[k].begin(), folds[k].end());
  }
  for (std::vector<Index>& fold : result) std::ranges::sort(fold);
  return result;
}

Folds single_folds(Index rows) {
  Folds folds(rows);
  for (Index i = 0; i < rows; ++i) folds[i] = {i};
  return folds;
}

Folds deal_folds(const std::vector<Index>& order, Index count) {
  Folds folds(std::min(count, std::ssize(order)));
  for (Index i = 0; i < std::ssize(order); ++i) folds[i % count].push_back(order[i]);
  for (std::vector<Index>& fold : folds) std::ranges::sort(fold);
  return folds;
}

}  // namespace kriga
