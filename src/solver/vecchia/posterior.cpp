#include "solver/vecchia/posterior.hpp"

#include "numeric/random.hpp"
#include "solver/vecchia/held_out.hpp"
#include "solver/vecchia/joint.hpp"

namespace kriga::vecchia {

SolverReport VecchiaPosterior::report() const {
  return {.name = "vecchia",
          .reason = {},
          .exact = false,
          .jitter = predictor_.field->covariance.jitter,
          .neighbors = static_cast<int>(predictor_.neighbors),
          .likelihood_neighbors = static_cast<int>(links_),
          .knots = static_cast<int>(predictor_.trend->split.knots.size()),
          .passes = predictor_.correction ? static_cast<int>(predictor_.correction->passes) : 0,
          .accuracy = accuracy_};
}

Moments VecchiaPosterior::predict(const Rows& rows, bool /*with_variance*/) const {
  return krige(predictor_, rows).moments;
}

Moments VecchiaPosterior::slope(const Rows& rows, const Rows& direction) const {
  return krige_slopes(predictor_, rows, direction).moments;
}

Matrix VecchiaPosterior::covariance(const Rows& rows) const {
  if (rows.size() == 0) return {};
  const Kriged marginal = krige(predictor_, rows, true);
  Matrix result = Joint(predictor_, links_, rows.x).covariance(marginal.local_variance);
  syrk(1, marginal.doubts, Op::transposed, 1, result);
  symmetrize(result);
  return result;
}

std::optional<Matrix> VecchiaPosterior::sample(const Rows& rows, Index count,
                                               std::uint64_t seed) const {
  const Kriged marginal = krige(predictor_, rows, true);
  Random random(seed);
  Matrix draws = Joint(predictor_, links_, rows.x).draw(count, random);
  draws += inner_product(marginal.doubts, random.normals(marginal.doubts.rows(), count));
  draws.colwise() += marginal.moments.mean;
  return draws;
}

std::optional<Moments> VecchiaPosterior::held_out(const Folds& folds) const {
  return predict_held_out(predictor_, folds);
}

}  // namespace kriga::vecchia
