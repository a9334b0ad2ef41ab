// What the user asked of a model's report.
#pragma once

#include <string>
#include <vector>

#include "report/page.hpp"
#include "roles/observations.hpp"
#include "subcommand.hpp"

namespace kriga::cli {

Option title_option(std::string& title);

class PageRequest {
 public:
  /// These, and then --report, --title, --above and --details.
  std::vector<Option> after(std::vector<Option> options);

  /// Empty if no page is wanted.
  const std::string& path() const { return path_; }
  /// Throws `UsageError` for a page's options without a page, or a name that is no target.
  void check(const std::vector<std::string>& targets) const;
  void write(Invocation& invocation, const Posterior& model) const;

 private:
  std::string path_;
  report::PageOptions options_;
};

/// With the names of the rows that its page shows: from `column`, or if that is empty from the one
/// that looks like an identifier. `file` is the table that the model was fitted to.
Posterior with_row_names(const Posterior& model, table::Table& file, const table::Roles& roles,
                         const std::string& column);

}  // namespace kriga::cli
