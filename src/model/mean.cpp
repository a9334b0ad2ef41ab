#include "kriga/mean.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "data/names.hpp"
#include "kriga/error.hpp"

namespace kriga {

Mean::Mean(std::string_view name) {
  double value = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), value);
  if (error == std::errc() && end == name.data() + name.size()) {
    *this = Mean(value);
  } else {
    kind_ = static_cast<Kind>(choose("mean", name, {"constant", "linear", "quadratic", "zero"}));
  }
}

Mean::Mean(double number) : kind_(Kind::number), number_(number) {
  if (!std::isfinite(number)) throw UsageError("the mean must be finite");
}

Mean Mean::function(BatchFunction known) {
  Mean mean = basis(std::move(known));
  mean.kind_ = Kind::function;
  return mean;
}

Mean Mean::basis(BatchFunction basis) {
  if (!basis) throw UsageError("the mean's function is empty");
  Mean mean;
  mean.kind_ = Kind::basis;
  mean.callable_ = std::move(basis);
  return mean;
}

std::string Mean::name() const {
  switch (kind_) {
    case Kind::constant: return "constant";
    case Kind::linear: return "linear";
    case Kind::quadratic: return "quadratic";
    case Kind::number: return number_ == 0 ? "zero" : fmt::format("{}", number_);
    case Kind::function: return "<function>";
    case Kind::basis: break;
  }
  return "<basis>";
}

}  // namespace kriga
