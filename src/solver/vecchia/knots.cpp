#include "solver/vecchia/knots.hpp"

#include <fmt/format.h>

#include "kernel/blocks.hpp"
#include "kernel/slope.hpp"
#include "numeric/memory.hpp"
#include "numeric/threads.hpp"

namespace kriga::vecchia {

Knots::Knots(const Field& field, Index count)
    : points_(field.covariance.points_at(std::span(field.index.order()).first(count))),
      lower_(gram_of(field.covariance.kernel, points_)) {
  // As if f were seen at the knots with a little noise: the split stays exact, and g's covariance
  // stays positive beyond rounding.
  constexpr double nugget = 1e-10;
  lower_.diagonal().array() += nugget * lower_.diagonal().maxCoeff();
  if (!potrf(lower_)) *this = Knots();
}

// L is triangular, so the features of the first knots are the first features.
Index Knots::enough_for(const Field& field, const std::vector<Site>& sites, double variance) const {
  const Points points = field.covariance.points_at(sites);
  const Vector explained = features(field.covariance.kernel, points).cwiseAbs2().rowwise().mean();
  double left = diagonal_of(field.covariance.kernel, points).mean();
  Index count = 0;
  while (count < size() && left > variance) left -= explained[count++];
  return count;
}

Matrix Knots::features(const TileProgram& kernel, PointRange points) const {
  Matrix result(size(), points.count);
  if (result.size() == 0) return result;
  fill_block(kernel, points_, points, result);
  trsm(Side::left, lower_, Op::plain, result);
  return result;
}

Matrix Knots::tabulate(const TileProgram& kernel, const Points& points) const {
  require_memory(8 * static_cast<double>(size()) * static_cast<double>(points.size()),
                 fmt::format("linking {} points to {} knots", points.size(), size()));
  Matrix table(size(), points.size());
  parallel_blocks(size() > 0 ? points.size() : 0, 256, [&](Index first, Index count) {
    report_progress("linking to the knots", static_cast<double>(first) / points.size());
    table.middleCols(first, count) = features(kernel, {points, first, count});
  });
  return table;
}

Matrix Knots::slopes(const TileProgram& kernel, const Points& points, const Points& tangent) const {
  if (size() == 0) return Matrix(0, points.size());
  Matrix result = slope_covariance(kernel, points_, points, tangent);
  trsm(Side::left, lower_, Op::plain, result);
  return result;
}

}  // namespace kriga::vecchia
