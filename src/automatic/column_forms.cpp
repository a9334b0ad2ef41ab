#include "automatic/column_forms.hpp"

#include <cmath>

#include "automatic/policy.hpp"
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
  for (ColumnReference& column : roles.numbers) {
    const Index j = position_of(column, x);
    if (x.columns[j].kind == ColumnKind::number) column.warp = evening_warp(x.values.col(j));
  }
  return roles;
}

Roles unwarped(Roles roles) {
  for (ColumnReference& column : roles.numbers) column.warp = {};
  return roles;
}

bool may_be_codes(const Vector& values) {
  if ((values.array() != values.array().round()).any()) return false;
  const Index codes = std::ssize(distinct(values));
  return codes >= policy::fewest_codes && values.size() >= 2 * codes &&
         values.maxCoeff() - values.minCoeff() <
             policy::counting_span_a_row * static_cast<double>(codes);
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
