#pragma once

#include <string>
#include <vector>

#include "kriga/posterior.hpp"

namespace kriga::report {

struct PageOptions {
  std::string title = {};
  /// Values of y, for each of which the chance of exceeding it is drawn.
  std::vector<double> above = {};
  /// The targets that get plots. If none is named, all of a few, or else three.
  std::vector<std::string> details = {};
};

/// One self-contained HTML page on a model, under 2 MB whatever its rows.
std::string model_page(const Posterior& model, const PageOptions& options = {});

/// Whether the page has anywhere to show `PageOptions::above`.
bool shows_thresholds(const Posterior& model);
/// Of the table: those whose `Provenance::row_names` the page may show. Ascending.
std::vector<Index> named_lines(const Posterior& model);

}  // namespace kriga::report
