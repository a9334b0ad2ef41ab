#include "solver/dense/host_factor.hpp"

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"
#include "solver/dense/derivatives.hpp"

namespace kriga {
namespace {

class HostSlab final : public Slab {
 public:
  HostSlab(const HostFactor& lower, Matrix values) : lower_(lower), values_(std::move(values)) {}

  void solve(Index first) override {
    // A fold or a joint covariance may be much wider than a tile.
    parallel_blocks(values_.cols(), lower_.slab_width(), [&](Index column, Index count) {
      const auto block = values_.middleCols(column, count);
      Index top = first;  // A fold's later rows start with more zeros than its first.
      while (top + 1 < block.rows() && block.row(top).isZero(0)) ++top;
      lower_.solve_from(top, values_.middleCols(column, count));
    });
  }
  void subtract(const ConstView& a, const ConstView& b) override {
    gemm(-1, a, Op::plain, b, Op::plain, 1, values_);
  }
  Matrix against(const ConstView& a) const override { return inner_product(a, values_); }
  Vector squared_norms() const override { return values_.colwise().squaredNorm(); }
  Matrix gram(Index first, Index count) const override {
    Matrix result = Matrix::Zero(count, count);
    syrk(1, values_.middleCols(first, count), Op::transposed, 0, result);
    return result;
  }

 private:
  const HostFactor& lower_;
  Matrix values_;
};

}  // namespace

void HostFactor::for_each(Index count, const std::function<void(Index)>& body) const {
  parallel_for(count, body);
}

std::unique_ptr<Slab> HostFactor::slab(Matrix values) const {
  return std::make_unique<HostSlab>(*this, std::move(values));
}

std::unique_ptr<Slab> HostFactor::units(const std::vector<Index>& rows) const {
  Matrix values = Matrix::Zero(size(), std::ssize(rows));
  for (Index k = 0; k < values.cols(); ++k) values(rows[k], k) = 1;
  return slab(std::move(values));
}

std::unique_ptr<Slab> HostFactor::cross(const Factorization& at, Probes with, Index node) const {
  return slab(at.cross(with, node));
}

Matrix HostFactor::cross_times(const Factorization& at, const Points& points,
                               const ConstView& weights) const {
  return at.slopes.size() > 0 ? DenseFactor::cross_times(at, points, weights)
                              : kernel_times(at.kernel, points, at.points, weights);
}

Matrix HostFactor::differentiate_cross(const Factorization& at, const Wanted& wanted,
                                       const Points& points, const Vector& v) const {
  const Vector unused = Vector::Zero(points.size());
  DerivativeSums sums(at.kernel, wanted, v, unused);
  sums.add(at.points, points, Matrix());
  return sums.b_products();
}

CovarianceDerivatives HostFactor::differentiate(const Factorization& at, const Wanted& wanted,
                                                const DerivativeWeights& weights,
                                                const Vector& v) const {
  const Index n = at.rows();
  const Index side = slab_width();
  const Index along = (n + side - 1) / side;

  // Tiles are dealt to stripes, each with sums of its own: 24n bytes a parameter, so that the
  // stripes together stay under n²/2 bytes or 32 MB.
  const Index tiles = along * (along + 1) / 2;
  const Index affordable = std::max(n / 48, (Index{32} << 20) / 24 / n) / std::ssize(wanted);
  const Index stripes = std::min(tiles, std::clamp<Index>(affordable, 2, 32));
  std::vector<CovarianceDerivatives> parts(stripes);
  parallel_for(stripes, [&](Index stripe) {
    DerivativeSums sums(at.kernel, wanted, v, v, 1 + at.jitter);
    Matrix weight;
    // The diagonal's tiles are half the work, so they come last.
    for (Index band = (along - 1) * side, tile = 0; band >= 0; band -= side) {
      for (Index j = 0; j + band < n; j += side, ++tile) {
        if (tile % stripes != stripe) continue;
        check_interrupt();
        const PointRange rows{at.points, j + band, std::min(side, n - j - band)};
        const PointRange columns{at.points, j, std::min(side, n - j)};
        if (weights) {
          weight.resize(rows.count, columns.count);
          read_weights(*this, weights, rows.first, j, weight);
        }
        sums.add(rows, columns, weight);
      }
    }
    parts[stripe] = {2 * sums.pulled_back(), sums.a_products() + sums.b_products()};
  });

  CovarianceDerivatives total = std::move(parts.front());
  for (Index stripe = 1; stripe < stripes; ++stripe) {
    total.pulled_back += parts[stripe].pulled_back;
    total.applied += parts[stripe].applied;
  }
  return total;
}

}  // namespace kriga
