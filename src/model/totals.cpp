#include "model/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "kriga/error.hpp"
#include "likelihood/matching.hpp"
#include "likelihood/normal_mixture.hpp"
#include "model/law.hpp"
#include "model/pair_sums.hpp"

namespace kriga {
namespace {

using Group = std::vector<Index>;

std::vector<Group> groups_of(const std::vector<Index>& by, Index points) {
  if (points == 0) throw DataError("there are no points to add up");
  if (!by.empty() && std::ssize(by) != points)
    throw DataError(fmt::format("there are {} points, and by has {}", points, by.size()));
  std::map<Index, Group> rows;
  for (Index i = 0; i < points; ++i) rows[by.empty() ? 0 : by[i]].push_back(i);
  std::vector<Group> groups;
  for (auto& entry : rows) groups.push_back(std::move(entry.second));
  return groups;
}

/// Whether y is the exponential of the modelled value, or its negative, with no end but 0.
bool is_exponential(const Response& response) {
  const Range& range = response.range;
  return likelihood_named(response.likelihood).traits.link == Link::log ||
         (response.transform == Transform::log &&
          (response.mirrored ? std::isinf(range.low) && range.high >= 0
                             : std::isinf(range.high) && range.low <= 0));
}

PredictedPoints described(const Scale& scale, const Inputs& x, const Prediction& p) {
  PredictedPoints points{x, p, Vector::Ones(x.rows())};
  for (Index i = 0; i < x.rows() && !scale.is_identity(); ++i) {
    const double reach = std::max(2 * p.scale[i], 1e-6);
    const double rise = scale.inverse(p.location[i] + reach) - scale.inverse(p.location[i] - reach);
    points.slopes[i] = size_at(p, i) * std::max(rise / (2 * reach), 1e-50);
  }
  return points;
}

/// A total as `offset` + `size` · T, where T is like one point.
struct Proxy {
  double offset = 0;
  double size = 0;
};

/// The members' means and variances on the modelled scale.
struct Parts {
  Normal whole;
  Vector means;
  Vector variances;
  double stretch = 0;  ///< Of a variance, from the linear total to that scale.
  double within = 0;   ///< As in `TotalForm`.
};

/// One group's law.
class GroupTotal {
 public:
  GroupTotal(const Scale& scale, const PredictedPoints& points, const Group& rows,
             const PairSums& sums)
      : scale_(scale),
        p_(points.prediction),
        likelihood_(likelihood_named(p_.response.likelihood)),
        rows_(rows),
        sums_(sums),
        slopes_(points.slopes(rows)),
        sizes_(p_.sizes.size() > 0 ? Vector(p_.sizes(rows)) : Vector::Ones(std::ssize(rows))),
        means_(p_.mean(rows)),
        mean_(means_.sum()) {}

  double mean() const { return mean_; }
  double function_variance() const {
    const double ratio = scale_.expected_over_function(sums_.noise);
    return std::max(sums_.between / (ratio * ratio) + p_.sd_f(rows_).squaredNorm(), 0.0);
  }
  double variance() const { return std::max(sums_.between + p_.sd_y(rows_).squaredNorm(), 0.0); }

  /// Sets the law of the total of new observations, as row g of `out`.
  void describe(Index g, double factor, Prediction& out) const {
    Proxy proxy = proxy_for(sums_.observation);
    double shape = p_.shape;
    double of_rate = variance();
    if (likelihood_.traits.link == Link::probit) of_rate = as_trials(proxy);
    if (likelihood_.traits.link == Link::log) of_rate = as_events(proxy, shape);
    Parts parts = parts_for(proxy, of_rate, 0, sums_.observation);
    if (likelihood_.counts()) {
      parts.whole.variance = std::max(parts.whole.variance, 1e-12);
      out.sizes[g] = proxy.size;
    }
    if (p_.noises.size() > 0) {
      shape = lighter_tails();
      out.noises.row(g) =
          slopes_.cwiseAbs2().transpose() * p_.noises(rows_, Eigen::all) *
          (parts.stretch * likelihood_.spread(p_.shape) / likelihood_.spread(shape));
    }
    const auto count = static_cast<double>(rows_.size());
    // Blom's rule for the greatest of so many, in their sds about their own mean.
    const double greatest = normal_quantile((count - 0.375) / (count + 0.25)) *
                            std::sqrt(count / std::max(count - 1, 1.0));
    out.sums.row(g) =
        TotalForm{factor * proxy.offset, factor * (likelihood_.counts() ? 1 : proxy.size), shape,
                  parts.within, greatest * std::sqrt(parts.within)}
            .row();
    out.location[g] = parts.whole.mean;
    out.scale[g] = std::sqrt(parts.whole.variance);
    out.locations.row(g) = parts.means;
    out.scales.row(g) = parts.variances.cwiseSqrt();
  }

  /// The quantiles of the total's expected value, so many sds either side.
  Range bounds(double reach) const {
    const Proxy proxy = proxy_for(sums_.function);
    const double noise = scale_.is_plain() ? 0 : sums_.noise;
    const double ratio = scale_.expected_over_function(sums_.noise);
    const Parts parts =
        parts_for(proxy, ratio * ratio * function_variance(), noise, sums_.function);
    NormalMixture mixture(p_.weights);
    for (Index k = 0; k < mixture.size(); ++k)
      mixture.set(k, parts.means[k], std::sqrt(parts.variances[k]));
    const auto bound = [&](double score) {
      const double start = parts.whole.mean + score * std::sqrt(parts.whole.variance);
      return proxy.offset +
             proxy.size * scale_.expected(mixture.quantile(score, start), parts.within);
    };
    return {bound(-reach), bound(reach)};
  }

 private:
  // Points near an end of y's values, or well known, add little doubt. T stands for the others, and
  // is as skewed as the total is to first order.
  Proxy proxy_for(const PairSums::Spread& spread) const {
    const double size = sizes_.sum();
    double share = 1;
    double unit_mean = mean_ / size;
    if (is_exponential(p_.response)) {
      share = spread.variance * spread.variance / (sums_.magnitude * spread.skew);
    } else if (likelihood_.traits.link == Link::probit) {
      const Eigen::ArrayXd place = means_.array() / sizes_.array();
      const Eigen::ArrayXd doubt = sizes_.array() * place * (1 - place);
      unit_mean = (doubt * place).sum() / doubt.sum();
      share = doubt.sum() / (size * unit_mean * (1 - unit_mean));
    }
    if (!(share > 0 && share < 1 - 1e-9)) return {0, size};
    return {mean_ - share * size * unit_mean, share * size};
  }

  // Each of the next two makes the proxy a count's, and returns the variance that its expected
  // value must have for the count to have the total's.
  double as_trials(Proxy& proxy) const {
    const double trials = std::max(std::round(proxy.size), 1.0);
    const double offset = mean_ - trials * (mean_ - proxy.offset) / proxy.size;
    const double most = std::min(sizes_.sum() - trials, std::floor(mean_));
    proxy = {std::max(std::min(std::max(std::round(offset), std::ceil(mean_ - trials)), most), 0.0),
             trials};
    if (trials == 1) return function_variance();
    const double chance = likelihood_.count_variance({mean_ - proxy.offset, 0}, trials, 0);
    return std::max(variance() - chance, 0.0) * trials / (trials - 1);
  }

  // A count's variance is μ + κμ² given μ, and each point is overdispersed on its own.
  double as_events(Proxy& proxy, double& shape) const {
    proxy.offset = std::floor(proxy.offset);
    const double mean = mean_ - proxy.offset;
    proxy.size = mean > 0 ? sizes_.sum() * mean / mean_ : sizes_.sum();
    const double kappa = likelihood_.count_variance({0, 1}, 1, shape);
    const double excess =
        kappa / (1 + kappa) * (p_.sd_y(rows_).squaredNorm() + means_.squaredNorm() - mean_);
    const double of_rate = std::max(variance() - mean - excess, 0.0);
    if (excess > 0)
      shape = std::min((mean * mean + of_rate) / excess, likelihood_.traits.most_shape);
    return of_rate;
  }

  // Of a sum of m of Student's t, the share of the variance that lies in the far tails falls as
  // m^(1 − ν/2), or as 1/m; and of one t it is about 2/ν.
  double lighter_tails() const {
    const Eigen::ArrayXd each = slopes_.array().square() * p_.noises(rows_, 0).array();
    const double count = each.sum() > 0 ? 1 / (each / each.sum()).square().sum() : 1;
    return std::min(p_.shape * std::pow(count, std::min(p_.shape / 2 - 1, 1.0)),
                    std::max(likelihood_.traits.most_shape, p_.shape));
  }

  /// The variance of the points about the group's value, which has this one.
  double scatter_about(double variance) const {
    const Vector shares = slopes_ / slopes_.sum();
    const Eigen::ArrayXd apart = p_.location(rows_).array() - shares.dot(p_.location(rows_));
    const double whole = shares.dot((p_.scale(rows_).array().square() + apart.square()).matrix());
    return whole - variance > 1e-9 * whole ? whole - variance : 0;
  }

  // The members lie about their mean as they do for the linear total. `noise` is the scatter where
  // the points have none of their own.
  Parts parts_for(const Proxy& proxy, double variance, double noise,
                  const PairSums::Spread& spread) const {
    const Vector apart =
        (p_.locations(rows_, Eigen::all).colwise() - p_.location(rows_)).transpose() * slopes_;
    const Vector own = spread.by_member.cwiseMax(0);
    const double linear = p_.weights.dot(own + apart.cwiseAbs2());
    const Normal start{p_.location(rows_).mean(), linear > 0 ? linear / std::pow(slopes_.sum(), 2)
                                                             : p_.scale(rows_).cwiseAbs2().mean()};
    if (!scale_.is_identity() && !likelihood_.counts() && !is_exponential(p_.response))
      noise = scatter_about(start.variance);
    const Normal whole = matching_normal(
        scale_, {(mean_ - proxy.offset) / proxy.size, variance / (proxy.size * proxy.size)}, noise,
        start);
    const double stretch = linear > 0 ? whole.variance / linear : 0;
    return {whole, whole.mean + std::sqrt(stretch) * apart.array(),
            linear > 0 ? Vector(stretch * own) : Vector::Constant(own.size(), whole.variance),
            stretch, noise};
  }

  const Scale& scale_;
  const Prediction& p_;
  const Likelihood& likelihood_;
  const Group& rows_;
  const PairSums& sums_;
  Vector slopes_;
  Vector sizes_;
  Vector means_;
  double mean_;
};

/// Fills in the numbers of `out`. A group with a point that has no prediction keeps its NaN.
void add_numbers(const Model& model, const Inputs& x, const Prediction& p,
                 std::vector<Group> groups, const PredictOptions& options, const Vector& factors,
                 Prediction& out) {
  const Index count = std::ssize(groups);
  out.logarithmic = p.logarithmic;
  out.weights = p.weights;
  out.shape = p.shape;
  out.locations = out.scales = out.mean.replicate(1, p.weights.size());
  out.sums = out.mean.replicate(1, TotalForm::Row::SizeAtCompileTime);
  if (p.noises.size() > 0) out.noises = out.scales;
  if (likelihood_named(p.response.likelihood).counts()) out.sizes = out.mean;

  const auto is_lost = [&](const Group& rows) { return p.location(rows).hasNaN(); };
  std::vector<Index> positions;
  for (Index g = 0; g < count; ++g) {
    if (!is_lost(groups[g])) positions.push_back(g);
  }
  std::erase_if(groups, is_lost);
  const PredictedPoints points = described(model.scale(), x, p);
  const std::vector<PairSums> sums = pair_sums(model, points, groups);
  const double reach = -normal_quantile((1 - options.level) / 2);
  const bool of_function = options.interval == IntervalOf::function;
  parallel_for(std::ssize(groups), [&](Index k) {
    const GroupTotal total(model.scale(), points, groups[k], sums[k]);
    const Index g = positions[k];
    total.describe(g, factors[g], out);
    out.mean[g] = factors[g] * total.mean();
    out.sd_f[g] = factors[g] * std::sqrt(total.function_variance());
    out.sd_y[g] = factors[g] * std::sqrt(total.variance());
    if (!of_function) return;
    const Range bounds = total.bounds(reach);
    out.lower[g] = factors[g] * bounds.low;
    out.upper[g] = factors[g] * bounds.high;
  });
  for_each_law(out, [&](Index g, const Law& law) {
    out.median[g] = law.quantile(0);
    if (of_function) return;
    out.lower[g] = law.quantile(-reach);
    out.upper[g] = law.quantile(reach);
  });
}

}  // namespace

Range ends_of(const Scale& scale) {
  constexpr double far = 1e300;
  const auto end = [&](double z) {
    const double y = scale.inverse(z);
    return y == scale.inverse(z / 2) ? y : std::copysign(Range().high, z);
  };
  return {end(-far), end(far)};
}

Prediction predict_groups(const Model& model, const Inputs& x, const std::vector<Index>& by,
                          const PredictOptions& options, Summary summary) {
  std::vector<Group> groups = groups_of(by, x.rows());
  // The points' own intervals are not needed, so they are those that cost least.
  if (options.mean_only) throw UsageError("mean_only is for points, not averages or totals");
  PredictOptions of_points = options;
  of_points.interval =
      model.specification().likelihood().counts() ? IntervalOf::function : IntervalOf::observation;
  const Prediction p = model.predict(x, of_points);
  const Index count = std::ssize(groups);
  Prediction out;
  out.response = p.response;
  out.mean = out.median = out.sd_f = out.sd_y = out.lower = out.upper = out.location = out.scale =
      Vector::Constant(count, std::numeric_limits<double>::quiet_NaN());
  out.outside.resize(count);
  out.probability.resize(p.probability.size() > 0 ? count : 0, p.probability.cols());
  Vector factors(count);
  for (Index g = 0; g < count; ++g) {
    const Group& rows = groups[g];
    factors[g] = summary == Summary::total ? 1 : 1 / static_cast<double>(rows.size());
    out.outside[g] = 2 * Index{p.outside(rows).sum()} >= std::ssize(rows) ? 1 : 0;
    if (out.probability.size() > 0)
      out.probability.row(g) = factors[g] * p.probability(rows, Eigen::all).colwise().sum();
  }
  add_labels(out);
  if (model.classes().empty()) add_numbers(model, x, p, std::move(groups), options, factors, out);
  return out;
}

}  // namespace kriga
