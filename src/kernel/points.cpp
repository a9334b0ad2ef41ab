#include "kernel/points.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "data/inputs.hpp"
#include "kernel/feature_map.hpp"

namespace kriga {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// 2πx/period less whole turns, which the fused step removes without rounding.
double angle_of(double x, double period) {
  return full_turn * std::fma(-std::round(x / period), period, x) / period;
}

Matrix columns_of_leaf(const Leaf& leaf, const ConstView& x) {
  Matrix chosen(x.rows(), std::ssize(leaf.axes));
  for (Index a = 0; a < chosen.cols(); ++a) chosen.col(a) = x.col(leaf.axes[a].column);
  return chosen;
}

}  // namespace

Points::Points(Index rows, Index coordinates)
    : size_(rows), coordinates_(Matrix::Zero(padded(rows) + lane_padding, coordinates)) {}

Points::Points(const Program& program, const Vector& theta, const ConstView& x, Role role)
    : Points(x.rows(), program.coordinates) {
  assign(program, theta, x, role);
}

void Points::assign(const Program& program, const Vector& theta, const ConstView& x, Role role) {
  auto all = values();
  for (const Leaf& leaf : program.leaves) {
    if (leaf.features) {
      leaf.features->apply(columns_of_leaf(leaf, x), all.middleCols(leaf.first, leaf.count));
      continue;
    }
    if (leaf.family->embedding == Embedding::observation) {
      for (Index i = 0; i < size_; ++i) {
        all(i, leaf.first) = role == Role::observation ? static_cast<double>(i)
                                                       : std::numeric_limits<double>::quiet_NaN();
      }
    }
    for (const Axis& axis : leaf.axes) {
      const Index c = leaf.first + axis.first;
      if (axis.period >= 0) {
        for (Index i = 0; i < size_; ++i) {
          const double angle = angle_of(x(i, axis.column), theta[axis.period]);
          all(i, c) = std::sin(angle);
          all(i, c + 1) = std::cos(angle);
        }
        all.col(leaf.first + leaf.count + axis.first / 2) = x.col(axis.column);
      } else if (axis.longitude >= 0) {
        for (Index i = 0; i < size_; ++i) {
          const auto place = place_on_sphere(x(i, axis.column), x(i, axis.longitude));
          for (Index k = 0; k < 3; ++k) all(i, c + k) = place[k];
        }
      } else {
        all.col(c) = x.col(axis.column).array() - axis.center;
      }
    }
  }
}

Points Points::tangent(const Program& program, const Vector& theta, const Matrix& x,
                       const Matrix& direction) {
  Points result(x.rows(), program.coordinates);
  auto all = result.values();
  for (const Leaf& leaf : program.leaves) {
    if (leaf.features) {
      leaf.features->differentiate(columns_of_leaf(leaf, x), columns_of_leaf(leaf, direction),
                                   all.middleCols(leaf.first, leaf.count));
      continue;
    }
    for (const Axis& axis : leaf.axes) {
      const Index c = leaf.first + axis.first;
      for (Index i = 0; i < x.rows(); ++i) {
        const double at = x(i, axis.column);
        const double speed = direction(i, axis.column);
        if (axis.period >= 0) {
          const double angle = angle_of(at, theta[axis.period]);
          const double rate = speed * full_turn / theta[axis.period];
          all(i, c) = rate * std::cos(angle);
          all(i, c + 1) = -rate * std::sin(angle);
        } else if (axis.longitude >= 0) {
          // A point on a circle moves towards the point a quarter turn ahead.
          const double longitude = x(i, axis.longitude);
          const auto north = place_on_sphere(at + 90, longitude);
          auto east = place_on_sphere(at, longitude + 90);
          east[2] = 0;
          for (Index k = 0; k < 3; ++k) {
            all(i, c + k) =
                (speed * north[k] + direction(i, axis.longitude) * east[k]) * full_turn / 360;
          }
        } else {
          all(i, c) = speed;
        }
      }
    }
  }
  return result;
}

}  // namespace kriga
