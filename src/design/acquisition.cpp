#include "design/acquisition.hpp"

#include <algorithm>
#include <cmath>

#include "data/inputs.hpp"
#include "design/improvement.hpp"
#include "design/policy.hpp"
#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

/// One surrogate at a batch of points, with the sd that matters for it. The acquisition adds up its
/// derivatives by the two here.
class Outlook {
 public:
  /// Of the function, and of `noise` beside it.
  Outlook(const Surrogate& surrogate, const Matrix& features, double noise)
      : surrogate_(surrogate), there_(surrogate.at(features)) {
    mean = there_.mean;
    sd = (there_.variance.array() + noise).sqrt();
    by_variance_ = 0.5 * sd.cwiseInverse();
    by_mean = by_sd = Vector::Zero(mean.size());
  }

  /// Makes the sd that of the change in the mean, were a run made here or, if given, `elsewhere`.
  void take_news(double daring, const Matrix* elsewhere) {
    if (elsewhere != nullptr) source_ = surrogate_.at(*elsewhere);
    const Eigen::ArrayXd shared =
        source_ ? surrogate_.paired_covariance(there_, *source_) : there_.variance;
    const Eigen::ArrayXd total =
        (source_ ? *source_ : there_).variance.array() + surrogate_.noise();
    sd = daring * shared.abs().max(1e-30) / total.sqrt();
    by_shared_ = daring * shared.sign() / total.sqrt();
    by_variance_ = -sd.array() / total / 2;
    if (!source_) by_variance_ += by_shared_;
  }

  Matrix gradient() const {
    const auto times = [&](const Forecast& at, const Vector& rate) -> Matrix {
      return at.whitened * by_sd.cwiseProduct(rate).asDiagonal();
    };
    if (!source_) return surrogate_.gradient(there_, by_mean, -2 * times(there_, by_variance_));
    return surrogate_.gradient(there_, by_mean, -times(*source_, by_shared_)) +
           surrogate_.gradient(*source_, 0 * by_mean,
                               -times(there_, by_shared_) - 2 * times(*source_, by_variance_));
  }

  Vector mean, sd, by_mean, by_sd;

 private:
  const Surrogate& surrogate_;
  Forecast there_;
  std::optional<Forecast> source_;
  Vector by_variance_;  ///< The sd's derivatives.
  Vector by_shared_;
};

}  // namespace

Beliefs::Beliefs(const Campaign& campaign, SuggestMemory* memory, Random& random)
    : campaign_(campaign), points_(0, campaign.space.size()) {
  Matrix all = features(campaign.points, false);
  if (campaign.fidelities) all.rightCols(1) = campaign.cheap.cast<double>();
  const auto learn = [&](const std::string& name, const Vector& results, Modelled kind) {
    const std::vector<Index> known = where(results.array().isFinite());
    return fit_surrogate(campaign.space,
                         {take_rows(all, known), results(known), kind,
                          memory != nullptr ? &memory->parameters[name] : nullptr},
                         random);
  };
  // A trade-off, like a map's variance, is judged in the user's units.
  const bool has_one_goal = !campaign.explores() && campaign.goal_count() == 1;
  for (const Outcome& outcome : campaign.outcomes) {
    auto [scale, surrogate] =
        learn(outcome.name, outcome.results,
              outcome.goal == Goal::none || has_one_goal ? Modelled::bent : Modelled::plain);
    for (const Index i : where(outcome.results.array().isNaN())) {
      if (!campaign.failed[i] || !campaign.explores()) surrogate.expect(all.row(i));
    }
    parts_.push_back({std::move(surrogate), outcome.goal != Goal::none});
    const Vector known = outcome.results(where(outcome.results.array().isFinite()));
    const double best = known.maxCoeff();
    if (outcome.goal != Goal::none && has_one_goal)
      trifle_ = std::min(
          1.0, scale(best + policy::trifling_gain * (best - quantile(known, 0.5))) - scale(best));
    if (const auto& range = outcome.allowed)
      parts_.back().allowed = {scale(range->low), scale(range->high)};
  }
  if (campaign.failed.any()) {
    const Vector worked =
        (campaign.failed || campaign.finished)
            .select(campaign.finished.cast<double>(), std::numeric_limits<double>::quiet_NaN());
    auto [scale, surrogate] = learn("", worked, Modelled::success);
    parts_.push_back(
        {std::move(surrogate), false, Range{.low = scale(policy::working_level)}, true});
  }
  const std::vector<Index> live = where(!campaign.failed);
  count_in(take_rows(campaign.points, live), campaign.cheap(live), campaign.acceptable()(live),
           (!campaign.finished || campaign.cheap).eval()(live));
}

Matrix Beliefs::features(const Matrix& points, bool cheap) const {
  Matrix result = campaign_.space.features_of(points);
  if (!campaign_.fidelities) return result;
  result.conservativeResize(Eigen::NoChange, result.cols() + 1);
  result.rightCols(1).setConstant(cheap ? 1 : 0);
  return result;
}

// A run that has not shown whether it meets the requirements is `presumed` to if its means do.
void Beliefs::count_in(const Matrix& points, const Eigen::ArrayX<bool>& cheap,
                       Eigen::ArrayX<bool> acceptable, const Eigen::ArrayX<bool>& presumed) {
  const Matrix there = features(points, false);
  Matrix goals(points.rows(), 0);
  acceptable = acceptable || presumed;
  for (const Part& part : parts_) {
    const Vector mean = part.surrogate.mean_at(there);
    if (part.allowed) {
      acceptable =
          acceptable &&
          (!presumed || (mean.array() >= part.allowed->low && mean.array() <= part.allowed->high));
    }
    if (!part.is_goal) continue;
    goals.conservativeResize(Eigen::NoChange, goals.cols() + 1);
    goals.rightCols(1) = mean;
  }
  for (const Index i : where(acceptable)) {
    if (!campaign_.space.contains(points.row(i))) continue;
    promised_.push_back(points_.rows() + i);
    if (!cheap[i]) reached_.push_back(points_.rows() + i);
  }
  goals_ = points_.rows() > 0 ? stack_rows(goals_, goals) : goals;
  points_ = stack_rows(points_, points);
}

void Beliefs::expect(const Vector& point, bool cheap) {
  for (Part& part : parts_) {
    if (!part.of_failure) part.surrogate.expect(features(point.transpose(), cheap));
  }
  const auto one = [](bool flag) { return Eigen::ArrayX<bool>::Constant(1, flag); };
  count_in(point.transpose(), one(cheap), one(false), one(true));
}

Matrix Beliefs::leaders(Index count) const {
  const Matrix points = promised_.empty() ? points_ : take_rows(points_, promised_);
  const Matrix goals = promised_.empty() ? goals_ : take_rows(goals_, promised_);
  if (goals.cols() > 1) return take_rows(points, front_of(goals));
  std::vector<Index> order = sorted_order(-goals.col(0));
  order.resize(std::min(count, points.rows()));
  return take_rows(points, order);
}

Index Beliefs::likely_best(const std::vector<Index>& runs) const {
  const Surrogate& goal = std::ranges::find(parts_, true, &Part::is_goal)->surrogate;
  return runs[sorted_order(-goal.mean_at(features(take_rows(campaign_.points, runs), false)))[0]];
}

bool Beliefs::are_noisy() const {
  return std::ranges::any_of(parts_, [](const Part& part) {
    return part.is_goal && std::sqrt(part.surrogate.noise()) > policy::noticeable_noise;
  });
}

OpenRegion Beliefs::target_region(Stance stance, bool cheap) const {
  const Matrix goals = take_rows(goals_, promised_);
  if (goals.cols() > 1) {
    // While the front is a few runs, its extent says little.
    const Matrix front = take_rows(goals, front_of(goals));
    const Vector worst = front.colwise().minCoeff();
    const Vector extent = (front.colwise().maxCoeff().transpose() - worst)
                              .cwiseMax(2.0 / static_cast<double>(front.rows()));
    return open_region(front, worst - policy::reference_margin * extent);
  }
  double level = goals.maxCoeff();
  if (campaign_.fidelities && !cheap) {
    const double proven = reached_.empty() ? goals.mean() : goals_(reached_, 0).maxCoeff();
    level -= policy::worth_of_proof * (level - proven);
  } else if (stance == Stance::bold) {
    level += trifle_;
  } else if (stance == Stance::modest) {
    level = quantile(Vector(goals), policy::good_quantile);
  }
  return open_region(Matrix(0, 1), Vector::Constant(1, level));
}

Acquisition::Acquisition(const Beliefs& beliefs, Stance stance, bool cheap)
    : beliefs_(beliefs),
      daring_(stance == Stance::cautious    ? policy::cautious_share
              : stance == Stance::venturous ? policy::venturous_share
                                            : 1),
      cheap_(cheap) {
  if (!beliefs.promised_.empty() && !beliefs.campaign_.explores())
    region_ = beliefs.target_region(stance, cheap);
}

Vector Acquisition::operator()(const Matrix& points, Matrix* gradient) const {
  const Campaign& campaign = beliefs_.campaign_;
  const Matrix features = beliefs_.features(points, false);
  const Matrix cheap_features = cheap_ ? beliefs_.features(points, true) : Matrix();
  Vector value = Vector::Constant(
      points.rows(), cheap_ ? std::log(campaign.fidelities->cost_ratio * policy::cheap_bonus) : 0);
  std::vector<Outlook> outlooks;
  for (const Beliefs::Part& part : beliefs_.parts_) {
    if (!part.is_goal || !region_) continue;
    outlooks.emplace_back(part.surrogate, features, 0)
        .take_news(daring_, cheap_ ? &cheap_features : nullptr);
  }
  const Index goals = std::ssize(outlooks);
  const bool has_failures = beliefs_.parts_.back().of_failure;
  Vector mean(goals), sd(goals), by_mean, by_sd;
  for (Index i = 0; goals > 0 && i < value.size(); ++i) {
    for (Index k = 0; k < goals; ++k) {
      mean[k] = outlooks[k].mean[i];
      sd[k] = outlooks[k].sd[i];
    }
    // A cheap run gains nothing itself: it is worth only its chance of changing which is best.
    const double lead = cheap_ ? std::max(mean[0] - region_->levels[0][0], 0.0) : 0;
    mean[0] -= 2 * lead;
    double gain = log_hypervolume_gain(*region_, mean, sd, by_mean, by_sd);
    if (const double lack = policy::hopeless_log_gain - gain; lack > 0 && has_failures) {
      gain = policy::hopeless_log_gain - std::log1p(lack);
      by_mean /= 1 + lack;
      by_sd /= 1 + lack;
    }
    value[i] += gain;
    for (Index k = 0; k < goals; ++k) {
      outlooks[k].by_mean[i] = lead > 0 ? -by_mean[k] : by_mean[k];
      outlooks[k].by_sd[i] = by_sd[k];
    }
  }
  for (const Beliefs::Part& part : beliefs_.parts_) {
    if (!part.allowed) continue;
    const double share = part.of_failure ? policy::failure_doubt_share : 1;
    Outlook& outlook = outlooks.emplace_back(part.surrogate, features,
                                             part.of_failure ? part.surrogate.noise() : 0);
    for (Index i = 0; i < value.size(); ++i) {
      const LogExpectation chance =
          log_chance(outlook.mean[i], share * outlook.sd[i], *part.allowed);
      value[i] += chance.value;
      outlook.by_mean[i] = chance.by_mean;
      outlook.by_sd[i] = share * chance.by_sd;
    }
  }
  if (gradient == nullptr) return value;
  Matrix by_features = Matrix::Zero(features.rows(), features.cols());
  for (const Outlook& outlook : outlooks) by_features += outlook.gradient();
  gradient->setZero(points.rows(), points.cols());
  for (Index j = 0; j < points.cols(); ++j) {
    if (!campaign.space.is_label(j))
      gradient->col(j) = by_features.col(campaign.space.first_feature(j));
  }
  return value;
}

}  // namespace kriga::design
