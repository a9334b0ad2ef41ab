#include "report/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/expression.hpp"
#include "kriga/error.hpp"
#include "model/labels.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"

namespace kriga::report {
namespace {

/// A solver that lacks an operation, or a model of one row, costs the page just that part.
std::string where_possible(std::string_view heading, const std::function<std::string()>& draw) {
  try {
    return draw();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return section(heading, paragraph(fmt::format("Not drawn: {}.", error.what())));
  }
}

std::string function_sections(const Posterior& model) {
  const std::vector<Column> columns = columns_as_taken(*model.models().front());
  const auto position = [&](ColumnKind kind) {
    return std::ranges::find(columns, kind, &Column::kind) - columns.begin();
  };
  const Index count = std::ssize(columns);
  const bool has_label = position(ColumnKind::label) < count;
  const bool is_series = count == 1 && !has_label;

  std::string html;
  if (is_series) {
    html = series_section(model);
  } else if (position(ColumnKind::latitude) < count && position(ColumnKind::longitude) < count) {
    html = map_section(model, position(ColumnKind::longitude), position(ColumnKind::latitude));
  } else if (count == 2 && !has_label) {
    const Index across = columns[1].kind == ColumnKind::time ? 1 : 0;
    html = map_section(model, across, 1 - across);
  }
  if (html.empty() || count > 2) html += effects_section(model);
  if (model.kernel().root()->kind != Expression::Kind::sum || model.classes().size() > 2)
    return html;
  return html + where_possible("Components", [&] {
           const auto& all = model.models().front();
           const Posterior best =
               all->members().size() == 1 ? model : Posterior({all->alone(0)}, model.provenance());
           return is_series ? series_components_section(best) : component_sizes_section(best);
         });
}

std::string inputs_phrase(const std::vector<std::string>& inputs) {
  if (inputs.size() > 2) return fmt::format("{} inputs", inputs.size());
  return fmt::to_string(fmt::join(inputs, " and "));
}

}  // namespace

std::string model_page(const Posterior& model) {
  // One target's figures take under 0.9 MB, so none are begun past this size.
  constexpr std::size_t figure_bytes = 900'000;
  const std::vector<std::string>& notes = model.provenance().notes;
  const std::vector<std::string> names = model.target_names();
  std::string html;
  if (names.size() > 1) {
    for (std::size_t k = 0; k < names.size(); ++k) {
      html += fmt::format("<a href=\"#target-{}\">{}</a>\n", k, escaped(names[k]));
    }
    html = fmt::format("<nav>\n{}</nav>\n{}", html, bullets(notes));
  }

  for (Index k = 0; k < std::ssize(names); ++k) {
    const Posterior target = model.target(k);
    const Report& report = target.report();
    html += fmt::format("<article id=\"target-{}\">\n<h1>{} <span>from {}</span></h1>\n", k,
                        escaped(names[k]), escaped(inputs_phrase(report.inputs)));
    html += headline(target, names.size() == 1 ? notes : std::vector<std::string>());
    if (html.size() < figure_bytes) {
      html += where_possible("The fit", [&] { return function_sections(target); });
      html += where_possible("Checks", [&] { return checks_section(target); });
    } else {
      html += paragraph(
          "To keep this page small it has no plots for this target; fit it alone for those.");
    }
    html += model_details(target) + "</article>\n";
  }
  return document(fmt::format("{} · kriga", fmt::join(names, ", ")), html);
}

}  // namespace kriga::report
