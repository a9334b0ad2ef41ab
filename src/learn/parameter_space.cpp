#include "learn/parameter_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/inputs.hpp"
#include "data/names.hpp"
#include "kernel/blocks.hpp"
#include "kernel/ellipse.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

using Size = Keyword::Size;

bool is_local_length(const Keyword& keyword) {
  return keyword.role == Keyword::Role::length && keyword.size == Size::neighborhood;
}

/// For each leaf, how many earlier summands vary at a distance on one of its columns. Equal terms
/// that start equal would stay so; these start at ever shorter lengths.
std::vector<int> ranks_among_peers(const Program& program) {
  std::vector<int> ranks(program.leaves.size());
  std::map<Index, int> users;
  for (const Summand& summand : program.summands()) {
    const std::vector<Index> leaves = program.leaves_under(summand.node);
    const auto is_cycle = [&](Index leaf) { return program.leaves[leaf].family->is_periodic; };
    if (std::ranges::any_of(leaves, is_cycle)) continue;
    for (const Index index : leaves) {
      const Leaf& leaf = program.leaves[index];
      if (!leaf.family->is_local) continue;
      for (const Axis& axis : leaf.axes)
        ranks[index] = std::max(ranks[index], users[axis.column]++);
    }
  }
  return ranks;
}

}  // namespace

ParameterSpace::ParameterSpace(std::shared_ptr<const Program> program, const Scales& scales,
                               Matrix sample, const SpaceSettings& settings)
    : program_(std::move(program)),
      columns_(scales.columns),
      signal_(scales.signal),
      variation_(scales.variation),
      sample_(std::move(sample)),
      noise_(settings.noise),
      likelihood_(settings.likelihood),
      shape_(settings.shape.value_or(likelihood_->traits.usual_shape)),
      freedom_(find_freedom(*program_, !settings.noise, settings.mean_has_constant)) {
  if (likelihood_->traits.shape != nullptr) freedom_.learned.push_back(!settings.shape);
  for (Index p = 0; p < std::ssize(freedom_.learned); ++p) {
    if (freedom_.learned[p]) positions_.push_back(p);
  }
  held_ = starting_values({});
  const Vector natural = starting_values({.trust_formula = false});
  const Vector coarse = starting_values({.trust_formula = false, .across_clusters = true});
  lower_ = upper_ = low_center_ = high_center_ = precision_ = Vector::Zero(size());
  for (Index entry = 0; entry < size(); ++entry) set_prior(entry, natural, coarse);
  // A wave that only the slopes show is at least about as high as they say. The likelihood alone
  // would shrink it to a ripple at each row.
  if (likelihood_ == &sloped_likelihood() && variation_ > 2 * spread(scales.residual)) {
    for (Index entry = 0; entry < size(); ++entry) {
      const Index p = positions_[entry];
      if (keyword_at(p).size == Size::signal)
        lower_[entry] = std::min(std::log(natural[p]), std::log(held_[p]));
    }
  }
  if (settings.series_change > 0 && program_->has(&Family::is_anchored)) {
    adopt_beliefs(settings.series_change);
  }
  for (Index entry = 0; entry < size() && settings.pools_lengths; ++entry) {
    const Index p = positions_[entry];
    if (is_local_length(keyword_at(p))) pools_[program_->parameters[p].leaf].push_back(entry);
  }

  for (const auto& [name, range] : settings.bounds) {
    const auto position =
        static_cast<Index>(choose("parameter", name, parameter_names(*program_, *likelihood_)));
    const Keyword& keyword = keyword_at(position);
    const bool positive = range.first >= 0 && range.second > 0;
    if (!(range.first <= range.second && (positive || keyword.is_signed()))) {
      throw UsageError(fmt::format("the bounds of {} must be {}in order", name,
                                   keyword.is_signed() ? "" : "positive and "));
    }
    const Index entry = std::ranges::find(positions_, position) - positions_.begin();
    if (entry == size()) continue;
    const auto transformed = [&](double value) {
      const double odds =
          is_correlation(position) ? value / std::max(1 - value, 1e-15) : keyword.to_theta(value);
      return std::clamp(std::log(odds), -300.0, 300.0);
    };
    lower_[entry] = transformed(range.first);
    upper_[entry] = transformed(range.second);
  }
}

const Keyword& ParameterSpace::keyword_at(Index position) const {
  const Index noise = noise_position(*program_);
  if (position < noise) return *program_->parameters[position].keyword;
  return position == noise ? noise_keyword : *likelihood_->traits.shape;
}

bool ParameterSpace::is_correlation(Index position) const {
  return keyword_at(position).is_fraction();
}

ColumnScale ParameterSpace::scale_of(const Parameter& parameter) const {
  const Leaf& leaf = program_->leaves[parameter.leaf];
  ColumnScale total{0, 0, 0, 0};
  for (const Index a : parameter.axes) {
    const Axis& axis = leaf.axes[a];
    const auto scale_along = [&](Index own) -> ColumnScale {
      const Axis& of = leaf.axes[own];
      const auto [spread, local, spacing, range] =
          of.warp ? measure_column(of.warp.apply(sample_.col(of.column), of.name))
                  : columns_[of.column];
      const double unit = own < turned_by(std::ssize(leaf.angles)) ? units_of(leaf)[own] : 1;
      return {spread / unit, local / unit, spacing / unit, range / unit};
    };
    ColumnScale scale = scale_along(a);
    if (a < 2 && !leaf.angles.empty()) {  // Turned, it may point along either column.
      const ColumnScale other = scale_along(1 - a);
      scale = {std::sqrt(scale.spread * other.spread), std::sqrt(scale.local * other.local),
               std::min(scale.spacing, other.spacing), std::max(scale.range, other.range)};
    }
    if (axis.longitude >= 0) {
      const Points points(*program_, Vector::Ones(program_->parameter_count()), sample_,
                          Role::function);
      const Matrix places = points.values().middleCols(leaf.first + axis.first, 3);
      const double size = std::sqrt((places.rowwise() - places.colwise().mean()).squaredNorm() /
                                    static_cast<double>(places.rows()));
      const double km = std::max(size, 1e-6);
      scale = {km, km * scale.local / scale.spread, km * 1e-3, 4 * km};
    }
    total = {std::hypot(total.spread, scale.spread), std::hypot(total.local, scale.local),
             std::hypot(total.spacing, scale.spacing), std::hypot(total.range, scale.range)};
  }
  // Distances grow as the root of the dimension.
  const double factor = parameter.keyword->role == Keyword::Role::length
                            ? std::sqrt(static_cast<double>(leaf.axes.size()) /
                                        static_cast<double>(parameter.axes.size()))
                            : 1;
  return {total.spread * factor, total.local * factor, total.spacing, total.range};
}

Vector ParameterSpace::starting_values(const Start& start) const {
  const Index count = program_->parameter_count();
  const std::vector<int> ranks = ranks_among_peers(*program_);
  const double noise = noise_.value_or(variation_ * std::exp(start.log_noise));
  Vector theta =
      theta_of(*program_, freedom_.vanishes[noise_position(*program_)] ? 0 : noise, shape_);
  std::vector<bool> open(count);
  for (Index p = 0; p < count; ++p) {
    const Parameter& parameter = program_->parameters[p];
    const Keyword& keyword = *parameter.keyword;
    const bool is_period = keyword.role == Keyword::Role::period;
    if (parameter.given &&
        (start.trust_formula || is_period || parameter.entry >= 0 || !freedom_.learned[p]))
      continue;
    open[p] = !freedom_.vanishes[p];
    if (keyword.role == Keyword::Role::angle) {  // Starts of other lengths also face other ways.
      theta[p] *= std::exp(-start.log_length / 3);
    } else if (parameter.axes.empty()) {
      theta[p] = open[p] ? keyword.usual_value() : 0;
    } else if (is_local_length(keyword)) {
      const ColumnScale scale = scale_of(parameter);
      theta[p] = (start.across_clusters ? scale.spread : scale.local) *
                 std::exp(start.log_length - 1.5 * ranks[parameter.leaf]);
    } else {
      theta[p] = keyword.size == Size::neighborhood ? scale_of(parameter).local
                 : keyword.size == Size::spread     ? scale_of(parameter).spread
                                                    : std::exp(start.log_length / 3);
    }
  }
  size_terms(program_->root(), signal_ * signal_, open, theta);
  for (Index p = 0; p < count; ++p) {
    const Parameter& parameter = program_->parameters[p];
    if (!open[p] || !freedom_.learned[p]) continue;
    if (parameter.keyword->size == Size::signal) theta[p] *= std::exp(-1.0 * ranks[parameter.leaf]);
    if (parameter.keyword->size == Size::noise)
      theta[p] *= variation_ / signal_ * std::exp(start.log_noise);
  }
  for (const Belief& belief : beliefs_) {
    if (belief.position >= count || open[belief.position])
      theta[belief.position] = std::exp(belief.center);
  }
  return theta;
}

/// Sets the open sds under a node so that each of its summands has this variance on average.
void ParameterSpace::size_terms(Index index, double variance, const std::vector<bool>& open,
                                Vector& theta) const {
  const Node& node = program_->nodes[index];
  const auto variance_of = [&](Index part) {
    const TileProgram kernel(program_, theta);
    const double mean = diagonal_of(kernel, kernel.embed(sample_, Role::observation), part).mean();
    return mean > 0 && std::isfinite(mean) ? mean : 1;
  };
  if (node.leaf >= 0) {
    const Leaf& leaf = program_->leaves[node.leaf];
    const bool grows = leaf.family->profile.metric == Metric::product || leaf.family->is_anchored;
    const double at_unit_sd = open[leaf.sd] && grows ? variance_of(index) : 1;
    if (open[leaf.sd]) theta[leaf.sd] = std::sqrt(variance / at_unit_sd);
    return;
  }
  const Index carrier = freedom_.carrier[index];
  const bool is_sum = node.kind == Expression::Kind::sum;
  for (const Index child : node.children) {
    if (!is_sum && child == carrier) continue;
    size_terms(child, is_sum ? variance : 1, open, theta);
    if (!is_sum) variance /= variance_of(child);
  }
  if (!is_sum && carrier >= 0) size_terms(carrier, variance, open, theta);
}

void ParameterSpace::set_prior(Index entry, const Vector& natural, const Vector& coarse) {
  const Index p = positions_[entry];
  const Keyword& keyword = keyword_at(p);
  const Parameter* parameter = p < program_->parameter_count() ? &program_->parameters[p] : nullptr;
  const double center =
      keyword.is_fraction() || keyword.role == Keyword::Role::of_labels ? 0 : std::log(natural[p]);
  if (keyword.role == Keyword::Role::period) {
    const ColumnScale scale = scale_of(*parameter);
    lower_[entry] = std::log(scale.spacing / 10);
    upper_[entry] = std::log(scale.range * 100);
  } else if (keyword.role == Keyword::Role::angle) {
    lower_[entry] = low_center_[entry] = -keyword.prior.below * std::numbers::ln10;
    upper_[entry] = high_center_[entry] = keyword.prior.above * std::numbers::ln10;
  } else if (is_local_length(keyword)) {
    low_center_[entry] = center + 0.5;
    high_center_[entry] = std::max(std::log(coarse[p]), center) + 0.5;
    lower_[entry] = std::min(std::log(scale_of(*parameter).spacing), center) - 5;
    upper_[entry] = high_center_[entry] + 12;
  } else if (p > noise_position(*program_)) {
    low_center_[entry] = high_center_[entry] = center;
    lower_[entry] = std::log(likelihood_->traits.least_shape);
    upper_[entry] = std::log(likelihood_->traits.most_shape);
  } else {
    low_center_[entry] = high_center_[entry] = center;
    lower_[entry] = center - keyword.prior.below * std::numbers::ln10;
    upper_[entry] = center + keyword.prior.above * std::numbers::ln10;
  }
  precision_[entry] = 1 / (keyword.prior.sd * keyword.prior.sd);
  // A value that the user starts from is never out of bounds.
  if (parameter != nullptr && parameter->given.value_or(0) > 0 && !is_correlation(p)) {
    lower_[entry] = std::min(lower_[entry], std::log(held_[p]));
    upper_[entry] = std::max(upper_[entry], std::log(held_[p]));
  }
}

void ParameterSpace::adopt_beliefs(double change) {
  const Index time = program_->leaves.front().axes.front().column;
  sizes_.setZero(size());
  for (const Belief& belief :
       structural_prior(*program_, held_, sample_.col(time), columns_[time], change)) {
    const Index entry = std::ranges::find(positions_, belief.position) - positions_.begin();
    if (entry == size()) continue;
    beliefs_.push_back(belief);
    low_center_[entry] = high_center_[entry] = belief.center;
    precision_[entry] = 1 / (belief.sd * belief.sd);
    lower_[entry] = std::min(lower_[entry], belief.center - 5 * belief.sd);
    upper_[entry] = std::max(upper_[entry], belief.center + 5 * belief.sd);
    sizes_[entry] = belief.is_size ? 1 : 0;
  }
}

// The log lengths scatter about their own mean, each over its column's scale, with a variance that
// is integrated out under an inverse gamma prior. So they stay near each other until the rows pay
// about 1 a length for them to part, and then part freely.
void ParameterSpace::add_pool_prior(const std::vector<Index>& pool, const Vector& z,
                                    Evaluation& sum) const {
  constexpr double least_sd = 0.5;
  const auto count = static_cast<double>(pool.size());
  Vector apart = z(pool) - low_center_(pool);
  apart.array() -= apart.mean();
  const double least = count * least_sd * least_sd;
  const double precision = (count - 1) / (least + apart.squaredNorm());
  sum.value -= (count - 1) / 2 * std::log1p(apart.squaredNorm() / least);
  sum.gradient(pool) -= precision * apart;
  Vector members = Vector::Zero(size());
  members(pool).setOnes();
  sum.thin_curvature.diagonal += precision * members;
  sum.thin_curvature.add(members, -precision / count);
}

Vector ParameterSpace::to_theta(const Vector& z) const {
  Vector theta = held_;
  for (Index entry = 0; entry < size(); ++entry) {
    const Index p = positions_[entry];
    theta[p] = is_correlation(p) ? 1 / (1 + std::exp(-z[entry])) : std::exp(z[entry]);
    // As a formula would give it, so that a saved model has the same bits.
    theta[p] = keyword_at(p).to_theta(keyword_at(p).to_value(theta[p]));
  }
  return theta;
}

Vector ParameterSpace::to_z(const Vector& theta) const {
  Vector z(size());
  for (Index entry = 0; entry < size(); ++entry) {
    const Index p = positions_[entry];
    z[entry] = std::clamp(std::log(is_correlation(p) ? theta[p] / (1 - theta[p]) : theta[p]),
                          lower_[entry], upper_[entry]);
  }
  return z;
}

std::optional<Vector> ParameterSpace::reopened(const Vector& z) const {
  Vector result = z;
  bool any = false;
  for (Index entry = 0; entry < size(); ++entry) {
    if (positions_[entry] > noise_position(*program_)) continue;
    if (positions_[entry] == noise_position(*program_)) {
      result[entry] = std::max(z[entry] - std::numbers::ln2, lower_[entry]);
      continue;
    }
    const Parameter& parameter = program_->parameters[positions_[entry]];
    const Leaf& leaf = program_->leaves[parameter.leaf];
    const double longest = std::max(high_center_[entry] + 1, lower_[entry]);
    if (is_local_length(*parameter.keyword) && leaf.axes.size() > 1 && z[entry] > longest) {
      any = any || z[entry] > longest + 1;
      result[entry] = longest;
    }
  }
  return any ? std::optional(result) : std::nullopt;
}

Vector ParameterSpace::log_slopes(const Vector& z) const {
  Vector slopes = Vector::Ones(size());
  for (Index entry = 0; entry < size(); ++entry) {
    if (is_correlation(positions_[entry])) slopes[entry] = 1 / (1 + std::exp(z[entry]));
  }
  return slopes;
}

Evaluation ParameterSpace::pull_back(const Evaluation& by_log_theta, const Vector& z,
                                     bool with_prior) const {
  if (!by_log_theta.ok) return {};
  Evaluation result{.value = by_log_theta.value,
                    .gradient = Vector::Zero(size()),
                    .thin_curvature = LowRank::of_size(size()),
                    .doubt = by_log_theta.doubt,
                    .rounding = by_log_theta.rounding,
                    .misfit = by_log_theta.misfit,
                    .mean_information = by_log_theta.mean_information};
  const Vector slopes = log_slopes(z);
  if (by_log_theta.gradient.size() > 0) {
    result.gradient = slopes.cwiseProduct(by_log_theta.gradient(positions_));
  }
  if (by_log_theta.curvature.size() > 0) {
    result.curvature =
        (slopes * slopes.transpose()).cwiseProduct(by_log_theta.curvature(positions_, positions_));
  }
  LowRank& thin = result.thin_curvature;
  if (const LowRank& given = by_log_theta.thin_curvature; given.size() > 0) {
    thin = {slopes.cwiseAbs2().cwiseProduct(given.diagonal(positions_)),
            slopes.asDiagonal() * given.parts(positions_, Eigen::all), given.weights};
  }
  Vector relative = z;
  if (with_prior && is_structural()) {  // The sizes' centres move to where they suit z best.
    const Vector pull = precision_.cwiseProduct(sizes_);
    relative -= sizes_ * (pull.dot(z - low_center_) / pull.sum());
    thin.add(pull, -1 / pull.sum());
  }
  for (Index i = 0; with_prior && i < size(); ++i) {
    const double excess = relative[i] - std::clamp(relative[i], low_center_[i], high_center_[i]);
    result.value -= precision_[i] * excess * excess / 2;
    result.gradient[i] -= precision_[i] * excess;
    thin.diagonal[i] += precision_[i];
  }
  for (const auto& [leaf, pool] : pools_) {
    if (with_prior) add_pool_prior(pool, z, result);
  }
  if (result.curvature.size() > 0 || size() <= most_for_whole_curvature)
    thin.move_into(result.curvature);
  result.ok = std::isfinite(result.value + result.gradient.sum() + result.curvature.sum() +
                            thin.parts.sum() + thin.diagonal.sum());
  return result;
}

Evaluation ParameterSpace::prior_at(const Vector& z) const {
  Evaluation prior = pull_back({.ok = true}, z, true);
  prior.thin_curvature.move_into(prior.curvature);
  return prior;
}

}  // namespace kriga
