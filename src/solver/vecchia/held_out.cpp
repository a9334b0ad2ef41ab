#include "solver/vecchia/held_out.hpp"

#include "solver/least_squares.hpp"

namespace kriga::vecchia {
namespace {

/// Marks for a row, beside the number of its block.
constexpr Index kept = -1;
constexpr Index alone = -2;

/// At the trend of all rows.
Miss miss_of(const Trend& trend, const Vector& surprise, double variance) {
  return {surprise.dot(trend.fit.contrast),
          variance + trend.doubt(surprise.head(surprise.size() - 1)).squaredNorm()};
}

class HeldOut {
 public:
  HeldOut(const Predictor& predictor, const Folds& folds)
      : predictor_(predictor),
        field_(*predictor.field),
        sites_(*field_.sites),
        marks_(sites_.rows.size(), kept),
        result_(std::ssize(marks_)) {
    for (Index k = 0; k < std::ssize(folds); ++k) {
      for (const Index row : folds[k]) marks_[row] = folds[k].size() == 1 ? alone : k;
    }
  }

  std::optional<Moments> predict() && {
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
    in_kriging_blocks(std::ssize(wanted), predictor_.neighbors, "cross-validating",
                      [&](Index first, Index count) {
                        Kriging kriging = predictor_.kriging();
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
    return field_.covariance.row_variance(sites_, site, entry);
  }

  void predict_in_block(Site site, Kriging& kriging) {
    const Index block = first_mark(site);
    kriging.gather(field_.index.place(site),
                   [&](Site other) { return first_mark(other) != block; });
    const Pool& pool = kriging.predict(site);
    for (Index entry = sites_.starts[site]; entry < sites_.starts[site + 1]; ++entry) {
      record(site, entry, kriging, pool);
    }
  }

  void predict_one_by_one(Site site, Kriging& kriging) {
    Pool others = predict_without(field_, site, kriging);
    const auto use = [&](Index entry, const Pool& pool) {
      if (marks_[sites_.rows[entry]] == alone) record(site, entry, kriging, pool);
    };
    RowsLeftOut().visit(sites_, field_.covariance, site, others, use,
                        kriging.with_features(Vector()));
  }

  void record(Site site, Index entry, const Kriging& kriging, const Pool& pool) {
    const Index row = sites_.rows[entry];
    const Miss miss = (marks_[row] == alone ? miss_alone : miss_of)(
        *predictor_.trend, kriging.with_features(sites_.values.col(entry)) - pool.values,
        pool.variance + variance_of(site, entry));
    if (marks_[row] == alone && !miss.refitted && std::ssize(marks_) < sites_.values.rows()) {
      refuse_undetermined_fold();
    }
    result_.mean[row] = (*sites_.y)[row] - miss.residual;
    result_.variance[row] = miss.variance;
  }

  const Predictor& predictor_;
  const Field& field_;
  const Sites& sites_;
  std::vector<Index> marks_;
  Moments result_;
};

}  // namespace

const Pool& predict_without(const Field& field, Site site, Kriging& kriging) {
  kriging.gather(field.index.place(site), [site](Site other) { return other != site; });
  return kriging.predict(site);
}

Miss miss_alone(const Trend& trend, const Vector& surprise, double variance) {
  const Miss with_row = miss_of(trend, surprise, variance);
  const double kept_share = 2 - with_row.variance / variance;  // 1 − ρ
  // With few neighbours the two estimates of the trend's precision may disagree, and ρ pass 1.
  if (!(kept_share > 1e-12)) return with_row;
  return {with_row.residual / kept_share, variance / kept_share, true};
}

std::optional<Moments> predict_held_out(const Predictor& predictor, const Folds& folds) {
  const Field& field = *predictor.field;
  // The knots' weights would carry a block's own values back to it.
  const bool is_local =
      predictor.trend->split.knots.size() == 0 && predictor.neighbors < field.index.size();
  const auto is_small = [&](const std::vector<Index>& fold) {
    return fold.size() == 1 || (is_local && 20 * fold.size() <= field.sites->rows.size());
  };
  if (!std::ranges::all_of(folds, is_small)) return std::nullopt;
  return HeldOut(predictor, folds).predict();
}

}  // namespace kriga::vecchia
