// The kernel that an expert would write for a series, found by single moves in a small grammar.

#include <set>

#include "automatic/grammar.hpp"
#include "automatic/periods.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"

namespace kriga {

void propose_series(const Heat& heat, const Enter& enter) {
  const Learner& learner = heat.learner;
  const Index time = learner.settings().time_column;
  if (time < 0 || learner.data().size() < policy::fewest_series_rows || heat.trials.empty()) return;
  const std::vector<Column>& columns = heat.specification.rows.x.columns;
  const Grammar grammar(columns, time, learner.scales().columns[time]);
  const auto best = [&]() -> const Trial& { return heat.trials.front(); };

  std::set<std::string> tried;
  const auto enter_new = [&](Grammar::Kernels kernels) {
    std::erase_if(kernels, [&](auto& one) { return !tried.insert(grammar.form_of(*one)).second; });
    enter(proposals_in(heat, kernels));
  };
  std::vector<double> periods = periods_in_data(heat);
  const auto add_missed_periods = [&] {
    for (const double period : periods_missed_by(best(), heat)) periods.push_back(period);
  };

  add_missed_periods();
  enter_new(grammar.fresh_starts(best().kernel(), periods));
  for (int move = 0; move < policy::most_moves; ++move) {
    const double before = best().score();
    if (move > 0) add_missed_periods();
    enter_new(grammar.neighbors(best().kernel(), periods));
    if (best().score() < before + policy::least_move_gain) break;
  }
}

}  // namespace kriga
