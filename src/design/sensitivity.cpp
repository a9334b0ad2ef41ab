#include "design/sensitivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "design/variation.hpp"
#include "kriga/error.hpp"
#include "model/sampling.hpp"
#include "numeric/sobol_points.hpp"
#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

/// They place the ends of a 95% interval to about 3% of its width.
constexpr Index drawn_functions = 500;
/// Of the mean's integrals, whose scatter is their error.
constexpr Index repeated_integrals = 8;
/// Each of the two parts takes up to about a second: in entries of the kernel, and in flops.
constexpr double work_for_the_mean = 1e8;
constexpr double work_for_the_draws = 1e10;
constexpr double flops_an_entry = 50;
/// An exact solver for more rows than this does not look at them all for each point.
constexpr Index most_rows_a_point = 3000;
/// A few runs leave the corners of their box outside, though they were spread over all of it.
constexpr double most_outside = 0.25;

/// Pairs of independent points, a and b.
class PointPairs {
 public:
  PointPairs(const std::vector<Variation>& inputs, Index width, Index count, Random& random)
      : points_(2 * count, width) {
    const Matrix shares = sobol_points(count, 2 * std::ssize(inputs), random);
    for (Index k = 0; k < std::ssize(inputs); ++k) {
      points_(Eigen::all, inputs[k].columns) =
          inputs[k].at(stack_rows(shares.col(2 * k), shares.col(2 * k + 1)));
    }
  }

  /// Each a, and then each b.
  const Matrix& points() const { return points_; }
  /// Likewise a' and b'.
  Matrix traded(const Variation& input) const {
    Matrix result = points_;
    const Index count = result.rows() / 2;
    for (const Index j : input.columns) result.col(j).head(count).swap(result.col(j).tail(count));
    return result;
  }

 private:
  Matrix points_;
};

/// The first-order variance, the total one and the whole.
using Variances = Eigen::Vector3d;

Variances variances_from(const Vector& values, const Vector& traded) {
  const Index count = values.size() / 2;
  const auto apart = [&](const Vector& f) { return (f.head(count) - f.tail(count)).squaredNorm(); };
  const Vector change = traded - values;
  return Variances(-change.head(count).dot(change.tail(count)) / 2, change.squaredNorm() / 4,
                   (apart(values) + apart(traded)) / 4) /
         static_cast<double>(count);
}

/// The heaviest member's, in the units of y. It need only be near the draws.
Vector central_function(const Model& model, const Matrix& x) {
  const Query query = model.query_within({x, model.specification().rows.x.columns});
  Vector values = model.conditioned().predict(query.rows, false).mean + query.known_mean;
  if (model.scale().is_identity()) return values;
  const Hyperparameters& at = model.members().front()->at();
  const double noise = at.noise() * at.noise() + model.typical_error_variance();
  parallel_blocks(values.size(), 1024, [&](Index first, Index count) {
    for (double& value : values.segment(first, count)) value = model.scale().function(value, noise);
  });
  return values;
}

/// The largest power of two from `least` to `most` that is no more than this.
Index power_of_two_within(double affordable, Index least, Index most) {
  while (least < most && 2 * static_cast<double>(least) <= affordable) least *= 2;
  return least;
}

/// For each input, the central function's variances: one column a repeat.
std::vector<Matrix> central_variances(const Model& model, const std::vector<Variation>& inputs,
                                      Random& random) {
  const SolverPlan& plan = model.members().front()->plan();
  const Index rows = model.data().size();
  const double entries = plan.exact() ? static_cast<double>(std::min(rows, most_rows_a_point))
                                      : plan.prediction_flops(rows) / flops_an_entry;
  const auto points = static_cast<double>(repeated_integrals * 2 * (std::ssize(inputs) + 1));
  const Index count = power_of_two_within(work_for_the_mean / (entries * points), 128, 4096);
  std::vector<Matrix> all(inputs.size(), Matrix::Zero(3, repeated_integrals));
  for (Index repeat = 0; repeat < repeated_integrals; ++repeat) {
    report_progress("integrating", static_cast<double>(repeat) / repeated_integrals);
    const PointPairs pairs(inputs, model.specification().rows.x.values.cols(), count, random);
    const Vector values = central_function(model, pairs.points());
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (inputs[k].is_held()) continue;
      all[k].col(repeat) = variances_from(values, central_function(model, pairs.traded(inputs[k])));
    }
  }
  return all;
}

/// A value that the integral may have, by Student's law.
Variances likely_integral(const Matrix& repeats, Random& random) {
  const auto count = static_cast<double>(repeats.cols());
  const Vector mean = repeats.rowwise().mean();
  const Matrix scores = random.normals(repeats.cols(), 1);
  const double chi_squared = 2 * random.gamma((count - 1) / 2);
  return mean + product(repeats.colwise() - mean, scores) / std::sqrt(count * chi_squared);
}

/// The first-order index and the total one.
Eigen::Vector2d indices_of(const Variances& variances) {
  if (!variances.allFinite())
    throw DataError("the function overflows within these bounds; narrow them");
  if (variances[2] == 0) return {0, 0};
  const double total = std::clamp(variances[1] / variances[2], 0.0, 1.0);
  return {std::clamp(variances[0] / variances[2], 0.0, total), total};
}

struct InputIndices {
  Eigen::Vector2d of_mean;
  Matrix of_draws;  ///< One column each.
};

InputIndices drawn_indices(const Model& model, const PointPairs& pairs, const Variation& input,
                           const Matrix& repeats, Random& random) {
  const Matrix x = stack_rows(pairs.points(), pairs.traded(input));
  const auto variances_of = [half = x.rows() / 2](const Vector& values) {
    return variances_from(values.head(half), values.tail(half));
  };
  const Variances central = variances_of(central_function(model, x));
  const auto indices_at = [&](const Vector& values, const Variances& integral) {
    const Variances own = variances_of(values);
    const Variances corrected = own + (integral - central);
    return indices_of(corrected[2] > 0 ? corrected : own);
  };
  const Matrix draws = sample_posterior(model, {x, model.specification().rows.x.columns},
                                        {.n = drawn_functions, .seed = random.bits()});
  InputIndices indices{indices_at(draws.colwise().mean(), repeats.rowwise().mean()),
                       Matrix(2, drawn_functions)};
  for (Index k = 0; k < drawn_functions; ++k)
    indices.of_draws.col(k) = indices_at(draws.row(k), likely_integral(repeats, random));
  return indices;
}

}  // namespace

Sensitivity sobol_indices(const Model& model, const SobolOptions& options) {
  if (!(options.level > 0 && options.level < 1)) {
    throw UsageError(
        fmt::format("the level must lie between 0 and 1, as 0.95 does, and is {}", options.level));
  }
  if (const Observations& seen = model.specification().rows; spread(seen.y) == 0)
    throw DataError(
        fmt::format("'{}' never varies, so there is nothing to share out", seen.target));
  const std::vector<Variation> inputs = variations_of(model, options.bounds);
  if (std::ranges::all_of(inputs, &Variation::is_held))
    throw UsageError("no input varies, so there is no variance to share out; give wider bounds");
  Random random(options.seed);
  const std::vector<Matrix> central = central_variances(model, inputs, random);

  const Index count = std::ssize(inputs);
  const auto factorizations = static_cast<double>(count * std::ssize(model.members()));
  const Inputs& rows = model.specification().rows.x;
  const PointPairs pairs(
      inputs, rows.values.cols(),
      power_of_two_within(std::cbrt(3 * work_for_the_draws / factorizations) / 4, 64, 256), random);
  Sensitivity result;
  result.first = result.first_lower = result.first_upper = result.total = result.total_lower =
      result.total_upper = Vector::Zero(count);
  for (Index k = 0; k < count; ++k) {
    result.inputs.push_back(inputs[k].name);
    if (inputs[k].is_held()) continue;
    report_progress("drawing functions", static_cast<double>(k) / static_cast<double>(count));
    const InputIndices indices = drawn_indices(model, pairs, inputs[k], central[k], random);
    const auto summarize = [&](Index kind, Vector& value, Vector& lower, Vector& upper) {
      const Vector draws = indices.of_draws.row(kind);
      value[k] = indices.of_mean[kind];
      lower[k] = std::min(quantile(draws, (1 - options.level) / 2), value[k]);
      upper[k] = std::max(quantile(draws, (1 + options.level) / 2), value[k]);
    };
    summarize(0, result.first, result.first_lower, result.first_upper);
    summarize(1, result.total, result.total_lower, result.total_upper);
  }
  const Prediction p = model.predict({pairs.points(), rows.columns}, {});
  const double of_y = p.sd_y.cwiseAbs2().mean();
  result.noise = std::max(of_y - p.sd_f.cwiseAbs2().mean(), 0.0) /
                 std::max(of_y + std::pow(spread(p.mean), 2), 1e-300);
  const double outside = p.outside.cast<double>().mean();
  if (outside > most_outside) {
    result.warnings.push_back(fmt::format(
        "the rows say little of {:.0f}% of the space in which the inputs vary independently; the "
        "indices rest on what the model guesses there",
        100 * outside));
  }
  return result;
}

}  // namespace kriga::design
