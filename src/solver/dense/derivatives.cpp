#include "solver/dense/derivatives.hpp"

#include <algorithm>

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"

namespace kriga {

CovarianceDerivatives differentiate_covariance(const Factorization& at, const Wanted& wanted,
                                               const WeightTile& weights, const Vector& v) {
  const TiledMatrix& shape = at.lower;
  const Index count = std::ssize(wanted);
  const double noise = noise_of(at.kernel.theta());
  const double noise_slope = wanted.back() ? 2 * noise * noise * (1 + at.jitter) : 0;

  // Tiles are dealt to stripes, each with sums of its own: 24n bytes a parameter, so that the
  // stripes together stay under n²/2 bytes or 32 MB.
  const Index tiles = shape.tiles() * (shape.tiles() + 1) / 2;
  const Index affordable = std::max(at.size() / 48, (Index{32} << 20) / 24 / at.size()) / count;
  const Index stripes = std::min(tiles, std::clamp<Index>(affordable, 2, 32));
  std::vector<CovarianceDerivatives> parts(stripes);
  parallel_for(stripes, [&](Index stripe) {
    DerivativeSums sums(at.kernel, wanted, v, v, 1 + at.jitter);
    Matrix scratch;
    double trace = 0;
    // The diagonal's tiles are half the work, so they come last.
    for (Index band = shape.tiles() - 1, tile = 0; band >= 0; --band) {
      for (Index j = 0; j + band < shape.tiles(); ++j, ++tile) {
        if (tile % stripes != stripe) continue;
        check_interrupt();
        const Index i = j + band;
        const ConstView weight = weights ? weights(i, j, scratch) : ConstView(scratch);
        sums.add({at.points, shape.start(i), shape.extent(i)},
                 {at.points, shape.start(j), shape.extent(j)}, weight);
        if (i == j) trace += weight.trace();
      }
    }
    parts[stripe] = {2 * sums.pulled_back(), sums.a_products() + sums.b_products()};
    parts[stripe].pulled_back[count - 1] = noise_slope * trace;
  });

  CovarianceDerivatives total = std::move(parts.front());
  for (Index stripe = 1; stripe < stripes; ++stripe) {
    total.pulled_back += parts[stripe].pulled_back;
    total.applied += parts[stripe].applied;
  }
  total.applied.col(count - 1) = noise_slope * v;
  return total;
}

}  // namespace kriga
