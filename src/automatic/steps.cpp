// A kernel without steps has made itself rough enough to follow them, and so sees only the largest.
// So places are sought under the best kernel as it is, and under a stiffer one. Then climbing and
// placing take turns, and the result must beat the kernel without steps.

#include "automatic/steps.hpp"

#include <algorithm>
#include <set>

#include "automatic/grammar.hpp"
#include "automatic/policy.hpp"
#include "automatic/table_kernel.hpp"
#include "kernel/families/step.hpp"
#include "kriga/error.hpp"
#include "learn/staircase.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

using Places = std::vector<double>;

/// The leaf of the user's kernel that is a step with no place, or −1.
Index open_step(const Heat& heat) {
  const Program& program = *heat.program;
  Index open = -1;
  for (Index leaf = 0; leaf < std::ssize(program.leaves); ++leaf) {
    if (!program.leaves[leaf].family->is_step || !places_of(program.leaves[leaf]).empty()) continue;
    if (open >= 0 || std::ranges::count(added_steps(program), leaf) == 0 ||
        !program.expansion.chains.empty()) {
      throw FormulaError(
          "a fit finds the places of only one step, which is added to the other terms; give the "
          "places, as in at=5");
    }
    open = leaf;
  }
  return open;
}

/// The leaf whose places are for the fit to find, or −1.
Index found_step(const Heat& heat, const Program& program) {
  if (heat.specification.recipe.gp.kernel) return open_step(heat);
  const std::vector<Index> steps = added_steps(program);
  return steps.empty() ? -1 : steps.front();
}

ExpressionPointer moved_to(const Heat& heat, const Program& program, const Expression& kernel,
                           const Places& places) {
  const Index step = found_step(heat, program);
  const Column& column = heat.specification.rows.x.columns[program.leaves[step].axes[0].column];
  return rewrite_terms(kernel, [&, leaf = Index(0)](const Term& term) mutable {
    return leaf++ == step ? with_places(term, places, column.kind == ColumnKind::time) : term;
  });
}

/// On the column as the first term sees it, so that both have one state-space form.
Term step_beside(const Heat& heat, const Program& program, Index column, const Places& places) {
  const Column& about = heat.specification.rows.x.columns[column];
  const std::vector<Axis>& axes = program.leaves.front().axes;
  const auto own = std::ranges::find(axes, column, &Axis::column);
  return with_places({.family = find_family("step"),
                      .columns = {{about.name, own == axes.end() ? Warp() : own->warp}}},
                     places, about.kind == ColumnKind::time);
}

ExpressionPointer plus(const ExpressionPointer& kernel, Term term) {
  return combine(Expression::Kind::sum, {kernel, make_term(std::move(term))});
}

class StepSearch {
 public:
  StepSearch(const Heat& heat, Index column, bool demanded)
      : heat_(heat),
        learner_(heat.learner),
        column_(column),
        order_(sorted_order(learner_.data().x.col(column))),
        demanded_(demanded) {}

  /// The best trial with steps, on all rows, if there is one that beats `plain`.
  std::optional<Trial> run(Trial plain) const {
    if (!learner_.data().readings.empty() && plain.rows < learner_.data().size()) {
      plain.stand_ins = find_stand_ins(learner_.problem(plain, heat_.prepared.data), plain.theta(),
                                       learner_.plan_for(plain.program()), nullptr);
    }
    std::optional<Trial> best;
    double to_beat = -HUGE_VAL;
    for (int round = 0; round < policy::most_step_rounds; ++round) {
      const Trial& from = best ? *best : plain;
      const bool stiff = round > 0;
      const Vector theta = stiff ? stiffened(from) : from.theta();
      // Where there are steps already, more are likely enough to be worth any climb.
      const double bar = best ? -HUGE_VAL : to_beat - policy::stiff_allowance;
      const std::optional<Staircase> stairs = placed(from, theta, bar);
      if (!stairs) break;
      if (!stiff) to_beat = worth(*stairs);
      std::optional<Trial> rival;
      if (stairs->size() > std::ssize(places_in(from)) && worth(*stairs) > bar)
        rival = settled(from, theta, *stairs);
      if (rival && !best && !demanded_ && plain.rows < learner_.data().size())
        plain = climbed({plain}).value_or(plain);
      if (rival && ((demanded_ && !best) || rival->score() > from.score())) {
        best = std::move(rival);
      } else if (stiff) {
        break;
      }
    }
    return best;
  }

  /// The other terms were chosen to mimic the steps, and are chosen again. Best first.
  std::vector<Trial> with_other_terms(const Trial& found) const {
    const Inputs& x = heat_.specification.rows.x;
    const Grammar grammar(x.columns, column_, learner_.scales().columns[column_]);
    std::vector<Trial> all{found};
    std::set<std::string> tried{grammar.form_of(*without_steps(found))};
    for (int move = 0; move < policy::most_moves; ++move) {
      const Trial best = all.front();
      Grammar::Kernels kernels = best.space->is_structural()
                                     ? grammar.without_cycles(without_steps(best))
                                     : grammar.neighbors(without_steps(best), {});
      const Trial* smooth = heat_.best_of(false);
      if (move == 0 && !(best.space->is_structural() && heat_.runs_in_time())) {
        const Roles roles = smooth != nullptr ? roles_in(*smooth->kernel()) : Roles();
        for (const std::string_view family : smoothnesses)
          kernels.push_back(
              smooth_kernel(roles.numbers.empty() ? roles_of(x.columns) : roles, family));
        if (heat_.best_of(true) != nullptr)
          kernels.push_back(without_values(*heat_.best_of(true)->kernel()));
      }
      std::vector<Trial> trials;
      for (const ExpressionPointer& kernel : kernels) {
        if (!tried.insert(grammar.form_of(*kernel)).second) continue;
        const auto rest = bind_kernel(*kernel, heat_.sample_inputs(), Binding::fitted).program;
        Term step = step_beside(heat_, *rest, column_, places_in(best));
        step.settings["sd"] = setting_of(best.theta()[best.program()->leaves[step_of(best)].sd]);
        if (std::optional<Trial> start = heat_.start_from(*plus(kernel, step), best))
          trials.push_back(std::move(*start));
      }
      learner_.climb(trials, heat_.prepared.data, "placing steps");
      all.insert(all.end(), trials.begin(), trials.end());
      std::ranges::stable_sort(all, std::greater(), &Trial::score);
      if (all.front().score() < best.score() + policy::least_move_gain) break;
    }
    return all;
  }

  /// With its places as they suit it now. Nothing if none is left.
  std::optional<Trial> placed_again(const Trial& trial) const {
    const std::optional<Staircase> stairs = placed(trial, trial.theta());
    if (!stairs || stairs->places() == places_in(trial)) return trial;
    return settled(trial, trial.theta(), *stairs);
  }

 private:
  Index step_of(const Trial& trial) const { return found_step(heat_, *trial.program()); }
  Places places_in(const Trial& trial) const {
    return step_of(trial) < 0 ? Places() : places_of(trial.program()->leaves[step_of(trial)]);
  }
  ExpressionPointer without_steps(const Trial& trial) const {
    Grammar::Kernels terms = outer_terms(trial.kernel());
    terms.pop_back();
    return combine(Expression::Kind::sum, terms);
  }
  static double worth(const Staircase& stairs) {
    return stairs.log_likelihood() - policy::placing_penalty(stairs.size(), stairs.gaps());
  }

  /// With less room for all that neither repeats nor is a line.
  Vector stiffened(const Trial& trial) const {
    const Program& program = *trial.program();
    Vector theta = trial.theta();
    for (const Index node : program.outer_terms()) {
      const std::vector<Index> leaves = program.leaves_under(node);
      const auto repeats = [&](Index leaf) { return program.leaves[leaf].family->is_periodic; };
      if (std::ranges::any_of(leaves, repeats)) continue;
      for (const Index index : leaves) {
        const Leaf& leaf = program.leaves[index];
        const auto axis = std::ranges::find(leaf.axes, column_, &Axis::column);
        if (axis == leaf.axes.end() || axis->length < 0) continue;
        if (leaf.family->is_anchored) theta[leaf.sd] /= policy::stiffening;
        if (!leaf.family->is_local) continue;
        theta[axis->length] *= policy::stiffening;
        theta[leaf.sd] /= std::sqrt(policy::stiffening);
      }
    }
    return trial.space->to_theta(trial.space->to_z(theta));
  }

  bool patches_a_kink(double place, double jump) const {
    const Dataset& data = learner_.data();
    const auto after = std::ranges::partition_point(
        order_, [&](Index row) { return data.x(row, column_) < place; });
    constexpr Index rows = policy::least_stretch;
    if (after - order_.begin() < rows || order_.end() - after < rows) return false;
    double largest = 0;
    for (const auto first : {after - rows, after}) {
      const Vector y = data.y(std::vector(first, first + rows));
      const Vector changes = y.tail(rows - 1) - y.head(rows - 1);
      if (changes.minCoeff() < 0 && changes.maxCoeff() > 0) return false;
      largest = std::max(largest, changes.cwiseAbs().maxCoeff());
    }
    return std::abs(jump) < policy::least_jump_on_a_slope * largest;
  }

  /// The trial's steps and any more that pay, each in its best gap, less those that then do not.
  /// It gives up once they are unlikely to be worth `bar`.
  std::optional<Staircase> placed(const Trial& trial, const Vector& theta,
                                  double bar = -HUGE_VAL) const {
    std::optional<Staircase> found =
        Staircase::of(learner_.problem(trial, heat_.prepared.data), theta, trial.stand_ins.get(),
                      column_, step_of(trial));
    if (!found) return found;
    Staircase& stairs = *found;
    const auto cost = [&](Index count) {
      return policy::placing_penalty(count, stairs.gaps()) -
             policy::placing_penalty(count - 1, stairs.gaps());
    };
    if (demanded_ && stairs.size() == 0 && !stairs.add(0, policy::least_stretch)) stairs.add(0, 1);
    while (stairs.size() < policy::most_steps) {
      const double before = worth(stairs);
      if (!stairs.add(cost(stairs.size() + 1), policy::least_stretch)) break;
      if (before + policy::hoped_steps * (worth(stairs) - before) < bar) return std::nullopt;
    }
    if (!demanded_ && stairs.size() == policy::most_steps) return std::nullopt;
    stairs.adjust(policy::least_stretch);
    while (stairs.size() > (demanded_ ? 1 : 0)) {
      const Places places = stairs.places();
      const Vector gains = Vector::NullaryExpr(stairs.size(), [&](Index k) {
        if (patches_a_kink(places[k], stairs.jump(k).mean)) return 0.0;
        return stairs.gain(k) /
               std::max(stairs.unrest(k, policy::least_stretch - 1) / policy::chance_unrest, 1.0);
      });
      Index weakest = 0;
      if (gains.minCoeff(&weakest) > cost(stairs.size())) break;
      stairs.remove(weakest);
    }
    return found;
  }

  std::optional<Trial> climbed(std::vector<Trial> one) const {
    learner_.climb(one, heat_.prepared.data, "placing steps");
    return one.empty() ? std::nullopt : std::optional(std::move(one.front()));
  }

  /// Climbs and places in turn, until the places stay or moving them gains nothing.
  std::optional<Trial> settled(Trial trial, const Vector& theta, Staircase stairs) const {
    trial.ascent.z = trial.space->to_z(theta);
    for (int round = 0; round < policy::most_step_rounds && stairs.size() > 0; ++round) {
      const Program& program = *trial.program();
      const Places places = stairs.places();
      const ExpressionPointer kernel =
          step_of(trial) >= 0 ? moved_to(heat_, program, *trial.kernel(), places)
                              : plus(trial.kernel(), step_beside(heat_, program, column_, places));
      std::optional<Trial> next = heat_.start_from(*kernel, trial);
      if (next) next = climbed({*next});
      if (!next) return std::nullopt;
      if (round > 0 && places.size() == places_in(trial).size() && next->score() <= trial.score())
        break;
      trial = std::move(*next);
      std::optional<Staircase> again = placed(trial, trial.theta());
      if (!again) return trial;
      stairs = std::move(*again);
      if (stairs.places() == places) break;
    }
    if (stairs.size() == 0) return std::nullopt;
    return trial;
  }

  const Heat& heat_;
  const Learner& learner_;
  Index column_;
  std::vector<Index> order_;
  bool demanded_;  ///< The user's kernel says that there is a step.
};

/// The member with another kernel, whose θ is its own and then any more that the kernel gives.
void rebind(Hyperparameters& member, const Expression& kernel, const Inputs& x) {
  const auto program = bind_kernel(kernel, select_rows(x, {0}), Binding::prior).program;
  const Index known = member.program->parameter_count();
  const Index added = program->parameter_count() - known;
  Vector theta(member.theta.size() + added);
  theta << member.theta.head(known), program->given_values().tail(added),
      member.theta.tail(member.theta.size() - known);
  member.program = program;
  member.theta = std::move(theta);
  member.root = {};
  member.settled = false;
}

}  // namespace

void find_steps(Heat& heat) {
  if (heat.trials.empty()) return;
  if (heat.specification.recipe.gp.kernel) {
    const Index open = open_step(heat);
    if (open < 0) return;
    const Axis& axis = heat.program->leaves[open].axes.front();
    const std::optional<Trial> found = StepSearch(heat, axis.column, true).run(heat.trials.front());
    if (!found) {
      throw FitError("the place of the step in '" + axis.name +
                     "' cannot be found on these rows with this kernel; give it, as in at=5");
    }
    heat.trials = {*found};
    return;
  }
  const Learner& learner = heat.learner;
  if (!heat.is_series() || heat.is_network() ||
      learner.data().size() < policy::fewest_series_rows || learner.is_large(heat.trials.front()))
    return;
  const StepSearch search(heat, learner.settings().time_column, false);
  const std::optional<Trial> found = search.run(heat.trials.front());
  if (!found) return;
  std::vector<Trial> trials = search.with_other_terms(*found);
  if (trials.front().space != found->space) {
    const std::optional<Trial> best = search.placed_again(trials.front());
    if (!best) return;
    trials.front() = *best;
  }
  trials.resize(std::min(trials.size(), policy::most_trials(learner.data().size())));
  if (heat.trials.front().rows == learner.data().size()) trials.push_back(heat.trials.front());
  std::ranges::stable_sort(trials, std::greater(), &Trial::score);
  heat.trials = std::move(trials);
}

void doubt_places(const Heat& heat, std::vector<Hyperparameters>& members) {
  const Trial& best = heat.trials.front();
  const Index leaf = found_step(heat, *best.program());
  if (leaf < 0) return;
  const Dataset& data = heat.learner.data();
  const Index column = best.program()->leaves[leaf].axes.front().column;
  const std::optional<Staircase> stairs =
      Staircase::of(heat.learner.problem(best, heat.prepared.data), best.theta(),
                    best.stand_ins.get(), column, leaf);
  if (!stairs || stairs->size() == 0) return;
  if (members.size() == 1) {
    if (static_cast<double>(data.size()) *
            heat.learner.plan_for(best.program()).prediction_flops(data.size()) >
        policy::most_copied_flops)
      return;
    members.resize(policy::placed_members, Hyperparameters(members.front()));
    members = by_weight(std::move(members));
  }

  // The members' weights lie end to end, in another order for each step, and each takes the
  // quantile at its middle. The heaviest keeps the best places, and comes last.
  const auto shares_for = [&](Index step) {
    std::vector<double> shares(members.size());
    double passed = 0;
    for (const Index k : Random(0, step).permutation(std::ssize(members) - 1)) {
      shares[k + 1] = passed + members[k + 1].weight / 2;
      passed += members[k + 1].weight;
    }
    return std::pair(shares, passed);
  };
  std::vector<Places> places(members.size());
  double squared_jumps = 0;
  for (Index step = 0; step < stairs->size(); ++step) {
    const PlaceLaw law = stairs->place_law(step);
    const auto [shares, total] = shares_for(step);
    for (std::size_t k = 1; k < members.size(); ++k)
      places[k].push_back(law.quantile(shares[k] / total));
    squared_jumps += std::pow(stairs->jump(step).mean, 2);
  }
  const auto count = static_cast<double>(stairs->size());
  const double last = data.x.col(column).maxCoeff();
  const double range = last - data.x.col(column).minCoeff();
  const bool goes_on =
      !heat.specification.recipe.gp.kernel && (heat.runs_in_time() || best.space->is_structural());
  const std::vector<double> waits = shares_for(stairs->size()).first;
  for (std::size_t k = 1; k < members.size(); ++k) {
    const Program& program = *members[k].program;
    if (found_step(heat, program) < 0) continue;
    const Places own = distinct(Vector::Map(places[k].data(), stairs->size()));
    ExpressionPointer kernel = moved_to(heat, program, *program.expression, own);
    if (goes_on) {  // They come at a steady rate, which those so far tell only roughly.
      const double wait = range * (std::pow(1 - waits[k], -1 / count) - 1);
      Term next = step_beside(heat, program, column, {last + wait});
      next.settings["sd"] = setting_of(std::sqrt(squared_jumps / count / 2), true);
      kernel = plus(kernel, std::move(next));
    }
    rebind(members[k], *kernel, heat.specification.rows.x);
  }
}

}  // namespace kriga
