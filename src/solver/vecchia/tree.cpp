#include "solver/vecchia/tree.hpp"

#include <algorithm>
#include <limits>
#include <nanoflann.hpp>

#include "numeric/threads.hpp"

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
  using Metric = nanoflann::L2_Simple_Adaptor<double, Cloud>;
  using KdTree = nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud>;

  explicit Search(Cloud points) : cloud(std::move(points)) {}

  const KdTree& built() const {
    return *lazy_tree.get([&] {
      return std::make_unique<const KdTree>(static_cast<int>(cloud.places.rows()), cloud,
                                            nanoflann::KDTreeSingleIndexAdaptorParams(16));
    });
  }

  /// A tree costs as much to build as some hundred looks at every point.
  template <typename Visit>
  void within_exactly(const double* place, const double& squared_radius, const Visit& visit) const {
    constexpr int most_scans = 64;
    if (lazy_tree.ready() || ++scans > most_scans) return within(place, squared_radius, 0, visit);
    const Metric metric(cloud);
    Visitor<Visit> visitor{squared_radius, cloud, visit};
    const auto size = static_cast<std::uint32_t>(cloud.members.size());
    for (std::uint32_t point = 0; point < size; ++point) {
      if (!visitor.addPoint(metric.evalMetric(place, point, cloud.places.rows()), point)) return;
    }
  }

  template <typename Visit>
  void within(const double* place, const double& squared_radius, float slack,
              const Visit& visit) const {
    Visitor<Visit> visitor{squared_radius, cloud, visit};
    const KdTree& tree = built();
#if NANOFLANN_VERSION < 0x150
    tree.findNeighbors(visitor, place, {0, slack, false});
#else
    tree.findNeighbors(visitor, place, {slack, false});
#endif
  }

  Cloud cloud;
  Lazy<std::unique_ptr<const KdTree>> lazy_tree;
  mutable std::atomic<int> scans = 0;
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

void Tree::build() const { search_->built(); }

namespace {

/// Enough that the tree's rounding hides no point at this squared distance.
double just_above(double squared_distance) {
  return squared_distance * (1 + 1e-9) + std::numeric_limits<double>::min();
}

}  // namespace

bool Tree::holds_more(const double* place, double squared_radius, Index count) const {
  double searched = just_above(squared_radius);
  search_->within_exactly(place, searched, [&](const Neighbor& near) {
    if (near.squared_distance <= squared_radius && --count < 0) searched = 0;
  });
  return count < 0;
}

std::vector<Neighbor> Tree::nearest_beyond(const double* place, double beyond, Index count,
                                           const Admit& admit) const {
  std::vector<Neighbor> found;
  double searched = std::numeric_limits<double>::max();
  const auto keep_nearest = [&] {
    const Index taken = std::min(count, std::ssize(found));
    if (taken == 0) return;
    std::ranges::nth_element(found, found.begin() + taken - 1, {}, [](const Neighbor& one) {
      return std::pair(one.squared_distance, one.site);
    });
    found.resize(taken);
    searched = just_above(found.back().squared_distance);
  };
  if (count <= 0) return found;
  search_->within_exactly(place, searched, [&](const Neighbor& candidate) {
    if (candidate.squared_distance <= beyond || (admit && !admit(candidate.site))) return;
    found.push_back(candidate);
    if (std::ssize(found) > count + count / 2) keep_nearest();
  });
  keep_nearest();
  return found;
}

void Tree::approach(const double* place, double squared_radius, float slack,
                    Vector& squared_distances) const {
  search_->within(place, squared_radius, slack, [&](const Neighbor& near) {
    squared_distances[near.site] = std::min(squared_distances[near.site], near.squared_distance);
  });
}

}  // namespace kriga::vecchia
