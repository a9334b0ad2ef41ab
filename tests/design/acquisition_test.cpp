#include "design/acquisition.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "design/improvement.hpp"

namespace kriga::design {
namespace {

TEST(Improvement, MatchesQuadratureFarIntoTheTail) {
  for (const double z : {3.0, 0.0, -2.0, -9.9, -10.1, -40.0}) {
    // ∫ t φ(t − z) dt over t > 0, less the factor φ(z).
    double integral = 0;
    for (int k = 0; k < 120'000; ++k) {
      const double t = (k + 0.5) * 1e-4;
      integral += 1e-4 * t * std::exp(t * z - t * t / 2);
    }
    EXPECT_NEAR(log_improvement(2 * z + 1, 2, 1).value,
                std::log(2 * integral) - z * z / 2 - 0.9189385332, 1e-5);
  }
}

TEST(Improvement, HypervolumeGainMatchesCounting) {
  Random random(1);
  const Matrix values = random.normals(12, 3);
  const Vector reference = Vector::Constant(3, -1.5);
  const Vector mean = Vector::Constant(3, 0.6);
  const Vector sd = Eigen::Vector3d(0.3, 0.5, 0.4);
  constexpr int draws = 400'000;
  double gain = 0;
  for (int k = 0; k < draws; ++k) {
    const Vector extent = (mean + sd.cwiseProduct(random.normals(3, 1)) - reference).cwiseMax(0);
    const Vector probe =
        reference + extent.unaryExpr([&](double side) { return side * random.uniform(); });
    const bool beaten = ((values.rowwise() - probe.transpose()).array() >= 0).rowwise().all().any();
    gain += beaten ? 0 : extent.prod() / draws;
  }
  Vector by_mean;
  Vector by_sd;
  EXPECT_NEAR(log_hypervolume_gain(open_region(values, reference), mean, sd, by_mean, by_sd),
              std::log(gain), 0.015);
}

void expect_gradient_matches_differences(const Inputs& x, const Targets& y,
                                         const SuggestOptions& options, bool cheap) {
  Random random(2);
  const Campaign campaign = campaign_of(x, y, options);
  const Beliefs beliefs(campaign, nullptr, random);
  const Acquisition worth(beliefs, Stance::bold, cheap);
  const Matrix points = campaign.space.sample(9, random);
  Matrix gradient;
  worth(points, &gradient);
  for (Index j = 0; j < 2; ++j) {
    Matrix step = Matrix::Zero(points.rows(), points.cols());
    step.col(j).setConstant(1e-5);
    const Vector slope = (worth(points + step) - worth(points - step)) / 2e-5;
    for (Index i = 0; i < points.rows(); ++i)
      EXPECT_NEAR(gradient(i, j), slope[i], 1e-3 * (1 + std::abs(slope[i])));
  }
}

TEST(Acquisition, GradientMatchesDifferences) {
  Random random(3);
  const Index n = 16;
  Inputs x(Matrix::NullaryExpr(n, 3, [&] { return random.uniform(); }),
           {{"a"}, {"b"}, {"c", ColumnKind::label, {"p", "q"}}});
  x.values.col(2) = x.values.col(2).array().round();
  Targets y(0.1 * random.normals(n, 3), {"first", "second", "third"});
  y.values += (6 * x.values.array()).sin().matrix() + x.values.col(0).replicate(1, 3);
  y.values(0, 0) = std::numeric_limits<double>::infinity();
  y.values.row(1).setConstant(std::numeric_limits<double>::quiet_NaN());
  SuggestOptions options{
      .goals = {Goal::min, Goal::max},
      .space = {{.name = "a"}, {.name = "b"}, {.name = "c", .labels = {"p", "q"}}},
      .require = {"-0.5 <= third <= 0.6"}};
  expect_gradient_matches_differences(x, y, options, false);

  options = {
      .space = {{.name = "a"}, {.name = "b"}}, .fidelity = "c", .costs = {{"p", 1}, {"q", 9}}};
  expect_gradient_matches_differences(x, y.values.col(1), options, true);
}

}  // namespace
}  // namespace kriga::design
