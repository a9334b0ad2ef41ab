#include "data/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "data/inputs.hpp"
#include "data/names.hpp"
#include "data/network.hpp"
#include "data/sites.hpp"
#include "kriga/error.hpp"
#include "numeric/ramp.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// A margin holds so many rows for each of its box's. Around a square of 200,000 that is 21 rows
/// deep, and a point's 400 nearest lie within 11.
constexpr double margin_share = 0.2;

/// Stations stay together, since each tells of the others.
std::vector<Index> columns_to_cut(const Inputs& x) {
  if (const std::optional<Network> network = find_network(x)) {
    std::vector<Index> columns{network->time};
    if (stations_of(x.values, *network).empty())
      columns.insert(columns.end(), network->place.begin(), network->place.end());
    return columns;
  }
  if (const std::optional<Place> place = find_place(x.columns)) return place->columns();
  if (const Index time = find_time_column(x.columns); time >= 0) return {time};
  std::vector<Index> numbers;
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (x.columns[j].kind != ColumnKind::label) numbers.push_back(j);
  }
  if (!numbers.empty() && numbers.size() <= 3) return numbers;
  throw UsageError(fmt::format(
      "tiles are of a map or a series, and there is neither a place nor a date among {}; name the "
      "place with coords or lat_lon",
      list_some(names_of(x.columns))));
}

/// In three columns for a place on the sphere, which then has no edge at the date line or a pole.
Matrix axes_of(const Inputs& x) {
  const std::optional<Place> place = find_place(x.columns);
  if (!place || !place->on_sphere) return x.values;
  Matrix axes(x.rows(), x.values.cols() + 1);
  axes << x.values.leftCols(x.values.cols() - 2), ground_points(x.values, *place);
  return axes;
}

Matrix spots_in(const Tiling& tiling, const Inputs& x) {
  const Inputs own = schema_of({Matrix(0, std::ssize(tiling.columns)), tiling.columns}).select(x);
  return axes_of(own).array().rowwise() / tiling.units.transpose().array();
}

/// Each axis's sd, but one for all those of a place, which come last.
Vector units_of_axes(const Inputs& x) {
  const Matrix axes = axes_of(x);
  Vector units = Vector::NullaryExpr(axes.cols(), [&](Index j) { return spread(axes.col(j)); });
  if (const std::optional<Place> place = find_place(x.columns)) {
    auto of_place = units.tail(place->on_sphere ? 3 : std::ssize(place->columns()));
    of_place.setConstant(of_place.maxCoeff());
  }
  return (units.array() > 0).select(units, 1);
}

struct Box {
  Eigen::RowVectorXd low;
  Eigen::RowVectorXd high;

  /// Of each spot along its farthest axis; negative inside.
  Vector distances(const Matrix& spots) const {
    return (spots.rowwise() - high).cwiseMax((-spots).rowwise() + low).rowwise().maxCoeff();
  }
};

/// Across the longest side, between two distinct values.
void cut_box(const Matrix& spots, std::span<Index> rows, Index count, const Box& box,
             std::vector<Box>& boxes) {
  const auto own = spots(rows, Eigen::all);
  Index axis = 0;
  if (count < 2 || (own.colwise().maxCoeff() - own.colwise().minCoeff()).maxCoeff(&axis) == 0) {
    boxes.push_back(box);
    return;
  }
  const auto along = [&](Index row) { return spots(row, axis); };
  std::ranges::sort(rows, {}, along);
  const double wanted = along(rows[std::ssize(rows) * (count / 2) / count]);
  const auto after = wanted > along(rows.front())
                         ? std::ranges::lower_bound(rows, wanted, {}, along)
                         : std::ranges::upper_bound(rows, wanted, {}, along);
  const Index before = after - rows.begin();
  Box lower = box;
  Box upper = box;
  lower.high[axis] = upper.low[axis] = std::midpoint(along(after[-1]), along(*after));
  const Index share =
      std::clamp<Index>((count * before + std::ssize(rows) / 2) / std::ssize(rows), 1, count - 1);
  cut_box(spots, rows.first(before), share, lower, boxes);
  cut_box(spots, rows.subspan(before), count - share, upper, boxes);
}

double margin_around(const Box& box, const Matrix& spots) {
  std::vector<double> beyond;
  for (const double distance : box.distances(spots)) {
    if (distance > 0) beyond.push_back(distance);
  }
  const auto inside = static_cast<double>(spots.rows() - std::ssize(beyond));
  const auto outside = static_cast<double>(beyond.size());
  return beyond.empty() ? 1 : quantile(beyond, std::min(margin_share * inside / outside, 1.0));
}

/// Finds the tiles whose margins hold each spot, by halving the list of tiles, whose neighbours are
/// neighbours in space.
class TileSearch {
 public:
  TileSearch(const Tiling& tiling, const Inputs& x)
      : tiling_(tiling), spots_(spots_in(tiling, x)) {}

  /// `weigh` gives a spot's weight in a tile, or one below 0 where it has no part.
  Shares find(const auto& weigh) && {
    descend(where(spots_.array().isFinite().rowwise().all()), 0, tiling_.size(), weigh);
    const auto count = std::ssize(rows_);
    return {Eigen::VectorX<Index>::Map(rows_.data(), count),
            Eigen::VectorX<Index>::Map(tiles_.data(), count), Vector::Map(weights_.data(), count)};
  }

 private:
  void descend(std::vector<Index> rows, Index first, Index count, const auto& weigh) {
    const auto margins = tiling_.margins.segment(first, count);
    const Box hull{
        (tiling_.lows.middleRows(first, count).colwise() - margins).colwise().minCoeff(),
        (tiling_.highs.middleRows(first, count).colwise() + margins).colwise().maxCoeff()};
    std::erase_if(rows, [&](Index row) {
      const auto spot = spots_.row(row).array();
      return (spot < hull.low.array() || spot > hull.high.array()).any();
    });
    if (count > 1 && !rows.empty()) {
      descend(rows, first, count / 2, weigh);
      descend(std::move(rows), first + count / 2, count - count / 2, weigh);
      return;
    }
    for (const Index row : rows) {
      const double weight = weigh(spots_.row(row), first);
      if (weight < 0) continue;
      rows_.push_back(row);
      tiles_.push_back(first);
      weights_.push_back(weight);
    }
  }

  const Tiling& tiling_;
  Matrix spots_;
  std::vector<Index> rows_;
  std::vector<Index> tiles_;
  std::vector<double> weights_;
};

}  // namespace

Shares Tiling::of_rows(const Inputs& x) const {
  return TileSearch(*this, x).find([&](const auto& spot, Index tile) {
    return (spot.array() >= lows.row(tile).array() && spot.array() < highs.row(tile).array()).all()
               ? 1.0
               : 0.0;
  });
}

Shares Tiling::of_points(const Inputs& x) const {
  Shares shares = TileSearch(*this, x).find([&](const auto& spot, Index tile) {
    const double fade = margins[tile] / 2;
    double weight = 1;
    for (Index j = 0; j < spot.size(); ++j)
      weight *= ramp((spot[j] - lows(tile, j)) / fade) * ramp((highs(tile, j) - spot[j]) / fade);
    return weight > 0 ? weight : -1;
  });
  Vector totals = Vector::Zero(x.rows());
  for (Index k = 0; k < shares.row.size(); ++k) totals[shares.row[k]] += shares.weight[k];
  shares.weight.array() /= totals(shares.row).array();

  const std::vector<Index> unplaced = where(totals.array() == 0);
  const Index added = std::ssize(unplaced);
  const auto append = [&](auto& values) {
    values.conservativeResize(values.size() + added);
    return values.tail(added);
  };
  append(shares.row) = Eigen::VectorX<Index>::Map(unplaced.data(), added);
  append(shares.tile).setConstant(size());
  append(shares.weight).setOnes();
  return shares;
}

Tiling cut_into_tiles(const Inputs& sample, Index count) {
  const Inputs all = checked_with_gaps(sample);
  const auto whole_rows = [](const Inputs& x) {
    return select_rows(x, where(!x.values.array().isNaN().rowwise().any()));
  };
  const Inputs x = whole_rows(select_columns(all, columns_to_cut(whole_rows(all))));
  if (x.rows() == 0)
    throw DataError(fmt::format("no row has all of {}", list_some(names_of(x.columns))));
  Tiling tiling{
      .columns = x.columns, .units = units_of_axes(x), .lows = {}, .highs = {}, .margins = {}};
  const Matrix spots = spots_in(tiling, x);
  std::vector<Index> rows(spots.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const auto far = Eigen::RowVectorXd::Constant(spots.cols(), HUGE_VAL);
  std::vector<Box> boxes;
  cut_box(spots, rows, count, {-far, far}, boxes);
  tiling.lows = tiling.highs = Matrix(std::ssize(boxes), spots.cols());
  tiling.margins.resize(std::ssize(boxes));
  for (Index k = 0; k < tiling.size(); ++k) {
    tiling.lows.row(k) = boxes[k].low;
    tiling.highs.row(k) = boxes[k].high;
    tiling.margins[k] = margin_around(boxes[k], spots);
  }
  return tiling;
}

}  // namespace kriga
