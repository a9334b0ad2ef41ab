// A card that is the host's memory and Eigen, with sides so small that a few dozen rows reach every
// branch. What it allocates starts as NaN, and it refuses what a real card would.
#pragma once

#include <Eigen/Cholesky>
#include <atomic>
#include <limits>
#include <vector>

#include "card/card.hpp"
#include "card/sweep.hpp"
#include "kriga/error.hpp"

namespace kriga::card {

class StandIn final : public Card {
 public:
  explicit StandIn(Size side = 24, double bytes = 1e9)
      : properties_{"stand-in", 1e12, side, side / 3, 2 * side}, bytes_(bytes) {}

  const Properties& properties() const override { return properties_; }
  double room() override { return bytes_ - 8 * static_cast<double>(used_); }
  double* allocate(Size count) override {
    if (8 * static_cast<double>(count) > room()) return nullptr;
    used_ += count;
    auto* data = new double[count];
    std::fill_n(data, count, std::numeric_limits<double>::quiet_NaN());
    return data;
  }
  void release(double* data, Size count) noexcept override {
    used_ -= count;
    delete[] data;
  }
  void upload(Block host, Block to) override { copy(host, to); }
  void download(Block from, Block host) override { copy(from, host); }
  void wait() override {}

  void set(double value, Block to) override { view(to).setConstant(value); }
  void copy(Block from, Block to) override { assign(view(from), to); }
  void squared_norms(Block from, Block to) override {
    assign(view(from).colwise().squaredNorm().transpose(), to);
  }

  void gemm(double alpha, Block a, Form of_a, Block b, Form of_b, Block c) override {
    assign(view(c) + alpha * times(formed(view(a), of_a), formed(view(b), of_b)), c);
  }
  void syrk(double alpha, Block a, Form form, Block c) override {
    const Dense factor = formed(view(a), form);
    assign_triangle(view(c) + alpha * times(factor, factor.transpose()), c);
  }
  void symm(Block a, Block b, Block c) override {
    assign(view(c) + times(view(a).selfadjointView<Eigen::Lower>(), view(b)), c);
  }
  void trsm(From side, Block lower, Form form, Block b) override {
    // b op(L)⁻¹ is the transpose of op(L)⁻ᵀ bᵀ.
    const Form turn = side == From::left ? Form::plain : Form::transposed;
    const Dense factor = triangle(lower);
    Dense x = formed(view(b), turn);
    require(x.rows() == factor.rows());
    form == turn ? factor.triangularView<Eigen::Lower>().solveInPlace(x)
                 : factor.transpose().triangularView<Eigen::Upper>().solveInPlace(x);
    assign(formed(x, turn), b);
  }
  void trmm(From side, double alpha, Block lower, Form form, Block b) override {
    const Dense factor = alpha * formed(triangle(lower), form);
    assign(side == From::left ? times(factor, view(b)) : times(view(b), factor), b);
  }
  bool potrf(Block a) override {
    const Eigen::LLT<Dense> factor(triangle(a));
    assign_triangle(factor.matrixL(), a);
    return factor.info() == Eigen::Success;
  }

  void run(const Sweep& sweep) override {
    constexpr Size chunk = 3 * strip;
    std::vector<double> slots(sweep.slots(), std::numeric_limits<double>::quiet_NaN());
    for (Size row = 0; row < sweep.a.rows; ++row) {
      for (Size first = 0; first < sweep.b.rows; first += chunk) {
        RowMachine machine(sweep, row, slots.data(), 1);
        machine.run(first, std::min(first + chunk, sweep.b.rows));
        for (int p = 0; p < sweep.sums.columns; ++p) sweep.sums(row, p) += machine.sum(p);
      }
    }
  }

 private:
  using Dense = Eigen::MatrixXd;
  using Mapped = Eigen::Map<Dense, 0, Eigen::OuterStride<>>;

  static void require(bool holds) {
    if (!holds) throw FitError("the stand-in was given a block of the wrong shape");
  }
  static Mapped view(Block block) {
    require(!block.empty() && block.stride >= block.rows);
    return {block.data, block.rows, block.columns, Eigen::OuterStride<>(block.stride)};
  }
  static Dense triangle(Block block) { return view(block).triangularView<Eigen::Lower>(); }
  static Dense formed(const Dense& a, Form form) {
    return form == Form::plain ? a : Dense(a.transpose());
  }
  static Dense times(const Dense& a, const Dense& b) {
    require(a.cols() == b.rows());
    return a * b;
  }
  static void assign(const Dense& values, Block to) {
    require(values.rows() == to.rows && values.cols() == to.columns);
    view(to) = values;
  }
  static void assign_triangle(const Dense& values, Block to) {
    require(values.rows() == to.rows && values.cols() == to.columns);
    view(to).triangularView<Eigen::Lower>() = values;
  }

  Properties properties_;
  double bytes_;
  std::atomic<Size> used_ = 0;
};

}  // namespace kriga::card
