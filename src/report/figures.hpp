#pragma once

#include <string>

#include "report/sightings.hpp"

// The parts of a model's page. Each takes a model of one target and returns markup.

namespace kriga::report {

/// The verdict in plain words, with the figures that back it.
std::string headline(const Posterior& model, const std::vector<std::string>& notes);
/// The formula, the hyperparameters, and how they were found.
std::string model_details(const Posterior& model);

/// For one input that is no label: data, mean, band and samples; and each additive term.
std::string series_section(const Posterior& model);
std::string series_components_section(const Posterior& model);
/// Mean and sd over two input columns, with any others held at typical values.
std::string map_section(const Posterior& model, Index across, Index up);
/// For any inputs: how much each matters, and the prediction along each.
std::string effects_section(const Posterior& model);
/// For any inputs: how much each additive term varies over the training rows.
std::string component_sizes_section(const Posterior& model);
/// Leave-one-out predictions, residuals and calibration; the rows that were discounted, and those
/// that fit worst.
std::string checks_section(const Posterior& model);

/// Such as "log", "mirrored square-root" or "probit"; empty where the function is in the units of
/// y.
std::string scale_words(const Response& response);
/// `count` copies of the row made of each input's median, or commonest label.
Inputs typical_points(const Inputs& training, Index count);
/// How many points can be predicted in a few seconds, within these bounds.
Index affordable_points(const Posterior& model, Index least, Index most);

}  // namespace kriga::report
