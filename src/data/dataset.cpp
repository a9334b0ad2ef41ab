#include "data/dataset.hpp"

#include <algorithm>

#include "numeric/statistics.hpp"

namespace kriga {

namespace {

std::shared_ptr<const ObservedSlopes> slopes_of_rows(const ObservedSlopes& all,
                                                     const std::vector<Index>& rows) {
  std::vector<Index> kept;
  std::vector<Index> owners;
  for (Index k = 0; k < std::ssize(rows); ++k) {
    for (auto [slope, end] = all.of_row(rows[k]); slope < end; ++slope) {
      kept.push_back(slope);
      owners.push_back(k);
    }
  }
  if (kept.empty()) return nullptr;
  return std::make_shared<const ObservedSlopes>(
      ObservedSlopes{std::move(owners), take_rows(all.direction, kept), take_rows(all.basis, kept),
                     all.value(kept), all.unit(kept)});
}

}  // namespace

std::pair<Index, Index> ObservedSlopes::of_row(Index at) const {
  const auto [first, end] = std::equal_range(row.begin(), row.end(), at);
  return {first - row.begin(), end - row.begin()};
}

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
  if (slopes) result.slopes = slopes_of_rows(*slopes, rows);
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
