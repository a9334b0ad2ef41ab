// All that kriga asks of a GPU. The module in cuda/ implements it, and is loaded at run time. Every
// algorithm is on this side, so that a stand-in for a card can test them on any machine.
#pragma once

#include <string>

#include "card/block.hpp"

namespace kriga::card {

struct Sweep;

struct Properties {
  std::string name;
  double flops = 0;  ///< In double precision, from its count of units and their clock.
  /// The largest sides of a square that is stored whole, of one whose inverse is not taken by
  /// halves, and the most columns to solve together.
  Size stored_side = 0;
  Size inverted_side = 0;
  Size slab_width = 0;
};

enum class Form { plain, transposed };
enum class From { left, right };

/// Operations run in the order of their calls, from any thread, and may return before they are
/// done. No block is empty, and every triangle is a lower one. A failure throws an `Error`.
class Card {
 public:
  virtual ~Card() = default;

  virtual const Properties& properties() const = 0;
  /// Bytes that could be allocated now.
  virtual double room() = 0;
  /// Null if there is no room.
  virtual double* allocate(Size count) = 0;
  virtual void release(double* data, Size count) noexcept = 0;
  /// These two are done with the host's block when they return.
  virtual void upload(Block host, Block to) = 0;
  virtual void download(Block from, Block host) = 0;
  virtual void wait() = 0;

  virtual void set(double value, Block to) = 0;
  virtual void copy(Block from, Block to) = 0;
  /// Of each column, into one column.
  virtual void squared_norms(Block from, Block to) = 0;

  /// c ← c + alpha · op(a) op(b)
  virtual void gemm(double alpha, Block a, Form of_a, Block b, Form of_b, Block c) = 0;
  /// The triangle of c ← c + alpha · op(a) op(a)ᵀ
  virtual void syrk(double alpha, Block a, Form form, Block c) = 0;
  /// c ← c + a b, for the symmetric a that has this triangle.
  virtual void symm(Block a, Block b, Block c) = 0;
  /// b ← op(L)⁻¹ b, or b op(L)⁻¹
  virtual void trsm(From side, Block lower, Form form, Block b) = 0;
  /// b ← alpha · op(L) b, or alpha · b op(L)
  virtual void trmm(From side, double alpha, Block lower, Form form, Block b) = 0;
  /// a ← L with L Lᵀ = a. False if a is not positive definite.
  [[nodiscard]] virtual bool potrf(Block a) = 0;

  /// Runs a `RowMachine` along every row, and adds its sums to the sweep's.
  virtual void run(const Sweep& sweep) = 0;
};

}  // namespace kriga::card

/// The module's one entry. The card is never destroyed. Throws an `Error` that says why there is
/// none, or that the module is of another version.
extern "C" kriga::card::Card* kriga_open_card(const char* version);
