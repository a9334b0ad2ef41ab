#include "solver/state_space/state_space.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "comparison.hpp"
#include "data/inputs.hpp"
#include "inference/inference.hpp"
#include "kernel/expression.hpp"
#include "numeric/random.hpp"
#include "solver/dense/dense.hpp"

namespace kriga {
namespace {

/// Unsorted, with repeats and a long gap, over several segments of which the last is ragged.
Dataset uneven_series(Index rows, std::uint64_t seed) {
  Random random(seed);
  Matrix t = 3 * random.normals(rows, 1);
  t.topRows(rows / 10) = t.bottomRows(rows / 10).eval();
  t(rows / 2, 0) = 60;
  Matrix basis = Matrix::Ones(rows, 2);
  basis.col(1) = t / 10;
  return {{t, basis},
          t.array().sin().matrix() + 0.2 * random.normals(rows, 1),
          0.01 * random.normals(rows, 1).cwiseAbs()};
}

class StateSpace : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const auto data = std::make_shared<const Dataset>(uneven_series(150, 1));
    const Problem problem{
        bind_kernel(*parse_formula(GetParam()), checked(data->x), Binding::conditioned).program,
        data};
    theta = problem.program->given_values();
    measurements = measure(problem, theta_of(*problem.program, 0.2));
    wanted.assign(theta.size() + 1, true);
    ours = state_space_solver.make(problem, {});
    dense = dense_solver.make(problem, {});
  }

  Vector theta;
  Measurements measurements;
  Wanted wanted;
  std::unique_ptr<Solver> ours;
  std::unique_ptr<Solver> dense;
};

TEST_P(StateSpace, EvaluatesAsTheDenseSolverOnEachInstructionSet) {
  const Request request{.wanted = wanted, .curvature = true};
  const Evaluation expected = dense->evaluate(theta, measurements, request);
  const std::int64_t all = hwy::SupportedTargets();
  for (auto targets = all; targets != 0; targets &= targets - 1) {
    hwy::GetChosenTarget().Update(targets);
    const Evaluation actual = ours->evaluate(theta, measurements, request);
    EXPECT_NEAR(actual.value, expected.value, 1e-6);
    EXPECT_TRUE(close(actual.gradient, expected.gradient, 1e-6));
    EXPECT_TRUE(close(actual.curvature, expected.curvature, 1e-6));
  }
  hwy::GetChosenTarget().Update(all);
}

TEST_P(StateSpace, ConditionsAsTheDenseSolver) {
  const auto actual = ours->condition(theta, measurements, 1e-6);
  const auto expected = dense->condition(theta, measurements, 1e-6);
  Dataset rows = uneven_series(40, 2);
  rows.x(0, 0) = -20;
  rows.x(1, 0) = 70;
  const auto expect_same = [](const Moments& a, const Moments& b) {
    EXPECT_TRUE(close(a.mean, b.mean, 1e-6));
    EXPECT_TRUE(close(a.variance, b.variance, 1e-6));
  };
  expect_same(actual->predict(rows, true), expected->predict(rows, true));
  expect_same(actual->components(rows).back(), expected->components(rows).back());
  expect_same(*actual->held_out(single_folds(150)), *expected->held_out(single_folds(150)));
  EXPECT_TRUE(close(actual->influence(rows), expected->influence(rows), 1e-6));
  EXPECT_TRUE(close(actual->sensitivity(wanted)(rows), expected->sensitivity(wanted)(rows), 1e-3));
  const Moments moments = actual->predict(rows, true);
  const Matrix errors = actual->sample(rows, 3, 0)->colwise() - moments.mean;
  EXPECT_LT((errors.cwiseAbs2().array().colwise() / moments.variance.array()).maxCoeff(), 25);
}

INSTANTIATE_TEST_SUITE_P(
    Kernels, StateSpace,
    testing::Values("matern12(length=2)", "matern32()", "matern52(sd=2)", "rbf(length=0.7)",
                    "rbf(length=9) * linear() + rbf(length=0.05) * step(at=1) + matern32()",
                    "matern52() + matern12(length=9) + 2 * white(sd=0.1)",
                    "periodic(period=6, length=2) * matern52(length=20) + "
                    "periodic(period=2.5) * (bias() + linear(length=30))",
                    "wiener(length=3) + trend(length=4, sd=0.5)", "sho(period=5, quality=4)",
                    "sho(period=2, quality=0.5) + wiener()",
                    "step(at=[3, 11]) * sho(period=4, quality=2) + step(at=7) * linear()",
                    "sho(period=3, quality=0.1) * cosine(period=7) + matern52()",
                    "periodic(period=6, length=2) * wiener(length=9) + cosine(period=2) * "
                    "trend(center=-30, length=20)"));

}  // namespace
}  // namespace kriga
