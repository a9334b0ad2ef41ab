#pragma once

#include <string>
#include <string_view>
#include <vector>

// The pieces of a page. Parameters named `html` are markup; all others are text, and stay text.

namespace kriga::report {

std::string escaped(std::string_view text);

/// A number for reading: so many significant digits, or all of a whole part of up to seven. Only
/// what is very large or very small gets a power of ten.
std::string rounded(double value, int digits = 3);
/// With commas between thousands.
std::string counted(long count);

std::string paragraph(std::string_view text);
/// Each as a sentence, with a full stop.
std::string bullets(const std::vector<std::string>& texts);
std::string section(std::string_view heading, std::string_view html);
/// Side by side where each figure can be this many ems wide.
std::string side_by_side(std::string_view html, int least_width = 18);
/// Two to a row where there is room, and none wider than that.
std::string in_pairs(std::string_view html);
/// Closed until the reader opens it, and so in print.
std::string folded_away(std::string_view title, std::string_view html);
/// A figure in large type; `cards` makes a row of them.
std::string card(std::string_view value, std::string_view meaning, std::string_view name = "");
std::string cards(std::string_view html);
/// The first row is the header; columns after the first hold numbers.
std::string text_table(const std::vector<std::vector<std::string>>& rows);
/// One labelled bar a value, against the largest of them.
std::string bar_chart(const std::vector<std::string>& labels, const std::vector<double>& values,
                      const std::vector<std::string>& value_texts);

/// A whole page, which needs no other file and is forbidden to load or run anything.
std::string document(std::string_view title, std::string_view html);

}  // namespace kriga::report
