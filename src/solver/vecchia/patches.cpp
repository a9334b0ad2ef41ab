#include "solver/vecchia/patches.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/plan.hpp"
#include "solver/vecchia/shared_kriging.hpp"

namespace kriga::vecchia {
namespace {

/// A patch fades out over this share of its side, on each side of each face.
constexpr double overlap = 0.125;

struct Patch {
  Vector center;
  Vector reach;  ///< Half of each side.
  std::vector<Index> points;
};

/// Of so many shared neighbours. The rest are from coarser samples.
Index near_count(Index shared) { return shared * 7 / 10; }

class Patchwork {
 public:
  /// Finds the patches that these places lie in.
  Patchwork(const SiteIndex& index, Index shared, Matrix places)
      : index_(index), shared_(shared), places_(std::move(places)) {
    // Off centre, or the first cuts would follow any symmetry of the sites.
    const Vector sides = index.highest() - index.lowest();
    const Vector low = index.lowest() - 0.9 * sides;
    const Vector high = index.highest() + 1.07 * sides;
    Patch whole{(low + high) / 2, (high - low) / 2, std::vector<Index>(places_.cols())};
    for (auto place : places_.colwise()) place = place.cwiseMax(low).cwiseMin(high);
    std::iota(whole.points.begin(), whole.points.end(), 0);
    finest_ = 1e-12 * std::max(low.cwiseAbs().maxCoeff(), high.cwiseAbs().maxCoeff());
    patches_ = cut(std::move(whole));
  }

  Index size() const { return std::ssize(patches_); }

  Audience audience(Index position) const {
    const Patch& patch = patches_[position];
    Audience result;
    for (const Index point : patch.points) {
      double weight = 1;
      for (Index axis = 0; axis < places_.rows(); ++axis) {
        const double reach = patch.reach[axis];
        const double inside = reach - std::abs(places_(axis, point) - patch.center[axis]);
        if (reach > finest_) weight *= ramp(inside / (2 * overlap * reach));
      }
      if (weight == 0) continue;
      result.points.push_back(point);
      result.weights.push_back(weight);
    }
    return result;
  }

  std::vector<Site> neighbors(Index position) const {
    const Patch& patch = patches_[position];
    const double* center = patch.center.data();
    const Index near = near_count(shared_);
    // Under a rough kernel the nearest rim hides what lies behind it, and the far rims count.
    const bool in_gap = !index_.holds_more(center, patch.reach.norm(), 0);
    return in_gap ? index_.at_all_scales(center, near, shared_ - near, 1)
                  : index_.at_all_scales(center, near, (shared_ - near) / 3, 3);
  }

 private:
  std::vector<Patch> cut(Patch box) const {
    std::vector<Patch> found;
    if (box.points.empty()) return found;
    Index axis = 0;
    if (box.reach.maxCoeff(&axis) <= 2 * finest_ ||
        !index_.holds_more(box.center.data(), 2 * box.reach.norm(), near_count(shared_))) {
      found.push_back(std::move(box));
      return found;
    }
    std::array<std::vector<Patch>, 2> parts;
    const auto cut_half = [&](Index side) {
      Patch half{box.center, box.reach, {}};
      const double reach = half.reach[axis] /= 2;
      const double center = half.center[axis] += side == 0 ? -reach : reach;
      std::ranges::copy_if(box.points, std::back_inserter(half.points), [&](Index point) {
        return std::abs(places_(axis, point) - center) < (1 + 2 * overlap) * reach;
      });
      parts.at(side) = cut(std::move(half));
    };
    if (box.points.size() > 1000) {
      parallel_for(2, cut_half);
    } else {
      cut_half(0);
      cut_half(1);
    }
    std::ranges::move(parts[1], std::back_inserter(parts[0]));
    return std::move(parts[0]);
  }

  const SiteIndex& index_;
  Index shared_;
  Matrix places_;
  double finest_ = 0;  ///< Rounding blurs what is smaller.
  std::vector<Patch> patches_;
};

}  // namespace

// In d dimensions, four times the sites lie within 4^(1/d) times the distance.
bool suits_patches(const Field& field, Index neighbors) {
  constexpr double most_dimensions = 2.5;
  constexpr Index probes = 31;
  const SiteIndex& index = field.index;
  if (field.geometry.views().cols() > 0 || index.size() < 4 * neighbors) return false;
  const auto squared_reach = [&](Site site, Index count) {
    double farthest = 0;
    for (const Site other : index.nearest(index.place(site), count))
      farthest =
          std::max(farthest, (index.places().col(other) - index.places().col(site)).squaredNorm());
    return farthest;
  };
  std::vector<double> ratios;
  for (Index k = 0; k < probes; ++k) {
    const auto site = static_cast<Site>((2 * k + 1) * index.size() / (2 * probes));
    const double inner = squared_reach(site, neighbors / 2);
    ratios.push_back(inner > 0 ? squared_reach(site, 2 * neighbors) / inner : 1);
  }
  return quantile(ratios, 0.5) > std::pow(4, 2 / most_dimensions);
}

Moments krige_by_patches(const Predictor& predictor, const Rows& rows, bool with_variance) {
  const Field& field = *predictor.field;
  const Patchwork patches(field.index, predictor.shared_neighbors, places_of(field, rows));
  std::vector<Audience> audiences(patches.size());
  parallel_for(patches.size(), [&](Index k) {
    if (patches.size() > 1000)
      report_progress("predicting", static_cast<double>(k) / patches.size());
    audiences[k] = patches.audience(k);
    if (audiences[k].points.empty()) return;
    SharedKriging(predictor, patches.neighbors(k), true).predict(rows, audiences[k], with_variance);
  });
  return blend(predictor, rows, audiences, with_variance);
}

}  // namespace kriga::vecchia
