#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "solver/vecchia/sites.hpp"

namespace kriga::vecchia {

struct Neighbor {
  double squared_distance = 0;
  Site site = 0;
};

/// Whether a site may be a neighbour. Null admits all.
using Admit = std::function<bool(Site)>;

/// A k-d tree of some sites. Exact searches would cost O(n) each in many dimensions, so they skip
/// what cannot be nearer than the squared radius over 1 + `slack`.
class Tree {
 public:
  /// `places` has a column for every site.
  Tree(const Matrix& places, std::vector<Site> members);
  ~Tree();
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  /// Appends the `count` nearest, in order, that lie farther off than all those already `found`.
  void nearest(const double* place, Index count, const Admit& admit, float slack,
               std::vector<Neighbor>& found) const;
  /// Builds it now, and not on first need.
  void build() const;

  /// Lowers each `squared_distances[site]` within the radius to that site's from the place.
  void approach(const double* place, double squared_radius, float slack,
                Vector& squared_distances) const;

  /// The next two are exact, with ties going to the first site. So their first few calls can look
  /// at every site in place of building the tree.
  bool holds_more(const double* place, double squared_radius, Index count) const;
  /// The `count` nearest beyond a squared distance, with the farthest of them last.
  std::vector<Neighbor> nearest_beyond(const double* place, double beyond, Index count,
                                       const Admit& admit = nullptr) const;

 private:
  struct Search;
  std::unique_ptr<const Search> search_;
};

}  // namespace kriga::vecchia
