#include "learn/scales.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

void add_hashed_ranks(const Vector& values, std::uint64_t salt, std::vector<std::uint64_t>& keys) {
  const std::vector<Index> order = sorted_order(values);
  std::uint64_t rank = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i > 0 && values[order[i]] != values[order[i - 1]]) rank = i;
    keys[order[i]] += scramble(scramble(salt + 1) + rank);
  }
}

Vector as_sort_keys(const std::vector<std::uint64_t>& keys) {
  Vector values(std::ssize(keys));
  for (Index i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(scramble(keys[i]) >> 11U);
  return values;
}

/// The height of the least wave that has these slopes and yet hides between neighbouring rows.
double hidden_height(const Dataset& data, const Vector& slopes) {
  const Vector per_spacing = Vector::NullaryExpr(
      data.x.cols(), [&](Index j) { return 1 / measure_column(data.x.col(j)).spacing; });
  const Vector pace =
      (data.slopes->direction.cwiseAbs() * per_spacing.asDiagonal()).rowwise().maxCoeff();
  const Vector rises = (pace.array() > 0).select(slopes.cwiseQuotient(pace), 0);
  return std::hypot(spread(rises), average(rises)) / std::numbers::pi;
}

}  // namespace

ColumnScale measure_column(const Vector& values) {
  std::vector<double> sorted(values.data(), values.data() + values.size());
  std::ranges::sort(sorted);
  std::vector<double> gaps;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] > sorted[i - 1]) gaps.push_back(sorted[i] - sorted[i - 1]);
  }
  if (gaps.empty()) return {};
  // Among a million evenly scattered points, the widest gap is 10 times the upper quartile.
  const double widest = 30 * quantile(gaps, gaps.size() < 4 ? 0.0 : 0.75);
  Vector closed = Vector::Zero(values.size());
  for (Index i = 1; i < closed.size(); ++i) {
    closed[i] = closed[i - 1] + std::min(sorted[i] - sorted[i - 1], widest);
  }
  return {spread(values), spread(closed), quantile(gaps, 0.5), sorted.back() - sorted.front()};
}

Scales measure_scales(const Dataset& data, bool with_gaps) {
  Scales scales;
  scales.columns.resize(data.x.cols());
  parallel_for(data.x.cols(), [&](Index j) {
    if (with_gaps) {
      scales.columns[j] = measure_column(data.x.col(j));
    } else if (const double size = spread(data.x.col(j)); size > 0) {
      scales.columns[j] = {size, size, size, size};
    }
  });
  const std::optional<MeanEstimate> mean = estimate_mean(data.basis, data.y);
  scales.residual = mean ? mean->residual : data.y;
  scales.variation = spread(scales.residual);
  if (data.slopes && data.slopes->size() > 0) {
    Vector slopes = data.slopes->value;
    if (mean && data.basis.cols() > 0) slopes -= data.slopes->basis * mean->coefficients;
    scales.variation = std::max(scales.variation, hidden_height(data, slopes));
  }
  scales.signal = std::hypot(scales.variation, average(scales.residual));
  scales.explained = scales.signal <= 1e-14 * data.y.cwiseAbs().maxCoeff();
  if (scales.variation == 0) scales.variation = scales.signal;
  return scales;
}

std::vector<Index> shuffled_rows(const Dataset& data, std::uint64_t seed) {
  std::vector<std::uint64_t> keys(data.size());
  for (Index j = 0; j < data.x.cols(); ++j) add_hashed_ranks(data.x.col(j), 2 * seed, keys);
  add_hashed_ranks(data.y, 2 * seed + 1, keys);
  return sorted_order(as_sort_keys(keys));
}

std::vector<Index> shuffled_runs(const Dataset& data, Index column) {
  constexpr std::size_t run = 4;
  // Beyond these the runs are long, since a kernel's best values depend on how close the rows are.
  constexpr std::size_t scattered_rows = 4320;
  const std::vector<Index> ties_broken = shuffled_rows(data);
  const std::vector<Index> along = sorted_order(take_rows(data.x.col(column), ties_broken));
  std::vector<Index> order;
  std::vector<bool> taken(along.size());
  const auto take = [&](std::size_t length, std::size_t most) {
    const auto count = static_cast<Index>((along.size() + length - 1) / length);
    for (const Index which : Random(0).permutation(count)) {
      for (std::size_t i = which * length; i < std::min((which + 1) * length, along.size()); ++i) {
        if (!taken[i]) order.push_back(ties_broken[along[i]]);
        taken[i] = true;
      }
      if (order.size() >= most) break;
    }
  };
  take(run, scattered_rows);
  take(static_cast<std::size_t>(std::sqrt(along.size()) / 2) + 1, along.size());
  return order;
}

}  // namespace kriga
