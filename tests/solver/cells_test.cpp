#include "solver/vecchia/cells.hpp"

#include <algorithm>

#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kriga/execution.hpp"
#include "numeric/random.hpp"
#include "solver/choice.hpp"

namespace kriga::vecchia {
namespace {

/// Waves of sd 1 on the unit square, in rows whose variances are about 4, differ severalfold, and
/// now and then are a million.
struct VagueMap : testing::Test {
  static constexpr Index rows = 3000;

  VagueMap() {
    Vector variances = 4 * random.normals(rows, 1).array().exp();
    for (Index i = 0; i < rows; i += 50) variances[i] = 1e6;
    const Vector y = 2 * (5 * x.col(0)).array().sin() * (4 * x.col(1)).array().cos() +
                     variances.array().sqrt() * random.normals(rows, 1).array();
    measurements = {.values = std::make_shared<const Vector>(y),
                    .variance = {0, std::make_shared<const Vector>(variances)},
                    .are_stand_ins = true};
  }

  Matrix places(Index count) {
    return Matrix::NullaryExpr(count, 2, [&] { return random.uniform(); });
  }
  std::unique_ptr<Solver> solver(const std::string& name) const {
    const SolverPlan plan = choose_solver(process, {.name = name});
    return plan.kind->make(process, plan);
  }

  Random random{1};
  Matrix x = places(rows);
  Process process{
      bind_kernel(*parse_formula("matern52(length=0.3)"), checked(x), Binding::prior).program,
      std::make_shared<const Rows>(Rows{x, Matrix::Ones(rows, 1)})};
  Vector theta = process.program->given_values();
  Measurements measurements;
  Request everything{.wanted = Wanted(theta.size(), true), .curvature = true, .cavities = true};
};

/// The root mean square of the means' errors in sds, and of the sds' relative errors.
std::pair<double, double> errors_of(const Moments& ours, const Moments& exact) {
  return {std::sqrt(((ours.mean - exact.mean).array().square() / exact.variance.array()).mean()),
          std::sqrt(((ours.variance.array() / exact.variance.array()).sqrt() - 1).square().mean())};
}

TEST_F(VagueMap, TheLikelihoodItsGradientAndTheCavitiesAreNearTheExactOnes) {
  const Evaluation exact = solver("dense")->evaluate(theta, measurements, everything);
  const Evaluation ours = solver("vecchia")->evaluate(theta, measurements, everything);
  EXPECT_NEAR(ours.value, exact.value, 6);
  for (Index p = 0; p < theta.size(); ++p) {
    EXPECT_NEAR(ours.gradient[p], exact.gradient[p], 0.5 * std::sqrt(ours.curvature(p, p)));
  }
  const auto [of_means, of_sds] = errors_of(ours.cavities, exact.cavities);
  EXPECT_LT(of_means, 0.7);
  EXPECT_LT(of_sds, 0.1);
}

TEST_F(VagueMap, PredictionsAreNearTheExactOnesAndTheReportCountsTheCells) {
  const Rows points{places(200), Matrix::Ones(200, 1)};
  const auto ours = solver("vecchia")->condition(theta, measurements, 0);
  const auto exact = solver("dense")->condition(theta, measurements, 0);
  const auto [of_means, of_sds] =
      errors_of(ours->predict(points, true), exact->predict(points, true));
  EXPECT_LT(of_means, 0.2);
  EXPECT_LT(of_sds, 0.05);
  EXPECT_TRUE(ours->report().accuracy.starts_with("close rows pooled into"));
}

TEST_F(VagueMap, TheGradientIsThatOfTheApproximation) {
  const auto ours = solver("vecchia");
  const Vector gradient = ours->evaluate(theta, measurements, everything).gradient;
  const Vector differences = Vector::NullaryExpr(theta.size(), [&](Index p) {
    const auto moved = [&](double step) {
      Vector other = theta;
      other[p] *= std::exp(step);
      return ours->evaluate(other, measurements, {}).value;
    };
    return extrapolated_slope(moved, 1e-3);
  });
  EXPECT_TRUE(close(gradient, differences, 1e-7));
}

TEST_F(VagueMap, CellsAreCutAgainForAMuchShorterLength) {
  const auto ours = solver("vecchia");
  ours->evaluate(theta, measurements, everything);
  EXPECT_FALSE(ours->refresh(theta));
  theta[process.program->leaves.front().axes.front().length] = 0.003;
  EXPECT_TRUE(ours->refresh(theta));
  EXPECT_EQ(ours->evaluate(theta, measurements, everything).value,
            solver("vecchia")->evaluate(theta, measurements, everything).value);
}

TEST_F(VagueMap, EachRowIsInOneCellAndFirmRowsAreAlone) {
  const Grouping distinct(*process.program, x);
  const TileProgram kernel(process.program, theta);
  Grouping cells = join_into_cells(distinct, kernel, measurements.variance);
  EXPECT_LT(cells.size(), rows / 3);
  std::ranges::sort(cells.rows);
  ASSERT_EQ(std::ssize(cells.rows), rows);
  for (Index i = 0; i < rows; ++i) ASSERT_EQ(cells.rows[i], i);
  for (const double variance : {0.0, 1e-12}) {
    EXPECT_EQ(join_into_cells(distinct, kernel, {variance}).size(), rows);
  }
}

TEST_F(VagueMap, EveryThreadCountGivesTheSameBits) {
  const auto cavities = [&](int threads) {
    const ExecutionScope scope({.threads = threads});
    return solver("vecchia")->evaluate(theta, measurements, everything).cavities.mean;
  };
  EXPECT_EQ(cavities(1), cavities(8));
}

}  // namespace
}  // namespace kriga::vecchia
