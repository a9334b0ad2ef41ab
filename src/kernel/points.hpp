#pragma once

#include "kernel/program.hpp"
#include "kernel/tile_operations.hpp"
#include "numeric/blas.hpp"

namespace kriga {

/// Whether a point stands for a measurement, which `white` terms see, or for the function there.
enum class Role { observation, function };

/// Points in the coordinates that a program's terms work on. Only periods in θ change them.
class Points {
 public:
  Points() = default;
  /// From expanded inputs. Observations are told apart by their row.
  Points(const Program& program, const Vector& theta, const ConstView& x, Role role);
  /// Room for `rows` points, all zero.
  Points(Index rows, Index coordinates);

  /// Takes the values of other points, as many. Only a feature map allocates.
  void assign(const Program& program, const Vector& theta, const ConstView& x, Role role);

  /// The derivative of each coordinate as x moves along `direction`.
  static Points tangent(const Program& program, const Vector& theta, const Matrix& x,
                        const Matrix& direction);

  Index size() const { return size_; }
  Index stride() const { return coordinates_.rows(); }
  const double* data() const { return coordinates_.data(); }
  /// One row a point, one column a coordinate.
  auto values() const { return coordinates_.topRows(size_); }
  auto values() { return coordinates_.topRows(size_); }

 private:
  Index size_ = 0;
  Matrix coordinates_;  ///< With rows to spare, so that a tile may start anywhere.
};

/// Consecutive points.
struct PointRange {
  const Points& points;
  Index first = 0;
  Index count = 0;

  PointRange(const Points& all) : points(all), count(all.size()) {}
  PointRange(const Points& all, Index from, Index size) : points(all), first(from), count(size) {}
};

}  // namespace kriga
