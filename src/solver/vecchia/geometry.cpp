#include "solver/vecchia/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "kernel/blocks.hpp"
#include "kernel/ellipse.hpp"

namespace kriga::vecchia {
namespace {

/// Names a direction. Terms on the same column share one, since every dimension slows the search.
using Key = std::tuple<Index, Index, Index, Index, Warp::Kind, double>;

Key key_of(const Axis& axis, Index k) {
  return {axis.column, axis.longitude, axis.period, k, axis.warp.kind, axis.warp.scale};
}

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

/// The directions of each summand, and of a product with labels also those without, since labels
/// may be alike. Each set is given once, the largest summand's first.
std::vector<std::set<Key>> reaches(const Program& program, const Vector& variances) {
  std::map<std::set<Key>, double> sizes;
  for (const Index node : program.outer_terms()) {
    std::set<Key> all;
    std::set<Key> unlabelled;
    double size = 0;
    for (const Index l : program.leaves_under(node)) {
      const Family& family = *program.leaves[l].family;
      if (family.is_trend || family.has_feature_map || family.is_white) continue;
      size = std::max(size, variances[l]);
      for (const Axis& axis : program.leaves[l].axes) {
        for (Index k = 0; k < axis.count; ++k) {
          all.insert(key_of(axis, k));
          if (!family.compares_labels) unlabelled.insert(key_of(axis, k));
        }
      }
    }
    sizes[all] += size;
    sizes[unlabelled] += size;
  }
  std::vector<std::set<Key>> sets;
  for (const auto& [keys, size] : sizes) {
    if (!keys.empty()) sets.push_back(keys);
  }
  std::ranges::stable_sort(sets, std::greater(), [&](const auto& keys) { return sizes.at(keys); });
  return sets;
}

}  // namespace

Geometry::Geometry(const TileProgram& kernel, const Points& points) {
  const Program& program = kernel.program();
  const Vector variances = term_variances(kernel, points);
  const double largest = std::max(variances.maxCoeff(), 1e-300);
  std::map<std::pair<Key, Index>, Direction> shared;  // With the leaf that turns it, or −1.
  for (Index l = 0; l < variances.size(); ++l) {
    const Leaf& leaf = program.leaves[l];
    if (leaf.family->is_white) continue;
    const bool is_label = leaf.family->compares_labels;
    const double share = variances[l] / largest * (is_label ? 1 - kernel.profile(l).shape : 1);
    const auto add = [&](Direction& direction, Index coordinate) {
      if (direction.squared_scale == 0) direction.coordinate = coordinate;
      direction.squared_scale += std::min(share * std::pow(kernel.scales()[coordinate], 2), 1e200);
    };
    if (leaf.family->has_feature_map) {
      for (Index c = leaf.first; c < leaf.first + leaf.count; ++c)
        add(shared[{{-1, -1, -1, c, {}, 1}, -1}], c);
      continue;
    }
    for (const Axis& axis : leaf.axes) {
      const bool turned = axis.first < turned_by(std::ssize(leaf.angles));
      for (Index k = 0; k < axis.count; ++k) {
        add(shared[{key_of(axis, k), turned ? l : -1}], leaf.first + axis.first + k);
      }
    }
  }
  std::set<Key> all;
  for (const auto& [key, direction] : shared) {
    all.insert(key.first);
    directions_.push_back(direction);
  }

  constexpr Index most_views = 3;
  constexpr double shrunk = 0.01;  // Enough is left to break ties in favour of the nearest.
  std::vector<std::set<Key>> sets = reaches(program, variances);
  std::erase_if(sets, [&](const auto& keys) { return keys.size() == all.size(); });
  views_.resize(std::ssize(shared), std::min(std::ssize(sets), most_views));
  for (Index view = 0; view < views_.cols(); ++view) {
    std::ranges::transform(shared, views_.col(view).begin(), [&](const auto& entry) {
      return sets[view].contains(entry.first.first) ? 1 : shrunk;
    });
  }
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
