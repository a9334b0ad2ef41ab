#include "solver/dense/card_factor.hpp"

#include <optional>
#include <utility>

#include "card/kernel.hpp"
#include "card/triangle.hpp"
#include "numeric/threads.hpp"
#include "numeric/tiled_matrix.hpp"
#include "solver/dense/factorization.hpp"

namespace kriga::card {
namespace {

class CardSlab final : public Slab {
 public:
  CardSlab(Card& card, const Triangle& lower, Array values)
      : card_(card), lower_(lower), values_(std::move(values)) {}

  void solve(Index first) override {
    if (!values_.empty()) lower_.solve(values_, first);
  }
  void subtract(const ConstView& a, const ConstView& b) override {
    if (b.size() > 0)
      card_.gemm(-1, Array(card_, a), Form::plain, Array(card_, b), Form::plain, values_);
  }
  Matrix against(const ConstView& a) const override {
    const Array result = Array::zeros(card_, a.cols(), values_.columns);
    if (!result.empty())
      card_.gemm(1, Array(card_, a), Form::transposed, values_, Form::plain, result);
    return download(card_, result);
  }
  Vector squared_norms() const override {
    const Array result(card_, values_.columns, 1);
    if (!result.empty()) card_.squared_norms(values_, result);
    return download(card_, result);
  }
  Matrix gram(Index first, Index count) const override {
    const Array result = Array::zeros(card_, count, count);
    if (count > 0) card_.syrk(1, values_.some_columns(first, count), Form::transposed, result);
    return download(card_, result);
  }

 private:
  Card& card_;
  const Triangle& lower_;
  Array values_;
};

class CardFactor final : public DenseFactor {
 public:
  CardFactor(Card& card, Index size)
      : card_(card),
        storage_(card, Triangle::entries(card, size), 1),
        triangle_(card, storage_.data, size) {}

  Index size() const override { return triangle_.size(); }
  std::string device() const override { return card_.properties().name; }

  bool factorize(const Factorization& at) override {
    kernel_.emplace(card_, at.kernel);
    points_ = PointArray(card_, at.points);
    const Kernel::Routine values = kernel_->values();
    for_blocks_in(0, 0, at.rows(), at.rows(), [&](Index row, Index column, Block block) {
      kernel_->fill(values, points_.some_rows(row, block.rows),
                    points_.some_rows(column, block.columns), row == column, block);
    });
    send_slope_rows(at);

    Vector variances = fetch_diagonal();
    for (Index i = 0; i < size(); ++i) variances[i] = at.with_noise(i, variances[i]);
    const Array sent(card_, variances);
    for_squares([&](Index first, Block square) {
      card_.copy(sent.some_rows(first, square.rows).as_row(), square.diagonal());
    });
    if (!triangle_.factorize()) return false;
    diagonal_ = fetch_diagonal();
    return pivots_are_sound(diagonal_, variances);
  }

  void invert() override {
    triangle_.invert();
    diagonal_ = fetch_diagonal();
  }

  void multiply_add(const ConstView& b, View c) const override {
    there_and_back(c, [&](Block sums) { triangle_.multiply_add(Array(card_, b), sums); });
  }
  void solve(View b) const override {
    there_and_back(b, [&](Block sent) { triangle_.solve(sent); });
  }
  void solve_transposed(View b) const override {
    there_and_back(b, [&](Block sent) { triangle_.solve_transposed(sent); });
  }

  Vector diagonal() const override { return diagonal_; }

  void read(Index row, Index column, View out) const override {
    for_blocks_in(row, column, out.rows(), out.cols(), [&](Index i, Index j, Block block) {
      download(card_, block, out.block(i - row, j - column, block.rows, block.columns));
    });
    for (Index j = 0; j < out.cols(); ++j)
      out.col(j).head(std::clamp<Index>(column + j - row, 0, out.rows())).setZero();
  }

  Index slab_width() const override { return card_.properties().slab_width; }

  void for_each(Index count, const std::function<void(Index)>& body) const override {
    for (Index k = 0; k < count; ++k) {
      check_interrupt();
      body(k);
    }
  }

  std::unique_ptr<Slab> slab(Matrix values) const override { return hold({card_, values}); }

  std::unique_ptr<Slab> units(const std::vector<Index>& rows) const override {
    const Array values = Array::zeros(card_, size(), std::ssize(rows));
    for (Index k = 0, run = 1; k < values.columns; k += std::exchange(run, 1)) {
      while (k + run < values.columns && rows[k + run] == rows[k] + run) ++run;
      card_.set(1, values.part(rows[k], k, run, run).diagonal());
    }
    return hold(values);
  }

  std::unique_ptr<Slab> cross(const Factorization& at, Probes with, Index node) const override {
    if (with.tangents != nullptr || at.slopes.size() > 0) {
      Matrix values(size(), with.count);
      parallel_blocks(with.count, host_columns, [&](Index first, Index count) {
        at.fill_cross(with.part(first, count), values.middleCols(first, count), node);
      });
      return slab(std::move(values));
    }
    const Array values(card_, size(), with.count);
    kernel_->fill(kernel_->values(node), points_, PointArray(card_, with), false, values);
    return hold(values);
  }

  CovarianceDerivatives differentiate(const Factorization& at, const Wanted& wanted,
                                      const DerivativeWeights& weights,
                                      const Vector& v) const override {
    const Kernel::Routine routine = kernel_->derivatives(wanted);
    const Array sums = Array::zeros(card_, weights ? at.rows() : 0, std::ssize(wanted));
    const Array alpha(card_, weights.alpha != nullptr ? *weights.alpha : Matrix());
    // Each entry counts for its mirror image too, and so the diagonal by half.
    for_blocks_in(0, 0, sums.rows, sums.rows, [&](Index row, Index column, Block block) {
      Weighting twice{.on_diagonal = row == column ? (1 + at.jitter) / 2 : 1};
      Array given;
      if (weights.whole != nullptr) {
        twice.matrix =
            given = {card_, weights.whole->block(row, column, block.rows, block.columns)};
        twice.factor = 2;
      } else {
        twice = {block, 2 * weights.share(), alpha.some_rows(row, block.rows),
                 alpha.some_rows(column, block.columns), twice.on_diagonal};
      }
      kernel_->add_derivatives(routine, points_.some_rows(row, block.rows),
                               points_.some_rows(column, block.columns), row == column, twice,
                               sums.some_rows(row, block.rows));
    });
    return {download(card_, sums).colwise().sum(),
            applied(routine, wanted, points_.some_rows(0, v.size()), v, 1 + at.jitter)};
  }

  Matrix differentiate_cross(const Factorization& /*at*/, const Wanted& wanted,
                             const Points& points, const Vector& v) const override {
    return applied(kernel_->derivatives(wanted), wanted, PointArray(card_, points), v, 1);
  }

 private:
  /// What one thread of the host computes at a time.
  static constexpr Index host_columns = 256;

  std::unique_ptr<Slab> hold(Array values) const {
    return std::make_unique<CardSlab>(card_, triangle_, std::move(values));
  }

  void there_and_back(View values, const std::function<void(Block)>& change) const {
    if (values.size() == 0) return;
    const Array sent(card_, values);
    change(sent);
    download(card_, sent, values);
  }

  /// visit(row, column, block) for each part of a rectangle that is stored.
  void for_blocks_in(Index row, Index column, Index rows, Index columns,
                     const std::function<void(Index, Index, Block)>& visit) const {
    triangle_.for_each_block([&](Index i, Index j, Block block) {
      const Index top = std::max(row, i);
      const Index left = std::max(column, j);
      const Index height = std::min(row + rows, i + block.rows) - top;
      const Index width = std::min(column + columns, j + block.columns) - left;
      if (height > 0 && width > 0) visit(top, left, block.part(top - i, left - j, height, width));
    });
  }

  void for_squares(const std::function<void(Index, Block)>& visit) const {
    triangle_.for_each_block([&](Index row, Index column, Block block) {
      if (row == column) visit(row, block);
    });
  }

  Vector fetch_diagonal() const {
    const Array entries(card_, size(), 1);
    for_squares([&](Index first, Block square) {
      card_.copy(square.diagonal(), entries.some_rows(first, square.rows).as_row());
    });
    return download(card_, entries);
  }

  void send_slope_rows(const Factorization& at) const {
    parallel_blocks(at.slopes.size(), host_columns, [&](Index first, Index count) {
      const Index top = at.rows() + first;
      Matrix rows = Matrix::Zero(count, top + count);
      at.fill_prior(top, 0, rows);
      for_blocks_in(top, 0, count, top + count, [&](Index row, Index column, Block block) {
        upload(card_, rows.block(row - top, column, block.rows, block.columns), block);
      });
    });
  }

  Matrix applied(const Kernel::Routine& routine, const Wanted& wanted, Block points,
                 const Vector& v, double on_diagonal) const {
    const Array sums = Array::zeros(card_, points.rows, std::ssize(wanted));
    const Array ones(card_, Vector::Ones(points.rows));
    const Array vector(card_, v);
    kernel_->add_derivatives(routine, points, points_, false,
                             {.left = ones, .right = vector, .on_diagonal = on_diagonal}, sums);
    return download(card_, sums);
  }

  Card& card_;
  Array storage_;
  Triangle triangle_;
  /// Of the last factorisation.
  std::optional<Kernel> kernel_;
  PointArray points_;
  Vector diagonal_;
};

}  // namespace
}  // namespace kriga::card

namespace kriga {

std::shared_ptr<DenseFactor> make_card_factor(card::Card& card, Index size) {
  return std::make_shared<card::CardFactor>(card, size);
}

}  // namespace kriga
