#include "automatic/resumption.hpp"

#include <set>

#include "automatic/gaps.hpp"
#include "automatic/grammar.hpp"
#include "automatic/policy.hpp"

namespace kriga {
namespace {

/// The rows may have moved far from the centres that the kernel took from the old ones.
std::shared_ptr<const Program> bound_again(const Heat& heat, const Hyperparameters& member) {
  if (heat.specification.recipe.gp.kernel) return heat.program;
  const ExpressionPointer kernel =
      rewrite_terms(*member.program->with_values(member.theta), [](Term term) {
        term.settings.erase("center");
        return term;
      });
  return bind_kernel(*kernel, {heat.specification.rows.x.values, heat.sample_inputs().columns},
                     Binding::fitted)
      .program;
}

/// Under the prior that its values suit: the one that picks a few inputs, or the usual one.
Trial resumed_trial(const Heat& heat, const Hyperparameters& member) {
  const std::shared_ptr<const Program> program = bound_again(heat, member);
  const auto belief_in = [](const Trial& trial) {
    return trial.space->prior_at(trial.ascent.z).value - trial.penalty;
  };
  Trial trial = heat.start_at(program, member.theta, false);
  if (!heat.specification.recipe.gp.kernel && !heat.is_series() &&
      heat.specification.response.classes.empty() &&
      heat.specification.rows.x.columns.size() >= policy::fewest_selected_inputs) {
    Trial selective = heat.start_at(program, member.theta, true);
    if (belief_in(selective) > belief_in(trial)) trial = std::move(selective);
  }
  trial.stand_ins = member.stand_ins;
  return trial;
}

/// A start that knows nothing of the old values, if it finds a better optimum on the sample. They
/// may have switched off an input or a term that has since come to matter.
std::optional<Trial> fresh_rival(const Learner& learner, const Trial& resumed) {
  std::vector own{resumed};
  std::vector fresh{resumed};
  fresh.front().ascent.z =
      resumed.space->to_z(resumed.space->starting_values({.trust_formula = false}));
  learner.climb(own, learner.sample(), "exploring");
  learner.climb(fresh, learner.sample(), "exploring");
  if (fresh.empty() ||
      (!own.empty() && fresh.front().score() < own.front().score() + policy::fresh_start_lead))
    return std::nullopt;
  return fresh.front();
}

}  // namespace

bool can_resume(const Specification& fitted) {
  const Program& program = *fitted.program();
  const Vector values = fitted.sound_values();
  const Range& curved = fitted.response.curved;
  const bool on_its_scale =
      fitted.likelihood().counts() ||
      ((values.array() >= curved.low && values.array() <= curved.high) || values.array() == 0)
          .all();
  // Places of steps, and the parameters of each label, are of the old rows.
  return fitted.learned.optimizer && !fitted.part.joint && on_its_scale &&
         fitted.rows.size() < policy::growth_for_new_search * fitted.searched_rows &&
         !program.has(&Family::is_step) && !program.has(&Family::mixes_labels);
}

void resume(Heat& heat, const std::vector<Hyperparameters>& members) {
  std::set<std::string> forms;
  for (const Hyperparameters& member : members) {
    if (forms.insert(print_formula(*without_values(*member.program->expression))).second)
      heat.trials.push_back(resumed_trial(heat, member));
    if (heat.specification.recipe.gp.kernel) break;
  }
  heat.starts = static_cast<int>(heat.trials.size());
  weigh_gaps(heat);
  if (!heat.trials.empty() && heat.specification.recipe.options.starts != 1) {
    ++heat.starts;
    if (std::optional<Trial> rival = fresh_rival(heat.learner, heat.trials.front()))
      heat.trials.push_back(std::move(*rival));
  }
  heat.learner.climb(heat.trials, heat.prepared.data, "learning");
}

}  // namespace kriga
