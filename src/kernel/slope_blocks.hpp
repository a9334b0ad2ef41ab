// Covariances of slopes of f with its values and its other slopes, and their derivatives by θ.
//
// A pair of points moves along two tangents, by a and b with a² = b² = 0. The kernel run on numbers
// of the form value + a·left + b·right + ab·both gives all four covariances at once, for any
// formula, and from nothing that a family does not declare already.
//
// Differences of nearby values would be simpler. But their rounding is that of the values over the
// square of the step, which costs a smooth simulator half its digits, and their error for Matérn
// 3/2 falls only as fast as the step.
#pragma once

#include "kernel/tile_program.hpp"

namespace kriga {

/// f's slopes at expanded inputs, as those move along `direction`.
struct SlopePoints {
  Points points;
  Points tangents;

  SlopePoints() = default;
  SlopePoints(const TileProgram& kernel, const Matrix& x, const Matrix& direction);

  Index size() const { return points.size(); }
};

/// The slopes of a function with a row a point, over a step that is short beside every length.
Matrix central_slopes(const TileProgram& kernel, const Matrix& x, const Matrix& direction,
                      const std::function<Matrix(const Matrix&)>& function);

/// Consecutive values of f, or consecutive slopes.
struct Probes : PointRange {
  const Points* tangents = nullptr;

  Probes(PointRange values) : PointRange(values) {}
  Probes(const Points& values) : PointRange(values) {}
  Probes(const SlopePoints& all, Index from, Index size)
      : PointRange(all.points, from, size), tangents(&all.tangents) {}
  Probes(const SlopePoints& all) : Probes(all, 0, all.size()) {}

  Probes part(Index from, Index size) const {
    Probes some = *this;
    some.first += from;
    some.count = size;
    return some;
  }
};

/// out = Cov(slopes, others), of the whole kernel or of one node.
void fill_slope_block(const TileProgram& kernel, Probes slopes, Probes others, View out,
                      Index node = -1);

/// Receives a part of ∂/∂ log θ[parameter] of that block: some rows from `row` on, of one column.
using SlopeSink = std::function<void(Index parameter, Index row, Index column,
                                     const Eigen::Ref<const Vector>& derivative)>;
void differentiate_slope_block(const TileProgram& kernel, const Wanted& wanted, Probes slopes,
                               Probes others, const SlopeSink& sink);

}  // namespace kriga
