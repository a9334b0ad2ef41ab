#include "solver/vecchia/vecchia.hpp"

#include <algorithm>

#include "comparison.hpp"
#include "inference/inference.hpp"
#include "kriga/execution.hpp"
#include "numeric/random.hpp"
#include "solver/dense/dense.hpp"
#include "solver/vecchia/site_index.hpp"

namespace kriga::vecchia {
namespace {

/// With error bars, a linear mean, and every fifth row at the site of the one before it.
Problem scattered_problem(Index rows, std::string_view formula) {
  Random random(1);
  Matrix x = random.normals(rows, 2);
  for (Index i = 4; i < rows; i += 5) x.row(i) = x.row(i - 1);
  BoundKernel bound =
      bind_kernel(*parse_formula(formula), Inputs(x, {{"a"}, {"b"}}), Binding::conditioned);
  Dataset data{{x, Matrix::Ones(rows, 2)}, random.normals(rows, 1), random.normals(rows, 1)};
  data.basis.col(1) = x.col(0);
  data.error_variance = data.error_variance.cwiseAbs2() / 100;
  return {bound.program, std::make_shared<const Dataset>(std::move(data))};
}

SolverPlan plan_with(const Effort& effort) { return {.kind = &vecchia_solver, .effort = effort}; }

Vector with_noise(const Problem& problem) { return theta_of(*problem.program, 0.3); }

TEST(Vecchia, TheOrderIsNearlyMaximinAndTheNeighborsAreTheNearestEarlier) {
  const Matrix places = Random(2).normals(2, 500);
  const SiteIndex index(places);
  Vector gaps = Vector::Constant(500, 1e9);
  std::vector<Neighbor> found;
  for (Index rank = 0; rank < index.size(); ++rank) {
    const Site site = index.order()[rank];
    const Vector distances = (places.colwise() - places.col(site)).colwise().norm();
    EXPECT_GE(gaps[site], 0.89 * gaps.maxCoeff());
    gaps = gaps.cwiseMin(distances);

    std::vector<Site> expected(index.order().begin(), index.order().begin() + rank);
    std::ranges::sort(expected, {}, [&](Site other) { return distances[other]; });
    expected.resize(std::min<Index>(rank, 7));
    index.earlier(site, 7, found);
    EXPECT_TRUE(std::ranges::equal(found, expected, {}, &Neighbor::site));
  }
}

void check_against_differences(const Problem& problem, const SolverPlan& plan) {
  const Vector theta = with_noise(problem);
  Evidence evidence(problem, plan);
  const Evaluation at = evidence.evaluate(theta, {.wanted = Wanted(theta.size(), true)});
  Vector differences(theta.size());
  for (Index p = 0; p < theta.size(); ++p) {
    const auto moved = [&](double step) {
      Vector other = theta;
      other[p] *= std::exp(step);
      return evidence.evaluate(other, {}).value;
    };
    differences[p] = extrapolated_slope(moved, 1e-3);
  }
  EXPECT_TRUE(close(at.gradient, differences, 1e-8));
}

TEST(Vecchia, TheGradientIsThatOfTheApproximation) {
  check_against_differences(
      scattered_problem(203, "matern32(length=[1, 2]) * periodic(a, period=3) + white(sd=0.2)"),
      plan_with({5, 5, 100}));
}

TEST(Vecchia, AHeadOfAllSitesIsTheDenseSolverAndOfSomeHasItsOwnGradient) {
  const Problem problem = scattered_problem(203, "matern12(a) + matern32(b) + white(sd=0.2)");
  const Vector theta = with_noise(problem);
  const Request request{.wanted = Wanted(theta.size(), true), .curvature = true};
  Effort effort{.neighbors = 5, .likelihood_neighbors = 5, .head = 1000};
  const Evaluation whole = Evidence(problem, plan_with(effort)).evaluate(theta, request);
  const Evaluation exact = Evidence(problem, {&dense_solver}).evaluate(theta, request);
  EXPECT_NEAR(whole.value, exact.value, 1e-8);
  EXPECT_TRUE(close(whole.gradient, exact.gradient, 1e-9));

  effort.head = 70;
  check_against_differences(problem, plan_with(effort));
}

// Scaling the sd and the noise together scales C, of which the information is 2n.
TEST(Vecchia, TheInformationAboutTheScaleCountsTheRows) {
  Problem problem = scattered_problem(150, "matern52(length=1)");
  Dataset data = *problem.data;
  data.error_variance.setZero();
  problem.data = std::make_shared<const Dataset>(std::move(data));
  Vector scaling = Vector::Unit(3, 2);
  scaling[problem.program->leaves.front().sd] = 1;
  const Evaluation at =
      Evidence(problem, plan_with({10, 10}))
          .evaluate(with_noise(problem), {.wanted = Wanted(3, true), .curvature = true});
  EXPECT_NEAR(scaling.dot(product(at.curvature, scaling).col(0)), 2 * 150, 1e-8);
}

class VecchiaWithKnots : public testing::TestWithParam<Index> {};
INSTANTIATE_TEST_SUITE_P(Counts, VecchiaWithKnots, testing::Values(0, 1, 12));

TEST_P(VecchiaWithKnots, WithAllNeighborsItIsTheDenseSolver) {
  const Problem problem = scattered_problem(90, "matern52 + linear");
  const Vector theta = with_noise(problem);
  const auto ours = condition(problem, theta, plan_with({90, 90, GetParam()}));
  const auto dense = condition(problem, theta, {&dense_solver});
  const Rows rows{Random(3).normals(9, 2), Random(4).normals(9, 2)};
  EXPECT_NEAR(ours->log_likelihood(), dense->log_likelihood(), 1e-8);
  EXPECT_TRUE(close(ours->covariance(rows), dense->covariance(rows), 1e-9));
  EXPECT_TRUE(close(ours->coefficients(), dense->coefficients(), 1e-9));
  EXPECT_TRUE(close(ours->predict(rows, true).mean, dense->predict(rows, true).mean, 1e-9));
  EXPECT_TRUE(close(ours->slope(rows, rows).variance, dense->slope(rows, rows).variance, 1e-9));
  EXPECT_TRUE(close(ours->slope(rows, rows).mean, dense->slope(rows, rows).mean, 1e-9));
  EXPECT_TRUE(
      close(ours->held_out(single_folds(90))->mean, dense->held_out(single_folds(90))->mean, 1e-9));
}

TEST_P(VecchiaWithKnots, PassesBringTheMeansAndSlopesNearTheExactOnes) {
  const Problem problem = scattered_problem(400, "matern52(length=0.7)");
  const Vector theta = with_noise(problem);
  const auto dense = condition(problem, theta, {&dense_solver});
  const Rows rows{Random(3).normals(50, 2), Matrix::Zero(50, 2)};
  const auto errors = [&](Index passes) {
    const auto ours = condition(problem, theta, plan_with({5, 5, GetParam(), passes}));
    const auto slopes = [&](const Conditioned& posterior) {
      return posterior.slope(rows, {rows.x, rows.basis}).mean;
    };
    Rows points = rows;
    points.basis << Vector::Ones(50), rows.x.col(0);
    return Eigen::Array2d(
        (ours->predict(points, false).mean - dense->predict(points, false).mean).norm(),
        (slopes(*ours) - slopes(*dense)).norm());
  };
  EXPECT_LT((errors(30) / errors(0)).maxCoeff(), 0.3);
}

TEST(Vecchia, EveryThreadCountGivesTheSameBits) {
  const Problem problem = scattered_problem(700, "matern32");
  const Vector theta = with_noise(problem);
  const auto results = [&](int threads) {
    const ExecutionScope scope({.threads = threads});
    SolverPlan plan = plan_with({20, 10});
    plan.most = Effort{40, 10, 100, 5};
    Evidence evidence(problem, plan);
    const auto posterior = condition(problem, theta, plan);
    EXPECT_GT(posterior->report().knots, 0);
    return std::vector<Matrix>{
        evidence.evaluate(theta, {.wanted = Wanted(theta.size(), true)}).gradient,
        posterior->held_out(single_folds(700)).value().mean,
        *posterior->sample(*problem.data, 2, 1)};
  };
  EXPECT_EQ(results(1), results(8));
}

}  // namespace
}  // namespace kriga::vecchia
