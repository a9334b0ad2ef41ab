#include "kernel/keyword.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/names.hpp"
#include "kernel/expression.hpp"

namespace kriga {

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
           (domain.may_be_time || !given.duration);
  };
  const bool fits = !setting.numbers.empty() && extent <= domain.extent &&
                    std::ranges::all_of(setting.numbers, allowed);
  return fits ? "" : fmt::format("{} must be {}", name, domain.description);
}

}  // namespace kriga
