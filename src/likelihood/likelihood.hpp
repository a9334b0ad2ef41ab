// How a row is observed, given the function's value f there.
//
// A measurement is f + noise, with a noise that is normal or a mixture of normals. A count is drawn
// about size · link⁻¹(f + noise), with a normal noise that is usually 0. Inference asks one thing
// of either, its `tilt`; so a new likelihood is a file here and a line in likelihood.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "data/dataset.hpp"
#include "kernel/keyword.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

/// A likelihood's parameters at one row.
struct Scatter {
  double noise = 0;  ///< The square of its sd, or for heavy tails of its scale.
  double bar = 0;    ///< A further variance, which is always normal.
  double shape = 0;
};

/// What a reading says to one who holds that f ~ N(m, s²). With Z its probability or density,
///
///     N(m + slope · (s² + variance), variance)
///
/// is the Gaussian measurement that would leave f with the same mean and variance.
struct Tilt {
  double log_mass = 0;  ///< log Z
  double slope = 0;     ///< ∂ log Z/∂m
  double variance = 0;  ///< Infinite where the reading would not narrow f.
  double by_noise = 0;  ///< ∂ log Z/∂ log sd
  double by_shape = 0;  ///< ∂ log Z/∂ log shape
};

/// One normal of a noise that is a mixture: its variance is `factor` times `Scatter::noise`.
struct NoisePart {
  double weight = 1;
  double factor = 1;
};

enum class Link { none, log, probit };

class Likelihood {
 public:
  struct Traits {
    std::string_view name;
    Link link = Link::none;  ///< Of a count.
    /// Its own parameter, if it has one; the value that learning starts from; and its bounds.
    const Keyword* shape = nullptr;
    double usual_shape = 0;
    double least_shape = 0;
    double most_shape = 0;
  };

  explicit Likelihood(const Traits& its) : traits(its) {}
  virtual ~Likelihood() = default;

  const Traits traits;
  bool counts() const { return traits.link != Link::none; }

  /// `cavity` has the known mean in it.
  virtual Tilt tilt(const Reading& reading, Normal cavity, const Scatter& scatter) const = 0;
  /// A new reading: on the modelled scale, or a count.
  virtual double draw(double f, double size, const Scatter& scatter, Random& random) const = 0;

  /// What the reading alone says of f + noise, roughly.
  virtual Normal guess(const Reading& reading, double /*shape*/) const {
    return {reading.value, 0};
  }
  /// Roughly how that variance moves with the shape's logarithm. It guides the optimiser's steps.
  virtual double variance_by_shape(double /*shape*/) const { return 0; }

  virtual std::vector<NoisePart> parts(double /*shape*/) const { return {{}}; }
  /// The noise's variance over `Scatter::noise`.
  virtual double spread(double /*shape*/) const { return 1; }
  /// What drawing a count adds to the variance of its expected value, which has these moments.
  virtual double count_variance(Normal /*expected*/, double /*size*/, double /*shape*/) const {
    return 0;
  }
};

const Likelihood& gaussian_likelihood();
/// The same for rows that also have slopes. Its shape is their noise: an sd, over the target's sd
/// for each sd of the input.
const Likelihood& sloped_likelihood();
const Likelihood& student_likelihood();
const Likelihood& binomial_likelihood();
const Likelihood& poisson_likelihood();
const Likelihood& negative_binomial_likelihood();

/// Throws `UsageError`, and lists the names. Each class of a "categorical" target is a binomial.
const Likelihood& likelihood_named(std::string_view name);

/// log Z as a function of m, where f + noise has this variance in all.
LogCurve log_normal_mass(const Reading& reading, double mean, double variance);

}  // namespace kriga
