#include "solver/vecchia/geometry.hpp"

#include <cmath>
#include <map>
#include <tuple>

#include "kernel/blocks.hpp"

namespace kriga::vecchia {
namespace {

/// Each term's sd², times the factors around it.
Vector term_variances(const TileProgram& kernel, const Points& points) {
  Points sample(std::min<Index>(points.size(), 64), kernel.program().coordinates);
  for (Index i = 0; i < sample.size(); ++i) {
    sample.values().row(i) = points.values().row(i * points.size() / sample.size());
  }
  Vector variances = Vector::Zero(std::ssize(kernel.program().leaves));
  kernel.visit_terms(paired(sample, 0, 0, sample.size()), [&](Index leaf, const double* weight,
                                                              const double* /*slope*/) {
    variances[leaf] = kernel.profile(leaf).variance *
                      (weight == nullptr ? 1 : Vector::Map(weight, sample.size()).mean());
  });
  return variances;
}

}  // namespace

Geometry::Geometry(const TileProgram& kernel, const Points& points) {
  const Program& program = kernel.program();
  const Vector variances = term_variances(kernel, points);
  const double largest = std::max(variances.maxCoeff(), 1e-300);
  // Terms on the same column share a direction, since every dimension slows the search.
  std::map<std::tuple<Index, Index, Index, Index>, Direction> shared;
  for (Index l = 0; l < variances.size(); ++l) {
    const Leaf& leaf = program.leaves[l];
    const bool is_label = leaf.family->embedding == Embedding::labels;
    const double share = variances[l] / largest * (is_label ? 1 - kernel.profile(l).shape : 1);
    const auto add = [&](Direction& direction, Index coordinate) {
      if (direction.squared_scale == 0) direction.coordinate = coordinate;
      direction.squared_scale += std::min(share * std::pow(kernel.scales()[coordinate], 2), 1e200);
    };
    if (leaf.features) {
      for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) add(shared[{-1, -1, -1, c}], c);
      continue;
    }
    for (const Axis& axis : leaf.axes) {
      for (Index k = 0; k < axis.count; ++k) {
        add(shared[{axis.column, axis.longitude, axis.period, k}], leaf.first + axis.first + k);
      }
    }
  }
  for (const auto& [key, direction] : shared) directions_.push_back(direction);
}

Matrix Geometry::places(const Points& points) const {
  Matrix places = Matrix::Zero(std::max<Index>(std::ssize(directions_), 1), points.size());
  for (Index k = 0; k < std::ssize(directions_); ++k) {
    const auto [coordinate, squared_scale] = directions_[k];
    // Squared distances stay finite for a point however far off.
    places.row(k) = (points.values().col(coordinate) * std::sqrt(squared_scale))
                        .cwiseMax(-1e150)
                        .cwiseMin(1e150);
  }
  return places;
}

}  // namespace kriga::vecchia
