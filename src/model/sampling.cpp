#include "model/sampling.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/random_function.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "numeric/memory.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// Functions take the streams from 0 up; these lie beyond any count of them.
constexpr std::uint64_t joint_stream = 1ULL << 62U;
constexpr std::uint64_t training_noise_stream = joint_stream + 1;
constexpr std::uint64_t new_noise_stream = joint_stream + 2;
constexpr std::uint64_t doubt_stream = joint_stream + 3;

void check_count(Index count, Index points) {
  if (count < 1) throw UsageError("the number of samples must be at least 1");
  require_memory(32 * static_cast<double>(count) * static_cast<double>(points + 1),
                 fmt::format("drawing {} samples at {} points", count, points));
}

/// One a column. Pivoting finds the covariance's rank, so a singular one needs no jitter.
Matrix joint_draws(Matrix covariance, double negligible, const SampleOptions& options) {
  const Matrix root = semidefinite_root(std::move(covariance), negligible);
  return product(root, Random(options.seed, joint_stream).normals(root.cols(), options.n));
}

void add_noise(Matrix& draws, const Vector& variance, Random random) {
  const Vector sds = variance.cwiseSqrt();
  for (Index k = 0; k < draws.cols(); ++k) {
    draws.col(k) += sds.cwiseProduct(random.normals(draws.rows(), 1));
  }
}

void add_doubt(Matrix& draws, const Matrix& doubt, std::uint64_t seed) {
  if (doubt.size() == 0) return;
  draws += product(doubt, Random(seed, doubt_stream).normals(doubt.cols(), draws.cols()));
}

Matrix in_user_units(Matrix draws, const Vector& known_mean, bool logarithmic) {
  draws.colwise() += known_mean;
  if (logarithmic) draws = draws.array().exp();
  return draws.transpose();
}

/// Draws of h(x)ᵀβ + f(x), one a column.
Conditioned::Smoother pathwise_draws(const Model& model, Index count, std::uint64_t seed) {
  const Specification& specification = model.specification();
  const Dataset& data = model.data();
  check_count(count, data.size());
  const TileProgram kernel(specification.program, specification.theta);
  const Vector origin = data.x.colwise().mean();
  Matrix observed = draw_prior_functions(kernel, data.x, origin, count, seed);
  add_noise(
      observed,
      data.error_variance + noise_variance_at(specification.program, specification.theta, data.x),
      Random(seed, training_noise_stream));
  return
      [=, update = model.conditioned().smoother((-observed).colwise() + data.y)](const Rows& rows) {
        check_count(count, rows.size());
        return Matrix(draw_prior_functions(kernel, rows.x, origin, count, seed) + update(rows));
      };
}

}  // namespace

Matrix sample_posterior(const std::shared_ptr<const Model>& model, const Inputs& x,
                        const SampleOptions& options) {
  check_count(options.n, x.rows());
  const Specification& specification = model->specification();
  const Query query = model->query(x);
  if (x.rows() == 0) return Matrix(options.n, 0);
  const Conditioned& posterior = model->conditioned();
  std::optional<Matrix> draws = posterior.sample(query.rows, options.n, options.seed);
  if (!draws && x.rows() > most_joint_points) {
    draws = pathwise_draws(*model, options.n, options.seed)(query.rows);
  }
  if (!draws) {
    // The covariance is a difference, rounded at the size of the prior variance.
    const TileProgram kernel(specification.program, specification.theta);
    const double prior = diagonal_of(kernel, kernel.embed(query.rows.x, Role::function)).maxCoeff();
    Matrix covariance = posterior.covariance(query.rows);
    const double negligible =
        std::clamp(1e-6 * covariance.diagonal().maxCoeff(), 1e-20 * prior, 1e-14 * prior);
    draws = joint_draws(std::move(covariance), negligible, options);
    draws->colwise() += posterior.predict(query.rows, false).mean;
  }
  add_doubt(*draws, query.doubt, options.seed);
  if (options.noisy) {
    add_noise(*draws,
              noise_variance_at(specification.program, specification.theta, query.rows.x).array() +
                  model->typical_error_variance(),
              Random(options.seed, new_noise_stream));
  }
  return in_user_units(std::move(*draws), query.known_mean, model->logarithmic());
}

SampledFunctions posterior_functions(const std::shared_ptr<const Model>& model, Index count,
                                     std::uint64_t seed) {
  return [model, seed, draws = pathwise_draws(*model, count, seed)](const Inputs& x) {
    const Query query = model->query(x);
    Matrix values = draws(query.rows);
    add_doubt(values, query.doubt, seed);
    return in_user_units(std::move(values), query.known_mean, model->logarithmic());
  };
}

Matrix GP::sample(const Inputs& x, const SampleOptions& options) const {
  check_count(options.n, x.rows());
  check_noise(noise);
  const Inputs points = checked(x);
  if (x.rows() == 0) return Matrix(options.n, 0);
  const BoundKernel bound =
      bind_kernel(*kernel_or_default(*this, points).root(), points, Binding::prior);
  const Vector theta = theta_of(*bound.program, noise.value_or(0));
  const TileProgram tiles(bound.program, theta);
  Matrix draws;
  if (x.rows() > most_joint_points) {
    draws = draw_prior_functions(tiles, bound.x, bound.x.colwise().mean(), options.n, options.seed);
  } else {
    const Matrix gram = gram_of(tiles, tiles.embed(bound.x, Role::function));
    draws = joint_draws(gram, 1e-14 * gram.diagonal().maxCoeff(), options);
  }
  if (options.noisy) {
    add_noise(draws, noise_variance_at(bound.program, theta, bound.x),
              Random(options.seed, new_noise_stream));
  }
  return in_user_units(std::move(draws), known_mean(mean, points.values), false);
}

SampledFunctions GP::sample_functions(Index n, std::uint64_t seed) const {
  check_count(n, 0);
  // The first points settle the columns and whatever the kernel takes from them.
  struct First {
    Schema schema;
    std::shared_ptr<const Program> program;
    Vector origin;
  };
  return [gp = *this, n, seed, first = std::make_shared<Lazy<First>>()](const Inputs& x) {
    check_count(n, x.rows());
    if (x.rows() == 0) return Matrix(n, 0);
    const auto& [schema, program, origin] = first->get([&] {
      const Inputs points = checked(x);
      const BoundKernel bound =
          bind_kernel(*kernel_or_default(gp, points).root(), points, Binding::prior);
      return First{schema_of(x), bound.program, Vector::Zero(bound.x.cols())};
    });
    const Matrix values = schema.match(x).values;
    const TileProgram tiles(program, program->given_values());
    return in_user_units(
        draw_prior_functions(tiles, program->expansion.apply(values), origin, n, seed),
        known_mean(gp.mean, values), false);
  };
}

}  // namespace kriga
