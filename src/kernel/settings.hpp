// What the names and keywords of a formula may hold.
#pragma once

#include <string>
#include <string_view>

#include "kernel/expression.hpp"

namespace kriga {

/// Letters of any script, and after the first also digits and dots, need no quotes.
inline bool is_name_start(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}
inline bool is_name_part(char c) { return is_name_start(c) || (c >= '0' && c <= '9') || c == '.'; }

constexpr Index most_features = 20'000;

/// What is wrong with giving this value to this keyword, or nothing.
std::string fault_in_setting(std::string_view keyword, const Setting& setting);

}  // namespace kriga
