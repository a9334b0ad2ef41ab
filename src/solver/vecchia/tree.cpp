#include "solver/vecchia/tree.hpp"

#include <limits>
#include <nanoflann.hpp>

namespace kriga::vecchia {

/// The points, as nanoflann reads them.
struct Cloud {
  std::vector<Site> members;
  Matrix places;

  std::size_t kdtree_get_point_count() const { return members.size(); }
  double kdtree_get_pt(std::uint32_t point, std::size_t k) const { return places(k, point); }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }
};

namespace {

Cloud cloud_of(const Matrix& places, std::vector<Site> members) {
  Matrix own(places.rows(), std::ssize(members));
  for (Index k = 0; k < own.cols(); ++k) own.col(k) = places.col(members[k]);
  return {std::move(members), std::move(own)};
}

/// Hands each point within a radius to `visit`, which may shrink the radius.
template <typename Visit>
struct Visitor {
  using DistanceType = double;
  using IndexType = std::uint32_t;

  const double& squared_radius;
  const Cloud& cloud;
  const Visit& visit;

  double worstDist() const { return squared_radius; }
  bool addPoint(double squared_distance, IndexType point) {
    if (squared_distance < squared_radius) visit(Neighbor{squared_distance, cloud.members[point]});
    return squared_radius > 0;
  }
  bool full() const { return true; }
  void sort() {}
};

}  // namespace

struct Tree::Search {
  explicit Search(Cloud points)
      : cloud(std::move(points)),
        tree(static_cast<int>(cloud.places.rows()), cloud, {/*leaf_max_size=*/16}) {}

  template <typename Visit>
  void within(const double* place, const double& squared_radius, float slack,
              const Visit& visit) const {
    Visitor<Visit> visitor{squared_radius, cloud, visit};
#if NANOFLANN_VERSION < 0x150
    tree.findNeighbors(visitor, place, {0, slack, false});
#else
    tree.findNeighbors(visitor, place, {slack, false});
#endif
  }

  Cloud cloud;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud> tree;
};

Tree::Tree(const Matrix& places, std::vector<Site> members)
    : search_(std::make_unique<const Search>(cloud_of(places, std::move(members)))) {}

Tree::~Tree() = default;

void Tree::nearest(const double* place, Index count, const Admit& admit, float slack,
                   std::vector<Neighbor>& found) const {
  if (count <= 0) return;
  const std::size_t first = found.size();
  const std::size_t end = first + count;
  const double beyond = found.empty() ? -1 : found.back().squared_distance;
  double squared_radius = std::numeric_limits<double>::max();
  search_->within(place, squared_radius, slack, [&](const Neighbor& candidate) {
    if (candidate.squared_distance <= beyond || (admit && !admit(candidate.site))) return;
    if (found.size() < end) found.emplace_back();
    std::size_t k = found.size() - 1;
    for (; k > first && found[k - 1].squared_distance > candidate.squared_distance; --k) {
      found[k] = found[k - 1];
    }
    found[k] = candidate;
    if (found.size() == end) squared_radius = found.back().squared_distance;
  });
}

void Tree::approach(const double* place, double squared_radius, float slack,
                    Vector& squared_distances) const {
  search_->within(place, squared_radius, slack, [&](const Neighbor& near) {
    squared_distances[near.site] = std::min(squared_distances[near.site], near.squared_distance);
  });
}

}  // namespace kriga::vecchia
