#include "automatic/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "automatic/gaps.hpp"
#include "automatic/joining.hpp"
#include "kriga/error.hpp"
#include "model/gaps.hpp"
#include "model/given.hpp"
#include "model/lines.hpp"

namespace kriga {
namespace {

FitOptions without_facts(FitOptions options) {
  for_each_fact([](const char* /*name*/, auto& values) { values = {}; }, options);
  options.y_gradient = {};
  return options;
}

std::string identified_row(const Inputs& identifiers, Index row) {
  std::string name = row_name(identifiers, row);
  for (Index j = 0; const Column& column : identifiers.columns) {
    const double value = identifiers.values(row, j++);
    if (std::isnan(value)) continue;
    name += fmt::format(", {} {}", column.name,
                        column.labels.empty() ? fmt::format("{}", value)
                                              : column.labels[static_cast<std::size_t>(value)]);
  }
  return name;
}

void refuse_target_among_inputs(const Inputs& x, const Targets& y) {
  for (Index t = 0; t < std::min(std::ssize(y.names), y.values.cols()); ++t) {
    const Index j = position_of(x.columns, y.names[t]);
    if (j < x.values.cols() && x.rows() > 2 && x.rows() == y.values.rows() &&
        (x.values.col(j).array() == y.values.col(t).array() || y.values.col(t).array().isNaN())
            .all() &&
        !y.values.col(t).array().isNaN().all()) {
      throw DataError(fmt::format("the target '{}' is also among the inputs", y.names[t]));
    }
  }
}

}  // namespace

Posterior GP::fit(const Inputs& x, const Targets& y, const FitOptions& options) const {
  check_options(*this, options);
  refuse_by_size(options.solver, x.rows());
  check_place(x.columns);
  const Recipe recipe{*this, without_facts(options)};
  std::vector<Observations> targets = split_targets(checked_with_gaps(x), y, facts_in(options));
  Screening screening{schema_of(x)};
  monotone_effects(options, screening.schema.columns);
  if (!kernel && !mean.callable()) {
    const Inputs points = checked_with_gaps(x);
    refuse_target_among_inputs(points, y);
    const Observations& fullest = *std::ranges::max_element(targets, {}, &Observations::size);
    if (fullest.size() == 0)
      throw DataError(fmt::format("the target '{}' has no values", fullest.target));
    screening = screen_with_gaps(recipe, points, screening.schema, fullest);
  } else {
    refuse_empty_columns(x);
  }
  if (const auto note = note_on_unobserved(x, y)) screening.notes.push_back(*note);
  const auto fit_alone = [&](Observations rows) {
    const std::vector<Index>& kept = screening.schema.positions;
    Screening own = screening;
    if (const auto note = leave_out_unplaced(rows, kept)) own.notes.push_back(*note);
    const Inputs identifiers = select_columns(rows.x, screening.identifiers);
    if (std::ssize(kept) < rows.x.values.cols()) rows.x = select_columns(rows.x, kept);
    fill_gaps(rows);
    return fit_target(recipe, std::move(own), std::move(rows),
                      std::bind_front(identified_row, std::cref(identifiers)));
  };
  if (targets.size() < 2 || options.joint == Joining::no ||
      (kernel && options.joint != Joining::yes))
    return for_each_target(*this, std::move(targets), fit_alone);
  std::vector<Observations> screened = targets;
  for (Observations& rows : screened) {
    leave_out_unplaced(rows, screening.schema.positions);
    rows.x = select_columns(rows.x, screening.schema.positions);
  }
  return Posterior(fit_targets(recipe, screened, [&](const std::vector<Index>& some) {
    std::vector<Observations> chosen;
    for (const Index j : some) chosen.push_back(std::move(targets[j]));
    return for_each_target(*this, std::move(chosen), fit_alone).models();
  }));
}

Posterior fit(const Inputs& x, const Targets& y, const FitOptions& options) {
  return GP{}.fit(x, y, options);
}

}  // namespace kriga
