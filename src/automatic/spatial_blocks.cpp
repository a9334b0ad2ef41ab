#include "automatic/spatial_blocks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Errors within a block go together, so large blocks need more rows in all.
struct BlockSize {
  Index rows;
  Index count;
};
constexpr std::array<BlockSize, 3> block_sizes = {{{1, 2000}, {20, 200}, {400, 40}}};

/// Halves the rows along their widest column until the parts are small. Equal points stay together.
void cut_into_cells(const Matrix& places, std::span<Index> rows, Index most, Folds& cells) {
  Index widest = 0;
  double width = 0;
  for (Index j = 0; j < places.cols() && std::ssize(rows) > most; ++j) {
    const auto [low, high] = std::ranges::minmax(rows, {}, [&](Index i) { return places(i, j); });
    if (places(high, j) - places(low, j) <= width) continue;
    width = places(high, j) - places(low, j);
    widest = j;
  }
  if (width == 0) {
    std::ranges::sort(cells.emplace_back(rows.begin(), rows.end()));
    return;
  }
  const auto position = [&](Index i) { return places(i, widest); };
  const auto middle = rows.begin() + std::ssize(rows) / 2;
  std::ranges::nth_element(rows, middle, {}, position);
  const double median = position(*middle);
  auto upper =
      std::partition(rows.begin(), rows.end(), [&](Index i) { return position(i) < median; });
  if (upper == rows.begin()) {
    upper =
        std::partition(rows.begin(), rows.end(), [&](Index i) { return position(i) <= median; });
  }
  cut_into_cells(places, {rows.begin(), upper}, most, cells);
  cut_into_cells(places, {upper, rows.end()}, most, cells);
}

Folds sample_of_cells(const Matrix& places, const BlockSize& size) {
  std::vector<Index> rows(places.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const Index most = std::min(size.rows * 3 / 2, places.rows() / 25);
  Folds cells;
  cut_into_cells(places, rows, most, cells);
  Folds chosen;
  for (const Index k : Random(0).permutation(std::ssize(cells))) {
    if (std::ssize(chosen) == size.count) break;
    if (std::ssize(cells[k]) <= places.rows() / 25) chosen.push_back(std::move(cells[k]));
  }
  return chosen;
}

double smoothness_of(const Trial& trial) {
  return trial.program()->leaves.front().family->smoothness;
}

}  // namespace

std::vector<Index> find_spatial_columns(const std::vector<Column>& columns) {
  std::vector<Index> found;
  for (Index j = 0; j < std::ssize(columns); ++j) {
    if (columns[j].kind == ColumnKind::time) return {};
    if (columns[j].kind != ColumnKind::label) found.push_back(j);
  }
  return found.size() == 2 || found.size() == 3 ? found : std::vector<Index>();
}

std::vector<Trial> by_smoothness(const std::vector<Trial>& trials) {
  std::vector<Trial> best;
  for (const Trial& trial : trials) {
    if (std::ranges::find(best, trial.space, &Trial::space) == best.end()) best.push_back(trial);
  }
  std::ranges::stable_sort(best, {}, smoothness_of);
  return best;
}

SpatialBlocks::SpatialBlocks(std::shared_ptr<const Dataset> rows, const std::vector<Index>& columns)
    : rows_(std::move(rows)) {
  Matrix places(rows_->size(), std::ssize(columns));
  for (Index j = 0; j < places.cols(); ++j) {
    const Vector column = rows_->x.col(columns[j]);
    places.col(j) = column / std::max(spread(column), 1e-300);
  }
  for (const BlockSize& size : block_sizes) blocks_.push_back(sample_of_cells(places, size));
}

std::shared_ptr<const Conditioned> SpatialBlocks::condition(const Trial& trial,
                                                            int likelihood_neighbors,
                                                            int knots) const {
  const Problem problem{trial.program(), rows_};
  SolverPlan plan = choose_solver(problem, {.approximate = true});
  plan.effort = {.neighbors = 50, .likelihood_neighbors = likelihood_neighbors, .knots = knots};
  plan.most.reset();
  return kriga::condition(problem, trial.theta(), plan);
}

double SpatialBlocks::log_likelihood(const Trial& trial) const {
  return condition(trial, 30, 200)->log_likelihood();
}

BlockScores SpatialBlocks::score(const Trial& trial) const {
  const auto posterior = condition(trial, 10, 0);  // These few serve only to estimate the mean.
  BlockScores scores;
  for (const Folds& folds : blocks_) {
    const std::optional<Moments> predicted = posterior->held_out(folds);
    if (!predicted || folds.empty()) continue;
    Vector& squares = scores.squares.emplace_back(folds.size());
    for (Index k = 0; k < squares.size(); ++k) {
      squares[k] = (rows_->y(folds[k]) - predicted->mean(folds[k])).squaredNorm();
    }
  }
  return scores;
}

// The logarithm of a ratio of sums varies as the sum of the differences between their shares.
bool BlockScores::clearly_worse_than(const BlockScores& other) const {
  double log_ratio = 0;
  double variance = 0;
  for (std::size_t size = 0; size < squares.size(); ++size) {
    const Vector& ours = squares[size];
    const Vector& theirs = other.squares[size];
    log_ratio += std::log(ours.sum() / theirs.sum());
    variance += (ours / ours.sum() - theirs / theirs.sum()).squaredNorm();
  }
  return log_ratio >
         std::max(2 * std::sqrt(variance), 2 * 0.02 * static_cast<double>(squares.size()));
}

}  // namespace kriga
