#include "solver/dense/single_factor.hpp"

#include <algorithm>

#include "numeric/tiled_matrix.hpp"
#include "solver/dense/host_factor.hpp"

namespace kriga {
namespace {

class SingleFactor final : public HostFactor {
 public:
  SingleFactor(Index size, Index rows)
      : head_(rows, rows), below_(size - rows, rows), tail_(size - rows) {}

  SingleFactor(const DenseFactor& exact, Index rows) : SingleFactor(exact.size(), rows) {
    exact.read(0, 0, head_);
    exact.read(head(), 0, below_);
    tail_.assign([&](Index row, Index column, View block) {
      exact.read(head() + row, head() + column, block);
    });
  }

  Index size() const override { return head() + tail_.size(); }
  bool is_single() const override { return true; }

  bool factorize(const Factorization& at) override {
    at.fill_covariance(0, 0, head_);
    at.fill_covariance(head(), 0, below_);
    if (!potrf(head_)) return false;
    trsm(Side::right, head_, Op::transposed, below_);
    return tail_.factorize([&](Index row, Index column, View block) {
      at.fill_covariance(head() + row, head() + column, block);
      gemm(-1, below_.middleRows(row, block.rows()), Op::plain,
           below_.middleRows(column, block.cols()), Op::transposed, 1, block);
    });
  }

  void invert() override {
    tail_.invert();
    Matrix weights = below_;
    trsm(Side::right, head_, Op::plain, weights);
    below_.setZero();
    tail_.multiply_add(-weights, below_);
    head_ = inverse_from_factor(head_) - inner_product(weights, below_);
  }

  void multiply_add(const ConstView& b, View c) const override {
    const Index rest = tail_.size();
    gemm(1, head_, Op::plain, b.topRows(head()), Op::plain, 1, c.topRows(head()));
    gemm(1, below_, Op::transposed, b.bottomRows(rest), Op::plain, 1, c.topRows(head()));
    gemm(1, below_, Op::plain, b.topRows(head()), Op::plain, 1, c.bottomRows(rest));
    tail_.multiply_add(b.bottomRows(rest), c.bottomRows(rest));
  }

  void solve_from(Index first, View b) const override {
    if (first < head()) {
      trsm(Side::left, head_, Op::plain, b.topRows(head()));
      gemm(-1, below_, Op::plain, b.topRows(head()), Op::plain, 1, b.bottomRows(tail_.size()));
    }
    tail_.solve(b.bottomRows(tail_.size()), std::max<Index>(first - head(), 0));
  }

  void solve_transposed(View b) const override {
    tail_.solve_transposed(b.bottomRows(tail_.size()));
    gemm(-1, below_, Op::transposed, b.bottomRows(tail_.size()), Op::plain, 1, b.topRows(head()));
    trsm(Side::left, head_, Op::transposed, b.topRows(head()));
  }

  Vector diagonal() const override {
    return (Vector(size()) << head_.diagonal(), tail_.diagonal()).finished();
  }

  void read(Index row, Index column, View block) const override {
    const Index top = std::clamp<Index>(head() - row, 0, block.rows());
    const Index left = std::clamp<Index>(head() - column, 0, block.cols());
    const Index bottom = block.rows() - top;
    block.topRows(top).setZero();
    for (Index j = 0; j < left; ++j) {
      for (Index i = std::max<Index>(column + j - row, 0); i < top; ++i)
        block(i, j) = head_(row + i, column + j);
    }
    if (bottom == 0) return;
    const Index first = row + top - head();
    if (left > 0) block.bottomLeftCorner(bottom, left) = below_.block(first, column, bottom, left);
    tail_.read(first, column + left - head(), block.bottomRightCorner(bottom, block.cols() - left));
  }

  Index slab_width() const override { return tail_.tile_size(); }

 private:
  Index head() const { return head_.rows(); }

  Matrix head_;
  Matrix below_;
  TiledMatrix<float> tail_;
};

}  // namespace

Index head_rows(Index size, Index wanted) {
  return size - std::max<Index>(size - wanted, 0) / 16 * 16;
}

std::shared_ptr<DenseFactor> make_single_factor(Index size) {
  return std::make_shared<SingleFactor>(size, head_rows(size));
}

std::shared_ptr<DenseFactor> make_single_factor(const DenseFactor& exact, Index head) {
  return std::make_shared<SingleFactor>(exact, head);
}

}  // namespace kriga
