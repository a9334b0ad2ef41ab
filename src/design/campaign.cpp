#include "design/campaign.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "data/inputs.hpp"
#include "data/names.hpp"
#include "design/factors.hpp"
#include "design/policy.hpp"
#include "design/polytope.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

std::vector<Outcome> outcomes_of(const Targets& y, Index rows) {
  if (y.values.rows() != rows)
    throw DataError(fmt::format("there are {} runs and {} results", rows, y.values.rows()));
  const Index count = std::max({y.values.cols(), std::ssize(y.names), Index{1}});
  if ((!y.names.empty() && std::ssize(y.names) != count) || (rows > 0 && y.values.cols() != count))
    throw DataError(
        fmt::format("there are {} targets and {} names", y.values.cols(), y.names.size()));
  std::vector<Outcome> outcomes;
  for (Index k = 0; k < count; ++k) {
    outcomes.push_back({!y.names.empty() ? y.names[k] : count == 1 ? "y" : fmt::format("y{}", k)});
    if (rows > 0) outcomes[k].results = y.values.col(k);
    if (k < std::ssize(y.classes) && !y.classes[k].empty())
      throw DataError(
          fmt::format("'{}' holds classes, and a goal needs numbers", outcomes[k].name));
  }
  return outcomes;
}

/// Gives the limits on targets to their outcomes, and returns those on inputs.
std::vector<Relation> read_requirements(const SuggestOptions& options,
                                        const std::vector<Column>& columns,
                                        std::vector<Outcome>& outcomes) {
  const Index d = std::ssize(columns);
  std::vector<std::string> names = names_of(columns);
  std::vector<Relation> constraints;
  if (!options.mixture.empty()) {
    Vector parts = Vector::Zero(d);
    for (const std::string& name : options.mixture)
      parts[static_cast<Index>(choose("input for the mixture", name, names))] = 1;
    constraints.push_back(
        {parts, {1, 1}, fmt::format("{} = 1", fmt::join(options.mixture, " + "))});
  }
  for (const Outcome& outcome : outcomes) names.push_back(outcome.name);
  for (const std::string& text : options.require) {
    for (Relation& relation : parse_relations(text, names)) {
      const std::vector<Index> used = where(relation.weights.array() != 0);
      if (used.back() < d) {
        relation.weights.conservativeResize(d);
        constraints.push_back(std::move(relation));
        continue;
      }
      if (used.size() > 1) {
        throw UsageError(
            fmt::format("the requirement '{}' must be on one target alone, or on inputs alone; "
                        "give the sum a column",
                        text));
      }
      const double weight = relation.weights[used[0]];
      const auto [low, high] =
          std::minmax({relation.range.low / weight, relation.range.high / weight});
      Outcome& outcome = outcomes[used[0] - d];
      const Range before = outcome.allowed.value_or(Range());
      outcome.allowed = {std::max(low, before.low), std::min(high, before.high)};
      if (outcome.allowed->low < outcome.allowed->high) continue;
      throw UsageError(fmt::format("with '{}', the requirements leave '{}' no range of values",
                                   text, outcome.name));
    }
  }
  return constraints;
}

void assign_goals(const std::vector<Goal>& goals, std::vector<Outcome>& outcomes) {
  std::vector<Outcome*> aimed;
  for (Outcome& outcome : outcomes) {
    if (!outcome.allowed || goals.size() == outcomes.size()) aimed.push_back(&outcome);
  }
  if (aimed.empty()) aimed.push_back(outcomes.data());
  if (goals.size() != 1 && goals.size() != aimed.size())
    throw UsageError(fmt::format("there are {} goals for {} targets", goals.size(), aimed.size()));
  for (std::size_t k = 0; k < aimed.size(); ++k) aimed[k]->goal = goals[k % goals.size()];

  const auto count = [&](Goal goal) { return std::ranges::count(outcomes, goal, &Outcome::goal); };
  const Index optimised = count(Goal::min) + count(Goal::max);
  if (optimised + count(Goal::explore) == 0) throw UsageError("no target has a goal");
  if (optimised > 0 && count(Goal::explore) > 0)
    throw UsageError("explore cannot be mixed with min or max");
  if (optimised > policy::most_goals) {
    throw UsageError(
        fmt::format("there are {} goals, and {} is the most; make requirements of the others",
                    optimised, policy::most_goals));
  }
  for (Outcome& outcome : outcomes) {
    if (optimised == 0 && outcome.allowed)
      throw UsageError(
          fmt::format("explore takes no requirement on a target, such as '{}'", outcome.name));
    if (outcome.goal != Goal::min) continue;
    outcome.results *= -1;
    if (outcome.allowed) outcome.allowed = {-outcome.allowed->high, -outcome.allowed->low};
  }
  std::erase_if(outcomes,
                [](const Outcome& one) { return one.goal == Goal::none && !one.allowed; });
}

Inputs without_column(const Inputs& x, const std::string& name) {
  Eigen::ArrayX<bool> kept = Eigen::ArrayX<bool>::Constant(x.values.cols(), true);
  if (const Index j = position_of(schema_of(x).columns, name); j < kept.size()) kept[j] = false;
  return select_columns(x, where(kept));
}

void read_fidelities(const Inputs& x, const SuggestOptions& options, Campaign& campaign) {
  const std::string& name = options.fidelity;
  std::vector<std::pair<std::string, double>> levels(options.costs.begin(), options.costs.end());
  std::ranges::sort(levels, std::greater(), [](const auto& level) { return level.second; });
  if (name.empty() || levels.size() != 2 || !(levels[0].second > levels[1].second) ||
      !(levels[1].second > 0) || std::isinf(levels[0].second)) {
    throw UsageError(
        "a fidelity needs its column and two different costs above 0, such as low=1 and high=20");
  }
  if (campaign.explores() || campaign.goal_count() != 1)
    throw UsageError("two fidelities go with one goal, min or max");
  if (position_of(campaign.space.columns(), name) < campaign.space.size())
    throw UsageError(fmt::format("'{}' is the fidelity, and so cannot be in the space", name));
  const std::vector<Column> columns = schema_of(x).columns;
  const Index j = position_of(columns, name);
  if (x.rows() > 0 && j == std::ssize(columns)) {
    throw DataError(
        fmt::format("the runs lack the column '{}'{}", name, suggest(name, names_of(columns))));
  }
  Fidelities fidelities{{name, ColumnKind::label, {levels[0].first, levels[1].first}},
                        {0, 1},
                        levels[0].second / levels[1].second};
  const auto read_number = [](const std::string& text, double& value) {
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    return fault == std::errc() && end == text.data() + text.size();
  };
  if (std::array<double, 2> numbers{}; (x.rows() == 0 || columns[j].kind != ColumnKind::label) &&
                                       read_number(levels[0].first, numbers[0]) &&
                                       read_number(levels[1].first, numbers[1])) {
    fidelities.column = {name};
    fidelities.values = numbers;
  }
  for (Index i = 0; i < x.rows(); ++i) {
    const double value = x.values(i, j);
    const bool is_label = columns[j].kind == ColumnKind::label && value >= 0 &&
                          value < static_cast<double>(columns[j].labels.size());
    const auto is = [&](std::size_t k) {
      return is_label ? columns[j].labels[std::lround(value)] == levels[k].first
                      : fidelities.column.labels.empty() && value == fidelities.values.at(k);
    };
    campaign.cheap[i] = is(1);
    if (is(0) || is(1)) continue;
    throw DataError(fmt::format("{}: '{}' must be {} or {}", row_name(x, i), name, levels[1].first,
                                levels[0].first));
  }
  campaign.fidelities = std::move(fidelities);
}

void list_choices(const std::optional<Inputs>& candidates, Campaign& campaign) {
  const Space& space = campaign.space;
  double count = 1;
  for (Index j = 0; j < space.size(); ++j) count *= space.levels(j);
  if (candidates) {
    const Matrix points = space.points_of(*candidates);
    for (Index i = 0; i < points.rows(); ++i) {
      if (space.meets_constraints(points.row(i))) campaign.candidate_rows.push_back(i);
    }
    campaign.listed = take_rows(points, campaign.candidate_rows);
    campaign.candidate_settings = take_rows(candidates->values, campaign.candidate_rows);
  } else if (count <= policy::most_listed) {
    campaign.listed = space.list();
  }
  Random random(0);
  if (space.constraints().empty() ||
      (campaign.listed ? *campaign.listed : space.sample(64, random)).rows() > 0)
    return;
  std::vector<std::string> texts;
  for (const Relation& relation : space.constraints()) texts.push_back("'" + relation.text + "'");
  texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
  throw UsageError(fmt::format("{} meets {}", candidates ? "no candidate" : "nothing in the space",
                               fmt::join(texts, " and ")));
}

}  // namespace

bool Campaign::explores() const { return outcomes.front().goal == Goal::explore; }

Index Campaign::goal_count() const {
  return std::ssize(outcomes) - std::ranges::count(outcomes, Goal::none, &Outcome::goal);
}

Eigen::ArrayX<bool> Campaign::acceptable() const {
  Eigen::ArrayX<bool> result = finished && !cheap && within_limits;
  for (const Outcome& outcome : outcomes) {
    const Range range = outcome.allowed.value_or(Range());
    result =
        result && outcome.results.array() >= range.low && outcome.results.array() <= range.high;
  }
  return result;
}

Campaign campaign_of(const Inputs& x, const Targets& y, const SuggestOptions& options) {
  if (options.n < 1 || options.n > policy::most_suggestions)
    throw UsageError(
        fmt::format("n must be from 1 to {}, and is {}", policy::most_suggestions, options.n));
  if (options.budget < 0) throw UsageError("the budget must not be negative");
  if (!x.columns.empty() && std::ssize(x.columns) != x.values.cols())
    throw DataError(
        fmt::format("the runs have {} columns and {} names", x.values.cols(), x.columns.size()));
  std::vector<Outcome> outcomes = outcomes_of(y, x.rows());
  Matched matched =
      match_factors(options.fidelity.empty() ? x : without_column(x, options.fidelity), options);
  const std::vector<Column>& columns = matched.runs.columns;
  for (const Outcome& outcome : outcomes) {
    if (!y.names.empty() && position_of(columns, outcome.name) < std::ssize(columns))
      throw UsageError(fmt::format("'{}' is both an input and a target", outcome.name));
  }
  std::vector<Relation> constraints = read_requirements(options, columns, outcomes);
  assign_goals(options.goals, outcomes);

  Campaign campaign{Space(std::move(matched.factors), columns, std::move(constraints))};
  campaign.settings = std::move(matched.runs);
  campaign.points = campaign.space.points_of(campaign.settings);
  campaign.within_limits = Eigen::ArrayX<bool>::NullaryExpr(
      x.rows(), [&](Index i) { return campaign.space.meets_constraints(campaign.points.row(i)); });
  campaign.notes = std::move(matched.notes);
  campaign.failed = campaign.finished = campaign.cheap = Eigen::ArrayX<bool>::Zero(x.rows());
  for (const Outcome& outcome : outcomes)
    campaign.failed = campaign.failed || outcome.results.array().isInf();
  for (Outcome& outcome : outcomes) {
    outcome.results =
        campaign.failed.select(std::numeric_limits<double>::quiet_NaN(), outcome.results);
    if (outcome.goal != Goal::none)
      campaign.finished = campaign.finished || outcome.results.array().isFinite();
  }
  campaign.outcomes = std::move(outcomes);
  if (!options.fidelity.empty() || !options.costs.empty()) read_fidelities(x, options, campaign);
  list_choices(matched.candidates, campaign);
  return campaign;
}

}  // namespace kriga::design
