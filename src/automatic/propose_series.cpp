// The kernels that an expert would write for a series, found by single moves in a small grammar:
// the structural model with the cycles that it needs, and a sum of stationary terms.

#include <algorithm>
#include <set>

#include "automatic/grammar.hpp"
#include "automatic/periods.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "data/name_hints.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

namespace {

/// Enters no form of kernel twice.
class Entrants {
 public:
  Entrants(const Heat& heat, const Enter& enter)
      : grammar(heat.specification.rows.x.columns, heat.learner.settings().time_column,
                heat.learner.scales().columns[heat.learner.settings().time_column],
                is_in_years(heat)),
        heat_(heat),
        enter_(enter) {
    for (const Trial& trial : heat.trials) {
      if (trial.space->is_structural()) tried_.insert(grammar.form_of(*trial.kernel()));
    }
  }

  void enter_new(Grammar::Kernels kernels) {
    std::erase_if(kernels, [&](auto& one) { return !tried_.insert(grammar.form_of(*one)).second; });
    enter_(proposals_in(heat_, kernels));
  }

  Grammar grammar;

 private:
  const Heat& heat_;
  const Enter& enter_;
  std::set<std::string> tried_;
};

/// By its kind or its name, or else because most of its steps are alike.
bool may_be_time(const Heat& heat, const std::vector<double>& times) {
  const Index time = heat.learner.settings().time_column;
  const double usual = heat.learner.scales().columns[time].spacing;
  std::size_t alike = 0;
  for (std::size_t i = 1; i < times.size(); ++i)
    alike += std::abs(times[i] - times[i - 1] - usual) < policy::step_jitter * usual ? 1 : 0;
  return heat.runs_in_time() ||
         hint_of(heat.specification.rows.x.columns[time].name) == NameHint::time ||
         2 * alike >= times.size();
}

/// Labels, or a number with two values.
bool tells_kinds(const Inputs& x, Index column) {
  const auto values = x.values.col(column).array();
  return x.columns[column].kind == ColumnKind::label ||
         (x.columns[column].kind == ColumnKind::number &&
          (values == values.minCoeff() || values == values.maxCoeff()).all());
}

/// Few rows share a time, and the other columns only tell kinds of day.
bool is_single_series(const Heat& heat) {
  const Inputs& x = heat.specification.rows.x;
  const Index time = heat.learner.settings().time_column;
  if (time < 0) return false;
  for (Index j = 0; j < std::ssize(x.columns); ++j) {
    if (j != time && !tells_kinds(x, j)) return false;
  }
  const std::vector<double> values = distinct(x.values.col(time));
  const Index times = std::ssize(values);
  return times >= policy::fewest_structural_rows && may_be_time(heat, values) &&
         (x.columns.size() == 1 ? heat.runs_in_time() || 2 * times > x.rows()
                                : 4 * times > 3 * x.rows());
}

}  // namespace

void propose_structure(const Heat& heat, const Enter& enter) {
  const Learner& learner = heat.learner;
  if (learner.settings().space.series_change == 0 || !is_single_series(heat)) return;
  const Index time = learner.settings().time_column;
  Entrants entrants(heat, enter);
  entrants.enter_new({entrants.grammar.structure(learner.data().x.col(time).minCoeff() -
                                                 learner.scales().columns[time].spacing)});
  const auto best = [&] { return heat.best_of(true); };
  if (best() == nullptr) return;
  const bool searches = learner.data().size() >= policy::fewest_series_rows;
  const std::vector<double> calendar = periods_of_calendar(heat);
  const std::vector<double> found = searches ? periods_in_data(heat) : std::vector<double>();
  for (double before = -HUGE_VAL; best()->score() > before;) {
    before = best()->score();
    std::vector<double> periods = searches ? periods_missed_by(*best(), heat) : found;
    periods.insert(periods.end(), found.begin(), found.end());
    Grammar::Kernels moves = entrants.grammar.with_cycles(best()->kernel(), periods);
    moves.resize(std::min(moves.size(), policy::most_searched_cycles));
    const Grammar::Kernels known = entrants.grammar.with_cycles(best()->kernel(), calendar);
    moves.insert(moves.begin(), known.begin(), known.end());
    entrants.enter_new(std::move(moves));
  }
}

void propose_series(const Heat& heat, const Enter& enter) {
  const Learner& learner = heat.learner;
  if (learner.settings().time_column < 0 || learner.data().size() < policy::fewest_series_rows ||
      heat.best_of(false) == nullptr)
    return;
  Entrants entrants(heat, enter);
  const Grammar& grammar = entrants.grammar;
  const auto best = [&]() -> const Trial& { return *heat.best_of(false); };
  std::vector<double> periods = periods_in_data(heat);
  const auto add_missed_periods = [&] {
    for (const double period : periods_missed_by(best(), heat)) periods.push_back(period);
  };

  add_missed_periods();
  entrants.enter_new(grammar.fresh_starts(best().kernel(), periods));
  for (int move = 0; move < policy::most_moves; ++move) {
    const double before = best().score();
    if (before < heat.trials.front().score() - policy::hopeless_margin) break;
    if (move > 0) add_missed_periods();
    entrants.enter_new(grammar.neighbors(best().kernel(), periods));
    if (best().score() < before + policy::least_move_gain) break;
  }
}

}  // namespace kriga
