#pragma once

#include "kernel/program.hpp"

namespace kriga {

/// Whether a point stands for a measurement, which `white` terms see, or for the function there.
enum class Role { observation, function };

/// A term's coordinates u, from expanded and warped inputs x, one row a point. Unless a family has
/// its own, they are the axes' columns less their centres, and for a place its point on the Earth.
struct Embedding {
  virtual ~Embedding() = default;
  /// Writes u, and after it the leaf's tangents.
  virtual void apply(const Leaf& leaf, const Vector& theta, const ConstView& x, Role role,
                     View u) const;
  /// The derivative of u as x moves along `direction`.
  virtual void differentiate(const Leaf& leaf, const Vector& theta, const Matrix& x,
                             const Matrix& direction, View du) const;
  virtual std::vector<std::string> names(const Leaf& leaf) const;
  /// S, where the term's finite features φ are the user's ψ as φᵀ = ψᵀS.
  virtual Matrix mixing(Index features) const { return Matrix::Identity(features, features); }
};

/// Points in the coordinates that a program's terms work on. Of θ, only what has tangents moves
/// them.
class Points {
 public:
  Points() = default;
  /// From expanded inputs. Observations are told apart by their row.
  Points(const Program& program, const Vector& theta, const ConstView& x, Role role);
  /// Room for `rows` points, all zero.
  Points(Index rows, Index coordinates);

  /// Takes the values of other points, as many. Only a feature map or a warp allocates.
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
