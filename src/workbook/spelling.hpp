// How a workbook spells its numbers, times, text and places (ECMA-376, part 1, section 18).
#pragma once

#include <string>
#include <string_view>

namespace kriga::workbook {

inline constexpr std::size_t most_sheet_rows = 1'048'576;
inline constexpr std::size_t most_sheet_columns = 16'384;

/// What a number is shown as. A duration, such as [h]:mm, is a number of days. 7% is 0.07 as a
/// `percent`, and 7 where the sign is only text.
enum class Look { number, percent, percent_sign, time };

Look look_of_builtin(std::size_t format);
Look look_of_code(std::string_view format);

/// Times are counts of days. That of 1970-01-01 is this in the usual system, which is right only
/// from March 1900 on, since it takes 1900 for a leap year.
inline constexpr double serial_of_1970 = 25'569;
inline constexpr double serial_of_march_1900 = 61;

/// As kriga writes it in a text file: 0.1, 10%, 2024-01-31T08:30 or 08:30.
std::string number_text(double value, Look look, bool counts_from_1904);

/// With each _x000D_ and the like as the character that it stands for.
std::string unescaped(std::string_view text);
/// For the content of an XML element. Bytes that are not UTF-8 become U+FFFD.
std::string escaped(std::string_view text);

/// "C7", from a column that counts from 0 and a row that counts from 1.
std::string cell_name(std::size_t column, std::size_t row);
/// The column of such a name; `most_sheet_columns` or more if it is none.
std::size_t column_of(std::string_view name);

}  // namespace kriga::workbook
