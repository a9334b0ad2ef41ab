#include <hwy/targets.h>

#include <set>

#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/blocks.hpp"
#include "kernel/random_kernel.hpp"

namespace kriga {
namespace {

/// A random kernel on points of a ragged count, some of which coincide.
struct Example {
  explicit Example(int index) : random(index), dimensions(1 + index % 10) {
    kernel = random_kernel(index, dimensions, random);
    x = random.normals(3 + static_cast<Index>(random.bits() % 80), dimensions);
    x.row(2) = x.row(0);
    program = bind_kernel(*parse_formula(kernel.formula), checked(x), Binding::prior).program;
  }

  Matrix gram(const Vector& theta) const {
    const TileProgram tiles(program, theta);
    return gram_of(tiles, tiles.embed(x, Role::observation));
  }

  Random random;
  Index dimensions;
  RandomKernel kernel;
  Matrix x;
  std::shared_ptr<const Program> program;
};

constexpr int example_count = 50;

void on_every_target(const std::function<void()>& check) {
  std::set<std::string> seen;
  for (auto targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    hwy::GetChosenTarget().Update(targets);
    if (!seen.insert(tile_operations().target).second) continue;
    SCOPED_TRACE(tile_operations().target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  EXPECT_EQ(seen.size(), hwy::SupportedAndGeneratedTargets().size());
}

TEST(TileProgram, EveryTargetEqualsTheScalarFormula) {
  for (int index = 0; index < example_count; ++index) {
    const Example example(index);
    SCOPED_TRACE(example.kernel.formula);
    const Matrix& x = example.x;
    const Matrix expected = Matrix::NullaryExpr(x.rows(), x.rows(), [&](Index i, Index j) {
      return example.kernel.function(x.row(i), x.row(j), i == j);
    });
    const TileProgram tiles(example.program, example.program->given_values());
    const Points points = tiles.embed(x, Role::observation);
    on_every_target([&] {
      EXPECT_TRUE(close(gram_of(tiles, points), expected, 1e-13));
      EXPECT_TRUE(close(diagonal_of(tiles, points), expected.diagonal(), 1e-13));
      Matrix block(x.rows() - 1, x.rows() - 2);
      fill_block(tiles, {points, 1, block.rows()}, {points, 2, block.cols()}, block);
      EXPECT_TRUE(close(block, expected.bottomRightCorner(block.rows(), block.cols()), 1e-13));
    });
  }
}

TEST(TileProgram, KernelsAreSymmetricAndPositiveSemidefinite) {
  for (int index = 0; index < 3 * example_count; ++index) {
    Random random(index, 1);
    const Index dimensions = 1 + index % 10;
    const Kernel kernel(random_kernel(index / 10, dimensions, random).formula);
    const Matrix x = random.normals(30, dimensions);
    EXPECT_TRUE(check_gram(kernel(x)).positive_semidefinite) << kernel.formula();
    EXPECT_TRUE(check_gram(kernel(x, x)).symmetric) << kernel.formula();
  }
}

TEST(TileProgram, DerivativesEqualExtrapolatedDifferences) {
  for (int index = 0; index < example_count; ++index) {
    Example example(index);
    SCOPED_TRACE(example.kernel.formula);
    const Vector theta = example.program->given_values();
    const Vector v = example.random.normals(example.x.rows(), 1);
    Matrix weights = example.random.normals(v.size(), v.size());
    symmetrize(weights);
    // The second derivative of `spherical` jumps at its range, which a difference must not span.
    const double reach =
        example.kernel.formula.find("spherical") == std::string::npos ? 1e-4 : 1e-6;
    Vector pulled_back(theta.size());
    Matrix applied(v.size(), theta.size());
    for (Index p = 0; p < theta.size(); ++p) {
      const auto moved = [&](double step) -> Matrix {
        Vector other = theta;
        other[p] *= std::exp(step);
        return example.gram(other);
      };
      const Matrix derivative = extrapolated_slope(moved, reach);
      pulled_back[p] = derivative.cwiseProduct(weights).sum();
      applied.col(p) = product(derivative, v);
    }

    const TileProgram tiles(example.program, theta);
    const Points points = tiles.embed(example.x, Role::observation);
    const Wanted all(theta.size(), true);
    on_every_target([&] {
      DerivativeSums sums(tiles, all, v, v);
      const Index top = v.size() / 3;
      const Index rest = v.size() - top;
      sums.add({points, 0, top}, {points, 0, top}, weights.topLeftCorner(top, top));
      sums.add({points, top, rest}, {points, 0, top}, weights.bottomLeftCorner(rest, top));
      sums.add({points, top, rest}, {points, top, rest}, weights.bottomRightCorner(rest, rest));
      EXPECT_TRUE(close(2 * sums.pulled_back(), pulled_back, 1e-7));
      EXPECT_TRUE(close(sums.a_products() + sums.b_products(), applied, 1e-7));
    });
  }
}

TEST(TileOperations, TheExponentialIsWithinAnUlpAndNeverSubnormal) {
  const Vector arguments = Vector::LinSpaced(20'001, 0, 600);
  on_every_target([&] {
    Vector values = arguments;
    tile_operations().gaussian(values.size(), values.data());
    double worst = 0;
    for (Index i = 0; i < values.size(); ++i) {
      worst = std::max(worst, std::abs(values[i] / std::exp(-arguments[i] / 2) - 1));
    }
    EXPECT_LE(worst, 0x1p-52);
    Vector far{{601, 1e20, 1e308, HUGE_VAL}};
    tile_operations().gaussian(far.size(), far.data());
    EXPECT_TRUE(far.isZero(0));
  });
}

}  // namespace
}  // namespace kriga
