// The choices that are made for the user: which columns to use, and on what scale to model y.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "model/exploration.hpp"
#include "model/given.hpp"
#include "model/screening.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

void check_options(const GP& gp, const FitOptions& options) {
  check_noise(gp.noise);
  check_neighbors(options.neighbors, options.solver);
  if (options.starts.value_or(1) < 1 || options.starts.value_or(1) > 1000) {
    throw UsageError("starts must be from 1 to 1000");
  }
  if (options.folds < 2) throw UsageError("folds must be at least 2");
  if (!gp.kernel && !options.bounds.empty()) throw UsageError("bounds need a kernel to refer to");
}

void refuse_target_among_inputs(const Inputs& x, const Targets& y) {
  for (Index t = 0; t < std::min(std::ssize(y.names), y.values.cols()); ++t) {
    const Index j = std::ranges::find(x.columns, y.names[t], &Column::name) - x.columns.begin();
    if (j < x.values.cols() && x.rows() > 2 && x.rows() == y.values.rows() &&
        x.values.col(j) == y.values.col(t)) {
      throw DataError(fmt::format("the target '{}' is also among the inputs", y.names[t]));
    }
  }
}

Schema narrowed(Schema schema, std::vector<Index> kept) {
  std::ranges::sort(kept);
  for (const std::vector<Column> all = std::exchange(schema.columns, {}); const Index j : kept) {
    schema.columns.push_back(all[j]);
  }
  schema.positions = std::move(kept);
  return schema;
}

Observations in_columns(const Schema& schema, Observations rows) {
  if (std::ssize(schema.positions) < rows.x.values.cols()) {
    rows.x = select_columns(rows.x, schema.positions);
  }
  return rows;
}

/// A column that counts the rows is an input after all if it explains much of what the others
/// leave, and not because the table was sorted by the target. Under a row number's name it must
/// explain more.
bool counter_matters(const GP& gp, const FitOptions& options, const Schema& all,
                     std::vector<Index> kept, Index counter, const Observations& rows) {
  const auto error_with = [&](const std::vector<Index>& columns) {
    const Schema schema = narrowed(all, columns);
    const GP with_noise{.mean = gp.mean};
    const auto held_out =
        Exploration(with_noise, options, schema, in_columns(schema, rows), Transform::none)
            .held_out();
    return held_out ? held_out->scores.rmse : 0;
  };
  const double without = error_with(kept);
  const bool others_explain = without < 0.8 * spread(rows.y);
  if (others_explain && is_monotone(rows.y, rows.x.values.col(counter))) return false;
  kept.push_back(counter);
  return error_with(kept) < (is_counter_name(all.columns[counter].name) ? 0.6 : 0.95) * without;
}

/// Whatever the user gave in the units of y rules the logarithm out; over a narrow range it is a
/// line.
bool may_take_log(const GP& gp, const Observations& rows) {
  return !gp.kernel && gp.noise.value_or(0) == 0 && rows.y_error.size() == 0 &&
         gp.mean.kind() <= Mean::Kind::quadratic && rows.y.minCoeff() > 0 &&
         rows.y.maxCoeff() > 1.5 * rows.y.minCoeff();
}

/// Rows are likelier by a margin worth having, at no cost in CRPS: each from all the others, by two
/// standard errors, or each from those before it, which is what counts in a forecast, by odds of
/// 1000.
bool clearly_better(const Exploration::HeldOut& one, const Exploration::HeldOut& other) {
  constexpr double margin = 0.03;
  if (one.losses.size() != other.losses.size()) return false;
  const auto rows = static_cast<double>(one.losses.size());
  const Vector gains = other.losses - one.losses;
  const bool given_others = average(gains) > std::max(2 * spread(gains) / std::sqrt(rows), margin);
  const bool given_earlier =
      one.log_likelihood - other.log_likelihood > std::max(7.0, margin * rows);
  return (given_others || (given_earlier && average(gains) > -margin)) &&
         one.scores.crps < 1.02 * other.scores.crps &&
         one.distant_crps <= 1.05 * other.distant_crps;
}

std::shared_ptr<const Model> fit_target(const GP& gp, const FitOptions& options,
                                        const Schema& schema, Observations rows,
                                        const std::vector<std::string>& notes) {
  if (rows.size() == 0) throw DataError("it has no values");
  const bool automatic = options.transform == Transform::automatic;
  std::optional<Exploration> logarithmic;
  if (automatic && may_take_log(gp, rows))
    logarithmic.emplace(gp, options, schema, rows, Transform::log);
  Exploration first(gp, options, schema, std::move(rows),
                    automatic ? Transform::none : options.transform);
  if (logarithmic) {
    const auto raw = first.held_out();
    const auto logs = logarithmic->held_out();
    if (raw && logs && clearly_better(*logs, *raw)) {
      logarithmic->note(
          fmt::format("the logarithm is modelled, since held-out rows are likelier so (NLL {:.3f} "
                      "against {:.3f})",
                      logs->scores.nll, raw->scores.nll));
    } else {
      logarithmic.reset();
    }
  }
  Exploration& chosen = logarithmic ? *logarithmic : first;
  for (const std::string& note : notes) chosen.note(note);
  return std::move(chosen).finish();
}

}  // namespace

Posterior GP::fit(const Inputs& x, const Targets& y, const FitOptions& options) const {
  check_options(*this, options);
  refuse_by_size(options.solver, x.rows());
  Inputs points = checked(x);
  Schema schema = schema_of(x);
  std::vector<std::string> notes;
  if (!kernel && !mean.callable() && points.rows() > 0) {
    refuse_target_among_inputs(points, y);
    Screening screening = screen_columns(points, options.keep_inputs);
    notes = std::move(screening.notes);
    for (const Index counter : screening.counters) {
      const Observations fullest =
          std::ranges::max(split_targets(points, y, options.y_error), {}, &Observations::size);
      if (fullest.size() > 1 &&
          counter_matters(*this, options, schema, screening.kept, counter, fullest)) {
        screening.kept.push_back(counter);
      } else {
        notes.push_back(fmt::format(
            "'{}' looks like a row number, and is not used; --x or keep_inputs would keep it",
            points.columns[counter].name));
      }
    }
    schema = narrowed(schema, screening.kept);
  } else {
    for (Index j = 0; j < points.values.cols() && points.rows() > 1; ++j) {
      if ((points.values.col(j).array() != points.values(0, j)).any()) continue;
      notes.push_back(fmt::format("'{}' is the same in every row, so its effect cannot be learned",
                                  points.columns[j].name));
    }
  }
  return for_each_target(
      *this, split_targets(std::move(points), y, options.y_error), [&](Observations rows) {
        return fit_target(*this, options, schema, in_columns(schema, std::move(rows)), notes);
      });
}

Posterior fit(const Inputs& x, const Targets& y, const FitOptions& options) {
  return GP{}.fit(x, y, options);
}

}  // namespace kriga
