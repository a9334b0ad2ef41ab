#pragma once

#include <string>
#include <string_view>

#include "kriga/matrix.hpp"

namespace kriga {

/// The mean function m(x). Coefficients of a basis come from generalised least squares, and their
/// uncertainty is part of every prediction.
class Mean {
 public:
  enum class Kind { constant, linear, quadratic, number, function, basis };

  Mean() = default;
  /// "constant", "linear", "quadratic", "zero" or a number.
  Mean(std::string_view name);
  Mean(const char* name) : Mean(std::string_view(name)) {}
  Mean(const std::string& name) : Mean(std::string_view(name)) {}
  Mean(double number);

  /// A known m(x): `known` returns one column.
  static Mean function(BatchFunction known);
  /// m(x) = h(x)ᵀβ with β estimated: `basis` returns one column a coefficient.
  static Mean basis(BatchFunction basis);

  Kind kind() const { return kind_; }
  double number() const { return number_; }
  const BatchFunction& callable() const { return callable_; }
  std::string name() const;

 private:
  Kind kind_ = Kind::constant;
  double number_ = 0;
  BatchFunction callable_;
};

}  // namespace kriga
