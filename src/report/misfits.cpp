// Tables of rows, each named as its reader knows it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

using Cells = std::vector<std::string>;

/// The inputs that say where, when and whose a row is.
std::vector<Index> telling_columns(const Layout& layout) {
  std::vector<Index> columns;
  for (const Grouping& grouping : layout.groupings) columns.push_back(grouping.column);
  if (layout.place && layout.site_names.empty())
    columns.insert(columns.end(), layout.plane->begin(), layout.plane->end());
  columns.push_back(layout.is_series ? 0 : layout.along >= 0 ? layout.along : layout.time);
  std::erase(columns, -1);
  return columns;
}

/// How seldom chance gives a miss of so many sds, either way.
std::string rarity(double z) {
  const double once_in = 0.5 / normal_cdf(-std::abs(z));
  if (!(once_in < 1e6)) return "under 1 in a million";
  const double step = std::pow(10, std::max(std::floor(std::log10(once_in)) - 1, 0.0));
  return "1 in " + counted(std::lround(std::round(once_in / step) * step));
}

Cells outcome_of(const Misfit& misfit) {
  if (!misfit.label.empty())
    return {misfit.label, misfit.predicted < 0.01 ? "under 1%" : percent(misfit.predicted)};
  // Enough digits to show the difference.
  const double nearness = std::abs(misfit.observed / (misfit.observed - misfit.predicted));
  const int digits = nearness > 1000 ? 6 : nearness > 10 ? 5 : 3;
  return {(misfit.limit.empty() ? "" : misfit.limit + " ") + rounded(misfit.observed, digits + 1),
          rounded(misfit.predicted, digits), rarity(misfit.z)};
}

std::string misfit_table(const Posterior& model, const Layout& layout, std::string_view heading,
                         const std::vector<Misfit>& misfits, const std::vector<Index>& rows) {
  constexpr std::size_t most_rows = 100;
  if (misfits.empty()) return "";
  const Inputs& x = model.training_inputs();
  const std::vector<Index> columns = telling_columns(layout);
  const auto own_name = [&](Index row) {
    return row < 0 || layout.site_names.empty() ? identifier_of(model, row)
                                                : layout.site_names[layout.sites->of_row(row)];
  };
  const bool are_named =
      std::ranges::any_of(rows, [&](Index row) { return !own_name(row).empty(); });
  std::vector<Cells> table = {{!are_named                   ? "in the data"
                               : !layout.site_names.empty() ? "site"
                                                            : model.provenance().identifier}};
  for (const Index j : columns) table[0].push_back(x.columns[j].name);
  std::ranges::copy(model.classes().empty() ? Cells{"observed", "expected", "chance of such a miss"}
                                            : Cells{"observed", "its estimated chance"},
                    std::back_inserter(table[0]));
  for (std::size_t k = 0; k < std::min(misfits.size(), most_rows); ++k) {
    const Index row = k < rows.size() ? rows[k] : -1;
    Cells& cells = table.emplace_back(1, own_name(row).empty() ? misfits[k].row : own_name(row));
    for (const Index j : columns)
      cells.push_back(row < 0 ? "" : value_text(x.columns[j], x.values(row, j)));
    std::ranges::move(outcome_of(misfits[k]), std::back_inserter(cells));
  }
  if (!are_named && !layout.groupings.empty() && std::ranges::count(rows, -1) == 0) {
    for (Cells& cells : table) cells.erase(cells.begin());  // Its group and its time name a row.
  }
  const std::string rest = misfits.size() > most_rows
                               ? paragraph(fmt::format("And {} more.", misfits.size() - most_rows))
                               : "";
  return fmt::format("<h3>{}</h3>\n{}{}", heading, text_table(table), rest);
}

}  // namespace

std::string misfit_tables(const Posterior& model, const Layout& layout) {
  const Report& report = model.report();
  std::vector<Index> worst;
  for (const Misfit& misfit : report.worst_rows) worst.push_back(row_of(model, misfit));
  return misfit_table(model, layout, "Observations that were discounted as mistakes",
                      report.discounted,
                      model.models().front()->specification().discounted_rows()) +
         misfit_table(model, layout, "The observations that fit worst", report.worst_rows, worst);
}

}  // namespace kriga::report
