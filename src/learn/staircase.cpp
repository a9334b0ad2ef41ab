#include "learn/staircase.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/families/step.hpp"
#include "numeric/blas.hpp"

namespace kriga {
namespace {

/// What is left of a misfit or an information below this share is rounding.
constexpr double least_left = 1e-10;

}  // namespace

double PlaceLaw::quantile(double share) const {
  const auto k = std::clamp<Index>(std::ranges::lower_bound(shares, share) - shares.begin(), 1,
                                   std::ssize(shares) - 1);
  return std::lerp(ends[k - 1], ends[k], (share - shares[k - 1]) / (shares[k] - shares[k - 1]));
}

std::optional<Staircase> Staircase::of(const Problem& problem, Vector theta,
                                       const StandIns* stand_ins, Index column, Index leaf) {
  const Dataset& data = *problem.data;
  if (leaf >= 0) theta[problem.program->leaves[leaf].sd] = 0;
  const std::vector<Index> order = sorted_order(data.x.col(column));
  std::optional<ShiftEvidence> evidence =
      weigh_shifts(problem, theta, measure(problem, theta, stand_ins), column, order);
  if (!evidence || !(evidence->misfit > 0)) return std::nullopt;
  const Index counted = data.size() - (data.weight.array() == 0).count();
  Staircase result(std::move(*evidence), data.x.col(column)(order), static_cast<double>(counted));
  if (result.gaps() == 0) return std::nullopt;
  result.solve();
  if (leaf < 0) return result;
  for (const double place : places_of(problem.program->leaves[leaf])) {
    const Index gap = std::ranges::lower_bound(result.values_, place) - result.values_.begin() - 1;
    if (gap >= 0 && gap < result.gaps() && !result.step_at(place)) result.insert(gap);
  }
  result.solve();
  return result;
}

Staircase::Staircase(ShiftEvidence evidence, const Vector& sorted, double freedom)
    : evidence_(std::move(evidence)), values_{sorted[0]}, freedom_(freedom) {
  for (Index i = 1; i < sorted.size(); ++i) {
    if (sorted[i] == sorted[i - 1]) continue;
    values_.push_back(sorted[i]);
    rows_.push_back(i);
  }
  evidence_.pulls = Vector(evidence_.pulls(rows_));
  evidence_.informations = Vector(evidence_.informations(rows_));
}

void Staircase::insert(Index gap) {
  const auto at = std::ranges::lower_bound(gaps_, gap) - gaps_.begin();
  gaps_.insert(gaps_.begin() + at, gap);
  overlaps_.emplace(overlaps_.begin() + at, evidence_.overlaps(rows_[gap])(rows_));
}

void Staircase::solve() {
  Matrix overlaps(gaps(), size());
  for (Index k = 0; k < size(); ++k) overlaps.col(k) = overlaps_[k];
  Matrix factor = overlaps(gaps_, Eigen::all);
  factor.diagonal() *= 1 + least_left / 100;
  if (size() > 0 && !potrf(factor)) {  // The mean or the kernel leaves no room for them.
    gaps_.clear();
    overlaps_.clear();
    return solve();
  }
  covariance_ = size() > 0 ? inverse_from_factor(factor) : factor;
  jumps_ = product(covariance_, Vector(evidence_.pulls(gaps_)));
  loadings_ = product(overlaps, covariance_);
  pulls_ = evidence_.pulls - product(overlaps, jumps_);
  const Eigen::ArrayXd whole = evidence_.informations;
  informations_ = whole - loadings_.cwiseProduct(overlaps).rowwise().sum().array();
  pulls_ = (informations_ > least_left * whole.abs()).select(pulls_, 0);
  informations_ = informations_.max(least_left * whole.abs()).max(1e-300);
  misfit_ = std::max(evidence_.misfit - jumps_.dot(evidence_.pulls(gaps_)),
                     least_left * evidence_.misfit);
}

double Staircase::log_likelihood() const {
  return evidence_.log_likelihood +
         (evidence_.misfit - freedom_ * (1 + std::log(misfit_ / freedom_))) / 2;
}

std::vector<double> Staircase::places() const {
  std::vector<double> places;
  for (const Index gap : gaps_) {
    const double middle = std::midpoint(values_[gap], values_[gap + 1]);
    places.push_back(middle > values_[gap] ? middle : values_[gap + 1]);
  }
  return places;
}

std::optional<Index> Staircase::step_at(double place) const {
  const Index gap = std::ranges::lower_bound(values_, place) - values_.begin() - 1;
  const auto found = std::ranges::find(gaps_, gap);
  return found == gaps_.end() ? std::nullopt : std::optional(found - gaps_.begin());
}

bool Staircase::add(double cost, Index stretch) {
  Eigen::ArrayXd explained = pulls_.square() / informations_;
  const auto keep_clear_of = [&](Index gap) {
    const Index first = std::max<Index>(gap - stretch + 1, 0);
    explained.segment(first, std::min(gap + stretch, gaps()) - first) = 0;
  };
  keep_clear_of(-1);
  keep_clear_of(gaps());
  std::ranges::for_each(gaps_, keep_clear_of);
  Index best = 0;
  if (!(explained.maxCoeff(&best) > -misfit_ * std::expm1(-2 * std::max(cost, 0.0) / freedom_)))
    return false;
  const Index before = size();
  insert(best);
  solve();
  return size() > before;
}

std::pair<Index, Index> Staircase::room_of(Index step, Index stretch) const {
  return {std::min((step > 0 ? gaps_[step - 1] : -1) + stretch, gaps_[step]),
          std::max((step + 1 < size() ? gaps_[step + 1] : gaps()) - stretch, gaps_[step])};
}

Eigen::ArrayXd Staircase::gains_in_place_of(Index step, Index first, Index count) const {
  const Eigen::ArrayXd loading = loadings_.col(step).segment(first, count);
  const double precision = 1 / covariance_(step, step);
  const double misfit = misfit_ + precision * jumps_[step] * jumps_[step];
  const Eigen::ArrayXd explained =
      (pulls_.segment(first, count) + precision * jumps_[step] * loading).square() /
      (informations_.segment(first, count) + precision * loading.square());
  return -freedom_ / 2 * (1 - explained / misfit).max(least_left).log();
}

void Staircase::adjust(Index stretch) {
  for (Index step = 0; step < size(); ++step) {
    const auto [first, last] = room_of(step, stretch);
    Index best = 0;
    gains_in_place_of(step, first, last + 1 - first).maxCoeff(&best);
    if (first + best == gaps_[step]) continue;
    gaps_[step] = first + best;
    overlaps_[step] = evidence_.overlaps(rows_[gaps_[step]])(rows_);
    solve();
  }
}

void Staircase::remove(Index step) {
  gaps_.erase(gaps_.begin() + step);
  overlaps_.erase(overlaps_.begin() + step);
  solve();
}

double Staircase::gain(Index step) const {
  return freedom_ / 2 * std::log1p(jumps_[step] * jumps_[step] / covariance_(step, step) / misfit_);
}

double Staircase::unrest(Index step, Index reach) const {
  const Index first = std::max<Index>(gaps_[step] - reach, 0);
  const Index count = std::min(gaps_[step] + reach + 1, gaps()) - first;
  return (pulls_.segment(first, count).square() / informations_.segment(first, count)).sum() /
         static_cast<double>(std::max<Index>(count - 1, 1)) * freedom_ / misfit_;
}

Normal Staircase::jump(Index step) const {
  const double left = std::max(freedom_ - static_cast<double>(size()) - 1, 1.0);
  return {jumps_[step], covariance_(step, step) * misfit_ / left};
}

PlaceLaw Staircase::place_law(Index step) const {
  const auto [first, last] = room_of(step, 1);
  const Eigen::ArrayXd gains = gains_in_place_of(step, first, last + 1 - first);
  const Eigen::ArrayXd odds = (gains - gains.maxCoeff()).exp();
  PlaceLaw law{{values_.begin() + first, values_.begin() + last + 2}, {0}};
  for (Index k = 0; k < odds.size(); ++k)
    law.shares.push_back(law.shares.back() + odds[k] * (law.ends[k + 1] - law.ends[k]));
  for (const double total = law.shares.back(); double& share : law.shares) share /= total;
  return law;
}

}  // namespace kriga
