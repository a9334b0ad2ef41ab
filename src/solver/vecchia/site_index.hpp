// The sites in maximin order, where each is as far as can be from all before it. The first k of
// them cover the region evenly for every k, so the order is also a ladder of ever finer samples.
#pragma once

#include <span>
#include <string_view>

#include "solver/vecchia/tree.hpp"

namespace kriga::vecchia {

class SiteIndex {
 public:
  /// One column a site. Up to half of all neighbours are found in the views; see `Geometry`.
  explicit SiteIndex(Matrix places, Matrix views = {});
  /// From the start of an order of so many sites, which others may have joined since. It has no
  /// ranks, and so no `earlier`.
  SiteIndex(Matrix places, Matrix views, std::vector<Site> start, Index ordered);
  /// How long that start must be.
  static Index needed_of(Index ordered) { return ordered >> level_step; }

  Index ordered() const { return ordered_; }
  const Matrix& places() const { return places_; }
  /// The corners of the box around them.
  const Vector& lowest() const { return lowest_; }
  const Vector& highest() const { return highest_; }
  Index size() const { return places_.cols(); }
  const double* place(Site site) const { return places_.col(site).data(); }
  const std::vector<Site>& order() const { return order_; }
  Index rank(Site site) const { return ranks_[site]; }

  /// The nearest among those before it in the order.
  void earlier(Site site, Index count, std::vector<Neighbor>& found) const;
  /// At most `count` to predict from: mostly the nearest, and some from each of a few coarser
  /// samples, which reach across gaps and out of clusters and show the slow variation under noise.
  void around(const double* place, Index count, const Admit& admit,
              std::vector<Neighbor>& found) const;

  /// The next three are exact, and their first few calls need no tree.
  bool holds_more(const double* place, double radius, Index count) const;
  std::vector<Site> nearest(const double* place, Index count, const Admit& admit = nullptr) const;
  /// Ascending: the `near` nearest, and `far` from each of the samples with 2⁻³ to 2⁻⁹ of the
  /// sites, in steps of so many halvings.
  std::vector<Site> at_all_scales(const double* place, Index near, Index far, Index step) const;

 private:
  /// Between the samples that predictions draw on, each of which has an eighth of the last's sites.
  static constexpr Index level_step = 3;

  /// Level k holds the first n/2^k sites.
  using Ladder = std::vector<std::unique_ptr<const Tree>>;

  void add_levels();
  void build(Ladder& ladder, const Matrix& places) const;
  /// How many of so many neighbours each view finds.
  Index view_share(Index count) const;
  void add_from_views(std::size_t level, const double* place, Index count, const Admit& admit,
                      std::vector<Neighbor>& found) const;

  Matrix places_;
  Matrix views_;
  /// Of a search for a prediction. The likelihood needs less care, and the order least.
  float slack_;
  Vector lowest_;
  Vector highest_;
  Index ordered_;
  std::vector<Site> order_;
  std::vector<Site> ranks_;
  Ladder levels_;
  std::vector<Ladder> levels_in_views_;
};

/// Some sites, each with the neighbours on which it is conditioned.
struct Graph {
  std::vector<Site> sites;
  Index width = 0;
  std::vector<Site> counts;
  std::vector<Site> neighbors;  ///< `width` places for each.

  Index size() const { return std::ssize(sites); }
  std::span<const Site> neighbors_of(Index k) const {
    return std::span(neighbors).subspan(k * width, counts[k]);
  }
};

/// Reports progress if a stage is named.
Graph link_to_earlier(const SiteIndex& index, std::vector<Site> sites, Index count,
                      std::string_view stage);
/// Every site, with the others around it.
Graph link_around(const SiteIndex& index, Index count);

}  // namespace kriga::vecchia
