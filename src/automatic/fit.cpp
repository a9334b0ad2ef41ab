// The choices that are made for the user: which columns to use, and on what scale to model y.

#include "automatic/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "automatic/exploration.hpp"
#include "automatic/screening.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

void refuse_target_among_inputs(const Inputs& x, const Targets& y) {
  for (Index t = 0; t < std::min(std::ssize(y.names), y.values.cols()); ++t) {
    const Index j = std::ranges::find(x.columns, y.names[t], &Column::name) - x.columns.begin();
    if (j < x.values.cols() && x.rows() > 2 && x.rows() == y.values.rows() &&
        x.values.col(j) == y.values.col(t)) {
      throw DataError(fmt::format("the target '{}' is also among the inputs", y.names[t]));
    }
  }
}

Observations in_columns(const Schema& schema, Observations rows) {
  if (std::ssize(schema.positions) < rows.x.values.cols()) {
    rows.x = select_columns(rows.x, schema.positions);
  }
  return rows;
}

Screening screen(const Recipe& recipe, const Inputs& x, const Schema& all,
                 const Observations& fullest) {
  // Whatever solver or noise was asked for may not suit a column that is only on trial.
  const Recipe quick{.gp = {.mean = recipe.gp.mean}, .options = {}};
  const auto error_with = [&](const std::vector<Index>& columns) {
    const Schema schema = narrowed(all, columns);
    const auto held_out =
        Exploration(quick, {schema}, in_columns(schema, fullest), Transform::none).held_out();
    return held_out ? held_out->scores.rmse : 0;
  };
  return screen_columns(x, all, recipe.options.keep_inputs, fullest, error_with);
}

/// Whether the fit would have to learn how the function varies along this column.
bool learns_along(const GP& gp, const Inputs& x, Index column) {
  if (!gp.kernel) return true;
  const auto program = bind_kernel(*gp.kernel->root(), select_rows(x, {0}), Binding::prior).program;
  return std::ranges::any_of(program->leaves, [&](const Leaf& leaf) {
    return std::ranges::any_of(leaf.axes, [&](const Axis& axis) {
      const Index p = axis.length >= 0 ? axis.length : leaf.shape;
      return (axis.column == column || axis.longitude == column) && p >= 0 &&
             !program->parameters[p].given && program->parameters[p].axes.size() <= 1;
    });
  });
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

}  // namespace

std::shared_ptr<const Model> fit_target(const Recipe& recipe, Screening screening,
                                        Observations rows) {
  if (rows.size() == 0) throw DataError("it has no values");
  for (Index j = 0; j < rows.x.values.cols() && rows.size() > 1; ++j) {
    if (never_moves(rows.x, j) && learns_along(recipe.gp, rows.x, j)) {
      assume_constant(rows.x, j, screening);
    }
  }
  const bool automatic = recipe.options.transform == Transform::automatic;
  std::optional<Exploration> logarithmic;
  if (automatic && may_take_log(recipe.gp, rows))
    logarithmic.emplace(recipe, screening, rows, Transform::log);
  Exploration first(recipe, screening, std::move(rows),
                    automatic ? Transform::none : recipe.options.transform);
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
  return std::move(logarithmic ? *logarithmic : first).finish();
}

Posterior GP::fit(const Inputs& x, const Targets& y, const FitOptions& options) const {
  check_options(*this, options);
  refuse_by_size(options.solver, x.rows());
  refuse_swapped_place(x.columns);
  Recipe recipe{*this, options};
  recipe.options.y_error = {};
  std::vector<Observations> targets = split_targets(checked(x), y, options.y_error);
  Screening screening{schema_of(x)};
  if (!kernel && !mean.callable()) {
    const Inputs points = checked(x);
    refuse_target_among_inputs(points, y);
    screening = screen(recipe, points, screening.schema,
                       *std::ranges::max_element(targets, {}, &Observations::size));
  }
  return for_each_target(*this, std::move(targets), [&](Observations rows) {
    return fit_target(recipe, screening, in_columns(screening.schema, std::move(rows)));
  });
}

Posterior fit(const Inputs& x, const Targets& y, const FitOptions& options) {
  return GP{}.fit(x, y, options);
}

}  // namespace kriga
