#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "data/names.hpp"
#include "kernel/expression.hpp"
#include "kriga/error.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

std::string components_of(const Posterior& model, std::string (*draw)(const Posterior&)) {
  if (model.kernel().root()->kind != Expression::Kind::sum || model.classes().size() > 2) return "";
  return where_possible("Components", [&]() -> std::string {
    const auto& all = model.models().front();
    try {
      return draw(all->members().size() == 1 ? model
                                             : Posterior({all->alone(0)}, model.provenance()));
    } catch (const UnsupportedError&) {
      return "";  // No reader would miss them.
    }
  });
}

std::string target_sections(const Posterior& model, const Layout& layout,
                            const std::vector<double>& above) {
  std::string html;
  const auto add = [&](std::string_view heading, const auto& draw, const auto&... arguments) {
    html += where_possible(heading, [&] { return draw(model, arguments...); });
  };
  if (layout.is_series) {
    add("The fit", series_section, above);
    html += components_of(model, series_components_section);
  }
  if (layout.plane) add("Maps", map_section, layout, above);
  if (!layout.groupings.empty()) add("Curves by group", groups_section, layout, above);
  if (layout.place && model.classes().size() <= 2) add("Variogram", variogram_section, layout);
  if (!layout.is_series) add("Each input's effect", effects_section, layout);
  add("Checks", checks_section, layout);
  return html + technical_section(
                    model, layout.is_series ? "" : components_of(model, component_sizes_chart));
}

std::string origin_phrase(const Posterior& model) {
  const std::vector<std::string>& inputs = model.report().inputs;
  return "from " + (inputs.size() > 2 ? fmt::format("{} inputs", inputs.size()) : listed(inputs));
}

std::string heading(std::string_view title, std::string_view rest = "") {
  return fmt::format("<h1>{}{}</h1>\n", escaped(title),
                     rest.empty() ? "" : fmt::format(" <span>{}</span>", escaped(rest)));
}

std::string target_article(const Posterior& model, Index position, const std::string& title,
                           const std::vector<double>& above) {
  const Layout layout(model);
  return fmt::format(
      "<article id=\"target-{}\">\n{}{}{}</article>\n", position,
      title.empty() ? heading(model.report().target, origin_phrase(model)) : heading(title),
      headline(model, layout), target_sections(model, layout, above));
}

std::vector<Index> detailed_targets(const Posterior& model, const PageOptions& options) {
  constexpr Index few = 6;
  const std::vector<std::string> names = model.target_names();
  std::set<Index> chosen;
  for (const std::string& name : options.details)
    chosen.insert(static_cast<Index>(choose("target", name, names)));
  const Index count = std::ssize(names);
  const Index shown = count <= few ? count : 3;
  for (Index k = 0; options.details.empty() && k < shown; ++k)
    chosen.insert((2 * k + 1) * count / (2 * shown));
  return {chosen.begin(), chosen.end()};
}

}  // namespace

std::string where_possible(std::string_view heading, const std::function<std::string()>& draw) {
  try {
    return draw();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return section(heading, paragraph(fmt::format("Not drawn: {}.", error.what())));
  }
}

std::string model_page(const Posterior& model, const PageOptions& options) {
  constexpr std::size_t most_bytes = 1'800'000;
  const std::vector<std::string> names = model.target_names();
  const std::string title = options.title.empty() ? list_some(names, 4) : options.title;
  std::vector<Index> detailed = detailed_targets(model, options);
  if (names.size() == 1)
    return document(title, target_article(model, 0, options.title, options.above));

  std::string articles;
  for (std::size_t k = 0; k < detailed.size(); ++k) {
    if (k > 0 && articles.size() * (k + 1) / k > most_bytes) {  // The next is as large as these.
      detailed.resize(k);
      break;
    }
    articles += target_article(model.target(detailed[k]), detailed[k], "", options.above);
  }
  const std::string top = options.title.empty()
                              ? heading(fmt::format("{} quantities", names.size()),
                                        origin_phrase(model.target(detailed.front())))
                              : heading(options.title);
  return document(
      title, fmt::format("<header>\n{}{}</header>\n{}", top, overview(model, detailed), articles));
}

bool shows_thresholds(const Posterior& model) {
  const Posterior first = model.target(0);
  const Layout layout(first);
  return first.classes().size() <= 2 &&
         (layout.is_series || layout.plane || !layout.groupings.empty());
}

std::vector<Index> named_lines(const Posterior& model) {
  std::set<Index> lines;
  for (Index k = 0; k < std::ssize(model.models()); ++k) {
    const Posterior target = model.target(k);
    std::vector<Index> rows = model.models()[k]->specification().discounted_rows();
    for (const Misfit& misfit : target.report().worst_rows) rows.push_back(row_of(target, misfit));
    if (const Layout layout(target); layout.has_stations())
      rows.insert(rows.end(), layout.sites->first_rows().begin(), layout.sites->first_rows().end());
    const std::vector<Index>& all = target.training_inputs().lines;
    for (const Index row : rows) {
      if (row >= 0 && row < std::ssize(all)) lines.insert(all[row]);
    }
  }
  return {lines.begin(), lines.end()};
}

}  // namespace kriga::report
