#include "kernel/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/names.hpp"

namespace kriga {
namespace {

enum class Extent { number, list, rows };

struct KeywordRule {
  std::string_view keyword;
  Extent extent;
  double lowest;
  double highest;
  bool whole;
  std::string_view range;
};

// clang-format off
constexpr std::array<KeywordRule, 12> keyword_rules = {{
    {"sd",          Extent::number, 0,      1e100, false, "a number from 0 to 1e100"},
    {"offset",      Extent::number, 0,      1e100, false, "a number from 0 to 1e100"},
    {"alpha",       Extent::number, 1e-300, 1e300, false, "a positive number"},
    {"correlation", Extent::number, 0, 1 - 0x1p-53, false, "a number from 0 to under 1"},
    {"length",      Extent::list,   1e-300, 1e300, false, "positive: one number, or one a column"},
    {"period",      Extent::list,   1e-300, 1e300, false, "positive: one number, or one a column"},
    {"center",      Extent::list,   -1e300, 1e300, false, "one number, or one a column"},
    {"centers",     Extent::rows,   -1e300, 1e300, false, "a list of points"},
    {"covariance",  Extent::rows,   -1e300, 1e300, false, "a number, a diagonal or a matrix"},
    {"degree",      Extent::number, 0,      100,   true,  "a whole number from 0 to 100"},
    {"count",       Extent::number, 1, most_features, true, "a whole number from 1 to 20000"},
    {"seed",        Extent::number, 0,      1e15,  true,  "a whole number from 0 to 1e15"},
}};
// clang-format on

std::string fault_in_word(std::string_view keyword, const Setting& setting,
                          const std::vector<std::string>& known) {
  if (std::ranges::find(known, setting.word) != known.end()) return {};
  return fmt::format("unknown {} '{}'{}", keyword, setting.word, suggest(setting.word, known));
}

}  // namespace

std::string fault_in_setting(std::string_view keyword, const Setting& setting) {
  if (keyword == "map") {
    return fault_in_word(keyword, setting, {"identity", "taylor", "bumps", "fourier"});
  }
  if (keyword == "spectrum") {
    return fault_in_word(keyword, setting, {"rbf", "matern12", "matern32", "matern52"});
  }
  const KeywordRule& rule = *std::ranges::find(keyword_rules, keyword, &KeywordRule::keyword);
  const Extent extent = setting.row_length > 0 ? Extent::rows
                        : setting.list         ? Extent::list
                                               : Extent::number;
  const bool may_be_time = keyword == "length" || keyword == "period";
  const auto allowed = [&](const Number& number) {
    return number.value >= rule.lowest && number.value <= rule.highest &&
           (!rule.whole || number.value == std::floor(number.value)) &&
           (may_be_time || !number.duration);
  };
  if (!setting.numbers.empty() && extent <= rule.extent &&
      std::ranges::all_of(setting.numbers, allowed)) {
    return {};
  }
  return fmt::format("{} must be {}", keyword, rule.range);
}

}  // namespace kriga
