#pragma once

#include "card/array.hpp"
#include "card/sweep.hpp"
#include "kernel/tile_program.hpp"

namespace kriga::card {

/// Points as a sweep takes them, with the rows to spare that they have on the host.
class PointArray : public Block {
 public:
  PointArray() = default;
  PointArray(Card& card, PointRange range);

 private:
  Array padded_;
};

/// A tile program at one θ, on a card. It runs on blocks of K(a, b), or with `lower` on their
/// triangles.
class Kernel {
 public:
  /// The steps of one job.
  struct Routine {
    Array steps;
    int count = 0;
  };

  Kernel(Card& card, const TileProgram& tiles);

  /// For the values of the whole kernel, or of one node.
  Routine values(Index node = -1) const;
  void fill(const Routine& routine, Block a, Block b, bool lower, Block out) const;

  Routine derivatives(const Wanted& wanted) const;
  /// sums(i, p) += Σ_j W_ij ∂K_ij/∂ log θ_p
  void add_derivatives(const Routine& routine, Block a, Block b, bool lower,
                       const Weighting& weights, Block sums) const;

 private:
  Sweep sweep(const Routine& routine, Block a, Block b, bool lower) const;

  Card& card_;
  const Program& program_;
  std::vector<Array> tables_;
  Array terms_;
  Array scales_;
};

}  // namespace kriga::card
