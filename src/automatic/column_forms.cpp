#include "automatic/column_forms.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "automatic/policy.hpp"
#include "data/place.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

double skewness(const Vector& values) {
  return ((values.array() - average(values)) / spread(values)).cube().mean();
}

}  // namespace

Warp evening_warp(const Vector& values) {
  const Vector sizes = values.cwiseAbs();
  const double chance = policy::chance_skew(values.size());
  if ((values.minCoeff() < 0 && values.maxCoeff() > 0) ||
      std::ssize(distinct(values)) < policy::fewest_warped_values ||
      !(skewness(sizes) > policy::least_warped_skew + chance))
    return {};
  // Under half the least value the warp is a logarithm already, and would only move zeros away.
  double high = sizes.maxCoeff();
  double low = std::max((sizes.array() > 0).select(sizes, high).minCoeff() / 2, 1e-100 * high);
  for (int halving = 0; halving < 12; ++halving) {
    const Warp middle{Warp::Kind::asinh, std::sqrt(low) * std::sqrt(high)};
    (skewness(middle.apply(sizes)) > -1.5 * chance ? high : low) = middle.scale;
  }
  return {Warp::Kind::asinh, low};
}

Roles warped(Roles roles, const Inputs& x) {
  const std::optional<Place> place = find_place(x.columns);
  for (ColumnReference& column : roles.numbers) {
    const Index j = position_of(column, x);
    if (x.columns[j].kind == ColumnKind::number && !(place && place->contains(j)))
      column.warp = evening_warp(x.values.col(j));
  }
  return roles;
}

Roles unwarped(Roles roles) {
  for (ColumnReference& column : roles.numbers) column.warp = {};
  return roles;
}

bool may_be_codes(const Vector& values) {
  if (!are_whole(values)) return false;
  const std::vector<double> codes = distinct(values);
  const auto consecutive = [](double a, double b) { return b - a == 1; };
  return std::ssize(codes) >= policy::fewest_codes && values.size() >= 2 * std::ssize(codes) &&
         std::ranges::adjacent_find(codes, consecutive) != codes.end();
}

bool codes_stand_apart(const Vector& codes, const Vector& y) {
  struct Tally {
    double sum = 0;
    double rows = 0;
  };
  std::map<double, Tally> tallies;
  const double middle = quantile(y, 0.5);
  // Over pairs of rows: the products of their signs, and their number.
  Tally within;
  Tally across;
  for (Index i = 0; i < y.size(); ++i) {
    const double sign = y[i] > middle ? 1 : -1;
    Tally& own = tallies[codes[i]];
    within = {within.sum + sign * own.sum, within.rows + own.rows};
    own = {own.sum + sign, own.rows + 1};
  }
  for (Tally last; const auto& [code, own] : tallies) {
    across = {across.sum + last.sum * own.sum, across.rows + last.rows * own.rows};
    last = own;
  }
  const double chance = std::pow(2 * (y.array() > middle).cast<double>().mean() - 1, 2);
  const double alike = within.sum / within.rows - chance;
  return alike * std::sqrt(within.rows) > policy::missed_detail_sds &&
         across.sum / across.rows - chance < alike / 2;
}

Detail detail_along(const Vector& values, const Vector& misses) {
  const std::vector<Index> order = sorted_order(values);
  const Index n = values.size();
  // Signs, so that no few large misses decide.
  const Vector signs = (take_rows(misses, order).array() - quantile(misses, 0.5)).sign();
  const auto correlation = [&](Index lag) {
    return signs.head(n - lag).dot(signs.tail(n - lag)) / static_cast<double>(n - lag);
  };
  if (n < 4) return {};
  Index lag = 2;
  while (2 * lag < n && correlation(lag) > correlation(1) / 2) lag *= 2;
  const Vector sorted = take_rows(values, order);
  return {correlation(1) * std::sqrt(static_cast<double>(n)),
          (sorted.tail(n - lag) - sorted.head(n - lag)).mean()};
}

}  // namespace kriga
