#include "kernel/warp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernel/expression.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

struct WarpRule {
  std::string_view name;
  double (*value)(double);
  double (*slope)(double);
  std::string_view domain = {};
};

/// In the order of `Warp::Kind`.
constexpr std::array<WarpRule, 4> warp_rules = {
    {{"", [](double v) { return v; }, [](double) { return 1.0; }},
     {"log", [](double v) { return std::log(v); }, [](double v) { return 1 / v; },
      "values above 0; asinh(column/scale) is a logarithm that takes any"},
     {"sqrt", [](double v) { return std::sqrt(v); }, [](double v) { return 0.5 / std::sqrt(v); },
      "values of 0 or more"},
     {"asinh", [](double v) { return std::asinh(v); },
      [](double v) { return 1 / std::hypot(1, v); }, "smaller values, or a larger scale"}}};

const WarpRule& rule_of(const Warp& warp) {
  return warp_rules.at(static_cast<std::size_t>(warp.kind));
}

}  // namespace

std::optional<Warp::Kind> Warp::named(std::string_view name) {
  const auto* rule = std::ranges::find(warp_rules, name, &WarpRule::name);
  if (rule == warp_rules.end()) return std::nullopt;
  return static_cast<Kind>(rule - warp_rules.begin());
}

Vector Warp::apply(const Eigen::Ref<const Vector>& values, std::string_view name) const {
  if (!*this) return values;
  Vector warped = (values / scale).unaryExpr(rule_of(*this).value);
  for (Index i = 0; i < warped.size(); ++i) {
    if (std::isfinite(warped[i])) continue;
    throw DataError(fmt::format("the kernel's {} is given {}, and needs {}", name, values[i],
                                rule_of(*this).domain));
  }
  return warped;
}

Vector Warp::moves(const Eigen::Ref<const Vector>& values, const Vector& speeds) const {
  const Vector slopes = (values / scale).unaryExpr(rule_of(*this).slope) / scale;
  // A root's slope is infinite at 0, which matters only to a value that moves.
  return (speeds.array() == 0).select(0, speeds.cwiseProduct(slopes));
}

std::string Warp::print(std::string_view column, int digits) const {
  if (!*this) return std::string(column);
  return fmt::format("{}({}{})", rule_of(*this).name, column,
                     scale == 1 ? "" : "/" + print_value(scale, digits));
}

}  // namespace kriga
