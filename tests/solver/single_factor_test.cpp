#include "solver/dense/single_factor.hpp"

#include <fmt/format.h>

#include "comparison.hpp"
#include "data/inputs.hpp"
#include "numeric/random.hpp"
#include "solver/dense/dense.hpp"
#include "solver/dense/factorization.hpp"
#include "solver/dense/tiled_factor.hpp"

namespace kriga {
namespace {

/// Rows that are drawn from the kernel itself, in units of `size`.
struct Drawn {
  Drawn(const std::string& family, Index rows, Index inputs, double length, double noise,
        double size = 1) {
    Random random(rows + inputs);
    const Matrix x = random.normals(rows, inputs);
    const std::string formula = fmt::format("{}(length={}, sd={})", family, length, size);
    process = {bind_kernel(*parse_formula(formula), checked(x), Binding::prior).program,
               std::make_shared<const Rows>(Rows{x, Matrix::Ones(rows, 1)})};
    theta = process.program->given_values();
    measured.variance.common = std::pow(noise * size, 2);
    measured.slopes = {{2 * measured.variance.common}};
    measured.values = std::make_shared<const Vector>(Vector::Zero(rows));
    const Matrix lower = factorized(make_tiled_factor(rows)).lower->block(0, 0, rows, rows);
    measured.values = std::make_shared<const Vector>(product(lower, random.normals(rows, 1)));
  }

  Factorization factorized(std::shared_ptr<DenseFactor> factor) const {
    return Factorization::of(process, theta, measured, 0, std::move(factor)).value();
  }

  Evaluation evaluate(bool may_round, bool cavities = false) const {
    return dense_solver.make(process, {.may_round = may_round})
        ->evaluate(
            theta, measured,
            {.wanted = Wanted(theta.size() + 1, true), .curvature = true, .cavities = cavities});
  }

  Process process;
  Vector theta;
  Measurements measured;
};

TEST(SingleFactor, AgreesWithDoublesInAnyUnits) {
  constexpr Index n = 333;
  for (const double size : {1.0, 1e-30, 1e30}) {
    const Drawn drawn("matern32", n, 3, 2, 0.3, size);
    const auto results_of = [&](const std::shared_ptr<DenseFactor>& factor) {
      const Factorization at = drawn.factorized(factor);
      std::vector<Matrix> results{factor->block(0, 0, n, n), factor->block(5, 3, 70, 90),
                                  factor->block(90, 80, 70, 9), at.whitened.col(1),
                                  at.unwhiten(at.mean.residual)};
      factor->invert();
      Matrix applied = Matrix::Zero(n, 1);
      factor->multiply_add(*drawn.measured.values, applied);
      results.insert(results.end(), {factor->block(0, 0, n, n), factor->diagonal(), applied});
      return results;
    };
    const std::vector<Matrix> expected = results_of(make_tiled_factor(n));
    const std::vector<Matrix> actual = results_of(make_single_factor(n));
    for (std::size_t k = 0; k < expected.size(); ++k)
      EXPECT_TRUE(close(actual[k], expected[k], 1e-4)) << "size " << size << ", result " << k;
  }
}

TEST(SingleFactor, NeverMovesAnOptimumFar) {
  int rounded = 0;
  int count = 0;
  for (const char* family : {"matern12", "matern52", "rbf"}) {
    for (const Index inputs : {1, 3, 8}) {
      for (const double noise : {0.1, 3e-3, 1e-4}) {
        const Drawn drawn(family, 300, inputs, 0.5 * static_cast<double>(inputs), noise);
        const Evaluation exact = drawn.evaluate(false);
        const Evaluation rough = drawn.evaluate(true);
        const Vector error = rough.gradient - exact.gradient;
        const Matrix curvature = exact.curvature + Matrix::Identity(error.size(), error.size());
        EXPECT_LT(error.dot(least_squares(curvature, error)) / 2, 0.01) << count;
        EXPECT_NEAR(rough.value, exact.value, 8 * rough.rounding) << count;
        rounded += rough.value != exact.value ? 1 : 0;
        ++count;
      }
    }
  }
  EXPECT_GT(rounded, count / 3);
  EXPECT_LT(rounded, count);
}

TEST(SingleFactor, IsNotUsedWhereARowIsTooVagueForItsCavity) {
  Drawn drawn("matern52", 300, 3, 2, 0.2);
  EXPECT_NE(drawn.evaluate(true, true).value, drawn.evaluate(false, true).value);
  drawn.measured.variance.own = std::make_shared<const Vector>(1e6 * Vector::Unit(300, 200));
  EXPECT_EQ(drawn.evaluate(true, true).cavities.variance,
            drawn.evaluate(false, true).cavities.variance);
}

}  // namespace
}  // namespace kriga
