#include "kernel/points.hpp"

#include <numbers>

#include "data/inputs.hpp"

namespace kriga {

void Embedding::apply(const Leaf& leaf, const Vector&, const ConstView& x, Role, View u) const {
  for (const Axis& axis : leaf.axes) {
    if (axis.longitude < 0) u.col(axis.first) = x.col(axis.column).array() - axis.center;
    for (Index i = 0; axis.longitude >= 0 && i < x.rows(); ++i) {
      const auto place = place_on_sphere(x(i, axis.column), x(i, axis.longitude));
      for (Index k = 0; k < 3; ++k) u(i, axis.first + k) = place[k];
    }
  }
}

void Embedding::differentiate(const Leaf& leaf, const Vector&, const Matrix& x,
                              const Matrix& direction, View du) const {
  for (const Axis& axis : leaf.axes) {
    if (axis.longitude < 0) du.col(axis.first) = direction.col(axis.column);
    for (Index i = 0; axis.longitude >= 0 && i < x.rows(); ++i) {
      // A point on a circle moves towards the point a quarter turn ahead.
      const auto north = place_on_sphere(x(i, axis.column) + 90, x(i, axis.longitude));
      auto east = place_on_sphere(x(i, axis.column), x(i, axis.longitude) + 90);
      east[2] = 0;
      for (Index k = 0; k < 3; ++k) {
        du(i, axis.first + k) =
            (direction(i, axis.column) * north[k] + direction(i, axis.longitude) * east[k]) *
            std::numbers::pi / 180;
      }
    }
  }
}

std::vector<std::string> Embedding::names(const Leaf& leaf) const {
  std::vector<std::string> names;
  for (const Axis& axis : leaf.axes) names.push_back(axis.name);
  return names;
}

Points::Points(Index rows, Index coordinates)
    : size_(rows), coordinates_(Matrix::Zero(padded(rows) + lane_padding, coordinates)) {}

Points::Points(const Program& program, const Vector& theta, const ConstView& x, Role role)
    : Points(x.rows(), program.coordinates) {
  assign(program, theta, x, role);
}

void Points::assign(const Program& program, const Vector& theta, const ConstView& x, Role role) {
  for (const Leaf& leaf : program.leaves) {
    const View u = values().middleCols(leaf.first, leaf.width());
    if (leaf.has_warps()) {
      leaf.embedding->apply(leaf, theta, leaf.warped(x), role, u);
    } else {
      leaf.embedding->apply(leaf, theta, x, role, u);
    }
  }
}

Points Points::tangent(const Program& program, const Vector& theta, const Matrix& x,
                       const Matrix& direction) {
  Points result(x.rows(), program.coordinates);
  for (const Leaf& leaf : program.leaves) {
    Matrix moves = direction;
    for (const Axis& axis : leaf.axes)
      moves.col(axis.column) = axis.warp.moves(x.col(axis.column), direction.col(axis.column));
    leaf.embedding->differentiate(leaf, theta, leaf.warped(x), moves,
                                  result.values().middleCols(leaf.first, leaf.count));
  }
  return result;
}

}  // namespace kriga
