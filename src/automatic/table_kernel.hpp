// The kernels that are proposed for any table. Values in them are starts.
//
//     kernel = smooth(numbers) · category(label)… + category(label)… + [slopes] + [smooth(number)…]
//
// A label may shift the function, and make it more or less like that of the other labels.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "data/place.hpp"
#include "kernel/expression.hpp"

namespace kriga {

/// Roughest first.
constexpr std::array<std::string_view, 4> smoothnesses = {"matern12", "matern32", "matern52",
                                                          "rbf"};

/// What a kernel takes each column for. All go by name.
struct Roles {
  std::vector<ColumnReference> numbers;
  std::vector<ColumnReference> labels;
};

/// As their kinds say. The coordinates of a plane come first.
Roles roles_of(const std::vector<Column>& columns);
/// As a kernel that began as `smooth_kernel` has them.
Roles roles_in(const Expression& kernel);
/// Where a column of some roles is among the inputs, and its values as a term sees them.
Index position_of(const ColumnReference& column, const Inputs& x);
Vector values_of(const ColumnReference& column, const Inputs& x);

Roles without_place(Roles roles, const Inputs& x);
/// Whether east and north spread about as far.
bool is_squarish(const Place& place, const Inputs& x);

ExpressionPointer smooth_kernel(const Roles& roles, std::string_view family = "matern52");
/// Each number's sd, held, times this factor: the lengths of a term that favours no input.
Setting even_lengths(const Roles& roles, const Inputs& x, double factor = 1);
/// The kernel plus a slope for each of these numbers, all from one prior. With a `reach`, which is
/// a factor as above, the slopes fade that far from the rows.
ExpressionPointer with_slopes(const ExpressionPointer& kernel, Roles roles, const Inputs& x,
                              std::optional<double> reach);
/// With every local term that learns its lengths of this family.
ExpressionPointer with_smoothness(const Expression& kernel, std::string_view family);

}  // namespace kriga
