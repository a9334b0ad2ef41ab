#include "solver/vecchia/site_index.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "numeric/random.hpp"
#include "numeric/threads.hpp"

namespace kriga::vecchia {
namespace {

Matrix centered(const Matrix& places) {
  const Vector center = places.rowwise().mean();
  return places.colwise() - center;
}

/// None up to three dimensions, counted by their spread. Beyond, the nearest are hardly nearer than
/// the next, and ever harder to prove so.
float slack_for(const Matrix& places) {
  const Eigen::ArrayXd spreads = centered(places).rowwise().squaredNorm();
  const Eigen::ArrayXd shares = spreads / spreads.sum();
  const double dimensions = 1 / shares.square().sum();
  return dimensions > 3 ? static_cast<float>(dimensions - 3) / 4 : 0;
}

// Each sweep takes every site that is still nearly as far from all taken as the farthest was at its
// start. That needs no heap, moves through memory in order, and is maximin to within 11%.
std::vector<Site> maximin_order(const Matrix& places, const Tree& tree, float slack,
                                std::vector<Site> left) {
  Vector distances = centered(places).colwise().squaredNorm();
  Index central = 0;
  distances.minCoeff(&central);
  distances = (places.colwise() - places.col(central)).colwise().squaredNorm();
  std::vector<Site> order{static_cast<Site>(central)};
  left.erase(left.begin() + central);
  while (!left.empty()) {
    const double farthest =
        distances[std::ranges::max(left, {}, [&](Site site) { return distances[site]; })];
    std::vector<Site> taken;
    std::erase_if(left, [&](Site site) {
      if (distances[site] < 0.8 * farthest) return false;
      if (taken.size() % 256 == 0) check_interrupt();
      if (farthest > 0) tree.approach(places.col(site).data(), farthest, slack, distances);
      taken.push_back(site);
      return true;
    });
    // Shuffled, so that the first part of a sweep is not all on one side.
    for (const Index k : Random(order.size()).permutation(std::ssize(taken))) {
      order.push_back(taken[k]);
    }
  }
  return order;
}

/// find(site, count, found) gives a site's neighbours.
Graph link(const SiteIndex& index, std::vector<Site> sites, Index count, std::string_view stage,
           const auto& find) {
  const Index total = std::ssize(sites);
  const Index width = std::min(count, index.size() - 1);
  Graph graph{std::move(sites), width, std::vector<Site>(total), std::vector<Site>(total * width)};
  parallel_blocks(total, 512, [&](Index first, Index size) {
    if (!stage.empty()) report_progress(stage, static_cast<double>(first) / total);
    std::vector<Neighbor> found;
    for (Index k = first; k < first + size; ++k) {
      find(graph.sites[k], width, found);
      graph.counts[k] = static_cast<Site>(found.size());
      std::ranges::transform(found, graph.neighbors.begin() + k * width, &Neighbor::site);
    }
  });
  return graph;
}

}  // namespace

SiteIndex::SiteIndex(Matrix places, Matrix views, std::vector<Site> start, Index ordered)
    : places_(std::move(places)),
      views_(std::move(views)),
      slack_(slack_for(places_)),
      lowest_(places_.rowwise().minCoeff()),
      highest_(places_.rowwise().maxCoeff()),
      ordered_(ordered),
      order_(std::move(start)),
      levels_in_views_(views_.cols()) {
  add_levels();
}

SiteIndex::SiteIndex(Matrix places, Matrix views)
    : places_(std::move(places)),
      views_(std::move(views)),
      slack_(slack_for(places_)),
      lowest_(places_.rowwise().minCoeff()),
      highest_(places_.rowwise().maxCoeff()),
      ordered_(size()),
      ranks_(size()),
      levels_in_views_(views_.cols()) {
  std::vector<Site> all(size());
  std::iota(all.begin(), all.end(), 0);
  levels_.push_back(std::make_unique<const Tree>(places_, all));
  order_ = maximin_order(places_, *levels_.front(), 6 * slack_, std::move(all));
  for (Site rank = 0; rank < size(); ++rank) ranks_[order_[rank]] = rank;
  add_levels();
}

void SiteIndex::add_levels() {
  build(levels_, places_);
  for (Index view = 0; view < views_.cols(); ++view) {
    build(levels_in_views_[view], views_.col(view).asDiagonal() * places_);
  }
}

/// Adds the levels that it lacks, as far as the order is known. Only `earlier` needs them all.
void SiteIndex::build(Ladder& ladder, const Matrix& places) const {
  const Index first = std::ssize(ladder);
  while (ladder.empty() || (ordered_ >> ladder.size()) >= 32) ladder.emplace_back();
  parallel_for(std::ssize(ladder) - first, [&](Index k) {
    const Index level = first + k;
    std::vector<Site> members(level == 0 ? size() : ordered_ >> level);
    if (level == 0) {
      std::iota(members.begin(), members.end(), 0);
    } else if (members.size() <= order_.size()) {
      std::copy_n(order_.begin(), members.size(), members.begin());
      std::ranges::sort(members);
    } else {
      return;
    }
    ladder[level] = std::make_unique<const Tree>(places, std::move(members));
    if (!ranks_.empty()) ladder[level]->build();
  });
}

Index SiteIndex::view_share(Index count) const {
  return views_.cols() == 0 ? 0 : count / std::max<Index>(2 * views_.cols(), 3);
}

void SiteIndex::add_from_views(std::size_t level, const double* place, Index count,
                               const Admit& admit, std::vector<Neighbor>& found) const {
  if (views_.cols() == 0 || count == 0) return;
  const Admit is_new = [&](Site site) {
    return (!admit || admit(site)) &&
           std::ranges::find(found, site, &Neighbor::site) == found.end();
  };
  for (Index view = 0; view < views_.cols(); ++view) {
    const Vector seen = views_.col(view).cwiseProduct(Vector::Map(place, views_.rows()));
    std::vector<Neighbor> more;
    levels_in_views_[view][level]->nearest(seen.data(), count, is_new, slack_, more);
    found.insert(found.end(), more.begin(), more.end());
  }
}

void SiteIndex::earlier(Site site, Index count, std::vector<Neighbor>& found) const {
  const Index own = rank(site);
  std::size_t level = 0;
  while (level + 1 < levels_.size() && (size() >> (level + 1)) >= own) ++level;
  const Admit is_earlier = [&](Site other) { return ranks_[other] < own; };
  const Index share = own > count ? view_share(count) : 0;
  found.clear();
  levels_[level]->nearest(place(site), std::min(count, own) - views_.cols() * share, is_earlier,
                          2 * slack_, found);
  add_from_views(level, place(site), share, is_earlier, found);
}

void SiteIndex::around(const double* place, Index count, const Admit& admit,
                       std::vector<Neighbor>& found) const {
  constexpr Index step = level_step;
  constexpr Index most = 3;
  const Index in_each_view = view_share(count);
  const Index in_all = count - views_.cols() * in_each_view;
  const Index share = in_all / 10;
  Index coarser = 0;
  while (coarser < most && step * (coarser + 1) < std::ssize(levels_) &&
         (ordered_ >> (step * (coarser + 1))) >= count) {
    ++coarser;
  }
  found.clear();
  levels_.front()->nearest(place, in_all - coarser * share, admit, slack_, found);
  for (Index k = 1; k <= coarser; ++k)
    levels_[step * k]->nearest(place, share, admit, slack_, found);
  // A view's nearest sites may all share one value of another term, as days in a row do.
  const Index spread = std::min<Index>(coarser, 2);
  add_from_views(0, place, in_each_view - spread * (in_each_view / 3), admit, found);
  for (Index k = 1; k <= spread; ++k)
    add_from_views(step * k, place, in_each_view / 3, admit, found);
}

bool SiteIndex::holds_more(const double* place, double radius, Index count) const {
  return levels_.front()->holds_more(place, radius * radius, count);
}

std::vector<Site> SiteIndex::nearest(const double* place, Index count, const Admit& admit) const {
  std::vector<Site> sites;
  for (const Neighbor& one : levels_.front()->nearest_beyond(place, -1, count, admit))
    sites.push_back(one.site);
  std::ranges::sort(sites);
  return sites;
}

std::vector<Site> SiteIndex::at_all_scales(const double* place, Index near, Index far,
                                           Index step) const {
  std::vector<Site> sites;
  double reached = -1;
  for (Index level = 0; level < std::ssize(levels_) && level <= 3 * level_step;
       level += level == 0 ? level_step : step) {
    const std::vector<Neighbor> ring =
        levels_[level]->nearest_beyond(place, reached, level == 0 ? near : far);
    if (ring.empty()) break;
    reached = ring.back().squared_distance;
    for (const Neighbor& one : ring) sites.push_back(one.site);
  }
  std::ranges::sort(sites);
  return sites;
}

Graph link_to_earlier(const SiteIndex& index, std::vector<Site> sites, Index count,
                      std::string_view stage) {
  return link(index, std::move(sites), count, stage, std::bind_front(&SiteIndex::earlier, &index));
}

Graph link_around(const SiteIndex& index, Index count) {
  std::vector<Site> all(index.size());
  std::iota(all.begin(), all.end(), 0);
  return link(index, std::move(all), count, {},
              [&](Site site, Index width, std::vector<Neighbor>& found) {
                index.around(
                    index.place(site), width, [site](Site other) { return other != site; }, found);
              });
}

}  // namespace kriga::vecchia
