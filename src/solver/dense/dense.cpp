#include "solver/dense/dense.hpp"

#include <cmath>
#include <utility>

#include "numeric/threads.hpp"
#include "solver/dense/derivatives.hpp"
#include "solver/dense/held_out.hpp"
#include "solver/dense/posterior.hpp"

namespace kriga {
namespace {

/// ½ uᵀ P u for the columns u, from the tiles of C⁻¹ and B with P = C⁻¹ − BBᵀ.
Matrix average_information(const TiledMatrix& inverse, const Matrix& mean_part, const Matrix& u) {
  Matrix applied = -product(mean_part, inner_product(mean_part, u));
  parallel_for(inverse.tiles(), [&](Index i) {
    const auto out = applied.middleRows(inverse.start(i), inverse.extent(i));
    for (Index j = 0; j < inverse.tiles(); ++j) {
      gemm(1, inverse.tile(std::max(i, j), std::min(i, j)), j <= i ? Op::plain : Op::transposed,
           u.middleRows(inverse.start(j), inverse.extent(j)), Op::plain, 1, out);
    }
  });
  Matrix information = inner_product(u, applied) / 2;
  symmetrize(information);
  return information;
}

Evaluation evaluate_factorized(Factorization& at, const Request& request) {
  Evaluation result{.ok = true, .value = at.log_likelihood()};
  const bool with_gradient = !request.wanted.empty();
  if (!with_gradient && request.held_out == nullptr) return result;

  const Vector alpha = at.unwhiten(at.mean.residual);
  const bool needs_mean = request.curvature || request.held_out != nullptr;
  const Matrix mean_part = needs_mean ? at.unwhiten(at.mean.directions) : Matrix();
  TiledMatrix& inverse = at.lower;
  inverse.invert();
  for (Index i = 0; i < inverse.tiles(); ++i) symmetrize(inverse.tile(i, i));

  WeightTile weights = [&](Index i, Index j, Matrix& scratch) {
    const Matrix& tile = inverse.tile(i, j);
    scratch.resize(tile.rows(), tile.cols());
    const auto rows = alpha.segment(inverse.start(i), tile.rows());
    for (Index c = 0; c < tile.cols(); ++c) {
      scratch.col(c) = (rows * alpha[inverse.start(j) + c] - tile.col(c)) * 0.5;
    }
    return ConstView(scratch);
  };
  std::optional<HeldOutDensity> density;
  if (request.held_out != nullptr) {
    Matrix precision = inverse.block(0, 0, at.size(), at.size());
    syrk(-1, mean_part, Op::plain, 1, precision);
    symmetrize(precision);
    density = held_out_density(precision, *request.held_out, alpha, with_gradient);
    if (!density) return {};
    result.value = density->value;
    weights = [&inverse, &whole = density->weights](Index i, Index j, Matrix&) {
      return ConstView(
          whole.block(inverse.start(i), inverse.start(j), inverse.extent(i), inverse.extent(j)));
    };
  }
  if (!with_gradient) return result;

  CovarianceDerivatives derivatives =
      differentiate_covariance(at, request.wanted, weights, request.curvature ? alpha : Vector());
  result.gradient = std::move(derivatives.pulled_back);
  if (request.curvature) {
    result.curvature = average_information(inverse, mean_part, derivatives.applied);
  }
  return result;
}

class DenseSolver final : public Solver {
 public:
  explicit DenseSolver(Problem problem) : problem_(std::move(problem)) {}

  Evaluation evaluate(const Vector& theta, const Request& request) override {
    Evaluation result;
    const auto work = [&] {
      std::optional<Factorization> at = factorize(theta, request.jitter);
      if (!at) return;
      result = evaluate_factorized(*at, request);
      storage_ = std::move(at->lower);
    };
    // One tile has no parallel loops, and is not worth a team of threads.
    problem_.data->size() <= 128 ? work() : parallel_region(work);
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta, double jitter) override {
    std::optional<Factorization> at = factorize(theta, jitter);
    return at ? make_dense_posterior(std::move(*at)) : nullptr;
  }

 private:
  std::optional<Factorization> factorize(const Vector& theta, double jitter) {
    return Factorization::of(problem_, theta, jitter, std::exchange(storage_, TiledMatrix()));
  }

  Problem problem_;
  TiledMatrix storage_;  ///< Kept between evaluations, to spare their page faults.
};

}  // namespace

double dense_bytes(Index rows, const SolverNeeds& needs) {
  return (needs.held_out_objective ? 28 : 5) * std::pow(rows, 2);
}

constinit const SolverKind dense_solver = {
    .name = "dense",
    .abilities = {.exact = true,
                  .held_out_objective = true,
                  .alpha = true,
                  .sensitivity = true,
                  .forward = true},
    .quote = [](const Problem& problem, const SolverNeeds& needs) -> Quote {
      const Index n = problem.data->size();
      return {.flops = std::pow(n, 3), .bytes = dense_bytes(n, needs)};
    },
    .prediction_flops = [](double rows, const Effort&) { return rows * (rows + 300); },
    .make = make_solver<DenseSolver>};

}  // namespace kriga
