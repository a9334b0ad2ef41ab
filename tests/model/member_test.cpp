#include "model/member.hpp"

#include <gtest/gtest.h>

#include "data/inputs.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

TEST(Member, KeepsItsDoubtOnASolverWithNoDerivativeOfTheMean) {
  constexpr Index rows = 200;
  Random random(0);
  const BoundKernel bound = bind_kernel(*parse_formula("matern32(length=[1, 2])"),
                                        checked(random.normals(rows, 2)), Binding::prior);
  const Vector y = bound.x.col(0).array().sin().matrix() + 0.1 * random.normals(rows, 1);
  const auto data = std::make_shared<const Dataset>(
      Dataset{{bound.x, Matrix::Ones(rows, 1)}, y, Vector::Zero(rows)});
  const Hyperparameters at{bound.program, theta_of(*bound.program, 0.1), 1,
                           0.2 * Matrix::Identity(4, 4)};
  const Rows points{random.normals(50, 2), Matrix::Ones(50, 1)};
  const auto doubt_by = [&](const SolverNeeds& needs) {
    const Member member(at, data, gaussian_likelihood(),
                        choose_solver({bound.program, data}, needs));
    return member.widened(points, Moments(50)).variance.sum();
  };
  const double exact = doubt_by({.name = "dense"});
  EXPECT_GT(exact, 0);
  EXPECT_NEAR(doubt_by({.name = "vecchia", .neighbors = rows}) / exact, 1, 0.1);
}

}  // namespace
}  // namespace kriga
