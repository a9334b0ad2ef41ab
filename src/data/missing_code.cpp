#include "data/missing_code.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

namespace kriga {
namespace {

/// Fills this large are many (1e20, 9.96921e36, the greatest float), so their digits say nothing.
constexpr double huge_fill = 1e20;

/// So many far values that do not look like codes cannot hide one that does.
constexpr std::size_t most_strays = 3;

/// The ends of the integer types, the null of well logs, the neighbours of 9999, and the limits of
/// Campbell's loggers.
constexpr auto other_codes = std::to_array<double>(
    {-9, -9.9, -99, 99, -999.25, -9998, 9998, -7999, 7999, -6999, 6999, -32768, -32767, 32767,
     65535, -2147483648.0, -2147483647, 2147483647, 4294967295});

/// A value may have been stored as a float.
bool is_among(double value, std::span<const double> codes) {
  return std::ranges::any_of(
      codes, [&](double code) { return value == code || value == static_cast<float>(code); });
}

std::string significant_digits(auto number) {
  std::array<char, 32> text{};
  std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::scientific);
  std::string digits(text.begin(), std::ranges::find(text, 'e'));
  std::erase(digits, '.');
  return digits;
}

/// As 999, -99.9, -9990 and -8888 do.
bool has_look_of_code(double value) {
  const double size = std::abs(value);
  if (size >= huge_fill || is_among(value, other_codes)) return std::isfinite(value);
  if (size < 9) return false;
  const auto single = static_cast<float>(size);
  const std::string digits = single == size ? significant_digits(single) : significant_digits(size);
  return digits.size() >= 3 && digits[0] >= '7' &&
         digits.find_first_not_of(digits[0]) == std::string::npos;
}

/// Whether `code` lies far above the `others`, which are distinct and ascending.
///
/// The gap must exceed the size and the reach of their upper half, so that 999 is no code beside
/// 990, and dwarf each step there, so that it is none after 9 and 99 or at the end of a long tail.
bool stands_apart(double code, std::span<const double> others) {
  const auto half = others.subspan((others.size() - 1) / 2);
  double widest_step = 0;
  for (std::size_t k = 1; k < half.size(); ++k)
    widest_step = std::max(widest_step, half[k] - half[k - 1]);
  const double steps = std::abs(code) >= huge_fill ? 1e9 : 12;
  return code - half.back() >
         std::max({std::abs(half.back()), half.back() - half.front(), steps * widest_step});
}

/// Whether one of the outermost finite values has the look of a code. It spares most columns a
/// sort.
bool may_hold_code(std::span<const double> values) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  using Ends = std::array<double, most_strays + 1>;
  const auto offer = [](Ends& least, double value) {
    if (value == -infinity || std::ranges::count(least, value) > 0) return;
    for (double& end : least) {
      if (value < end) std::swap(value, end);
    }
  };
  Ends low{};
  low.fill(infinity);
  Ends mirrored = low;
  for (const double value : values) {
    if (value < low.back()) offer(low, value);
    if (-value < mirrored.back()) offer(mirrored, -value);
  }
  return std::ranges::any_of(low, has_look_of_code) ||
         std::ranges::any_of(mirrored, has_look_of_code, std::negate());
}

}  // namespace

std::optional<double> find_missing_code(std::span<const double> values,
                                        std::span<const double> known,
                                        std::span<const double> real) {
  if (!may_hold_code(values)) return {};

  const auto is_suspect = [&](double value) {
    return has_look_of_code(value) && !is_among(value, real) &&
           std::ranges::count(known, value) == 0;
  };
  std::vector<double> all(known.begin(), known.end());
  all.insert(all.end(), values.begin(), values.end());
  // One that is vouched for must not hide another behind it.
  std::erase_if(all, [&](double value) { return !std::isfinite(value) || is_among(value, real); });
  // The lower end is the upper end of the mirror image.
  for (const double sign : {-1.0, 1.0}) {
    std::ranges::transform(all, all.begin(), std::negate());
    std::ranges::sort(all);
    std::vector<double> levels;
    std::ranges::unique_copy(all, std::back_inserter(levels));
    std::optional<double> code;
    std::optional<double> found;
    // The levels from k up are set against those below, and the innermost code is the one named.
    for (std::size_t k = levels.size(), strays = 0; k-- > 1;) {
      const double level = levels[k];
      if (is_suspect(sign * level)) {
        code = sign * level;
      } else if (++strays > most_strays || 10 * strays > k) {
        break;
      }
      // However wide a quantity that is never negative may range, -999 is no part of it.
      const bool only_negative =
          sign < 0 && strays == 0 && level >= 99 && levels[k - 1] <= 0 && level != -levels[0];
      // One level gives no scale, and strays may be a second cluster: then only rarity tells.
      const bool rare = 7 * (all.end() - std::ranges::lower_bound(all, level)) <= std::ssize(all);
      const bool may_be_apart = rare || (k > 1 && strays == 0);
      if (only_negative || (may_be_apart && stands_apart(level, std::span(levels).first(k)))) {
        found = code;
      }
    }
    if (found) return found;
  }
  return {};
}

}  // namespace kriga
