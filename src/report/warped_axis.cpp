#include "report/warped_axis.hpp"

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "report/html.hpp"

namespace kriga::report {
namespace {

double place_of(double value, const Warp& warp) {
  return warp.apply(Vector::Constant(1, value))[0];
}

double value_at(double place, const Warp& warp) {
  switch (warp.kind) {
    case Warp::Kind::log: return warp.scale * std::exp(place);
    case Warp::Kind::sqrt: return warp.scale * std::pow(std::max(place, 0.0), 2);
    case Warp::Kind::asinh: return warp.scale * std::sinh(place);
    case Warp::Kind::none: break;
  }
  return place;
}

}  // namespace

Warp warp_of(const Posterior& model, Index column) {
  for (const Leaf& leaf : model.models().front()->specification().program()->leaves) {
    for (const Axis& axis : leaf.axes) {
      if (axis.column == column && axis.warp) return axis.warp;
    }
  }
  return {};
}

Vector evenly_over(const Range& range, Index count, const Warp& warp, double padding) {
  Range axis{place_of(range.low, warp), place_of(range.high, warp)};
  if (padding > 0) axis = axis.padded(padding);
  return Vector::LinSpaced(count, axis.low, axis.high).unaryExpr([&](double place) {
    return value_at(place, warp);
  });
}

std::vector<Tick> warped_ticks(const Range& axis, int most, const Warp& warp) {
  constexpr int most_decades = 30;
  const double low = value_at(axis.low, warp);
  const double high = value_at(axis.high, warp);
  std::vector<Tick> ticks;
  const auto offer = [&](double value, const std::string& text) {
    if (value < low || value > high) return;
    const double place = place_of(value, warp);
    const auto crowds = [&](const Tick& tick) {
      return std::abs(tick.value - place) < axis.span() / (most + 2);
    };
    if (std::ranges::none_of(ticks, crowds)) ticks.push_back({place, text});
  };
  if (low <= 0 || high > 10 * low) {  // The roundest values have the first choice of places.
    if (warp.kind != Warp::Kind::log) offer(0, "0");
    const double top = std::floor(std::log10(std::max(-low, high)));
    for (const double factor : {1.0, 3.0}) {
      for (int decade = 0; decade < most_decades; ++decade) {
        const double value = factor * std::pow(10, top - decade);
        offer(value, rounded(value));
        offer(-value, rounded(-value));
      }
    }
  } else {
    for (const Tick& tick : number_ticks(low, high, most)) offer(tick.value, tick.text);
  }
  std::ranges::sort(ticks, {}, &Tick::value);
  return ticks;
}

}  // namespace kriga::report
