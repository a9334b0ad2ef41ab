#include "solver/dense/tiled_factor.hpp"

#include "numeric/tiled_matrix.hpp"
#include "solver/dense/host_factor.hpp"

namespace kriga {
namespace {

class TiledFactor final : public HostFactor {
 public:
  explicit TiledFactor(TiledMatrix<double> tiles) : tiles_(std::move(tiles)) {}

  Index size() const override { return tiles_.size(); }

  bool factorize(const Factorization& at) override { return tiles_.factorize(covariance_of(at)); }
  std::shared_ptr<DenseFactor> extended(const Factorization& grown) const override {
    TiledMatrix<double> tiles = tiles_;
    if (!tiles.extend(grown.size(), covariance_of(grown))) return nullptr;
    return std::make_shared<TiledFactor>(std::move(tiles));
  }
  std::shared_ptr<DenseFactor> without(const std::vector<Index>& gone) const override {
    return std::make_shared<TiledFactor>(tiles_.without(gone));
  }
  void invert() override { tiles_.invert(); }
  void multiply_add(const ConstView& b, View c) const override { tiles_.multiply_add(b, c); }

  void solve_from(Index first, View b) const override { tiles_.solve(b, first); }
  void continue_solve(const Matrix& known, View b) const override {
    tiles_.continue_solve(known, b);
  }
  void solve_transposed(View b) const override { tiles_.solve_transposed(b); }

  Vector diagonal() const override { return tiles_.diagonal(); }
  void read(Index row, Index column, View block) const override { tiles_.read(row, column, block); }

  Index slab_width() const override { return tiles_.tile_size(); }

 private:
  static TileFill covariance_of(const Factorization& at) {
    return std::bind_front(&Factorization::fill_covariance, &at);
  }

  TiledMatrix<double> tiles_;
};

}  // namespace

std::shared_ptr<DenseFactor> make_tiled_factor(Index size) {
  return std::make_shared<TiledFactor>(TiledMatrix<double>(size));
}

}  // namespace kriga
