#include "solver/dense/host_factor.hpp"

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"
#include "numeric/tiled_matrix.hpp"
#include "solver/dense/derivatives.hpp"

namespace kriga {
namespace {

class HostSlab final : public Slab {
 public:
  HostSlab(const TiledMatrix& lower, Matrix values) : lower_(lower), values_(std::move(values)) {}

  void solve(Index first) override {
    // A fold or a joint covariance may be much wider than a tile.
    parallel_blocks(values_.cols(), lower_.tile_size(), [&](Index column, Index count) {
      const auto block = values_.middleCols(column, count);
      Index top = first;  // A fold's later rows start with more zeros than its first.
      while (top + 1 < block.rows() && block.row(top).isZero(0)) ++top;
      lower_.solve(values_.middleCols(column, count), top);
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
  const TiledMatrix& lower_;
  Matrix values_;
};

class HostFactor final : public DenseFactor {
 public:
  explicit HostFactor(TiledMatrix tiles) : tiles_(std::move(tiles)) {}

  Index size() const override { return tiles_.size(); }

  bool factorize(const Factorization& at) override { return tiles_.factorize(covariance_of(at)); }
  std::shared_ptr<DenseFactor> extended(const Factorization& grown) const override {
    TiledMatrix tiles = tiles_;
    if (!tiles.extend(grown.size(), covariance_of(grown))) return nullptr;
    return std::make_shared<HostFactor>(std::move(tiles));
  }
  std::shared_ptr<DenseFactor> without(const std::vector<Index>& gone) const override {
    return std::make_shared<HostFactor>(tiles_.without(gone));
  }
  void invert() override { tiles_.invert(); }
  void multiply_add(const ConstView& b, View c) const override { tiles_.multiply_add(b, c); }

  void solve(View b) const override { tiles_.solve(b); }
  void continue_solve(const Matrix& known, View b) const override {
    tiles_.continue_solve(known, b);
  }
  void solve_transposed(View b) const override { tiles_.solve_transposed(b); }

  Vector diagonal() const override { return tiles_.diagonal(); }
  void read(Index row, Index column, View block) const override { tiles_.read(row, column, block); }

  Index slab_width() const override { return tiles_.tile_size(); }
  void for_each(Index count, const std::function<void(Index)>& body) const override {
    parallel_for(count, body);
  }
  std::unique_ptr<Slab> slab(Matrix values) const override {
    return std::make_unique<HostSlab>(tiles_, std::move(values));
  }
  std::unique_ptr<Slab> units(const std::vector<Index>& rows) const override {
    Matrix values = Matrix::Zero(size(), std::ssize(rows));
    for (Index k = 0; k < values.cols(); ++k) values(rows[k], k) = 1;
    return slab(std::move(values));
  }
  std::unique_ptr<Slab> cross(const Factorization& at, Probes with, Index node) const override {
    return slab(at.cross(with, node));
  }
  Matrix cross_times(const Factorization& at, const Points& points,
                     const ConstView& weights) const override {
    return at.slopes.size() > 0 ? DenseFactor::cross_times(at, points, weights)
                                : kernel_times(at.kernel, points, at.points, weights);
  }

  CovarianceDerivatives differentiate(const Factorization& at, const Wanted& wanted,
                                      const DerivativeWeights& weights,
                                      const Vector& v) const override;

  Matrix differentiate_cross(const Factorization& at, const Wanted& wanted, const Points& points,
                             const Vector& v) const override {
    const Vector unused = Vector::Zero(points.size());
    DerivativeSums sums(at.kernel, wanted, v, unused);
    sums.add(at.points, points, Matrix());
    return sums.b_products();
  }

 private:
  static TiledMatrix::Fill covariance_of(const Factorization& at) {
    return [&at](Index row, Index column, View block) { at.fill_covariance(row, column, block); };
  }

  TiledMatrix tiles_;
};

CovarianceDerivatives HostFactor::differentiate(const Factorization& at, const Wanted& wanted,
                                                const DerivativeWeights& weights,
                                                const Vector& v) const {
  const Index n = at.rows();
  const Index side = tiles_.tile_size();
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

}  // namespace

std::shared_ptr<DenseFactor> make_host_factor(Index size) {
  return std::make_shared<HostFactor>(TiledMatrix(size));
}

}  // namespace kriga
