#include "model/sampling.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/random_function.hpp"
#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "model/law.hpp"
#include "numeric/memory.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// Up to this many points are drawn from their joint covariance; more, as whole functions.
constexpr Index most_joint_points = 4000;

/// Functions take the streams from 0 up; these lie beyond any count of them.
enum Stream : std::uint64_t {
  of_class = (1ULL << 62U) - 1,  ///< And downwards.
  joint,
  training_noise,
  new_noise,
  assumed,
  which_member,
  of_theta,
  first_member,  ///< And upwards.
  of_gaps = 1ULL << 63U,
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
  Index position;  ///< Among the members.
  std::vector<Index> draws = {};

  Index count() const { return std::ssize(draws); }
};

std::vector<Share> share_out(const Model& model, Index count, std::uint64_t seed) {
  std::vector<Share> shares;
  for (const auto& member : model.members()) {
    shares.push_back({member.get(),
                      shares.empty() ? seed : Random(seed, first_member + shares.size()).bits(),
                      std::ssize(shares)});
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
  add_noise(observed, share.member->measurement_variance(), Random(share.seed, training_noise));
  const SharedVector values = share.member->measurements().values;
  return [prior, update = share.member->conditioned().smoother((-observed).colwise() + *values)](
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

/// Draws of the function on the modelled scale become new observations, or else what they stand for
/// in the units of y.
void observe_draws(const Model& model, const Share& share, const AddedVariance& added,
                   const Vector& sizes, bool noisy, Matrix& draws) {
  const Likelihood& likelihood = *share.member->problem().likelihood;
  const Scale& scale = model.scale();
  const double shape = share.member->at().shape();
  const auto size = [&](Index i) { return sizes.size() > 0 ? sizes[i] : 1; };
  const Vector bar = added.white.array() + model.typical_error_variance();
  if (noisy) {
    Random random(share.seed, new_noise);
    for (auto column : draws.colwise()) {
      for (Index i = 0; i < column.size(); ++i) {
        const double value =
            likelihood.draw(column[i], size(i), {added.noise[i], bar[i], shape}, random);
        column[i] =
            likelihood.counts()
                ? StraightCounts(model.specification().response, size(i)).from_likelihood(value)
                : scale.inverse(value);
      }
    }
  } else if (!scale.is_identity()) {
    const Vector noise = bar + likelihood.spread(shape) * added.noise;
    parallel_for(draws.cols(), [&](Index k) {
      for (Index i = 0; i < draws.rows(); ++i)
        draws(i, k) = size(i) * scale.function(draws(i, k), noise[i]);
    });
  }
}

/// Adds what one member's function does over the missing inputs.
void draw_gaps(const Query& query, Index member, Random random, Matrix& draws) {
  draws.colwise() += query.gap_shift.col(member);
  for (Index i = 0; i < draws.rows(); ++i) {
    const double variance = query.gap_variance(i, member);
    if (variance == 0) continue;
    Vector outline = Vector::Zero(1);
    if (query.outlines.size() > 0 && query.gap_variance(i, 0) > 0)
      outline = query.outlines.row(i) * std::sqrt(variance / query.gap_variance(i, 0));
    const double rest = std::sqrt(std::max(variance - outline.cwiseAbs2().mean(), 0.0));
    for (double& value : draws.row(i)) {
      value += outline[static_cast<Index>(random.uniform() * static_cast<double>(outline.size()))];
      value += rest * random.normal();
    }
  }
}

/// Joins what each share draws at its θ into draws in the units of y, one a row.
Matrix gather(const Model& model, const Query& query, const std::vector<Share>& shares,
              const SampleOptions& options, const std::function<Matrix(std::size_t)>& draw) {
  const Rows& rows = query.rows;
  check_draws(options.n, rows.size());
  const Vector sizes =
      sizes_at(model.specification().response, options.trials, options.exposure, query.x);
  Matrix all(rows.size(), options.n);
  if (rows.size() == 0) return all.transpose();
  const Vector factors = model.noise_factors(query);
  const Matrix shifts = Random(options.seed, assumed).normals(query.doubt.cols(), options.n);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const auto& [member, seed, position, places] = shares[k];
    Matrix draws = draw(k);
    member->widen(rows, draws, Random(seed, of_theta).bits());
    if (shifts.size() > 0) draws += product(query.doubt, shifts(Eigen::all, places));
    draws.colwise() += query.known_mean;
    if (query.gap_shift.size() > 0) draw_gaps(query, position, Random(seed, of_gaps), draws);
    observe_draws(model, shares[k], member->added_variance(rows, factors), sizes, options.noisy,
                  draws);
    all(Eigen::all, places) = draws;
  }
  return all.transpose();
}

std::uint64_t seed_of_class(std::uint64_t seed, std::size_t position) {
  return Random(seed, of_class - position).bits();
}

/// The likeliest class under each draw of every class's probability against the rest.
Matrix likeliest_classes(const std::vector<SampledFunctions>& classes, const Inputs& x) {
  Matrix best = classes.front()(x);
  Matrix positions = Matrix::Zero(best.rows(), best.cols());
  for (std::size_t k = 1; k < classes.size(); ++k) {
    const Matrix own = classes[k](x);
    positions = (own.array() > best.array()).select(static_cast<double>(k), positions);
    best = best.cwiseMax(own);
  }
  return positions;
}

Matrix sample_classes(const Model& model, const Inputs& x, const SampleOptions& options) {
  std::vector<SampledFunctions> classes;
  for (const auto& one : model.classes()) {
    classes.emplace_back([&, seed = seed_of_class(options.seed, classes.size())](const Inputs& at) {
      Matrix shares =
          sample_posterior(*one, at, {options.n, seed, false, options.trials, options.exposure});
      // Of exponential waits at these rates, each is the shortest with its share of their sum.
      Random random(seed, new_noise);
      for (Index i = 0; options.noisy && i < shares.size(); ++i)
        shares(i) /= -std::log(random.uniform());
      return shares;
    });
  }
  return likeliest_classes(classes, x);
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
    add_noise(draws, white_variance(kernel, x).array() + at.noise() * at.noise(),
              Random(options.seed, new_noise));
  }
  return draws;
}

Matrix sample_posterior(const Model& model, const Inputs& x, const SampleOptions& options) {
  check_draws(options.n, x.rows());
  if (!model.classes().empty()) return sample_classes(model, x, options);
  const Query query = model.query(x);
  const std::vector<Share> shares = share_out(model, options.n, options.seed);
  return gather(model, query, shares, options,
                [&](std::size_t k) { return draws_at(shares[k], query.rows); });
}

SampledFunctions posterior_functions(const std::shared_ptr<const Model>& model, Index count,
                                     std::uint64_t seed) {
  check_draws(count, 0);
  if (!model->classes().empty()) {
    std::vector<SampledFunctions> classes;
    for (const auto& one : model->classes()) {
      classes.push_back(posterior_functions(one, count, seed_of_class(seed, classes.size())));
    }
    return [classes](const Inputs& x) { return likeliest_classes(classes, x); };
  }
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
