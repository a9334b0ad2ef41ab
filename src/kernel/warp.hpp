// A rising function of one column, which a term sees in the column's place: log(dose), sqrt(area),
// or asinh(dose/0.01), which is a logarithm above its scale and a line through 0 below it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kriga/matrix.hpp"

namespace kriga {

struct Warp {
  enum class Kind { none, log, sqrt, asinh };

  Kind kind = Kind::none;
  double scale = 1;  ///< Divides the column first.

  static std::optional<Kind> named(std::string_view name);

  explicit operator bool() const { return kind != Kind::none; }
  bool operator==(const Warp&) const = default;

  /// Throws `DataError` for a value that it cannot take. `name` is of the warped column.
  Vector apply(const Eigen::Ref<const Vector>& values, std::string_view name = {}) const;
  /// How fast the warped values move, if the values move at these speeds.
  Vector moves(const Eigen::Ref<const Vector>& values, const Vector& speeds) const;
  /// As a formula has it, around a column that is already printed.
  std::string print(std::string_view column, int digits) const;
};

}  // namespace kriga
