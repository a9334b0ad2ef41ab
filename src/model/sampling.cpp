#include "model/sampling.hpp"

#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/random_function.hpp"
#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "model/joint.hpp"
#include "model/law.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// Functions take the streams from 0 up; these lie beyond any count of them.
enum Stream : std::uint64_t {
  of_class = (1ULL << 62U) - 1,  ///< And downwards.
  new_noise = of_class + 3,      ///< After those of solver/draws.cpp.
  assumed,
  which_member,
  of_theta,
  first_member,  ///< And upwards.
  of_gaps = 1ULL << 63U,
};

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
    Share own = shares[k];
    AddedVariance added = member->added_variance(rows, factors);
    if (const JointPart& part = model.specification().part; part.joint && options.noisy) {
      add_shared_noise(part, Random(seed, new_noise), added.noise, draws);
      own.seed = Random(seed, part.position).bits();
    }
    observe_draws(model, own, added, sizes, options.noisy, draws);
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
  return gather(model, query, shares, options, [&](std::size_t k) {
    return shares[k].member->drawing().at(query.rows, shares[k].count(), shares[k].seed);
  });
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
  std::ranges::transform(shares, functions.begin(), [](const Share& share) {
    return share.member->drawing().functions(share.count(), share.seed);
  });
  return [=](const Inputs& x) {
    const Query query = model->query(x);
    return gather(*model, query, shares, {count, seed},
                  [&](std::size_t k) { return functions[k](query.rows); });
  };
}

}  // namespace kriga
