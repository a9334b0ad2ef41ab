#include "solver/vecchia/layout.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "solver/vecchia/geometry.hpp"

namespace kriga::vecchia {
namespace {

/// The sites after the `head` whose conditionals are summed. The earliest have fewer neighbours
/// than the rest, and come first so that they share their lanes; the rest stay in their order in
/// memory.
std::vector<Site> summed_sites(const SiteIndex& index, Index head, Index neighbors, Index most) {
  const Index earliest = std::min(index.size(), std::max(neighbors, most / 3));
  const double share =
      static_cast<double>(most - earliest) / static_cast<double>(index.size() - earliest + 1);
  const Index few = std::clamp(neighbors, head, index.size());
  std::vector<Site> sites(index.order().begin() + head, index.order().begin() + few);
  Random random(0);
  for (Site site = 0; site < index.size(); ++site) {
    const Index rank = index.rank(site);
    if (rank >= few && (rank < earliest || most >= index.size() || random.uniform() < share)) {
      sites.push_back(site);
    }
  }
  return sites;
}

/// The sd of the logarithm of how much the distances between neighbours have grown.
double distortion(const Graph& graph, const Matrix& before, const Matrix& after) {
  std::vector<double> stretches;
  for (Index k = 0; k < graph.size(); k += 1 + graph.size() / 200) {
    const Site site = graph.sites[k];
    for (const Site other : graph.neighbors_of(k)) {
      const double stretch = std::log((after.col(site) - after.col(other)).norm() /
                                      (before.col(site) - before.col(other)).norm());
      if (std::isfinite(stretch)) stretches.push_back(stretch);
    }
  }
  return stretches.empty() ? 0 : spread(Vector::Map(stretches.data(), std::ssize(stretches)));
}

}  // namespace

Layout::Layout(const TileProgram& kernel, const Matrix& x, Effort effort, bool with_cavities) {
  const Points points = kernel.embed(x, Role::function);
  const Geometry geometry(kernel, points);
  places = geometry.places(points);
  const SiteIndex index(places, geometry.views());
  const Index count = geometry.views().cols() > 0 ? std::min(effort.head, index.size()) : 0;
  head.assign(index.order().begin(), index.order().begin() + count);
  if (with_cavities) effort.conditionals = index.size();
  earlier = link_conditionals(index, count, effort);
  if (with_cavities) around = link_around(index, effort.likelihood_neighbors);
}

// Neighbours are nearly as good when found in lengths that are off by half.
bool Layout::suits(const TileProgram& kernel, const Matrix& x) const {
  if (earlier.width + 1 >= places.cols()) return true;
  const Points points = kernel.embed(x, Role::function);
  return distortion(earlier, places, Geometry(kernel, points).places(points)) < 0.15;
}

Graph link_conditionals(const SiteIndex& index, Index head, const Effort& effort,
                        std::string_view stage) {
  const Index neighbors = effort.likelihood_neighbors;
  return link_to_earlier(index, summed_sites(index, head, neighbors, effort.conditionals),
                         neighbors, stage);
}

}  // namespace kriga::vecchia
