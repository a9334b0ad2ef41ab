#include "solver/dense/card_factor.hpp"

#include "card/stand_in.hpp"
#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/random_kernel.hpp"
#include "solver/dense/derivatives.hpp"
#include "solver/dense/tiled_factor.hpp"

namespace kriga {
namespace {

/// All that crosses the seam, for a random kernel.
std::vector<Matrix> results_of(int index, const std::shared_ptr<DenseFactor>& factor) {
  Random random(index);
  const Index n = factor->size();
  const Index inputs = 1 + index % 3;
  const std::string formula = random_kernel(index, inputs, random).formula;
  Matrix x = random.normals(n, inputs);
  x.row(2) = x.row(0);
  const Process process{bind_kernel(*parse_formula(formula), checked(x), Binding::prior).program,
                        std::make_shared<const Rows>(Rows{x, Matrix::Ones(n, 1)})};
  Measurements measured;
  measured.values = std::make_shared<const Vector>(random.normals(n, 1));
  measured.variance.common = 0.5;
  measured.slopes.emplace_back().common = 1;
  const Factorization at =
      Factorization::of(process, process.program->given_values(), measured, 1e-3, factor).value();
  const Wanted wanted(process.program->parameter_count() + 1, true);
  const Points points = at.kernel.embed(random.normals(7, inputs), Role::function);
  const Matrix alpha = random.normals(n, 2);
  Matrix whole = random.normals(n, n);
  symmetrize(whole);

  std::vector<Matrix> results{factor->block(0, 0, n, n), factor->block(5, 3, n - 9, n - 4),
                              at.whitened, at.unwhiten(alpha),
                              factor->differentiate_cross(at, wanted, points, alpha.col(0))};
  for (const auto& slab : {factor->cross(at, points, -1), factor->units({4, 5, 6, 20, 2, 3, 9})}) {
    slab->solve();
    slab->subtract(alpha, slab->against(alpha));
    results.insert(results.end(), {slab->squared_norms(), slab->gram(1, 5)});
  }
  factor->invert();
  for (const DerivativeWeights& weights : {DerivativeWeights{&alpha}, {nullptr, &whole}}) {
    const CovarianceDerivatives sums = differentiate_covariance(at, wanted, weights, alpha.col(1));
    results.insert(results.end(), {sums.pulled_back, sums.applied});
  }
  return results;
}

TEST(CardFactor, AgreesWithTheHostOnRandomKernels) {
  card::StandIn card;
  for (int index = 0; index < 50; ++index) {
    const Index n = 21 + index;
    const std::vector<Matrix> expected = results_of(index, make_tiled_factor(n));
    const std::vector<Matrix> actual = results_of(index, make_card_factor(card, n));
    for (std::size_t k = 0; k < expected.size(); ++k)
      EXPECT_TRUE(close(actual[k], expected[k], 1e-10)) << "kernel " << index << ", result " << k;
  }
}

}  // namespace
}  // namespace kriga
