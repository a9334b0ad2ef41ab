#include "factors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "arguments.hpp"
#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"

namespace kriga::cli {

Factor parse_factor(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
    throw UsageError(fmt::format("write COL=FROM:TO or COL=A,B,C, not {}", table::shown(text)));
  Factor factor{table::composed(table::trimmed(text.substr(0, equals)))};
  std::string rest = text.substr(equals + 1);
  const auto is_number = [](const std::string& cell) {
    return !std::isnan(table::read_number(cell, table::DecimalMark::point));
  };
  if (rest.find(':') == std::string::npos || rest.find(',') != std::string::npos) {
    names_into(factor.labels)(rest);
    const auto is_range = [&](const std::string& label) {
      const std::size_t mark = label.find_first_of(factor.labels.size() > 1 ? ":" : ":-", 1);
      return mark != std::string::npos && is_number(label.substr(0, mark)) &&
             is_number(label.substr(mark + 1));
    };
    if (std::ranges::any_of(factor.labels, is_range)) {
      throw UsageError(
          fmt::format("a range is FROM:TO, with points for decimals, not {}", table::shown(text)));
    }
    if (std::ranges::all_of(factor.labels, is_number)) into(factor.values)(rest);
    return factor;
  }
  std::vector<std::string> parts;
  std::ranges::replace(rest, ':', ',');
  if (rest.starts_with(',') || rest.ends_with(','))
    throw UsageError(fmt::format("{} needs both of its ends", table::shown(text)));
  names_into(parts)(rest);
  factor.low = number_from(parts[0]);
  factor.high = number_from(parts[1]);
  for (const std::string& part : std::span(parts).subspan(2)) {
    if (part == "log") {
      factor.log = true;
    } else if (part == "int") {
      factor = {factor.name, std::ceil(factor.low), std::floor(factor.high), factor.log, 1};
    } else if (factor.step = is_number(part) ? number_from(part) : 0; !(factor.step > 0)) {
      throw UsageError(fmt::format("after FROM:TO comes log, int or a step above 0, not {}",
                                   table::shown(part)));
    }
  }
  return factor;
}

}  // namespace kriga::cli
