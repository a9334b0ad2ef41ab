#include "automatic/spatial_blocks.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "assess/comparison.hpp"
#include "automatic/policy.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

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

Folds sample_of_cells(const Matrix& places, const policy::BlockSize& size) {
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

/// The best trial of each kernel, roughest first.
std::vector<Trial> by_smoothness(const std::vector<Trial>& trials) {
  std::vector<Trial> best;
  for (const Trial& trial : trials) {
    if (std::ranges::find(best, trial.space, &Trial::space) == best.end()) best.push_back(trial);
  }
  std::ranges::stable_sort(best, {}, [](const Trial& trial) {
    return trial.program()->leaves.front().family->smoothness;
  });
  return best;
}

std::shared_ptr<const Conditioned> approximately(const Trial& trial,
                                                 const std::shared_ptr<const Dataset>& rows,
                                                 int likelihood_neighbors, int knots) {
  const Problem problem{trial.program(), rows};
  SolverPlan plan = choose_solver(problem, {.approximate = true});
  plan.effort = {.neighbors = 50, .likelihood_neighbors = likelihood_neighbors, .knots = knots};
  plan.most.reset();
  return condition(problem, trial.theta(), plan);
}

/// For each size, each block's sum of squared errors.
Losses block_errors(const Trial& trial, const std::shared_ptr<const Dataset>& rows,
                    const std::vector<Folds>& blocks) {
  const auto posterior = approximately(trial, rows, 10, 0);  // These few only estimate the mean.
  Losses losses;
  for (const Folds& folds : blocks) {
    const std::optional<Moments> predicted = posterior->held_out(folds);
    if (!predicted || folds.empty()) continue;
    Vector& squares = losses.emplace_back(folds.size());
    for (Index k = 0; k < squares.size(); ++k) {
      squares[k] = (rows->y(folds[k]) - predicted->mean(folds[k])).squaredNorm();
    }
  }
  return losses;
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

std::vector<Folds> spatial_blocks(const Matrix& x, const std::vector<Index>& columns) {
  Matrix places = x(Eigen::all, columns);
  for (auto column : places.colwise()) column /= std::max(spread(column), 1e-300);
  std::vector<Folds> blocks;
  for (const auto& size : policy::block_sizes) blocks.push_back(sample_of_cells(places, size));
  return blocks;
}

std::vector<Trial> choose_on_blocks(const Learner& learner, const std::vector<Trial>& trials,
                                    const std::shared_ptr<const Dataset>& rows,
                                    const std::vector<Index>& columns) {
  const std::vector<Folds> blocks = spatial_blocks(rows->x, columns);
  // With knots, for neighbours alone would favour the rougher kernel under heavy noise.
  const auto log_likelihood = [&](const Trial& trial) {
    return approximately(trial, rows, 30, 200)->log_likelihood();
  };
  std::vector<Trial> holder;
  Losses to_beat;
  for (const Trial& start : by_smoothness(trials)) {
    std::vector<Trial> next{start};
    const std::string stage = "trying " + start.program()->leaves.front().name;
    learner.climb(next, rows, stage, Learner::Aim::rough_optimum);
    if (next.empty()) continue;
    Losses losses = block_errors(next.front(), rows, blocks);
    const auto odds = [&] { return log_likelihood(next.front()) - log_likelihood(holder.front()); };
    if (!holder.empty() && !wins(losses, to_beat, odds)) break;  // Smoother ones are worse still.
    holder = std::move(next);
    to_beat = std::move(losses);
  }
  return holder;
}

}  // namespace kriga
