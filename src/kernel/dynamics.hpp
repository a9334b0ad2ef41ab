// A Gaussian process as the head of a chain of up to three states, in a scaled time x:
//
//     z' = F z + white noise in the last state,    z(x) = A(x) z(0) + N(0, Q(x)).
//
// Its profile, and that profile's derivatives, are sums of four functions of the lag which have an
// addition law. So a sum of them over many times can be moved to a later time all at once.
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <span>

namespace kriga {

using ChainMatrix = std::array<std::array<double, 3>, 3>;
/// At a lag of 0 they are 1, 0, 0, 0.
using Lags = std::array<double, 4>;

/// One number for each of so many steps, which are worked out together.
constexpr std::ptrdiff_t batch_size = 64;
using Batch = std::array<double, batch_size>;

class Dynamics {
 public:
  struct Step {
    ChainMatrix transition = {};  ///< A. Below its diagonal, only the entry (1, 0) may be set.
    ChainMatrix noise = {};       ///< The upper triangle of Q.
  };

  struct Steps {
    std::array<std::array<Batch, 3>, 3> transition;
    std::array<std::array<Batch, 3>, 3> noise;
  };

  virtual ~Dynamics() = default;

  virtual Step step(double x) const = 0;
  /// Its derivative by the logarithm of the term's shape, which leaves `start` as it is.
  virtual Step step_by_shape(double /*x*/) const { return {}; }
  virtual Lags lags(double x) const = 0;
  /// Makes each of `sums` of lags longer, by the lag whose functions are `by`.
  virtual void delay(const Lags& by, std::span<Lags> sums) const = 0;
  /// `step` and `lags` for the first `count` of x. Only a chain's own entries are set.
  virtual void steps(std::ptrdiff_t count, const Batch& x, Steps& out) const;
  virtual void all_lags(std::ptrdiff_t count, const Batch& x, std::array<Batch, 4>& out) const;

  int order = 1;
  ChainMatrix drift = {};  ///< F, which has three diagonals.
  double intensity = 0;    ///< Of the white noise.
  /// The states' covariance: at all times, or else at the anchor.
  ChainMatrix start = {};
  /// Beyond this x nothing is remembered.
  double reach = std::numeric_limits<double>::infinity();
  bool has_shape = false;
  /// The weights of the lags in the profile, and in its derivatives by log length and log shape.
  Lags profile = {};
  Lags profile_by_length = {};
  Lags profile_by_shape = {};
};

/// Of smoothness `order` − ½, in x = √(2 order − 1) t/length.
std::shared_ptr<const Dynamics> matern_dynamics(int order);

}  // namespace kriga
