#include "solver/draws.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/blocks.hpp"
#include "kernel/random_function.hpp"
#include "kernel/slope_blocks.hpp"
#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Functions take the streams from 0 up; these lie beyond any count of them.
enum Stream : std::uint64_t { joint = 1ULL << 62U, training_noise, slope_noise = 3ULL << 62U };

}  // namespace

void check_draws(Index count, Index points) {
  if (count < 1) throw UsageError("the number of samples must be at least 1");
  require_memory(32 * static_cast<double>(count) * static_cast<double>(points + 1),
                 fmt::format("drawing {} samples at {} points", count, points));
}

Matrix joint_draws(Matrix covariance, double negligible, Index count, std::uint64_t seed) {
  const Matrix root = semidefinite_root(std::move(covariance), negligible);
  return product(root, Random(seed, joint).normals(root.cols(), count));
}

void add_noise(Matrix& draws, const Vector& variance, Random random) {
  const Vector sds = variance.cwiseSqrt();
  for (Index k = 0; k < draws.cols(); ++k) {
    draws.col(k) += sds.cwiseProduct(random.normals(draws.rows(), 1));
  }
}

Conditioned::Smoother Drawing::functions(Index count, std::uint64_t seed) const {
  if (Conditioned::Smoother own = posterior->functions(count, seed)) return own;
  const Rows& data = *process.rows;
  check_draws(count, data.size());
  const TileProgram kernel(process.program, theta);
  const auto prior = [kernel, count, seed,
                      origin = Vector(data.x.colwise().mean())](const Matrix& x) {
    return draw_prior_functions(kernel, x, origin, count, seed);
  };
  Matrix observed = prior(data.x);
  add_noise(observed,
            measurements.variance.segment(0, data.size()) + white_variance(kernel, data.x).array(),
            Random(seed, training_noise));
  observed = (-observed).colwise() + *measurements.values;
  if (const auto& slopes = data.slopes) {
    Matrix drawn = central_slopes(kernel, take_rows(data.x, slopes->row), slopes->direction, prior);
    add_noise(drawn, (measurements.slope_noise * slopes->unit).cwiseAbs2(),
              Random(seed, slope_noise));
    observed = stack_rows(observed, (-drawn).colwise() + slopes->value);
  }
  return [prior, update = posterior->smoother(observed)](const Rows& rows) {
    return Matrix(prior(rows.x) + update(rows));
  };
}

Matrix Drawing::at(const Rows& rows, Index count, std::uint64_t seed) const {
  if (std::optional<Matrix> own = posterior->sample(rows, count, seed)) return *own;
  if (rows.size() > most_joint_points) return functions(count, seed)(rows);
  // The covariance is a difference, rounded at the size of the prior variance.
  const TileProgram kernel(process.program, theta);
  const double prior = diagonal_of(kernel, kernel.embed(rows.x, Role::function)).maxCoeff();
  Matrix covariance = posterior->covariance(rows);
  const double negligible =
      std::clamp(1e-6 * covariance.diagonal().maxCoeff(), 1e-20 * prior, 1e-14 * prior);
  return joint_draws(std::move(covariance), negligible, count, seed).colwise() +
         posterior->predict(rows, false).mean;
}

}  // namespace kriga
