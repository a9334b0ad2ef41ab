#pragma once

#include <string>

#include "report/layout.hpp"
#include "report/sightings.hpp"

// The parts of a model's page, as markup. All but the overview take a model of one target.

namespace kriga::report {

/// How well each of several targets is predicted, with links to those that follow in detail.
std::string overview(const Posterior& model, const std::vector<Index>& detailed);
/// The verdict in plain words, with the figures that back it.
std::string headline(const Posterior& model, const Layout& layout);
/// Closed at first: the formula, the hyperparameters, how they were found, and every note.
std::string technical_section(const Posterior& model, std::string_view components_html);

/// For one input that is no label: data, mean, band and samples; and each additive term.
std::string series_section(const Posterior& model, const std::vector<double>& above);
std::string series_components_section(const Posterior& model);
/// Over the layout's plane: the estimate, its uncertainty, and the chance of exceeding.
std::string map_section(const Posterior& model, const Layout& layout,
                        const std::vector<double>& above);
/// For each grouping, the groups' curves with their rows.
std::string groups_section(const Posterior& model, const Layout& layout,
                           const std::vector<double>& above);
/// Over the layout's place: that of the rows, by direction, and the model's.
std::string variogram_section(const Posterior& model, const Layout& layout);
/// How much each input matters, and the prediction along those that no map or curve has shown.
std::string effects_section(const Posterior& model, const Layout& layout);
/// For any inputs: how much each additive term varies over the training rows.
std::string component_sizes_chart(const Posterior& model);
/// Leave-one-out predictions, residuals and calibration; and then the next.
std::string checks_section(const Posterior& model, const Layout& layout);
/// The rows that were discounted, and those that fit worst.
std::string misfit_tables(const Posterior& model, const Layout& layout);

/// A solver that lacks an operation, or a model of one row, costs the page just that part.
std::string where_possible(std::string_view heading, const std::function<std::string()>& draw);
/// Whether it is constant, but for rounding.
bool is_level(const Component& part);
/// How many points one figure can afford to predict, within these bounds.
Index affordable_points(const Posterior& model, Index least, Index most);

}  // namespace kriga::report
