#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/random_kernel.hpp"
#include "kriga/error.hpp"
#include "solver/choice.hpp"

namespace kriga {
namespace {

SharedVector share(Vector values) { return std::make_shared<const Vector>(std::move(values)); }

/// Unsorted, with a linear mean, and every fifth row at the inputs of the one before it.
Process random_process(const std::string& formula, Index rows, Index inputs, Random& random) {
  Matrix x = random.normals(rows, inputs);
  for (Index i = 4; i < rows; i += 5) x.row(i) = x.row(i - 1);
  Matrix basis = Matrix::Ones(rows, 2);
  basis.col(1) = x.col(0);
  return {bind_kernel(*parse_formula(formula), checked(x), Binding::prior).program,
          std::make_shared<const Rows>(Rows{x, basis})};
}

/// A likelihood of two parameters: row i has the variance a² + b·weight_i + bar_i.
struct TwoNoises {
  TwoNoises(Index rows, Random& random)
      : y(share(random.normals(rows, 1))),
        weights(random.normals(rows, 1).cwiseAbs2()),
        bars(random.normals(rows, 1).cwiseAbs2()) {}

  Measurements at(double a, double b) const {
    if (even) return {y, {a * a + b}, {{2 * a * a}, {b}}};
    return {y, {a * a, share(b * weights + bars)}, {{2 * a * a}, {0, share(b * weights)}}};
  }

  SharedVector y;
  Vector weights;
  Vector bars;
  bool even = false;  ///< Then each weight is 1, and there are no bars.
};

std::unique_ptr<Solver> solver_for(const Process& process, const std::string& name,
                                   std::optional<int> neighbors = {}) {
  const SolverPlan plan = choose_solver(process, {.name = name, .neighbors = neighbors});
  return plan.kind->make(process, plan);
}

void check_gradient(Solver& solver, const Process& process, const TwoNoises& noises,
                    Request request) {
  const Index count = process.program->parameter_count();
  Vector parameters(count + 2);
  parameters << process.program->given_values(), 0.7, 0.2;
  const auto evaluate = [&](const Vector& at) {
    return solver.evaluate(at.head(count), noises.at(at[count], at[count + 1]), request);
  };
  Vector expected(parameters.size());
  for (Index p = 0; p < parameters.size(); ++p) {
    const auto value = [&](double step) {
      Vector other = parameters;
      other[p] *= std::exp(step);
      return evaluate(other).value;
    };
    expected[p] = extrapolated_slope(value, 3e-4);
  }
  request.wanted.assign(parameters.size(), true);
  request.curvature = true;
  const Evaluation evaluation = evaluate(parameters);
  ASSERT_TRUE(evaluation.ok);
  EXPECT_TRUE(close(evaluation.gradient, expected, 1e-6));
  EXPECT_GT(check_gram(evaluation.curvature).smallest_eigenvalue,
            -1e-8 * evaluation.curvature.norm());

  request.wanted[count] = false;
  expected[count] = 0;
  EXPECT_TRUE(close(evaluate(parameters).gradient, expected, 1e-6));
}

TEST(DenseSolver, TheThinCurvatureOfAWideTableIsTheWholeOne) {
  Random random(0);
  const Process process = random_process("matern52(length=[2, 3, 4, 5, 6, 7, 8])", 6, 7, random);
  const Vector theta = process.program->given_values();
  const Measurements measured = TwoNoises(6, random).at(0.7, 0.2);
  Request request{.wanted = Wanted(theta.size() + 2, true), .curvature = true};
  const Matrix whole = solver_for(process, "dense")->evaluate(theta, measured, request).curvature;
  request.is_wide = true;
  Evaluation thin = solver_for(process, "dense")->evaluate(theta, measured, request);
  EXPECT_LE(thin.thin_curvature.parts.cols(), 6);
  thin.thin_curvature.move_into(thin.curvature);
  EXPECT_TRUE(close(thin.curvature, whole, 1e-9));
}

TEST(DenseSolver, EachCriterionsGradientEqualsDifferences) {
  for (int index = 0; index < 18; ++index) {
    Random random(index);
    const std::string formula = random_kernel(index, 2, random).formula;
    SCOPED_TRACE(formula);
    const Index rows = index % 6 == 0 ? 140 : 25;
    const Process process = random_process(formula, rows, 2, random);
    const TwoNoises noises(rows, random);
    const Folds singles = single_folds(rows);
    const Folds four = deal_folds(random.permutation(rows), 4);
    const auto solver = solver_for(process, "dense");
    check_gradient(*solver, process, noises, {.jitter = index % 2 == 0 ? 0 : 1e-3});
    check_gradient(*solver, process, noises, {.held_out = index % 2 == 0 ? &singles : &four});
  }
}

TEST(WeightSpaceSolver, GradientEqualsDifferencesOverManyBlocks) {
  Random random(0);
  const Process process = random_process(
      "polynomial(degree=2) + linear(0) * features(1, map=bumps, count=3)", 4500, 2, random);
  check_gradient(*solver_for(process, "weight_space"), process, TwoNoises(4500, random), {});
}

struct Case {
  const char* solver;
  const char* formula;
};

class EachSolver : public testing::TestWithParam<Case> {
 protected:
  static constexpr Index rows = 150;
  Random random{1};
  Process process = random_process(GetParam().formula, rows, 1, random);
  Vector theta = process.program->given_values();
  TwoNoises noises{rows, random};
};

INSTANTIATE_TEST_SUITE_P(Measurements, EachSolver,
                         testing::Values(Case{"dense", "matern32 + white(sd=0.2)"},
                                         Case{"weight_space", "polynomial(degree=3)"},
                                         Case{"state_space", "matern32 + white(sd=0.2)"},
                                         Case{"vecchia", "matern32 + white(sd=0.2)"}),
                         [](const auto& each) { return each.param.solver; });

TEST_P(EachSolver, GradientEqualsDifferencesWithTwoSlopes) {
  const auto solver = solver_for(process, GetParam().solver, 5);
  for (const bool even : {false, true}) {
    noises.even = even;
    check_gradient(*solver, process, noises, {});
  }
}

// As an iteration on stand-in measurements would: nothing of an earlier call may be left behind.
TEST_P(EachSolver, FollowsTheDenseSolverAsValuesAndVariancesChange) {
  const auto solver = solver_for(process, GetParam().solver, rows);
  const Request request{.wanted = Wanted(theta.size() + 2, true), .curvature = true};
  for (const bool even : {true, true, false, false}) {
    noises = TwoNoises(rows, random);
    noises.even = even;
    const Measurements measurements = noises.at(0.2 + random.uniform(), 0.3);
    const auto dense = solver_for(process, "dense");
    const Evaluation actual = solver->evaluate(theta, measurements, request);
    const Evaluation expected = dense->evaluate(theta, measurements, request);
    EXPECT_NEAR(actual.value, expected.value, 1e-8);
    EXPECT_TRUE(close(actual.gradient, expected.gradient, 1e-8));

    const auto left_out = [&](Solver& by) {
      return by.condition(theta, measurements, 0)->held_out(single_folds(rows)).value();
    };
    EXPECT_TRUE(close(left_out(*solver).mean, left_out(*dense).mean, 1e-8));
    EXPECT_TRUE(close(left_out(*solver).variance, left_out(*dense).variance, 1e-8));
  }
}

// As stand-ins are: variances over twelve decades, and values far out where those are large.
TEST_P(EachSolver, CavitiesArePredictionsFromTheOtherRows) {
  const auto solver = solver_for(process, GetParam().solver, rows);
  for (const Wanted& wanted : {Wanted(), Wanted(theta.size(), true)}) {
    const Vector variances =
        Vector::NullaryExpr(rows, [&] { return std::pow(10, 12 * random.uniform() - 6); });
    const Vector y = random.normals(rows, 1).array() * (1 + variances.array());
    const Measurements measurements{share(y), {0, share(variances)}};
    const Evaluation actual =
        solver->evaluate(theta, measurements, {.wanted = wanted, .cavities = true});
    const Moments expected = *solver_for(process, "dense")
                                  ->condition(theta, measurements, 0)
                                  ->held_out(single_folds(rows));
    EXPECT_LT((actual.cavities.mean - expected.mean).cwiseAbs().maxCoeff(), 1e-5);
    EXPECT_LT((actual.cavities.variance + variances - expected.variance).cwiseAbs().maxCoeff(),
              1e-7);
    const Evaluation plain = solver->evaluate(theta, measurements, {.wanted = wanted});
    EXPECT_EQ(actual.value, plain.value);
    if (!wanted.empty()) {
      EXPECT_TRUE(close(actual.gradient, plain.gradient, 1e-9));
    }
  }
}

TEST_P(EachSolver, ARowThatAloneDeterminesTheMeanHasAHugeCavity) {
  Rows with_indicator = *process.rows;
  with_indicator.basis.col(1) = Vector::Unit(rows, 7);
  process.rows = std::make_shared<const Rows>(with_indicator);
  const Moments cavities = solver_for(process, GetParam().solver, rows)
                               ->evaluate(theta, noises.at(1, 1), {.cavities = true})
                               .cavities;
  EXPECT_TRUE(cavities.mean.allFinite() && cavities.variance.allFinite());
  EXPECT_GT(cavities.variance[7], 1e9);
  EXPECT_EQ((cavities.variance.array() > 1e3).count(), 1);
}

TEST_P(EachSolver, HasTheAbilitiesThatItStates) {
  const SolverPlan plan = choose_solver(process, {.name = GetParam().solver});
  const auto posterior = plan.kind->make(process, plan)->condition(theta, noises.at(1, 1), 0);
  const Abilities& stated = plan.abilities();
  EXPECT_EQ(posterior->report().name, plan.kind->name);
  EXPECT_EQ(posterior->report().exact, stated.exact);
  EXPECT_EQ(posterior->sensitivity(Wanted(theta.size() + 2, true)) != nullptr, stated.sensitivity);
  EXPECT_EQ(posterior->forward({100}).has_value(), stated.forward);
  EXPECT_EQ(posterior->feature_weights().has_value(), stated.feature_weights);
  if (stated.alpha) {
    EXPECT_EQ(posterior->alpha().size(), rows);
  } else {
    EXPECT_THROW(posterior->alpha(), UnsupportedError);
  }
}

TEST_P(EachSolver, ItsReportIsAPlanForTheSameBits) {
  const auto condition = [&](const SolverPlan& plan) {
    return plan.kind->make(process, plan)->condition(theta, noises.at(1, 1), plan.jitter);
  };
  const SolverPlan plan = choose_solver(process, {.name = GetParam().solver, .neighbors = 5});
  const auto first = condition(plan);
  const auto again = condition(plan_from(report_of(plan, *first)));
  EXPECT_EQ(again->predict(*process.rows, true).mean, first->predict(*process.rows, true).mean);
}

}  // namespace
}  // namespace kriga
