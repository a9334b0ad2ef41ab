#include "kernel/ellipse.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace kriga {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// One row an axis; or the derivative of that by one of the angles, in radians.
Matrix3d rotation(const Vector3d& degrees, Index by = -1) {
  const Vector3d signs{1, 1, -1};
  const Vector3d radians = (degrees - Vector3d{90, 0, 0}).cwiseProduct(signs) * radians_a_degree;
  Matrix3d whole = Matrix3d::Identity();
  for (Index k = 0; k < 3; ++k) {
    const Vector3d pivot = Vector3d::Unit(2 - k);
    whole = Eigen::AngleAxisd(radians[k], pivot).toRotationMatrix() * whole;
    if (k == by) whole = (-signs[k] * whole.colwise().cross(pivot)).eval();
  }
  return whole;
}

Vector3d angles_of(const Leaf& leaf, const Vector& theta) {
  Vector3d degrees = Vector3d::Zero();
  for (Index k = 0; k < std::ssize(leaf.angles); ++k)
    degrees[k] = std::log(theta[leaf.angles[k]]) / radians_a_degree;
  return degrees;
}

/// Writes `turn` times the `count` coordinates that begin each row, from the column `to` on.
void write_turned(const Matrix3d& turn, Index count, Index to, View u) {
  for (Index i = 0; i < u.rows(); ++i) {
    const Vector3d turned = turn * Vector3d{u(i, 0), u(i, 1), count > 2 ? u(i, 2) : 0};
    for (Index k = 0; k < count; ++k) u(i, to + k) = turned[k];
  }
}

struct Turned final : Embedding {
  explicit Turned(Vector of_columns) : units(std::move(of_columns)) {}

  void apply(const Leaf& leaf, const Vector& theta, const ConstView& x, Role role,
             View u) const override {
    Embedding::apply(leaf, theta, x, role, u);
    u.leftCols(units.size()) *= units.cwiseInverse().asDiagonal();
    const Vector3d angles = angles_of(leaf, theta);
    for (Index k = 0; const Tangent& tangent : leaf.tangents)
      write_turned(rotation(angles, k++), tangent.count, tangent.stored, u);
    write_turned(rotation(angles), units.size(), 0, u);
  }

  void differentiate(const Leaf& leaf, const Vector& theta, const Matrix& x,
                     const Matrix& direction, View du) const override {
    Embedding::differentiate(leaf, theta, x, direction, du);
    du.leftCols(units.size()) *= units.cwiseInverse().asDiagonal();
    write_turned(rotation(angles_of(leaf, theta)), units.size(), 0, du);
  }

  Vector units;
};

}  // namespace

void turn_axes(const Term& term, Leaf& leaf) {
  const Index count = turned_by(std::ssize(leaf.angles));
  leaf.embedding = std::make_shared<const Turned>(term.per_column(unit_keyword.name, count, 1));
  for (const Index angle : leaf.angles) leaf.tangents.push_back({angle, 0, count, leaf.width()});
}

const Vector& units_of(const Leaf& leaf) {
  return dynamic_cast<const Turned&>(*leaf.embedding).units;
}

Matrix Ellipse::directions() const {
  return rotation(angles).topLeftCorner(lengths.size(), lengths.size());
}

Matrix Ellipse::logarithm() const {
  const Matrix axes = directions();
  return inner_product(axes, Matrix(lengths.array().log().matrix().asDiagonal() * axes));
}

Ellipse Ellipse::from_logarithm(const Matrix& logarithm) {
  const Eigensystem system = symmetric_eigensystem(-logarithm);  // The longest comes first.
  const Index count = logarithm.rows();
  Ellipse result{(-system.values).array().exp()};
  Matrix3d axes = Matrix3d::Identity();
  axes.topLeftCorner(count, count) = system.vectors;
  if (count == 3 && std::abs(axes(2, 1)) > std::abs(axes(2, 2))) {
    axes.col(1).swap(axes.col(2));
    std::swap(result.lengths[1], result.lengths[2]);
  }
  if (axes(0, 0) < 0 || (axes(0, 0) == 0 && axes(1, 0) < 0)) axes.col(0) *= -1;
  result.angles[0] = std::abs(std::atan2(axes(0, 0), axes(1, 0))) / radians_a_degree;
  if (count < 3) return result;
  result.angles[1] = std::asin(std::clamp(axes(2, 0), -1.0, 1.0)) / radians_a_degree + 0.0;
  const Vector3d across = rotation(result.angles) * axes.col(1);
  result.angles[2] = std::atan(across[2] / across[1]) / radians_a_degree + 0.0;
  return result;
}

Ellipse turned_ellipse(const Leaf& leaf, const Vector& theta) {
  const auto length = [&](Index a) { return theta[leaf.axes[a].length]; };
  return {Vector::NullaryExpr(turned_by(std::ssize(leaf.angles)), length), angles_of(leaf, theta)};
}

Ellipse ellipse_of(const Leaf& leaf, const Vector& theta, const std::vector<Index>& axes) {
  // Among all the leaf's axes, of which those that are not turned point along their own columns.
  const Index turned = turned_by(std::ssize(leaf.angles));
  const Index count = std::ssize(leaf.axes);
  Matrix scaled = Matrix::Identity(count, count);
  if (turned > 0) {
    scaled.topLeftCorner(turned, turned) =
        turned_ellipse(leaf, theta).directions() * units_of(leaf).cwiseInverse().asDiagonal();
  }
  for (Index a = 0; a < count; ++a) scaled.row(a) /= theta[leaf.axes[a].length];
  const Matrix part = scaled(Eigen::all, axes);
  const Eigensystem metric = symmetric_eigensystem(inner_product(part, part));
  // Rounding hides an axis that is 1e8 times as long as another.
  const Vector logs = metric.values.cwiseMax(1e-16 * metric.values.maxCoeff()).array().log() / -2;
  return Ellipse::from_logarithm(
      outer_product(Matrix(metric.vectors * logs.asDiagonal()), metric.vectors));
}

}  // namespace kriga
