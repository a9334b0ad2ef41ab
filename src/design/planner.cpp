// `suggest`, from top to bottom: cover the space while the runs are few; then explore, or choose
// the worthiest run and count on it before choosing the next.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/inputs.hpp"
#include "design/acquisition.hpp"
#include "design/filling.hpp"
#include "design/policy.hpp"
#include "design/search.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::design {
namespace {

struct Choice {
  Vector point;
  bool cheap = false;
  Index listed = -1;  ///< Its position in the campaign's list.
  double worth = 0;
};

using SettingKey = std::vector<double>;

SettingKey key_of(const Vector& point, bool cheap) {
  SettingKey key = {cheap ? 1.0 : 0.0};
  for (const double value : point) key.push_back(std::round(value / policy::same_setting));
  return key;
}

/// Whether some setting has given two different results.
bool repeats_disagree(const Campaign& campaign) {
  std::map<SettingKey, Index> first;
  return std::ranges::any_of(where(campaign.finished), [&](Index i) {
    const Index other =
        first.emplace(key_of(campaign.points.row(i), campaign.cheap[i]), i).first->second;
    return std::ranges::any_of(campaign.outcomes, [&](const Outcome& outcome) {
      return std::abs(outcome.results[i] - outcome.results[other]) > 0;
    });
  });
}

std::vector<Index> observed_front(const Campaign& campaign) {
  const std::vector<Index> rows = where(campaign.acceptable());
  std::vector<Vector> goals;
  for (const Outcome& outcome : campaign.outcomes) {
    if (outcome.goal == Goal::min || outcome.goal == Goal::max)
      goals.emplace_back(outcome.results(rows));
  }
  if (goals.empty()) return {};
  std::vector<Index> front = front_of(as_rows(goals, std::ssize(rows)).transpose());
  for (Index& row : front) row = rows[row];
  return front;
}

class Planner {
 public:
  Planner(const Campaign& campaign, const SuggestOptions& options)
      : campaign_(campaign),
        space_(campaign.space),
        options_(options),
        random_(options.seed, campaign.points.rows()) {
    for (Index i = 0; i < campaign.points.rows(); ++i)
      (campaign.finished[i] ? done_ : barred_)
          .insert(key_of(campaign.points.row(i), campaign.cheap[i]));
  }

  std::vector<Choice> plan() {
    if (!has_enough_runs()) {
      fill();
    } else if (campaign_.explores()) {
      explore();
    } else {
      optimise();
    }
    return std::move(chosen_);
  }

  /// After `plan`.
  const std::vector<Index>& front() const { return front_; }

 private:
  bool has_enough_runs() const {
    const Index enough = std::min(space_.first_feature(space_.size()) + policy::spare_first_runs,
                                  policy::most_first_runs);
    return std::ranges::all_of(campaign_.outcomes, [&](const Outcome& outcome) {
      const Vector known = outcome.results(where(outcome.results.array().isFinite()));
      // Equal results say nothing of where to go.
      return known.size() > 0 && known.size() + campaign_.failed.count() >= enough &&
             (outcome.goal == Goal::none || spread(known) > 0);
    });
  }

  bool is_open(const Vector& point, bool cheap, bool may_repeat) const {
    const SettingKey key = key_of(point, cheap);
    return !barred_.contains(key) && (may_repeat || !done_.contains(key));
  }

  bool is_near_failure(const Vector& point) const {
    if (!campaign_.failed.any()) return false;
    const Matrix runs = space_.features_of(campaign_.points);
    const Vector distances =
        (runs.rowwise() - space_.features_of(point.transpose()).row(0)).rowwise().norm();
    return distances(where(campaign_.finished)).minCoeff() >
           policy::share_towards_failure * distances(where(campaign_.failed)).minCoeff();
  }

  /// Whether a person would make it the same run as another. A program, which keeps a memory, runs
  /// each setting to its last digit.
  bool is_nearly_run(const Choice& choice, bool may_repeat) const {
    if (campaign_.listed || options_.memory != nullptr) return false;
    const auto is_within = [&](const Vector& other, double least) {
      return ((other - choice.point).array().abs() <= (typed_steps_.array() / 2).max(least)).all();
    };
    for (Index i = 0; i < campaign_.points.rows(); ++i) {
      if (campaign_.cheap[i] == choice.cheap && !(may_repeat && campaign_.finished[i]) &&
          is_within(campaign_.points.row(i), 0))
        return true;
    }
    return std::ranges::any_of(chosen_, [&](const Choice& other) {
      return other.cheap == choice.cheap && is_within(other.point, policy::apart_in_a_batch);
    });
  }

  void take(Choice choice) {
    barred_.insert(key_of(choice.point, choice.cheap));
    chosen_.push_back(std::move(choice));
  }

  /// Up to so many different points that have not been run.
  std::vector<Choice> open_choices(Index count, bool cheap) {
    Matrix points = campaign_.listed ? *campaign_.listed : space_.sample(count, random_);
    if (Vector middle = points.colwise().mean(); !campaign_.listed && points.rows() > 0) {
      for (Index j = 0; j < space_.size(); ++j) {
        if (space_.is_label(j)) middle[j] = points(0, j);
      }
      if (space_.settle(middle)) points.row(0) = middle;
    }
    std::vector<Choice> open;
    std::set<SettingKey> seen;
    for (const Index i : random_.permutation(points.rows())) {
      if (std::ssize(open) == count) break;
      if (is_open(points.row(i), cheap, false) && seen.insert(key_of(points.row(i), cheap)).second)
        open.push_back({points.row(i), cheap, campaign_.listed ? i : -1});
    }
    return open;
  }

  /// Stands for the whole space.
  Matrix pool(Index count) {
    if (!campaign_.listed) return space_.features_of(space_.sample(count, random_));
    std::vector<Index> some = random_.permutation(campaign_.listed->rows());
    some.resize(std::min(count, std::ssize(some)));
    return space_.features_of(take_rows(*campaign_.listed, some));
  }

  Matrix points_of(const std::vector<Choice>& choices) const {
    std::vector<Vector> points;
    for (const Choice& choice : choices) points.push_back(choice.point);
    return as_rows(points, space_.size());
  }

  void fill() {
    const std::vector<Choice> open =
        open_choices(std::min(200 + 50 * options_.n, 10 * policy::most_suggestions),
                     campaign_.fidelities.has_value());
    const Matrix whole =
        pool(std::min<Index>(128 + 8 * (options_.n + campaign_.points.rows()), 4000));
    for (const Index k : spread_evenly(space_.features_of(points_of(open)), whole,
                                       space_.features_of(campaign_.points),
                                       std::min(options_.n, std::ssize(open))))
      take(open[k]);
  }

  void explore() {
    const Beliefs beliefs(campaign_, options_.memory, random_);
    std::vector<Choice> open = open_choices(std::max(policy::map_points, 2 * options_.n), false);
    const Index outcomes = std::ssize(campaign_.outcomes);
    if (campaign_.failed.any() && !open.empty()) {
      const Vector chance = Acquisition(beliefs, Stance::bold, false)(points_of(open));
      const double least = std::min(
          std::log(0.5), quantile(chance, 1 - std::min(1.0, 2.0 * options_.n / chance.size())));
      std::vector<Choice> safe;
      for (const Index k : where(chance.array() >= least)) safe.push_back(open[k]);
      open = std::move(safe);
    }
    if (open.empty()) return;
    std::vector<const Surrogate*> surrogates;
    for (Index k = 0; k < outcomes; ++k) surrogates.push_back(&beliefs.surrogate(k));
    for (const Index k :
         lower_variance(space_.features_of(points_of(open)), pool(policy::map_points), surrogates,
                        std::min(options_.n, std::ssize(open))))
      take(open[k]);
  }

  Index next_run() const { return campaign_.points.rows() + std::ssize(chosen_); }

  bool is_near_end() const {
    const Index left = options_.budget - next_run();
    return left == 1 || (left > 0 && static_cast<double>(left) <=
                                         policy::last_part * static_cast<double>(options_.budget));
  }

  Stance stance(const Beliefs& beliefs, bool may_repeat) const {
    if (campaign_.fidelities) return Stance::bold;
    if (campaign_.listed && !may_repeat)
      return chosen_.empty() || is_near_end() ? Stance::modest : Stance::venturous;
    return !beliefs.are_noisy() && (is_near_end() || next_run() % 2 == 1) ? Stance::cautious
                                                                          : Stance::bold;
  }

  /// The best that is open, and if possible clear of other runs and of failed ones.
  std::optional<Choice> pick(const Scored& scored, bool cheap, bool may_repeat) {
    // Ties go by chance, and not by the order of a list.
    const std::vector<Index> shuffled = random_.permutation(scored.values.size());
    std::optional<Choice> best;
    for (const Index k : sorted_order(-scored.values(shuffled))) {
      const Index i = shuffled[k];
      const Choice choice{scored.points.row(i), cheap, campaign_.listed ? i : -1, scored.values[i]};
      if (!is_open(choice.point, cheap, may_repeat)) continue;
      if (!is_nearly_run(choice, may_repeat) && !is_near_failure(choice.point)) return choice;
      if (!best) best = choice;
    }
    return best;
  }

  std::optional<Choice> worthiest(const Beliefs& beliefs, bool may_repeat) {
    std::optional<Choice> best;
    for (const bool cheap : {false, true}) {
      if (cheap && (!campaign_.fidelities || (best && is_near_end()))) break;
      const Acquisition worth(beliefs, stance(beliefs, may_repeat), cheap);
      const Scored scored = campaign_.listed ? score(std::cref(worth), *campaign_.listed)
                                             : search(std::cref(worth), space_,
                                                      beliefs.leaders(policy::leaders), random_);
      std::optional<Choice> choice = pick(scored, cheap, may_repeat);
      if (choice && (!best || choice->worth > best->worth)) best = std::move(choice);
    }
    return best;
  }

  std::optional<Choice> next_choice(const Beliefs& beliefs, bool may_repeat) {
    // Only a repeat tells noise from roughness, and so whether the best result was luck.
    if (options_.budget == next_run() + 1 && !campaign_.listed && !campaign_.fidelities &&
        campaign_.goal_count() == 1 && beliefs.are_noisy() && !may_repeat && !front_.empty()) {
      const Vector leader = campaign_.points.row(front_[0]);
      if (Vector point = leader;
          space_.settle(point) && point.isApprox(leader) && is_open(leader, false, true))
        return Choice{leader};
    }
    std::optional<Choice> best = worthiest(beliefs, may_repeat);
    return !best && !may_repeat && beliefs.are_noisy() ? worthiest(beliefs, true) : best;
  }

  void optimise() {
    Beliefs beliefs(campaign_, options_.memory, random_);
    const bool may_repeat = repeats_disagree(campaign_);
    if (may_repeat && campaign_.goal_count() == 1 && !front_.empty())
      front_ = {beliefs.likely_best(where(campaign_.acceptable()))};
    while (std::ssize(chosen_) < options_.n) {
      report_progress("choosing runs",
                      static_cast<double>(chosen_.size()) / static_cast<double>(options_.n));
      if (!chosen_.empty()) beliefs.expect(chosen_.back().point, chosen_.back().cheap);
      std::optional<Choice> best = next_choice(beliefs, may_repeat);
      if (!best) return;
      take(std::move(*best));
    }
  }

  const Campaign& campaign_;
  const Space& space_;
  const SuggestOptions& options_;
  Random random_;
  std::set<SettingKey> done_;
  std::set<SettingKey> barred_;  ///< Failed, running or just chosen.
  std::vector<Choice> chosen_;
  Vector typed_steps_ = space_.typed_steps(campaign_.settings);
  std::vector<Index> front_ = observed_front(campaign_);
};

void add_fidelity(const Fidelities& fidelities, const Eigen::ArrayX<bool>& cheap, Inputs& x) {
  x.values.conservativeResize(Eigen::NoChange, x.values.cols() + 1);
  for (Index i = 0; i < x.rows(); ++i)
    x.values(i, x.values.cols() - 1) = fidelities.values.at(cheap[i] ? 1 : 0);
  x.columns.push_back(fidelities.column);
}

Suggestion suggestion_of(const Campaign& campaign, const std::vector<Choice>& chosen) {
  Suggestion result;
  result.x = {Matrix(std::ssize(chosen), campaign.space.size()), campaign.space.columns()};
  Eigen::ArrayX<bool> cheap(result.x.rows());
  for (Index i = 0; const Choice& choice : chosen) {
    cheap[i] = choice.cheap;
    if (campaign.candidate_rows.empty()) {
      result.x.values.row(i++) = campaign.space.setting_of(choice.point);
    } else {
      result.x.values.row(i++) = campaign.candidate_settings.row(choice.listed);
      result.rows.push_back(campaign.candidate_rows[choice.listed]);
    }
  }
  const std::vector<Index> finished = where(campaign.finished);
  result.finished_x = select_rows(campaign.settings, finished);
  if (campaign.fidelities) {
    add_fidelity(*campaign.fidelities, cheap, result.x);
    add_fidelity(*campaign.fidelities, campaign.cheap(finished), result.finished_x);
  }
  result.finished_y.values.resize(std::ssize(finished), std::ssize(campaign.outcomes));
  for (Index k = 0; const Outcome& outcome : campaign.outcomes) {
    result.finished_y.values.col(k++) =
        (outcome.goal == Goal::min ? -1 : 1) * outcome.results(finished);
    result.finished_y.names.push_back(outcome.name);
  }
  result.notes = campaign.notes;
  return result;
}

}  // namespace
}  // namespace kriga::design

kriga::Suggestion kriga::suggest(const Inputs& x, const Targets& y, const SuggestOptions& options) {
  const design::Campaign campaign = design::campaign_of(x, y, options);
  std::vector<design::Choice> chosen;
  design::Planner planner(campaign, options);
  parallel_region([&] { chosen = planner.plan(); });
  Suggestion result = design::suggestion_of(campaign, chosen);
  result.front = planner.front();
  if (std::ssize(chosen) < options.n) {
    const std::string_view what = options.candidates ? "candidate" : "setting";
    result.notes.push_back(
        chosen.empty()
            ? fmt::format("every {} has been run, or is running", what)
            : fmt::format("only {} of {} are suggested, since no other {} is left to run",
                          chosen.size(), options.n, what));
  }
  return result;
}
