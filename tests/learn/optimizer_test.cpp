#include "learn/optimizer.hpp"

#include "comparison.hpp"
#include "learn/trust_step.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// Rosenbrock's valley upside down, with its Gauss–Newton curvature.
Evaluation valley(const Vector& z) {
  const Vector residual{{10 * (z[1] - z[0] * z[0]), 1 - z[0]}};
  const Matrix jacobian{{-20 * z[0], 10}, {-1, 0}};
  return {true, -residual.squaredNorm() / 2, -inner_product(jacobian, residual),
          inner_product(jacobian, jacobian)};
}

Ascent climb_valley(const std::function<Evaluation(const Vector&)>& objective, double wall) {
  return maximize(objective, Vector{{-1.2, 1}}, Vector::Constant(2, -5), Vector{{wall, 5}},
                  {.tolerance = 1e-12});
}

TEST(Optimizer, FindsTheTop) {
  const Ascent ascent = climb_valley(valley, 5);
  EXPECT_TRUE(ascent.converged);
  EXPECT_TRUE(close(ascent.z, Vector::Ones(2), 1e-4));
}

TEST(Optimizer, AThinCurvatureGivesNearlyTheGainOfTheWhole) {
  constexpr Index size = 200;
  Random random(0);
  const Vector weights = Vector::LinSpaced(40, -8, 0).array().exp();
  const Curvature thin{{}, {Vector::Ones(size), random.normals(size, 40), weights}};
  const Curvature whole{Matrix::Identity(size, size) +
                            outer_product(thin.thin.parts * weights.asDiagonal(), thin.thin.parts),
                        {}};
  const Vector gradient = random.normals(size, 1);
  EXPECT_TRUE(close(thin.times(gradient), whole.times(gradient), 1e-12));
  for (const double radius : {0.1, 3.0, 100.0}) {
    for (const double wall : {0.5, 100.0}) {
      const auto gain = [&](const Curvature& curvature) {
        const Vector up = Vector::Constant(size, wall);
        const Vector step = step_in_box(curvature, gradient, radius, -up, up);
        EXPECT_LE(step.cwiseAbs().maxCoeff(), wall);
        return step.dot(gradient - whole.times(step) / 2);
      };
      EXPECT_NEAR(gain(thin) / gain(whole), 1, 0.01) << radius << ", " << wall;
    }
  }
}

TEST(Optimizer, SlidesAlongAWall) {
  EXPECT_TRUE(close(climb_valley(valley, 0.5).z, Vector{{0.5, 0.25}}, 1e-5));
}

TEST(Optimizer, StepsBackFromFailures) {
  int calls = 0;
  const auto flaky = [&](const Vector& z) { return ++calls % 5 == 2 ? Evaluation() : valley(z); };
  EXPECT_TRUE(close(climb_valley(flaky, 5).z, Vector::Ones(2), 1e-3));
}

}  // namespace
}  // namespace kriga
