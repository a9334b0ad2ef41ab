#include "page_request.hpp"

#include "arguments.hpp"
#include "data/names.hpp"
#include "kriga/error.hpp"
#include "roles/identifier.hpp"

namespace kriga::cli {

Option title_option(std::string& title) {
  return {"--title", "TEXT", "The heading of the report", into(title)};
}

std::vector<Option> PageRequest::after(std::vector<Option> options) {
  options.push_back(report_option(path_));
  options.push_back(title_option(options_.title));
  options.push_back({"--above", "V,...", "In the report, draw the chance of exceeding each value",
                     into(options_.above), Option::Use::repeated});
  options.push_back({"--details", "COL,...", "The targets that the report has plots of (up to six)",
                     names_into(options_.details), Option::Use::repeated});
  return options;
}

void PageRequest::check(const std::vector<std::string>& targets) const {
  constexpr std::size_t most_thresholds = 6;
  if (path_.empty() &&
      !(options_.title.empty() && options_.above.empty() && options_.details.empty()))
    throw UsageError("--title, --above and --details go with --report PAGE.html");
  if (options_.above.size() > most_thresholds)
    throw UsageError("a report takes at most six values after --above");
  for (const std::string& name : options_.details) choose("target", name, targets);
}

void PageRequest::write(Invocation& invocation, const Posterior& model) const {
  if (path_.empty()) return;
  if (!options_.above.empty() && !report::shows_thresholds(model)) {
    tell(
        "note: this report has no map or curve on which to draw --above; kriga predict --above "
        "gives the chance at any points");
  }
  invocation.progress({"drawing the report", {}});
  write_file(path_, report::model_page(model, options_));
}

Posterior with_row_names(const Posterior& model, table::Table& file, const table::Roles& roles,
                         const std::string& column) {
  const auto position =
      column.empty() ? table::find_identifier(file, model, roles) : file.require(column);
  if (!position) return model;
  Provenance provenance = model.provenance();
  provenance.identifier = file.column_name(*position);
  provenance.row_names = table::cells_by_line(file, *position, report::named_lines(model));
  return model.with_provenance(std::move(provenance));
}

}  // namespace kriga::cli
