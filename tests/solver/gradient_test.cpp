#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/random_kernel.hpp"
#include "solver/choice.hpp"

namespace kriga {
namespace {

Problem random_problem(const std::string& formula, Index rows, Random& random) {
  const Matrix x = random.normals(rows, 2);
  Dataset data{
      {x, Matrix::Ones(rows, 2)}, random.normals(rows, 1), random.normals(rows, 1).cwiseAbs2()};
  data.basis.col(1) = x.col(0);
  return {bind_kernel(*parse_formula(formula), checked(x), Binding::prior).program,
          std::make_shared<const Dataset>(std::move(data))};
}

void check_gradient(const Problem& problem, const std::string& name, Request request) {
  Vector theta(problem.program->parameter_count() + 1);
  theta << problem.program->given_values(), 0.7;
  const auto solver = choose_solver(problem, {.name = name}).kind->make(problem, {});
  Vector expected(theta.size());
  for (Index p = 0; p < theta.size(); ++p) {
    const auto value = [&](double step) {
      Vector other = theta;
      other[p] *= std::exp(step);
      return solver->evaluate(other, request).value;
    };
    expected[p] = extrapolated_slope(value, 3e-4);
  }
  request.wanted.assign(theta.size(), true);
  request.curvature = true;
  const Evaluation evaluation = solver->evaluate(theta, request);
  ASSERT_TRUE(evaluation.ok);
  EXPECT_TRUE(close(evaluation.gradient, expected, 1e-6));
  EXPECT_GT(check_gram(evaluation.curvature).smallest_eigenvalue,
            -1e-8 * evaluation.curvature.norm());
}

TEST(DenseSolver, EachCriterionsGradientEqualsDifferences) {
  for (int index = 0; index < 18; ++index) {
    Random random(index);
    const std::string formula = random_kernel(index, 2, random).formula;
    SCOPED_TRACE(formula);
    const Index rows = index % 6 == 0 ? 140 : 25;
    const Problem problem = random_problem(formula, rows, random);
    const Folds singles = single_folds(rows);
    const Folds four = deal_folds(random.permutation(rows), 4);
    check_gradient(problem, "dense", {.jitter = index % 2 == 0 ? 0 : 1e-3});
    check_gradient(problem, "dense", {.held_out = index % 2 == 0 ? &singles : &four});
  }
}

TEST(WeightSpaceSolver, GradientEqualsDifferencesOverManyBlocks) {
  Random random(0);
  check_gradient(
      random_problem("polynomial(degree=2) + linear(0) * features(1, map=bumps, count=3)", 4500,
                     random),
      "weight_space", {});
}

}  // namespace
}  // namespace kriga
