#include "model/assumptions.hpp"

#include <algorithm>
#include <cmath>

#include "data/inputs.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

Assumption Assumption::constant(const Inputs& x, Index column) {
  const double value = x.values(0, column);
  // A number may come back from single precision, but the next lot's number is another one. A
  // date's size says nothing of its rounding.
  const double rounding = x.columns[column].kind == ColumnKind::time ? 1e-12 : 1e-7;
  return {x.columns[column].name, value, std::min(rounding * std::abs(value), 0.25)};
}

Assumption Assumption::in_step(const Inputs& x, Index column, Index source) {
  Assumption rule{.column = x.columns[column].name,
                  .value = average(x.values.col(column)),
                  .source = x.columns[source].name,
                  .origin = average(x.values.col(source)),
                  .spread = kriga::spread(x.values.col(column))};
  const Vector along = x.values.col(source).array() - rule.origin;
  const Vector own = x.values.col(column).array() - rule.value;
  const Vector direction = along.stableNormalized();
  rule.slope = own.dot(direction) / along.dot(direction);
  // People type a converted value to two or three digits.
  rule.tolerance =
      std::max(2 * (own - rule.slope * along).cwiseAbs().maxCoeff(), 0.05 * rule.spread);
  return rule;
}

Vector Assumption::expected(const Inputs& table) const {
  if (source.empty()) return Vector::Constant(table.rows(), value);
  return value + slope * (table.values.col(position_of(table.columns, source)).array() - origin);
}

Vector Assumption::departures(const Inputs& table) const {
  const Index j = position_of(table.columns, column);
  const ColumnKind kind = table.columns[j].kind;
  return (table.values.col(j) - expected(table)).unaryExpr([&](double gap) {
    if (kind == ColumnKind::longitude) gap = std::remainder(gap, 360);
    const double excess = std::abs(gap) - tolerance;
    if (!(excess > 0)) return 0.0;
    const double share = spread > 0 ? std::tanh(excess / spread) : 1;
    return kind == ColumnKind::label ? 1 : std::copysign(share, gap);
  });
}

Matrix departures_from(const std::vector<Assumption>& assumptions, const Inputs& table) {
  Matrix departures(table.rows(), std::ssize(assumptions));
  for (Index k = 0; k < departures.cols(); ++k)
    departures.col(k) = assumptions[k].departures(table);
  return departures;
}

}  // namespace kriga
