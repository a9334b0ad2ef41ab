#include "kernel/keyword.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/names.hpp"
#include "kernel/expression.hpp"

namespace kriga {
namespace {

double to_twelve_decimals(double value) { return std::round(value * 1e12) / 1e12 + 0.0; }

}  // namespace

double Keyword::to_theta(double value) const {
  return is_signed() ? std::exp(to_twelve_decimals(value) * log_unit) : value;
}

double Keyword::to_value(double theta) const {
  return is_signed() ? to_twelve_decimals(std::log(theta) / log_unit) : theta;
}

std::string Keyword::fault_in(const Setting& setting) const {
  if (!domain.words.empty()) {
    if (std::ranges::count(domain.words, setting.word) > 0) return {};
    return fmt::format("unknown {} '{}'{}", name, setting.word,
                       suggest(setting.word, {domain.words.begin(), domain.words.end()}));
  }
  using enum Domain::Extent;
  const Domain::Extent extent = setting.row_length > 0 ? rows : setting.list ? list : number;
  const auto allowed = [&](const Number& given) {
    return given.value >= domain.lowest && given.value <= domain.highest &&
           (!domain.whole || given.value == std::floor(given.value)) &&
           (domain.may_be_time || !given.duration) && (domain.may_be_date || !given.date);
  };
  const bool fits = !setting.numbers.empty() && extent <= domain.extent &&
                    std::ranges::all_of(setting.numbers, allowed);
  return fits ? "" : fmt::format("{} must be {}", name, domain.description);
}

}  // namespace kriga
