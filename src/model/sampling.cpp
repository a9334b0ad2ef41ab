#include "model/sampling.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/random_function.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// Up to this many points are drawn from their joint covariance; more, as whole functions.
constexpr Index most_joint_points = 4000;

/// Functions take the streams from 0 up; these lie beyond any count of them.
enum Stream : std::uint64_t {
  joint = 1ULL << 62U,
  training_noise,
  new_noise,
  assumed,
  which_member,
  of_theta,
  first_member,
};

/// One a column. Pivoting finds the covariance's rank, so a singular one needs no jitter.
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

/// The draws that fall to one member.
struct Share {
  const Member* member;
  std::uint64_t seed;
  std::vector<Index> draws = {};

  Index count() const { return std::ssize(draws); }
};

std::vector<Share> share_out(const Model& model, Index count, std::uint64_t seed) {
  std::vector<Share> shares;
  for (const auto& member : model.members()) {
    shares.push_back(
        {member.get(), shares.empty() ? seed : Random(seed, first_member + shares.size()).bits()});
  }
  Random random(seed, which_member);
  for (Index draw = 0; draw < count; ++draw) {
    double left = random.uniform();
    std::size_t k = 0;
    while (k + 1 < shares.size() && (left -= shares[k].member->at().weight) > 0) ++k;
    shares[k].draws.push_back(draw);
  }
  std::erase_if(shares, [](const Share& share) { return share.draws.empty(); });
  return shares;
}

/// Of h(x)ᵀβ + f(x) at θ, one a column, by Matheron's rule: a prior draw f, plus the posterior mean
/// for the data less that draw's own observations (Wilson et al. 2020).
Conditioned::Smoother pathwise_draws(const Share& share) {
  const Hyperparameters& at = share.member->at();
  const Dataset& data = *share.member->problem().data;
  check_draws(share.count(), data.size());
  const auto prior = [kernel = TileProgram(at.program, at.theta), count = share.count(),
                      origin = Vector(data.x.colwise().mean()),
                      seed = share.seed](const Matrix& x) {
    return draw_prior_functions(kernel, x, origin, count, seed);
  };
  Matrix observed = prior(data.x);
  add_noise(observed, data.error_variance + noise_variance_at(at.program, at.theta, data.x),
            Random(share.seed, training_noise));
  return [prior, update = share.member->conditioned().smoother((-observed).colwise() + data.y)](
             const Rows& rows) { return Matrix(prior(rows.x) + update(rows)); };
}

/// The same at some points, in whichever way suits the solver and their number.
Matrix draws_at(const Share& share, const Rows& rows) {
  const Conditioned& posterior = share.member->conditioned();
  if (std::optional<Matrix> own = posterior.sample(rows, share.count(), share.seed)) return *own;
  if (rows.size() > most_joint_points) return pathwise_draws(share)(rows);
  // The covariance is a difference, rounded at the size of the prior variance.
  const double prior = share.member->prior_variance(rows).maxCoeff();
  Matrix covariance = posterior.covariance(rows);
  const double negligible =
      std::clamp(1e-6 * covariance.diagonal().maxCoeff(), 1e-20 * prior, 1e-14 * prior);
  return joint_draws(std::move(covariance), negligible, share.count(), share.seed).colwise() +
         posterior.predict(rows, false).mean;
}

/// Joins what each share draws at its θ into draws in the units of y, one a row.
Matrix gather(const Model& model, const Query& query, const std::vector<Share>& shares,
              const SampleOptions& options, const std::function<Matrix(std::size_t)>& draw) {
  const Rows& rows = query.rows;
  check_draws(options.n, rows.size());
  Matrix all(rows.size(), options.n);
  for (std::size_t k = 0; k < shares.size() && rows.size() > 0; ++k) {
    const auto& [member, seed, places] = shares[k];
    Matrix draws = draw(k);
    member->widen(rows, draws, Random(seed, of_theta).bits());
    if (options.noisy) {
      add_noise(draws, member->noise_variance(rows).array() + model.typical_error_variance(),
                Random(seed, new_noise));
    }
    all(Eigen::all, places) = draws;
  }
  if (query.doubt.size() > 0) {
    all +=
        product(query.doubt, Random(options.seed, assumed).normals(query.doubt.cols(), options.n));
  }
  all.colwise() += query.known_mean;
  return all.transpose().unaryExpr([&scale = model.scale()](double z) { return scale.inverse(z); });
}

}  // namespace

void check_draws(Index count, Index points) {
  if (count < 1) throw UsageError("the number of samples must be at least 1");
  require_memory(32 * static_cast<double>(count) * static_cast<double>(points + 1),
                 fmt::format("drawing {} samples at {} points", count, points));
}

Matrix sample_prior(const Hyperparameters& at, const Matrix& x, const SampleOptions& options) {
  const TileProgram kernel(at.program, at.theta);
  Matrix draws;
  if (x.rows() > most_joint_points) {
    draws = draw_prior_functions(kernel, x, x.colwise().mean(), options.n, options.seed);
  } else {
    const Matrix gram = gram_of(kernel, kernel.embed(x, Role::function));
    draws = joint_draws(gram, 1e-14 * gram.diagonal().maxCoeff(), options.n, options.seed);
  }
  if (options.noisy) {
    add_noise(draws, noise_variance_at(at.program, at.theta, x), Random(options.seed, new_noise));
  }
  return draws;
}

Matrix sample_posterior(const Model& model, const Inputs& x, const SampleOptions& options) {
  check_draws(options.n, x.rows());
  const Query query = model.query(x);
  const std::vector<Share> shares = share_out(model, options.n, options.seed);
  return gather(model, query, shares, options,
                [&](std::size_t k) { return draws_at(shares[k], query.rows); });
}

SampledFunctions posterior_functions(const std::shared_ptr<const Model>& model, Index count,
                                     std::uint64_t seed) {
  check_draws(count, 0);
  const std::vector<Share> shares = share_out(*model, count, seed);
  std::vector<Conditioned::Smoother> functions(shares.size());
  std::ranges::transform(shares, functions.begin(), pathwise_draws);
  return [=](const Inputs& x) {
    const Query query = model->query(x);
    return gather(*model, query, shares, {count, seed},
                  [&](std::size_t k) { return functions[k](query.rows); });
  };
}

}  // namespace kriga
