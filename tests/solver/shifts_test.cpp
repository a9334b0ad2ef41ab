#include "solver/shifts.hpp"

#include <Eigen/LU>

#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/blocks.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

// The first runs on the dense solver, and the second on the state-space one.
TEST(Shifts, EqualThoseOfTheWholePrecision) {
  constexpr Index n = 400;
  Random random(0);
  const Matrix x = 10 * random.normals(n, 1);
  Matrix basis(n, 2);
  basis << Vector::Ones(n), x;
  const auto y = std::make_shared<const Vector>(random.normals(n, 1));
  const std::vector<Index> order = sorted_order(x);
  Matrix shifts = Matrix::Zero(n, n);
  for (Index i = 0; i < n; ++i) shifts.row(order[i]).head(i + 1).setOnes();
  for (const char* formula : {"rbf(length=2)", "matern32(length=2) + step(at=[-3, 4])"}) {
    const auto program = bind_kernel(*parse_formula(formula), checked(x), Binding::prior).program;
    const TileProgram kernel(program, program->given_values());
    Matrix covariance = gram_of(kernel, kernel.embed(x, Role::function));
    covariance.diagonal().array() += 0.3;
    const Matrix inverse = covariance.inverse();
    const Matrix solved = product(inverse, basis);
    const Matrix precision =
        inverse - outer_product(product(solved, inner_product(basis, solved).inverse()), solved);
    const Matrix overlaps = inner_product(shifts, product(precision, shifts));
    const ShiftEvidence found =
        weigh_shifts({program, std::make_shared<const Rows>(Rows{x, basis})}, kernel.theta(),
                     {y, {0.3}}, 0, order)
            .value_or(ShiftEvidence());
    EXPECT_TRUE(close(found.pulls, inner_product(shifts, product(precision, *y)), 1e-8));
    EXPECT_TRUE(close(found.informations, overlaps.diagonal(), 1e-8));
    EXPECT_TRUE(close(found.overlaps(123), overlaps.col(123), 1e-8));
  }
}

}  // namespace
}  // namespace kriga
