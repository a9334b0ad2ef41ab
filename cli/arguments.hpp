#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "subcommand.hpp"

// Setters that put an option's text into a variable, and the options that subcommands share.

namespace kriga::cli {

double number_from(const std::string& text);
std::int64_t count_from(const std::string& text, std::int64_t least, std::int64_t most);

Option::Setter into(bool& flag);
Option::Setter into(std::string& text);
Option::Setter into(std::optional<double>& number);
Option::Setter into(std::vector<std::string>& texts);
/// Adds the numbers of a list with commas.
Option::Setter into(std::vector<double>& numbers);
/// For what cannot go to standard output.
Option::Setter file_into(std::string& path);
/// Splits a list at its commas, but for those inside double quotes.
Option::Setter names_into(std::vector<std::string>& names);

template <typename Integer>
Option::Setter count_into(Integer& count, std::int64_t least, std::int64_t most = 1'000'000'000) {
  return [&count, least, most](const std::string& text) { count = count_from(text, least, most); };
}

Option model_argument(std::string& path);
Option level_option(double& level, const std::string& of = "interval for a new observation");
Option seed_option(std::uint64_t& seed);
Option output_option(std::string& path);
Option report_option(std::string& path);
Option grid_option(std::vector<std::string>& axes);
Option ahead_option(Index& steps);
/// For rows that were observed: --trials, --exposure, --weight, --at-most and --at-least.
std::vector<Option> with_fact_options(std::vector<Option> options, FactColumns& columns);
/// For points: --trials and --exposure, each a column or a number.
std::vector<Option> with_size_options(std::vector<Option> options, FactColumns& sizes);

std::vector<Option> table_options(table::Options& options);
std::vector<Option> general_options(Invocation& invocation);

}  // namespace kriga::cli
