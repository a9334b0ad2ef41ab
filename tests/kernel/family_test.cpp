// Whatever a family declares must describe the same kernel as its profile does.
#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/blocks.hpp"
#include "kernel/finite_features.hpp"
#include "kernel/random_function.hpp"
#include "kernel/random_kernel.hpp"
#include "kernel/slope.hpp"

namespace kriga {
namespace {

/// Each family of the table alone, with no two parameters alike and none of them 1.
void for_each_family(const Matrix& x, const std::function<void(const TileProgram&)>& check) {
  for (const Family& family : all_families()) {
    SCOPED_TRACE(family.name);
    const std::string formula =
        fmt::format("{}({})", family.name, family.takes_columns() ? "0" : "");
    const auto program = bind_kernel(*parse_formula(formula), checked(x), Binding::prior).program;
    check({program, Vector::LinSpaced(program->parameter_count(), 0.7, 1.3)});
  }
}

Matrix few_points() { return Vector{{-0.9, 0.1, 0.1, 0.35, 1.2}}; }

Matrix function_gram(const TileProgram& kernel, const Matrix& x) {
  return gram_of(kernel, kernel.embed(x, Role::function));
}

TEST(Family, EachHasAScalarFormulaToBeTestedAgainst) {
  Random random(0);
  // Feature maps and labelled quantities have tests of their own.
  std::vector<std::string> tested = {"features", "coregion", "shared"};
  for (int index = 0; index < family_count; ++index) {
    tested.emplace_back(parse_formula(random_term(index, 1, random).formula)->term.family->name);
  }
  for (const Family& family : all_families()) {
    EXPECT_EQ(std::ranges::count(tested, family.name), 1) << family.name;
  }
}

TEST(Family, RandomFunctionsHaveItsCovariance) {
  constexpr Index count = 600;
  const Matrix x = few_points();
  for_each_family(x, [&](const TileProgram& kernel) {
    const Matrix draws = draw_prior_functions(kernel, x, Vector::Zero(1), count, 0);
    const Matrix gram = function_gram(kernel, x);
    // Five standard errors of the largest entry.
    EXPECT_LE((outer_product(draws, draws) / count - gram).cwiseAbs().maxCoeff(),
              5 * std::sqrt(2.0 / count) * gram.maxCoeff());
  });
}

TEST(Family, FiniteFeaturesMultiplyOutToIt) {
  const Matrix x = few_points();
  for_each_family(x, [&](const TileProgram& kernel) {
    if (std::isinf(count_features(kernel.program()))) return;
    const FiniteFeatures features(std::make_shared<const Program>(kernel.program()));
    ASSERT_EQ(features.size(), count_features(kernel.program()));
    Matrix values(x.rows(), features.size());
    features.evaluate(x, values);
    values *= features.prior_sds(kernel.theta()).asDiagonal();
    EXPECT_TRUE(close(outer_product(values, values), function_gram(kernel, x), 1e-13));
  });
}

TEST(Family, SlopesEqualExtrapolatedDifferences) {
  const Matrix x = few_points();
  const Matrix direction = Matrix::Ones(x.rows(), 1);
  for_each_family(x, [&](const TileProgram& kernel) {
    const Family& family = *kernel.program().leaves.front().family;
    if (family.smoothness < 1 || !family.takes_columns()) return;
    const Points others = kernel.embed(Matrix(x.array() + 0.5), Role::function);
    const auto moved = [&](double step) {
      Matrix block(x.rows(), x.rows());
      fill_block(kernel, others, kernel.embed(x + step * direction, Role::function), block);
      return block;
    };
    const Points tangent = Points::tangent(kernel.program(), kernel.theta(), x, direction);
    EXPECT_TRUE(close(slope_covariance(kernel, others, kernel.embed(x, Role::function), tangent),
                      extrapolated_slope(moved, 1e-4), 1e-7));
  });
}

TEST(Family, APeriodsDerivativeLosesNoDigitsFarFromZero) {
  const auto derivative = [](double offset) {
    const Matrix x = Vector{{0, 0.25, 1.5, 4, 7.75}}.array() + offset;
    const auto program =
        bind_kernel(*parse_formula("periodic(period=0.7)"), checked(x), Binding::prior).program;
    const TileProgram kernel(program, program->given_values());
    const Points points = kernel.embed(x, Role::observation);
    const Wanted period = {true, false, false};
    const Vector none;
    DerivativeSums sums(kernel, period, none, none);
    sums.add(points, points, Matrix::Ones(x.rows(), x.rows()));
    return sums.pulled_back()[0];
  };
  EXPECT_NEAR(derivative(1.7e9) / derivative(0), 1, 1e-12);
}

}  // namespace
}  // namespace kriga
