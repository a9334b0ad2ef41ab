#include "automatic/joining.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/comparison.hpp"
#include "assess/cross_validation.hpp"
#include "automatic/fit.hpp"
#include "automatic/policy.hpp"
#include "automatic/unmixing.hpp"
#include "kernel/mixing.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "model/joint.hpp"
#include "model/monotone.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

bool is_measurement(const Model& model) {
  const auto is_limit = [](const Reading& one) { return one.side != 0; };
  return model.classes().empty() && !model.problem().likelihood->counts() &&
         std::ranges::none_of(model.data().readings, is_limit) && spread(model.data().y) > 0;
}

/// Its scale, with normal noise.
Response gaussian_response(const Model& model) {
  Response response = model.specification().response;
  response.likelihood = "gaussian";
  return response;
}

/// With the model's own prediction in place of each value that it took for a mistake.
Observations mended_rows(const Model& model) {
  Observations rows = model.specification().rows;
  const std::vector<Index> mistakes = model.specification().discounted_rows();
  if (mistakes.empty()) return rows;
  const Vector means = model.means(model.query_within(select_rows(rows.x, mistakes))).col(0);
  rows.y(mistakes) = means.unaryExpr([&](double z) { return model.scale().inverse(z); });
  return rows;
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

/// The targets that may share a model, and what is known of each by itself.
class Company {
 public:
  Company(const Recipe& recipe, const std::vector<Observations>& targets, const Models& apart,
          std::vector<Index> members)
      : recipe_(recipe), targets_(targets), apart_(apart), members_(std::move(members)) {
    for (const Index j : members_) {
      rows_.push_back(apart[j] ? mended_rows(*apart[j]) : targets[j]);
      if (apart[j] &&
          (example_ == nullptr || targets[j].size() > example_->specification().rows.size()))
        example_ = apart[j].get();
    }
    sources_ = choose_sources();
  }

  /// For each candidate, the model of each member.
  std::vector<Models> candidates() const {
    if (sources_.size() < members_.size()) return {};
    Observations all = stacked(rows_, sources_);
    const Index label = all.x.values.cols() - 1;
    const Index count = std::ssize(members_);
    Recipe recipe = recipe_;
    recipe.options.transform = Transform::none;
    recipe.options.likelihood = "gaussian";
    recipe.options.y_range = {};
    recipe.options.joint = Joining::no;
    std::vector<Models> result;
    Observations counted = all;
    counted.x = with_repeats(all.x);
    const Index sites = Panel(counted.x.values, label).size();
    if (can_unmix(counted.x, label)) {
      Specification whole{
          .schema = schema_of(counted.x), .rows = std::move(counted), .recipe = recipe};
      if (auto model = fit_mixing(std::move(whole), label, label))
        result.push_back(link(std::move(model), label));
    }
    const Index fewest = std::ranges::min(rows_, {}, &Observations::size).size();
    const bool affordable =
        all.size() <= policy::most_long_rows || recipe_.options.joint == Joining::yes;
    if (count <= LabelLevels::most_estimated &&
        (result.empty() ? affordable
                        : 2 * fewest < sites && 3 * all.size() <= policy::most_long_rows)) {
      if (recipe.gp.kernel) {
        const Term targets{.family = find_family("coregion"),
                           .columns = {all.x.columns.back().name}};
        recipe.gp.kernel = Kernel(
            combine(Expression::Kind::product, {recipe.gp.kernel->root(), make_term(targets)}));
      }
      Screening screening{schema_of(all.x)};
      const auto whole =
          fit_target(recipe, std::move(screening), std::move(all), [](Index) { return ""; });
      if (whole->data().size() == whole->specification().rows.size())
        result.push_back(link(whole, label));
    }
    return result;
  }

  /// Of each member that was fitted apart too. Empty for the others.
  Losses losses(const Models& models) const {
    Losses all(members_.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (apart_[members_[k]]) all[k] = losses_of(*models[k]);
    }
    return all;
  }

  /// Which members should take their part of the joint model. Empty if it is not worth having.
  std::vector<bool> takers(const Models& joint, const Losses& ours) const {
    Models own;
    for (const Index j : members_) own.push_back(apart_[j]);
    const Losses theirs = losses(own);
    const Joint& whole = *joint.front()->specification().part.joint;
    const auto is_worse = [&](std::size_t k) { return clearly_less({theirs[k]}, {ours[k]}); };
    std::vector<bool> takes(joint.size(), true);
    if (std::ranges::count(own, nullptr) > 0) {
      double excess = 0;
      for (std::size_t k = 0; k < joint.size(); ++k) {
        if (ours[k].size() > 0 && theirs[k].size() > 0)
          excess += ours[k].mean() - policy::tolerated_joint_loss * theirs[k].mean() -
                    policy::immaterial_loss;
      }
      return excess < 0 ? takes : std::vector<bool>();
    }
    double lead = -penalty_of(std::ssize(joint), whole.whole().data().size());
    for (std::size_t k = 0; k < joint.size(); ++k)
      lead += joint[k]->log_marginal_likelihood() - evidence_of(*own[k]);
    bool gains = clearly_less(present(ours), present(theirs));
    for (std::size_t k = 0; k < joint.size(); ++k) {
      const Inputs gaps = whole.gaps(static_cast<Index>(k));
      const bool borrows =
          gaps.rows() > 0 && ((lead > 0 && !is_worse(k)) ||
                              fills_better(*joint[k], ours[k], *own[k], theirs[k], gaps));
      gains = gains || borrows || (lead > 0 && clearly_less({ours[k]}, {theirs[k]}));
      takes[k] = borrows || ours[k].sum() <= policy::tolerated_joint_loss * theirs[k].sum();
    }
    return gains ? takes : std::vector<bool>();
  }

 private:
  static Losses present(Losses losses) {
    std::erase_if(losses, [](const Vector& one) { return one.size() == 0; });
    return losses;
  }

  /// Nothing where some value is not on its scale.
  std::vector<Source> sources_on(const std::vector<Response>& responses) const {
    std::vector<Source> sources;
    for (const Observations& rows : rows_) {
      const Response& response = responses[sources.size()];
      const Scale scale(response);
      const Vector z = rows.y.unaryExpr([&](double y) { return scale.forward(y); });
      if (!z.allFinite()) return {};
      sources.push_back({rows.target, response, average(z), spread(z) > 0 ? spread(z) : 1});
    }
    return sources;
  }

  /// Of a normal in the units of y, on the sites that have every target; or −∞ with too few.
  double plain_likelihood(const std::vector<Source>& sources) const {
    if (sources.empty()) return -HUGE_VAL;
    const Observations all = stacked(rows_, sources);
    const Index count = std::ssize(sources);
    const Panel panel(with_repeats(all.x).values, all.x.values.cols() - 1);
    Matrix z = panel.spread(all.y, count, std::nan(""));
    z = take_rows(z, where(!z.array().isNaN().rowwise().any()));
    if (z.rows() < policy::fewest_complete_sites(count)) return -HUGE_VAL;
    double sum = 0;
    for (Index k = 0; k < count; ++k) {
      const Source& source = sources[k];
      const Scale scale(source.response);
      for (const double value : z.col(k))
        sum -= std::log(source.size *
                        scale.stretch(scale.inverse(source.center + source.size * value)));
    }
    z.rowwise() -= z.colwise().mean().eval();
    Matrix covariance = inner_product(z, z) + 1e-9 * Matrix::Identity(count, count);
    return potrf(covariance)
               ? sum - static_cast<double>(z.rows()) * covariance.diagonal().array().log().sum()
               : -HUGE_VAL;
  }

  /// Each on the scale that it chose alone. But a sum of targets makes sense on one scale, so they
  /// all take y's own where that is the likelier. Many targets are of one kind, and have one scale.
  std::vector<Source> choose_sources() const {
    Response asked = given_response(recipe_.options, rows_.front());
    asked.likelihood = "gaussian";
    std::vector<Response> own;
    for (const Index j : members_) {
      if (apart_[j]) own.push_back(gaussian_response(*apart_[j]));
    }
    std::vector<Source> plain = sources_on(std::vector(members_.size(), asked));
    const auto is_log = [](const Response& one) {
      return one.transform == Transform::log && !one.mirrored;
    };
    if (own.size() < members_.size()) {
      asked.transform = Transform::log;
      const std::vector<Source> logs = sources_on(std::vector(members_.size(), asked));
      return std::ranges::all_of(own, is_log) && !logs.empty() ? logs : plain;
    }
    const auto is_alike = [&](const Response& one) {
      return one.transform == own.front().transform;
    };
    const std::vector<Source> chosen = sources_on(own);
    if (std::ranges::all_of(own, is_alike) || !(plain_likelihood(plain) > plain_likelihood(chosen)))
      return chosen;
    for (std::size_t k = 0; k < own.size(); ++k) plain[k].response.range = own[k].range;
    return plain;
  }

  Models link(std::shared_ptr<const Model> whole, Index label) const {
    const auto joint = std::make_shared<const Joint>(std::move(whole), sources_, label);
    Models models(members_.size());
    parallel_for(std::ssize(members_), [&](Index k) {
      const Index j = members_[k];
      Specification own = (apart_[j] ? *apart_[j] : *example_).specification();
      std::erase_if(own.notes, [&](const Note& note) {
        return note.column.empty() && !(apart_[j] && note.warns);
      });
      if (!apart_[j]) own.rows = targets_[j];
      if (!apart_[j]) own.discounted.clear();
      models[k] = linked(std::move(own), joint, k);
    });
    return models;
  }

  const Recipe& recipe_;
  const std::vector<Observations>& targets_;
  const Models& apart_;
  std::vector<Index> members_;
  const Model* example_ = nullptr;  ///< The fullest that was fitted apart.
  std::vector<Observations> rows_;
  std::vector<Source> sources_;
};

/// All of a few; of many, some from one end to the other.
std::vector<Index> to_fit_apart(const std::vector<Index>& members) {
  if (std::ssize(members) <= LabelLevels::most_estimated) return members;
  std::vector<Index> some(policy::sampled_targets);
  for (std::size_t k = 0; k < some.size(); ++k)
    some[k] = members[(2 * k + 1) * members.size() / (2 * some.size())];
  return some;
}

double total_of(const Losses& losses) {
  double sum = 0;
  for (const Vector& one : losses) sum += one.size() > 0 ? std::log(one.sum()) : 0;
  return sum;
}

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
  const bool must = recipe.options.joint == Joining::yes;
  Models models(targets.size());
  const auto fit = [&](std::vector<Index> some) {
    std::erase_if(some, [&](Index j) { return bool(models[j]); });
    const Models fitted = some.empty() ? Models() : fit_apart(some);
    for (std::size_t k = 0; k < some.size(); ++k) models[some[k]] = fitted[k];
  };
  std::vector<Index> all;
  std::vector<Index> members;
  for (const Observations& rows : targets) {
    const std::string obstacle = obstacle_to_joining(recipe, rows);
    if (must && !obstacle.empty()) throw UnsupportedError("a joint model " + obstacle);
    if (obstacle.empty()) members.push_back(std::ssize(all));
    all.push_back(std::ssize(all));
  }
  fit(to_fit_apart(members));
  const bool is_many = std::ssize(members) > LabelLevels::most_estimated;
  const auto stands_apart = [&](Index j) { return models[j] && !is_measurement(*models[j]); };
  if (is_many && !must && std::ranges::any_of(members, stands_apart)) members.clear();
  if (!is_many) std::erase_if(members, stands_apart);

  if (members.size() > 1) {
    const Company company(recipe, targets, models, members);
    const std::vector<Models> candidates = company.candidates();
    if (must && candidates.empty()) {
      throw UnsupportedError(
          fmt::format("a joint model of over {} targets needs {} rows that have them all, and at "
                      "most {} empty cells",
                      LabelLevels::most_estimated,
                      policy::fewest_complete_sites(std::ssize(members)), most_empty_cells));
    }
    std::vector<Losses> losses;
    for (const Models& one : candidates) losses.push_back(company.losses(one));
    if (const auto best = std::ranges::min_element(losses, {}, total_of); best != losses.end()) {
      const Models& joint = candidates[best - losses.begin()];
      const std::vector<bool> takes =
          must ? std::vector(joint.size(), true) : company.takers(joint, *best);
      for (std::size_t k = 0; k < takes.size(); ++k) {
        if (takes[k]) models[members[k]] = joint[k];
      }
    }
  } else if (must) {
    throw UnsupportedError(
        "a joint model needs two targets that are measurements, and vary; counts, classes and "
        "values at a limit stay apart");
  }
  fit(all);
  return models;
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
