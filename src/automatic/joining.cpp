#include "automatic/joining.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "assess/comparison.hpp"
#include "assess/cross_validation.hpp"
#include "automatic/column_forms.hpp"
#include "automatic/policy.hpp"
#include "automatic/unmixing.hpp"
#include "kernel/mixing.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "model/joint.hpp"
#include "model/monotone.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

bool is_measurement(const Model& model) {
  const auto is_limit = [](const Reading& one) { return one.side != 0; };
  return model.classes().empty() && !model.problem().likelihood->counts() &&
         std::ranges::none_of(model.data().readings, is_limit) && spread(model.data().y) > 0;
}

/// Each row's CRPS, over the plain mean's error. Empty where rows cannot be held out.
Vector losses_of(const Model& model, const CvOptions& folds = {}) {
  try {
    const RowScores scores = cross_validate(model, folds, 3000).each;
    return scores.crps / std::max(scores.plain_error.mean(), 1e-300);
  } catch (const DataError&) {
    return {};
  }
}

bool fills_better(const Model& ours, const Vector& our_losses, const Model& theirs,
                  const Vector& their_losses, const Inputs& gaps) {
  const auto some = Eigen::seq(0, Eigen::last, 1 + gaps.rows() / 100);
  const auto doubt = [&](const Model& model) {
    const Latent latent =
        model.latent(model.query_within({gaps.values(some, Eigen::all), gaps.columns}));
    return to_prediction(latent, model.specification().response, 0.95, IntervalOf::function, {})
        .sd_y.mean();
  };
  return doubt(ours) * our_losses.sum() < policy::gap_gain * doubt(theirs) * their_losses.sum();
}

/// As if the discounted rows were like the others.
double evidence_of(const Model& model) {
  const auto rows = static_cast<double>(model.specification().rows.size());
  return model.log_marginal_likelihood() * rows /
         (rows - static_cast<double>(model.specification().discounted.size()));
}

/// By Schwarz's rule, for the directions of a mixing or the correlations of a `coregion`.
double penalty_of(Index quantities, Index rows) {
  const auto count = static_cast<double>(quantities);
  return count * (count + 1) / 4 * std::log(static_cast<double>(rows) / count);
}

double total_of(const Losses& losses) {
  double sum = 0;
  for (const Vector& one : losses) sum += one.size() > 0 ? std::log(one.sum()) : 0;
  return sum;
}

/// The choice, for each target, between its own model and its part of a joint one.
class JointChoice {
 public:
  JointChoice(const Recipe& recipe, const std::vector<Observations>& targets,
              const FitApart& fit_apart)
      : recipe_(recipe), targets_(targets), fit_apart_(fit_apart), apart_(targets.size()) {}

  Models reach() {
    gather_members();
    const Models joint = members_.size() > 1 ? best_candidate() : Models();
    if (must() && joint.empty()) refuse();
    const std::vector<bool> takes = must() || joint.empty() ? std::vector(joint.size(), true)
                                    : is_many()             ? takers_of_many(joint)
                                                            : takers_of_few(joint);
    for (std::size_t k = 0; k < takes.size(); ++k) {
      if (takes[k]) apart_[members_[k]] = joint[k];
    }
    std::vector<Index> all(targets_.size());
    std::iota(all.begin(), all.end(), 0);
    fit(all);
    return apart_;
  }

 private:
  bool must() const { return recipe_.options.joint == Joining::yes; }
  bool is_many() const { return std::ssize(members_) > LabelLevels::most_estimated; }

  [[noreturn]] void refuse() const {
    if (!is_many()) {
      throw UnsupportedError(
          "a joint model needs two targets that are measurements, and vary; counts, classes and "
          "values at a limit stay apart");
    }
    throw UnsupportedError(
        fmt::format("a joint model of over {} targets needs {} rows that have them all, and at "
                    "most {} empty cells",
                    LabelLevels::most_estimated,
                    policy::fewest_complete_sites(std::ssize(members_)), most_empty_cells));
  }

  void fit(std::vector<Index> some) {
    std::erase_if(some, [&](Index j) { return bool(apart_[j]); });
    const Models fitted = some.empty() ? Models() : fit_apart_(some);
    for (std::size_t k = 0; k < some.size(); ++k) apart_[some[k]] = fitted[k];
  }

  /// All of a few are fitted apart. Of many it is some from one end to the other, and if one of
  /// those is no measurement, all.
  void gather_members() {
    std::vector<Index> whole_numbers;
    for (Index j = 0; j < std::ssize(targets_); ++j) {
      const std::string obstacle = obstacle_to_joining(recipe_, targets_[j]);
      if (must() && !obstacle.empty()) throw UnsupportedError("a joint model " + obstacle);
      if (!obstacle.empty() || spread(targets_[j].y) == 0) continue;
      members_.push_back(j);
      if (are_whole(targets_[j].y)) whole_numbers.push_back(j);
    }
    const auto stands_apart = [&](Index j) { return apart_[j] && !is_measurement(*apart_[j]); };
    if (2 * whole_numbers.size() < members_.size()) fit(whole_numbers);
    std::erase_if(members_, stands_apart);
    if (is_many()) {
      std::vector<Index> some(policy::sampled_targets);
      for (std::size_t k = 0; k < some.size(); ++k)
        some[k] = members_[(2 * k + 1) * members_.size() / (2 * some.size())];
      fit(some);
      if (std::ranges::none_of(some, stands_apart)) return;
    }
    fit(members_);
    std::erase_if(members_, stands_apart);
  }

  /// Of the members that were fitted apart too.
  Losses losses(const Models& models) const {
    Losses all;
    for (std::size_t k = 0; k < members_.size(); ++k) {
      if (apart_[members_[k]]) all.push_back(losses_of(*models[k]));
    }
    return all;
  }

  Models best_candidate() const {
    const std::vector<Models> all = Company(recipe_, targets_, apart_, members_).candidates();
    if (all.size() < 2) return all.empty() ? Models() : all.front();
    return total_of(losses(all[1])) < total_of(losses(all[0])) ? all[1] : all[0];
  }

  std::vector<bool> takers_of_few(const Models& joint) const {
    Models own;
    for (const Index j : members_) own.push_back(apart_[j]);
    const Losses ours = losses(joint);
    const Losses theirs = losses(own);
    const auto is_empty = [](const Vector& one) { return one.size() == 0; };
    if (std::ranges::any_of(ours, is_empty) || std::ranges::any_of(theirs, is_empty)) return {};
    const Joint& whole = *joint.front()->specification().part.joint;
    double lead = -penalty_of(std::ssize(joint), whole.whole().data().size());
    for (std::size_t k = 0; k < joint.size(); ++k)
      lead += joint[k]->log_marginal_likelihood() - evidence_of(*own[k]);
    bool gains = clearly_less(ours, theirs);
    std::vector<bool> takes(joint.size());
    for (std::size_t k = 0; k < joint.size(); ++k) {
      const Inputs gaps = whole.gaps(static_cast<Index>(k));
      const bool borrows =
          gaps.rows() > 0 && ((lead > 0 && !clearly_less({theirs[k]}, {ours[k]})) ||
                              fills_better(*joint[k], ours[k], *own[k], theirs[k], gaps));
      gains = gains || borrows || (lead > 0 && clearly_less({ours[k]}, {theirs[k]}));
      takes[k] = borrows || ours[k].sum() <= policy::tolerated_joint_loss * theirs[k].sum();
    }
    return gains ? takes : std::vector<bool>();
  }

  /// By how much a member's loss in the joint model exceeds what is tolerated.
  double excess_of(const Models& joint, Index k) {
    fit({members_[k]});
    const Model& own = *apart_[members_[k]];
    if (!is_measurement(own) || !own.specification().discounted.empty()) return HUGE_VAL;
    const Vector ours = losses_of(*joint[k]);
    const Vector theirs = losses_of(own);
    if (ours.size() == 0 || theirs.size() == 0) return HUGE_VAL;
    return ours.mean() - policy::tolerated_joint_loss * theirs.mean() - policy::immaterial_loss;
  }

  /// The sample speaks for most. Those that the joint model serves worst are then tried apart,
  /// until one gains nothing by it; and so is each with a value far from its prediction.
  std::vector<bool> takers_of_many(const Models& joint) {
    std::vector<double> excesses;
    for (Index k = 0; k < std::ssize(joint); ++k) {
      if (apart_[members_[k]]) excesses.push_back(excess_of(joint, k));
    }
    if (!(quantile(excesses, 0.5) < 0)) return {};
    Vector errors(joint.size());
    std::vector<bool> takes(joint.size(), true);
    for (Index k = 0; k < errors.size(); ++k) {
      const Dataset& data = joint[k]->data();
      const Moments others = joint[k]
                                 ->conditioned()
                                 .held_out(single_folds(data.size()))
                                 .value_or(Moments(data.size()));
      const Eigen::ArrayXd misses = data.y - others.mean;
      errors[k] = misses.square().mean() / spread(data.y);
      if ((misses.square() > std::pow(policy::stray_sds, 2) * others.variance.array()).any())
        takes[k] = excess_of(joint, k) < 0;
    }
    for (const Index k : sorted_order(-errors)) {
      if (takes[k] && excess_of(joint, k) < 0) break;
      takes[k] = false;
    }
    return takes;
  }

  const Recipe& recipe_;
  const std::vector<Observations>& targets_;
  const FitApart& fit_apart_;
  Models apart_;                ///< Null until fitted.
  std::vector<Index> members_;  ///< The targets that may share a model.
};

}  // namespace

std::string obstacle_to_joining(const Recipe& recipe, const Observations& rows) {
  if (has_monotone_effects(recipe.options)) return "takes no monotone effects";
  const auto& [gp, options] = recipe;
  std::string found;
  for_each_fact(
      [&](const char* name, const auto& values) {
        if (values.size() > 0) found = name;
      },
      rows.facts);
  if (has_slopes(rows.facts)) found = "slopes";
  if (!found.empty()) return fmt::format("takes no {}", found);
  if (!rows.classes.empty() || (options.likelihood != "auto" && options.likelihood != "gaussian"))
    return fmt::format("takes only measurements with normal noise, which '{}' is not", rows.target);
  if (rows.x.values.hasNaN() || !rows.gaps.cells.empty()) return "takes no missing inputs";
  if (rows.size() < 3) return fmt::format("needs at least 3 values of '{}'", rows.target);
  if (gp.mean.kind() != Mean::Kind::constant) return "has a constant mean";
  if (gp.noise || gp.noise_form == NoiseForm::varying) return "learns a constant noise";
  if (gp.kernel && holds_function(*gp.kernel)) return "takes no user's function";
  return options.solver == "auto" && !options.neighbors ? "" : "chooses its own solver";
}

Models fit_targets(const Recipe& recipe, const std::vector<Observations>& targets,
                   const FitApart& fit_apart) {
  return JointChoice(recipe, targets, fit_apart).reach();
}

std::shared_ptr<const Model> mixed_if_better(std::shared_ptr<const Model> model) {
  const Specification& fitted = model->specification();
  const Inputs& x = fitted.rows.x;
  const Joining joining = fitted.recipe.options.joint;
  if (joining == Joining::no || fitted.recipe.gp.kernel || x.columns.size() < 2 ||
      !is_measurement(*model) || !obstacle_to_joining(fitted.recipe, fitted.rows).empty())
    return model;
  for (Index label = 0; label < std::ssize(x.columns); ++label) {
    const Index count = std::ssize(x.columns[label].labels);
    if (count > LabelLevels::most_estimated || count < 2 || !can_unmix(x, label)) continue;
    Specification own = fitted;
    own.discounted.clear();
    own.response = gaussian_response(*model);
    const auto mixed = fit_mixing(std::move(own), label, std::ssize(x.columns));
    if (!mixed) continue;
    const Panel panel(x.values, label);
    const bool has_gaps = panel.size() * count > x.rows();
    CvOptions folds;
    for (std::size_t i = 0; i < panel.cells.size() && !has_gaps; ++i)
      folds.groups.push_back(panel.cells[i].site % 5);
    const Standing ours{evidence_of(*mixed) - penalty_of(count, x.rows()),
                        {losses_of(*mixed, folds)}};
    const Standing theirs{evidence_of(*model), {losses_of(*model, folds)}};
    if (!has_gaps) return clearly_less(ours.losses, theirs.losses) ? mixed : model;
    const Inputs gaps(panel.empty_cells(count, label), x.columns);
    return wins(ours, theirs) ||
                   fills_better(*mixed, ours.losses[0], *model, theirs.losses[0], gaps)
               ? mixed
               : model;
  }
  return model;
}

}  // namespace kriga
