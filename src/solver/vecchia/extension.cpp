#include "solver/vecchia/extension.hpp"

#include <cmath>

#include "numeric/statistics.hpp"
#include "solver/growth.hpp"
#include "solver/vecchia/recall.hpp"

namespace kriga::vecchia {
namespace {

/// Adds equations, one a column, that were divided by the roots of these variances. Returns what
/// the log likelihood gains, with the first so many coefficients integrated out.
double absorb(MeanFit& fit, const Matrix& z, const Vector& variances, Index knots) {
  const Index size = fit.factor.rows();
  const Vector misses = inner_product(z, fit.contrast);
  double loss = misses.squaredNorm() + (variances.array().log() + log_two_pi).sum();
  if (size == 0) return -loss / 2;
  const Matrix before = fit.factor.triangularView<Eigen::Lower>();
  syrk(1, before, Op::plain, 0, fit.factor);
  syrk(1, z.topRows(size), Op::plain, 1, fit.factor);
  if (!potrf(fit.factor)) refuse_singular();
  Vector step = product(z.topRows(size), misses);
  trsm(Side::left, fit.factor, Op::plain, step);
  loss -= step.squaredNorm();
  trsm(Side::left, fit.factor, Op::transposed, step);
  fit.contrast.head(size) -= step;
  return -loss / 2 -
         fit.factor.diagonal().cwiseQuotient(before.diagonal()).head(knots).array().log().sum();
}

struct Arrival {
  Index entry = 0;  ///< In the sites' `rows`.
  Site site = 0;
  bool repeats = false;  ///< Its site had rows already.
};

/// Nothing if two are at one site.
std::optional<std::vector<Arrival>> arrivals_at(const Sites& sites, Index old_rows) {
  std::vector<Arrival> arrivals(sites.rows.size() - old_rows);
  for (Site site = 0; site < sites.size(); ++site) {
    const Index last = sites.starts[site + 1] - 1;
    if (sites.rows[last] < old_rows) continue;
    const bool repeats = last > sites.starts[site];
    if (repeats && sites.rows[last - 1] >= old_rows) return std::nullopt;
    arrivals[sites.rows[last] - old_rows] = {last, site, repeats};
  }
  return arrivals;
}

/// `trend`, which is of the new field, once it has taken them in. A row at an old site is predicted
/// from the old field, and one at a new site from all sites that came before it.
Trend with_arrivals(Trend trend, const Field& old, const Field& field,
                    const std::vector<Arrival>& arrivals, Index links) {
  const Sites& sites = *field.sites;
  const Index count = std::ssize(arrivals);
  const Vector shift = sites.rough_coefficients - old.sites->rough_coefficients;
  Matrix z(trend.fit.contrast.size(), count);
  Vector variances(count);
  in_kriging_blocks(count, links, "conditioning", [&](Index first, Index size) {
    for (Index k = first; k < first + size; ++k) {
      const Arrival& one = arrivals[k];
      const Index row = sites.rows[one.entry];
      Kriging kriging(one.repeats ? old : field, trend.split, links);
      const Admit is_earlier = [&](Site other) { return sites.rows[sites.starts[other]] < row; };
      kriging.gather((one.repeats ? old : field)
                         .index.nearest(field.index.place(one.site), links,
                                        one.repeats ? nullptr : is_earlier));
      const Points& points = field.covariance.points;
      Pool pool = kriging.predict(
          points, one.site,
          trend.split.knots.features(field.covariance.kernel, {points, one.site, 1}).col(0));
      if (one.repeats) {
        pool.values[z.rows() - 1] -=
            shift.dot(pool.values.tail(shift.size() + 1).head(shift.size()));
      }
      variances[k] = pool.variance + field.covariance.row_variance(sites, one.site, one.entry);
      z.col(k) = (kriging.with_features(sites.values.col(one.entry)) - pool.values) /
                 std::sqrt(variances[k]);
    }
  });
  trend.log_likelihood += absorb(trend.fit, z, variances, trend.split.knots.size());
  return trend;
}

}  // namespace

std::optional<Predictor> extended(const Predictor& predictor, const Effort& effort,
                                  const Process& grown, const Measurements& measurements) {
  const Field& old = *predictor.field;
  const Rows& rows = *old.sites->data;
  const Index known = rows.size();
  // A row that says the same again with no noise would have no density.
  if (predictor.correction || !is_small_growth(known, grown.rows->size()) ||
      measurements.variance.segment(known, grown.rows->size() - known).minCoeff() <= 0 ||
      grown.rows->basis.cols() != rows.basis.cols() ||
      grown.rows->basis.topRows(known) != rows.basis ||
      measurements.values->head(known) != *old.sites->y) {
    return std::nullopt;
  }
  const Memo memo = memo_of(predictor);
  if (effort.knots > 0 && !memo.contains("trend_factor")) return std::nullopt;
  auto sites = std::make_shared<const Sites>(
      Grouping(*grown.program, grown.rows->x, old.sites->rows), grown.rows, measurements.values);
  const std::optional<std::vector<Arrival>> arrivals = arrivals_at(*sites, known);
  if (!arrivals) return std::nullopt;
  Covariance covariance(*sites, old.covariance.kernel, measurements, old.covariance.jitter, {});
  return recall_predictor(
      memo, std::move(sites), std::move(covariance), effort, [&](Trend trend, const Field& field) {
        return with_arrivals(std::move(trend), old, field, *arrivals, effort.likelihood_neighbors);
      });
}

}  // namespace kriga::vecchia
