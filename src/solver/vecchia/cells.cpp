#include "solver/vecchia/cells.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "kernel/blocks.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/vecchia/geometry.hpp"

namespace kriga::vecchia {
namespace {

/// The variance of f between a cell's centre and its farthest site, over that of its pooled value.
/// Against the dense solver, a half of this or twice as much does as well on maps; more costs
/// accuracy among many inputs, where no site is near the middle of its cell.
constexpr double most_blur = 0.1;
/// However flat f is at one θ, the cells must be able to show that it is not.
constexpr Index fewest_cells = 500;

struct Cell {
  std::span<Site> members;
  Site center = 0;
  Site farthest = 0;
};

/// Of each site's rows together. No row counts for less than the average one, since a stand-in that
/// is vague on one sweep may be firm on the next.
Vector site_precisions(const Grouping& sites, const PerRow& variance) {
  const Eigen::ArrayXd of_rows = variance.segment(0, std::ssize(sites.rows)).inverse();
  const double typical = of_rows.mean();
  Vector precisions = Vector::Zero(sites.size());
  for (Site site = 0; site < sites.size(); ++site) {
    for (Index k = sites.starts[site]; k < sites.starts[site + 1]; ++k) {
      precisions[site] += std::max(of_rows[sites.rows[k]], typical);
    }
  }
  return precisions;
}

class Cutter {
 public:
  Cutter(const Grouping& distinct, const TileProgram& kernel, const PerRow& variance)
      : kernel_(kernel),
        points_(kernel.embed(distinct.x, Role::function)),
        places_(Geometry(kernel, points_).places(points_)),
        priors_(diagonal_of(kernel, points_)),
        precisions_(site_precisions(distinct, variance)) {}

  /// The cells, in their order in `sites`, which is rearranged.
  std::vector<Cell> cut(std::span<Site> sites) const {
    std::vector<Cell> done;
    for (std::vector<Cell> open{{sites}}; !open.empty();) {
      std::vector<std::size_t> halves(open.size());
      const Index block = std::clamp<Index>(std::ssize(open) / 16, 1, tile_capacity);
      parallel_blocks(std::ssize(open), block, [&](Index first, Index count) {
        const std::span<Cell> cells = std::span(open).subspan(first, count);
        for (Cell& cell : cells) find_center(cell);
        const Vector variances = variances_across(cells);
        for (Index k = 0; k < count; ++k) {
          if (!is_fine(cells[k], variances[k])) halves[first + k] = halve(cells[k].members);
        }
      });
      const std::vector<Cell> tried = std::exchange(open, {});
      for (std::size_t k = 0; k < tried.size(); ++k) {
        if (halves[k] == 0) {
          done.push_back(tried[k]);
        } else {
          open.push_back({tried[k].members.first(halves[k])});
          open.push_back({tried[k].members.subspan(halves[k])});
        }
      }
    }
    std::ranges::sort(done, {}, [](const Cell& cell) { return cell.members.data(); });
    return done;
  }

 private:
  bool is_too_many(const Cell& cell) const {
    return std::ssize(cell.members) * fewest_cells > points_.size();
  }

  void find_center(Cell& cell) const {
    if (is_too_many(cell)) return;
    const auto distance_from = [&](const auto& place) {
      return [&](Site site) { return (places_.col(site) - place).squaredNorm(); };
    };
    const Vector middle = places_(Eigen::all, cell.members).rowwise().mean();
    cell.center = std::ranges::min(cell.members, {}, distance_from(middle));
    cell.farthest = std::ranges::max(cell.members, {}, distance_from(places_.col(cell.center)));
  }

  /// Of f at each cell's farthest site less f at its centre.
  Vector variances_across(std::span<const Cell> cells) const {
    const Index count = std::ssize(cells);
    Points ends(2 * count, points_.values().cols());
    Vector priors(count);
    for (Index k = 0; k < count; ++k) {
      ends.values().row(k) = points_.values().row(cells[k].center);
      ends.values().row(count + k) = points_.values().row(cells[k].farthest);
      priors[k] = priors_[cells[k].center] + priors_[cells[k].farthest];
    }
    return priors - 2 * Vector::Map(kernel_.evaluate(paired(ends, 0, count, count)), count);
  }

  bool is_fine(const Cell& cell, double variance) const {
    return cell.members.size() == 1 || (!is_too_many(cell) && cell.center != cell.farthest &&
                                        variance * precisions_(cell.members).sum() < most_blur);
  }

  /// Across the middle of the box's longest side. Returns the size of the first part.
  std::size_t halve(std::span<Site> members) const {
    const auto box = places_(Eigen::all, members);
    const Vector low = box.rowwise().minCoeff();
    Index axis = 0;
    const double side = (box.rowwise().maxCoeff() - low).maxCoeff(&axis);
    const auto is_low = [&](Site site) { return places_(axis, site) - low[axis] < side / 2; };
    const std::size_t high = members.end() - std::partition(members.begin(), members.end(), is_low);
    return high == 0 || high == members.size() ? members.size() / 2 : members.size() - high;
  }

  const TileProgram& kernel_;
  Points points_;
  Matrix places_;
  Vector priors_;
  Vector precisions_;
};

}  // namespace

bool may_join(const Grouping& distinct) { return distinct.size() >= 4 * fewest_cells; }

Grouping join_into_cells(const Grouping& distinct, const TileProgram& kernel,
                         const PerRow& variance) {
  std::vector<Site> sites(distinct.size());
  std::iota(sites.begin(), sites.end(), 0);
  Grouping joined;
  std::vector<Index> centers;
  joined.rows.reserve(distinct.rows.size());
  for (const Cell& cell : Cutter(distinct, kernel, variance).cut(sites)) {
    centers.push_back(cell.center);
    joined.starts.push_back(std::ssize(joined.rows));
    for (const Site site : cell.members) {
      joined.rows.insert(joined.rows.end(), distinct.rows.begin() + distinct.starts[site],
                         distinct.rows.begin() + distinct.starts[site + 1]);
    }
  }
  joined.starts.push_back(std::ssize(joined.rows));
  joined.x = take_rows(distinct.x, centers);
  return joined;
}

}  // namespace kriga::vecchia
