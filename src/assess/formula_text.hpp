// A printed formula, made easier to read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kriga {

/// A line a term, if the whole is wider than `width`. A term that is still too wide loses its lists
/// of centres and of fixed lengths, and then has a line a factor.
std::vector<std::string> formula_lines(std::string_view formula, std::size_t width);

/// The name of a parameter or a component, and then the columns of the formula's `category` terms
/// that it has: "category_2.sd (site)".
std::string with_label_columns(const std::string& name, std::string_view formula);

}  // namespace kriga
