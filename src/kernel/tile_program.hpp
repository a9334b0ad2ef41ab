// A program at one θ, run on tiles that fit in the first-level cache.
//
// A forward pass leaves each node's values in a buffer. A reverse pass hands each term the product
// of the factors around it, and the term turns that into ∂K/∂ log θ for each of its parameters, one
// small tile at a time. No derivative matrix is ever stored.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernel/points.hpp"

namespace kriga {

/// The most entries in a tile, padding included.
constexpr Index tile_capacity = 512;

/// Which entries of θ to differentiate by.
using Wanted = std::vector<bool>;

class TileProgram {
 public:
  /// Entries of `theta` past the program's parameters are ignored.
  TileProgram(std::shared_ptr<const Program> program, Vector theta);

  const Program& program() const { return *program_; }
  const Vector& theta() const { return theta_; }
  /// 1/length for each coordinate.
  const Vector& scales() const { return scales_; }
  const ProfileSettings& profile(Index leaf) const { return profiles_[leaf]; }
  Points embed(const ConstView& x, Role role) const { return {*program_, theta_, x, role}; }

  /// The values on one tile, of the whole kernel or of one node, in a buffer of this thread's that
  /// the next call reuses.
  const double* evaluate(const Pairs& pairs, Index node = -1) const;

  /// Receives `factor` · `tile` as a part of seed ∘ ∂K/∂ log θ[parameter]. Parts add up.
  using DerivativeSink = std::function<void(Index parameter, double factor, const double* tile)>;
  /// Returns the values as `evaluate` does. A null seed is 1.
  const double* differentiate(const Pairs& pairs, const Wanted& wanted, const double* seed,
                              const DerivativeSink& sink) const;

  /// Receives each term with ∂K/∂(that term's value), null for 1, and its −2 ∂value/∂s.
  using TermSink = std::function<void(Index leaf, const double* weight, const double* slope)>;
  void visit_terms(const Pairs& pairs, const TermSink& sink) const;

 private:
  std::shared_ptr<const Program> program_;
  Vector theta_;
  Vector scales_;
  std::vector<ProfileSettings> profiles_;
};

}  // namespace kriga
