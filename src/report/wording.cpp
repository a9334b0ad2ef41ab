#include "report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "data/time.hpp"
#include "report/html.hpp"

namespace kriga::report {

std::string listed(std::vector<std::string> names, std::size_t most) {
  if (const std::size_t count = names.size(); count > most + 1) {
    names.resize(most);
    names.push_back(fmt::format("{} more", count - most));
  }
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string count_of(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", counted(count), noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share > 0.99 && share < 1 ? 1 : 0);
}

std::string value_text(const Column& column, double value, int digits) {
  if (column.kind == ColumnKind::label) return column.labels[static_cast<std::size_t>(value)];
  if (column.kind == ColumnKind::time) return format_time(value);
  std::string text = rounded(value, digits);
  std::erase(text, ',');  // It may be a coordinate, or a code.
  return text;
}

std::string amount_text(const Posterior& model, double value) {
  const auto& units = model.provenance().units;
  const auto unit = units.find(model.target_names().front());
  return rounded(value) + (unit == units.end() ? "" : " " + unit->second);
}

std::string location_text(const Inputs& x, const Place& place, Index row) {
  const double east = x.values(row, place.east);
  const double north = x.values(row, place.north);
  if (!place.on_sphere) return value_text({}, east) + ", " + value_text({}, north);
  return fmt::format("{}°{}, {}°{}", rounded(std::abs(north), 5), north < 0 ? 'S' : 'N',
                     rounded(std::abs(east), 5), east < 0 ? 'W' : 'E');
}

std::string identifier_of(const Posterior& model, Index row) {
  const std::vector<Index>& lines = model.training_inputs().lines;
  const auto& names = model.provenance().row_names;
  const auto found = row < 0 || lines.empty() ? names.end() : names.find(lines[row]);
  return found == names.end() ? "" : found->second;
}

Index row_of(const Posterior& model, const Misfit& misfit) {
  const Inputs& x = model.training_inputs();
  const std::string& name = misfit.row;
  Index number = -1;
  std::from_chars(name.data() + (name.find(' ') + 1), name.data() + name.size(), number);
  const Index line = name.starts_with("line") ? number : -1 - number;
  const Index row = x.lines.empty() ? number : std::ranges::find(x.lines, line) - x.lines.begin();
  return row < x.rows() ? row : -1;
}

std::string scale_words(const Response& response) {
  const std::string& likelihood = response.likelihood;
  if (likelihood == "binomial" || likelihood == "categorical") return "probit";
  if (likelihood == "poisson" || likelihood == "negative_binomial") return "log";
  if (response.transform == Transform::none) return "";
  return fmt::format(
      "{}{}", response.mirrored ? "mirrored " : "",
      response.transform == Transform::sqrt ? "square-root" : name_of(response.transform));
}

double explained_share(const Validation& held_out) {
  if (!(held_out.scores.rmse < held_out.baseline_rmse)) return 0;
  // Never rounded up to all of it.
  return std::min(1 - std::pow(held_out.scores.rmse / held_out.baseline_rmse, 2), 0.999);
}

std::string shortfall_words(const Validation& held_out) {
  const Scores& scores = held_out.scores;
  const bool gains = scores.accuracy && held_out.baseline_nll
                         ? scores.nll < *held_out.baseline_nll
                         : scores.rmse < held_out.baseline_rmse;
  return fmt::format("{} {}better than the plain {}{}",
                     held_out.method.starts_with("forward") ? "forecast" : "did",
                     gains ? "" : "no ", scores.accuracy ? "shares of the classes" : "average",
                     gains ? ", but by no more than chance can give with so few observations" : "");
}

}  // namespace kriga::report
