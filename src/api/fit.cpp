#include "automatic/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kriga/error.hpp"
#include "model/given.hpp"

namespace kriga {
namespace {

FitOptions without_facts(FitOptions options) {
  for_each_fact([](const char* /*name*/, auto& values) { values = {}; }, options);
  return options;
}

std::string identified_row(const Inputs& identifiers, Index row) {
  std::string name = row_name(identifiers, row);
  for (Index j = 0; const Column& column : identifiers.columns) {
    const double value = identifiers.values(row, j++);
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
        x.values.col(j) == y.values.col(t)) {
      throw DataError(fmt::format("the target '{}' is also among the inputs", y.names[t]));
    }
  }
}

}  // namespace

Posterior GP::fit(const Inputs& x, const Targets& y, const FitOptions& options) const {
  check_options(*this, options);
  refuse_by_size(options.solver, x.rows());
  refuse_swapped_place(x.columns);
  const Recipe recipe{*this, without_facts(options)};
  std::vector<Observations> targets = split_targets(checked(x), y, facts_in(options));
  Screening screening{schema_of(x)};
  if (!kernel && !mean.callable()) {
    const Inputs points = checked(x);
    refuse_target_among_inputs(points, y);
    screening = screen(recipe, points, screening.schema,
                       *std::ranges::max_element(targets, {}, &Observations::size));
  }
  return for_each_target(*this, std::move(targets), [&](Observations rows) {
    const std::vector<Index>& kept = screening.schema.positions;
    const Inputs identifiers = select_columns(rows.x, screening.identifiers);
    if (std::ssize(kept) < rows.x.values.cols()) rows.x = select_columns(rows.x, kept);
    return fit_target(recipe, screening, std::move(rows),
                      std::bind_front(identified_row, std::cref(identifiers)));
  });
}

Posterior fit(const Inputs& x, const Targets& y, const FitOptions& options) {
  return GP{}.fit(x, y, options);
}

}  // namespace kriga
