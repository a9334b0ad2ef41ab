#include "solver/vecchia/held_out.hpp"

#include "solver/least_squares.hpp"

namespace kriga::vecchia {
namespace {

/// Marks for a row, beside the number of its block.
constexpr Index kept = -1;
constexpr Index alone = -2;

class HeldOut {
 public:
  HeldOut(const Field& field, const Folds& folds)
      : field_(field),
        sites_(*field.sites),
        marks_(sites_.rows.size(), kept),
        result_(std::ssize(marks_)) {
    for (Index k = 0; k < std::ssize(folds); ++k) {
      for (const Index row : folds[k]) marks_[row] = folds[k].size() == 1 ? alone : k;
    }
  }

  std::optional<Moments> predict(Index neighbors) && {
    std::vector<Site> wanted;
    for (Site site = 0; site < sites_.size(); ++site) {
      bool any = false;
      for (Index entry = sites_.starts[site]; entry < sites_.starts[site + 1]; ++entry) {
        const Index mark = marks_[sites_.rows[entry]];
        if (mark != first_mark(site) && std::max(mark, first_mark(site)) >= 0) return std::nullopt;
        any = any || mark != kept;
      }
      if (any) wanted.push_back(site);
    }
    in_kriging_blocks(std::ssize(wanted), neighbors, "cross-validating",
                      [&](Index first, Index count) {
                        Kriging kriging(field_, neighbors);
                        for (const Site site : std::span(wanted).subspan(first, count)) {
                          first_mark(site) >= 0 ? predict_in_block(site, kriging)
                                                : predict_one_by_one(site, kriging);
                        }
                      });
    return std::move(result_);
  }

 private:
  Index first_mark(Site site) const { return marks_[sites_.rows[sites_.starts[site]]]; }
  double variance_of(Site site, Index entry) const {
    return field_.covariance.own_variance[site] + sites_.error_variance(entry);
  }

  void predict_in_block(Site site, Kriging& kriging) {
    const Index block = first_mark(site);
    kriging.gather(field_.index.place(site),
                   [&](Site other) { return first_mark(other) != block; });
    const Pool& pool = kriging.predict(field_.covariance.points, site);
    for (Index entry = sites_.starts[site]; entry < sites_.starts[site + 1]; ++entry) {
      record(site, entry, pool);
    }
  }

  /// Each row from the other sites and the rows before it, and from the rows after it.
  void predict_one_by_one(Site site, Kriging& kriging) {
    const Index first = sites_.starts[site];
    const Index last = sites_.starts[site + 1] - 1;
    std::vector<Pool> before{predict_without(field_, site, kriging)};
    for (Index entry = first; entry < last; ++entry) {
      before.push_back(before.back());
      before.back().absorb(sites_.values.col(entry), variance_of(site, entry));
    }
    Pool after{sites_.values.col(last), variance_of(site, last)};
    for (Index entry = last; entry >= first; --entry) {
      Pool& others = before[entry - first];
      if (entry < last) {
        others.absorb(after.values, after.variance);
        after.absorb(sites_.values.col(entry), variance_of(site, entry));
      }
      if (marks_[sites_.rows[entry]] == alone) record(site, entry, others);
    }
  }

  void record(Site site, Index entry, const Pool& pool) {
    const Index row = sites_.rows[entry];
    const Vector surprise = sites_.values.col(entry) - pool.values;
    const double doubt = field_.doubt(surprise.head(surprise.size() - 1)).squaredNorm();
    const double variance = pool.variance + variance_of(site, entry);
    double residual = surprise.dot(field_.mean.contrast);
    result_.variance[row] = variance + doubt;
    // With few neighbours the two estimates of β's precision may disagree, and ρ pass 1.
    if (marks_[row] == alone && doubt < (1 - 1e-12) * variance) {
      residual /= 1 - doubt / variance;
      result_.variance[row] = variance / (1 - doubt / variance);
    } else if (marks_[row] == alone && std::ssize(marks_) < surprise.size()) {
      refuse_undetermined_fold();
    }
    result_.mean[row] = sites_.data->y[row] - residual;
  }

  const Field& field_;
  const Sites& sites_;
  std::vector<Index> marks_;
  Moments result_;
};

}  // namespace

const Pool& predict_without(const Field& field, Site site, Kriging& kriging) {
  kriging.gather(field.index.place(site), [site](Site other) { return other != site; });
  return kriging.predict(field.covariance.points, site);
}

std::optional<Moments> predict_held_out(const Field& field, Index neighbors, const Folds& folds) {
  const auto is_small = [&](const std::vector<Index>& fold) {
    return fold.size() == 1 ||
           (20 * fold.size() <= field.sites->rows.size() && neighbors < field.index.size());
  };
  if (!std::ranges::all_of(folds, is_small)) return std::nullopt;
  return HeldOut(field, folds).predict(neighbors);
}

}  // namespace kriga::vecchia
