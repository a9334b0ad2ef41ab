#include "api/update.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "assess/diagnosis.hpp"
#include "automatic/fit.hpp"
#include "automatic/joining.hpp"
#include "automatic/mistakes.hpp"
#include "automatic/policy.hpp"
#include "automatic/responses.hpp"
#include "automatic/revision.hpp"
#include "automatic/unmixing.hpp"
#include "kriga/error.hpp"
#include "model/gap_offsets.hpp"
#include "model/gaps.hpp"
#include "model/joint.hpp"
#include "model/known_slopes.hpp"
#include "model/response.hpp"
#include "model/scores.hpp"
#include "numeric/statistics.hpp"
#include "solver/growth.hpp"

namespace kriga {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view of_an_update = "in an update, ";

/// Throws unless the new rows say of themselves what the model needs, and nothing that it cannot
/// use.
void require_facts(const Specification& fitted, const Observations& more) {
  const auto require = [&](const Vector& old, const Vector& added, const char* what,
                           const char* name) {
    if (old.size() == 0 || old.hasNaN() || added.size() > 0 || more.size() == 0) return;
    throw DataError(
        fmt::format("the model was fitted with {}, so new rows need {} too", what, name));
  };
  const RowFacts& facts = fitted.rows.facts;
  require(facts.y_error, more.facts.y_error, "error bars", "y_error");
  require(facts.trials, more.facts.trials, "trials", "them");
  require(facts.exposure, more.facts.exposure, "an exposure", "one");
  sizes_at(fitted.response, more.facts.trials, more.facts.exposure, more.x);
  if (!more.classes.empty() && fitted.response.classes.empty()) {
    throw DataError(fmt::format(
        "'{}' held numbers when the model was fitted, and now holds classes", more.target));
  }
}

Observations joined(Observations rows, const Observations& more) {
  const double no_bar =
      rows.facts.y_error.size() > 0 ? std::numeric_limits<double>::quiet_NaN() : 0;
  for_each_fact(
      [&](std::string_view name, auto& own, const auto& added) {
        if (own.size() + added.size() == 0) return;
        const double usual = name == "y_error" ? no_bar : name.starts_with("at_") ? 0 : 1;
        own =
            stack_rows(own.size() > 0 ? Matrix(own) : Matrix::Constant(rows.size(), 1, usual),
                       added.size() > 0 ? Matrix(added) : Matrix::Constant(more.size(), 1, usual));
      },
      rows.facts, more.facts);
  rows.facts.y_gradient =
      stacked_slopes(rows.facts.y_gradient, rows.size(), more.facts.y_gradient, more.size());
  rows.x = {stack_rows(rows.x.values, more.x.values), more.x.columns};  // No lines of two files.
  rows.y = stack_rows(rows.y, more.y);
  for (auto& [name, missing] : rows.gaps.cells) {
    missing.conservativeResize(rows.size());
    missing.tail(more.size()) = false;
  }
  rows.gaps.shift = rows.gaps.variance = {};
  fill_gaps(rows);
  keep_slopes_of_inputs(rows);
  if (!rows.classes.empty()) rows.classes = more.classes;
  return rows;
}

/// These columns of a table. One that it lacks has the values that were assumed.
Inputs completed(const Inputs& table, const std::vector<Column>& columns,
                 const std::vector<Assumption>& assumptions) {
  Inputs result(Matrix(table.rows(), std::ssize(columns)), columns);
  result.lines = table.lines;
  for (Index j = 0; j < result.values.cols(); ++j) {
    const Index source = position_of(table.columns, columns[j].name);
    if (source < table.values.cols()) {
      result.values.col(j) = table.values.col(source);
      result.columns[j] = table.columns[source];
    } else {
      result.values.col(j) =
          std::ranges::find(assumptions, columns[j].name, &Assumption::column)->expected(table);
    }
  }
  return result;
}

/// A column that the new rows make an input can only hold values of its kind.
void require_values(const Inputs& table, const std::string& name) {
  const auto values = table.values.col(position_of(table.columns, name));
  for (Index i = 0; i < table.rows(); ++i) {
    if (!std::isinf(values[i])) continue;
    throw DataError(fmt::format(
        "{}: '{}' now varies, and so becomes an input, but this value is of another kind than the "
        "model's; fit all the rows again",
        row_name(table, i), name));
  }
}

Names broken_by(const Inputs& table, const std::vector<Assumption>& assumptions) {
  Names broken;
  for (const Assumption& assumption : assumptions) {
    if (!assumption.departures(table).isZero(0)) broken.push_back(assumption.column);
  }
  return broken;
}

/// Why the fit cannot stand with these rows, or nothing. `taken` are to become inputs.
std::string objection(const Specification& fitted, const Observations& more, Names taken) {
  for (const std::string& name : broken_by(more.x, fitted.assumptions)) {
    if (std::ranges::count(taken, name) == 0) taken.push_back(name);
  }
  if (!taken.empty()) return fmt::format("show the effect of '{}'", fmt::join(taken, "' and '"));
  const Response& response = fitted.response;
  if (more.classes.size() > response.classes.size()) return "have a new class";
  if (more.facts.trials.size() > 0 && !response.classes.empty()) return "have trials";
  if (more.facts.y_error.size() > 0 && fitted.likelihood().counts()) return "have error bars";
  if (has_slopes(more.facts) && !has_slopes(fitted.rows.facts) && fitted.learned.optimizer)
    return "have slopes";
  if (fault_in_rows(response, more).empty()) return "";
  Response asked = given_response(fitted.recipe.options, fitted.rows);
  if (asked.range != Range()) asked.transform = Transform::none;  // Its ends are censored.
  if (const std::string fault = fault_in_rows(asked, more); !fault.empty()) throw DataError(fault);
  return response.transform == Transform::log ? "have a value with no logarithm"
                                              : "have a value that the model had ruled out";
}

/// Whether the fit would have looked for mistakes, and some new row is like one.
bool has_stray_row(const Model& model, const Observations& more) {
  if (!looks_for_blunders(model.specification()) || more.size() == 0) return false;
  const Prediction p = model.predict(more.x, {.y_error = more.facts.y_error,
                                              .interval = IntervalOf::function,
                                              .trials = more.facts.trials,
                                              .exposure = more.facts.exposure});
  return (surprises(p, more.y, more.facts).array().abs() > policy::stray_sds).any();
}

/// What the fit made of the columns, as far as it holds for these rows.
Screening screening_again(const Specification& fitted, const Schema& schema,
                          const Observations& rows, const std::vector<Note>& notes) {
  Screening screening{.schema = schema, .notes = notes};
  screening.schema.columns = rows.x.columns;
  // An input that is still constant is found again.
  const auto stands = [&](const std::string& name) {
    const auto rule = std::ranges::find(fitted.assumptions, name, &Assumption::column);
    if (position_of(schema.columns, name) == std::ssize(schema.columns)) return !name.empty();
    return rule != fitted.assumptions.end() && !rule->source.empty() &&
           rule->departures(rows.x).isZero(0);
  };
  for (const Assumption& assumption : fitted.assumptions) {
    if (stands(assumption.column)) screening.assumptions.push_back(assumption);
  }
  for (const Note& note : fitted.notes) {
    if (stands(note.column)) screening.notes.push_back({note.text, note.column});
  }
  return screening;
}

std::string name_of_fitted_row(const Specification& fitted, Index row) {
  const auto known = std::ranges::find(fitted.discounted, row, &Discounted::row);
  return known != fitted.discounted.end() ? known->name : row_name(fitted.rows.x, row);
}

std::shared_ptr<const Model> refitted(const Specification& fitted, const Schema& schema,
                                      Observations rows, const Inputs& added,
                                      const std::string& cause, const std::vector<Note>& notes) {
  Screening screening = screening_again(fitted, schema, rows, notes);
  screening.notes.push_back(
      {.text = fmt::format("the rows that were added {}, so the model was learned again", cause),
       .warns = true});
  return fit_target(fitted.recipe, std::move(screening), std::move(rows), [&](Index row) {
    if (row >= fitted.rows.size())
      return row_name(added, row - fitted.rows.size()) + " of the added rows";
    return name_of_fitted_row(fitted, row);
  });
}

/// The rows that `model` has keep what their gaps do, and it measures that for the others.
void extend_gaps(const Model& model, Observations& rows) {
  if (rows.gap_shares().size() == 0) return;
  const Observations& old = model.specification().rows;
  const Index added = rows.size() - old.size();
  const Inputs given = rows.given_inputs();
  const GapEffects effects = over_fitted_gaps(
      InputLaw(given), given.values.bottomRows(added), rows.x.values.bottomRows(added),
      model.conditioned(), *model.specification().program(), model.prepared().mean);
  const auto after = [&](const Vector& known, const Vector& more) {
    return stack_rows(known.size() > 0 ? known : Vector::Zero(old.size()), more);
  };
  rows.gaps.offsets = old.gaps.offsets;
  rows.gaps.shift =
      after(old.gaps.shift, effects.shift + offsets_at(old.gaps.offsets, given).tail(added));
  rows.gaps.variance = after(old.gaps.variance, effects.variance);
}

Specification with_rows(Specification next, Observations rows, const std::vector<Note>& notes) {
  next.rows = std::move(rows);
  next.schema.columns = next.rows.x.columns;
  for (Note& note : next.notes) note.warns = false;
  if (!notes.empty())  // Or a long run of updates would gather them without end.
    std::erase_if(next.notes, [](const Note& note) { return note.text.starts_with(of_an_update); });
  next.notes.insert(next.notes.end(), notes.begin(), notes.end());
  return next;
}

std::shared_ptr<const Model> extended(const Model& model, Observations rows, bool strays,
                                      const std::vector<Note>& notes) {
  Specification next = with_rows(model.specification(), std::move(rows), notes);
  constexpr std::string_view surprised =
      "some added rows are far from their predictions, yet no mistakes; a new fit may suit them "
      "better";
  extend_gaps(model, next.rows);
  note_gaps(next);
  if (strays) {
    std::erase_if(next.notes, [&](const Note& note) { return note.text == surprised; });
    next.notes.push_back({.text = std::string(surprised), .warns = true});
  }
  if (next.likelihood().counts() && next.response.curved != Range()) {
    next.response = events_response(
        next.response.likelihood,
        {.target = {}, .x = next.rows.x, .y = next.sound_values(), .facts = next.rows.facts});
  }
  for (Hyperparameters& member : next.members) {
    member.settled = false;
    // Where nothing was learned, the first slopes are exact.
    if (member.shape() == 0 && has_slopes(next.rows.facts))
      member.theta =
          stack_rows(member.theta, Vector::Constant(1, sloped_likelihood().traits.least_shape));
  }
  if (const Index added = next.rows.size() - next.levels.size();
      next.levels.size() > 0 && added > 0) {
    const Query query =
        model.query_within({next.rows.x.values.bottomRows(added), next.rows.x.columns});
    next.levels = stack_rows(
        next.levels, model.conditioned().predict(query.rows, false).mean + query.known_mean);
  }
  if (is_noise_free(next, next.members.front().noise())) next.repeats = Repeats::noise_free;

  const MeanModel& mean = model.prepared().mean;
  Prepared prepared = prepare(next, next.program()->expansion.apply(next.rows.x.values),
                              mean.is_whole() ? &mean : nullptr);
  auto result = conditioned_after(model, std::move(next), std::move(prepared));
  // Assessing a large model takes far longer than adding a few rows to it.
  if (!result->specification().solver.exact() && model.has_report() &&
      is_small_growth(model.specification().rows.size(), result->specification().rows.size())) {
    result->report([&](const Model& grown) { return carried_over(model, grown); });
  }
  return result;
}

/// The whole with those of the added rows that are of its targets.
std::shared_ptr<const Joint> extended(const Joint& joint, std::vector<Observations> added) {
  std::erase_if(added, [&](const Observations& one) {
    return std::ranges::count(joint.sources(), one.target, &Source::name) == 0;
  });
  Observations rows = joint.whole().specification().rows;
  const Observations more = stacked(added, joint.sources());
  const bool counts_repeats = rows.x.values.cols() > more.x.values.cols();
  rows.x.values = stack_rows(rows.x.values.leftCols(more.x.values.cols()), more.x.values);
  rows.x.columns = more.x.columns;
  // The added lines, which are of another table, follow the old.
  const Index last = rows.x.lines.empty() ? 0 : std::ranges::max(rows.x.lines);
  const Index first = more.size() == 0 ? 0 : std::ranges::min(more.x.lines);
  for (const Index line : more.x.lines) rows.x.lines.push_back(last + 1 + line - first);
  rows.y = stack_rows(rows.y, more.y);
  if (counts_repeats) rows.x = with_repeats(std::move(rows.x));
  return std::make_shared<const Joint>(extended(joint.whole(), std::move(rows), false, {}),
                                       joint.sources(), joint.label());
}

/// A mixing has one row for each site and label.
bool leaves_its_grid(const Model& model, const Observations& rows) {
  const Program& program = *model.specification().program();
  return !model.specification().recipe.gp.kernel && program.has(&Family::is_shared) &&
         (!obstacle_to_joining(model.specification().recipe, rows).empty() ||
          !can_unmix(rows.x, program.mixed_column()));
}

/// One target's update, which is not made until all have been looked at.
struct Change {
  Observations rows;
  std::vector<Note> notes;
  std::string cause;  ///< Why it must be learned again, if it must.
  bool strays = false;
};

std::shared_ptr<const Model> apply_alone(const Model& model, const Schema& schema,
                                         const Inputs& added, Change change) {
  const Specification& fitted = model.specification();
  const std::string& cause = change.cause;
  if (!cause.empty() || change.strays) {
    auto again = refitted(fitted, schema, change.rows, added,
                          cause.empty() ? "hold what looks like a mistake" : cause, change.notes);
    const std::vector<Index> discounted = again->specification().discounted_rows();
    if (!cause.empty() || (!discounted.empty() && discounted.back() >= fitted.rows.size()))
      return again;
  }
  return for_each_class(std::move(change.rows), [&](Observations own, Index k) {
    return extended(*model.functions()[k], std::move(own), change.strays, change.notes);
  });
}

/// Why a joint model cannot stand with these changes, or nothing.
std::string objection(const Joint& joint, const Recipe& recipe,
                      const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    if (std::ranges::count(joint.sources(), change.rows.target, &Source::name) == 0) continue;
    if (!change.cause.empty()) return change.cause;
    if (change.strays) return "are far from their predictions";
    if (!obstacle_to_joining(recipe, change.rows).empty()) return "do not suit a joint model";
  }
  return {};
}

Models apply(const Models& models, const Schema& schema, const std::vector<Observations>& added,
             std::vector<Change> changes) {
  std::shared_ptr<const Joint> joint;
  for (const auto& model : models) joint = joint ? joint : model->specification().part.joint;
  const Recipe& recipe = models.front()->specification().recipe;
  const auto apply_some = [&](const std::vector<Index>& some) {
    Models result;
    for (const Index j : some)
      result.push_back(apply_alone(*models[j], schema, added[j].x, std::move(changes[j])));
    return result;
  };
  if (const std::string cause = joint ? objection(*joint, recipe, changes) : ""; !cause.empty()) {
    std::vector<Observations> targets;
    for (Change& change : changes) {
      change.cause =
          changes.size() > 1 ? cause : cause + " (and it now stands apart from the other targets)";
      targets.push_back(change.rows);
    }
    return targets.size() > 1 ? fit_targets(recipe, targets, apply_some) : apply_some({0});
  }
  if (joint) joint = extended(*joint, added);
  Models result;
  for (Index j = 0; j < std::ssize(models); ++j) {
    if (!models[j]->specification().part.joint) {
      result.push_back(apply_some({j}).front());
      continue;
    }
    Specification next =
        with_rows(models[j]->specification(), std::move(changes[j].rows), changes[j].notes);
    const Index position = next.part.position;
    result.push_back(linked(std::move(next), joint, position));
  }
  return result;
}

}  // namespace

std::shared_ptr<const Model> conditioned_after(const Model& earlier, Specification next,
                                               Prepared prepared) {
  const Hyperparameters& best = next.members.front();
  const bool noise_free = lacks_noise(next, best, *prepared.data);
  const FitOptions& asked = next.recipe.options;
  const SolverPlan plan =
      choose_solver({best.program, prepared.data}, {.name = asked.solver,
                                                    .neighbors = asked.neighbors,
                                                    .noise_free = noise_free,
                                                    .is_main = true});
  // The reason for an exact solver may also say how the hyperparameters were learned.
  const std::string reason = std::exchange(next.solver, plan).reason;
  if (plan.exact() && plan.kind == earlier.specification().solver.kind) next.solver.reason = reason;
  return std::make_shared<const Model>(std::move(next), std::move(prepared), &earlier);
}

Models refit_models(const Models& models) {
  const auto refit_some = [&](const std::vector<Index>& some) {
    Models result;
    for (const Index j : some) {
      const Specification& fitted = models[j]->specification();
      result.push_back(refit_target(*models[j],
                                    screening_again(fitted, fitted.schema, fitted.rows, {}),
                                    std::bind_front(name_of_fitted_row, std::cref(fitted))));
    }
    return result;
  };
  std::vector<Index> all;
  std::vector<Observations> targets;
  bool shared = false;
  for (const auto& model : models) {
    all.push_back(std::ssize(all));
    targets.push_back(model->specification().rows);
    shared = shared || model->specification().part.joint;
  }
  return shared && models.size() > 1
             ? fit_targets(models.front()->specification().recipe, targets, refit_some)
             : refit_some(all);
}

std::vector<std::shared_ptr<const Model>> update_models(
    const std::vector<std::shared_ptr<const Model>>& models, const Inputs& x, const Targets& y,
    const RowFacts& facts) {
  // The targets share their columns, and what was assumed of those that are no inputs.
  const Specification& first = models.front()->specification();
  const Inputs table = first.schema.match_with_optional(x);
  Names taken = broken_by(table, first.assumptions);
  std::erase_if(taken, [&](const std::string& name) {
    return position_of(first.schema.optional, name) == std::ssize(first.schema.optional);
  });
  for (const std::string& name : taken) require_values(table, name);
  const Schema schema = first.schema.requiring(taken);
  RowFacts named = facts;
  named.y_gradient = named_like(facts.y_gradient, first.schema, x);
  std::vector<Observations> added = split_targets(table, y, named);

  std::vector<Change> changes;
  std::vector<Observations> in_order;
  for (const auto& model : models) {
    const Specification& fitted = model->specification();
    const auto more = std::ranges::find(added, fitted.rows.target, &Observations::target);
    if (more == added.end())
      throw DataError(fmt::format("y has no column '{}'", fitted.rows.target));
    if (fitted.response.classes.empty())
      *more = with_classes_settled(std::move(*more), fitted.response.likelihood);
    require_facts(fitted, *more);
    *more = in_classes(std::move(*more), fitted.rows.classes);
    std::string cause = objection(fitted, *more, taken);
    more->x = checked_with_gaps(completed(more->x, schema.columns, fitted.assumptions));
    std::vector<Note> notes;
    for (auto note :
         {note_on_unobserved(x, y), leave_out_unplaced(*more, schema_of(more->x).positions)}) {
      if (!note) continue;
      note->text = std::string(of_an_update) + note->text;
      notes.push_back(*note);
    }
    Observations rows = fitted.rows;
    if (!taken.empty()) rows.x = completed(rows.x, schema.columns, fitted.assumptions);
    rows = joined(std::move(rows), *more);
    if (cause.empty() && leaves_its_grid(*model, rows)) cause = "do not suit a mixing of labels";
    const bool strays = cause.empty() && has_stray_row(*model, *more);
    changes.push_back({std::move(rows), std::move(notes), std::move(cause), strays});
    in_order.push_back(*more);
  }
  return apply(models, schema, in_order, std::move(changes));
}

}  // namespace kriga
