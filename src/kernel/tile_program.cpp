#include "kernel/tile_program.hpp"

#include <algorithm>
#include <array>

namespace kriga {

/// The two passes over one tile.
class TileProgram::Pass {
 public:
  Pass(const TileProgram& tiles, const Pairs& pairs)
      : tiles_(tiles), program_(tiles.program()), pairs_(pairs), operations_(tile_operations()) {
    thread_local Vector storage;
    const Index needed = (3 * std::ssize(program_.nodes) + 2) * buffer_stride;
    if (storage.size() < needed) storage.setZero(needed);
    storage_ = storage.data();
  }

  const double* forward(Index index, bool with_slopes) {
    const Node& node = program_.nodes[index];
    double* out = value(index);
    if (node.kind == Expression::Kind::factor) {
      std::fill_n(out, pairs_.size(), node.factor);
    } else if (node.kind == Expression::Kind::term) {
      const Leaf& leaf = program_.leaves[node.leaf];
      measure(leaf, 0, leaf.count, nullptr, out);
      leaf.family->profile.evaluate(
          tiles_.profile(node.leaf),
          {pairs_.size(), out, with_slopes ? slope(index) : nullptr,
           with_slopes && leaf.shape >= 0 ? shape_slope(index) : nullptr});
      if (leaf.family->is_anchored) anchor(node.leaf, false, nullptr, out);
    } else {
      const auto join = node.kind == Expression::Kind::sum ? operations_.add : operations_.multiply;
      const double* so_far = forward(node.children.front(), with_slopes);
      for (std::size_t k = 1; k < node.children.size(); ++k, so_far = out) {
        join(pairs_.size(), so_far, forward(node.children[k], with_slopes), out);
      }
    }
    return out;
  }

  /// A sum hands its weight to each term; a product hands on its weight times the other factors.
  void reverse(Index index, const double* weight, const auto& at_term) {
    const Node& node = program_.nodes[index];
    if (node.kind == Expression::Kind::term) return at_term(index, weight);
    for (const Index child : node.children) {
      if (program_.nodes[child].kind == Expression::Kind::factor) continue;
      const double* handed = weight;
      if (node.kind == Expression::Kind::product) {
        for (const Index other : node.children) {
          if (other != child) handed = weighted(handed, value(other), handed_weight(index));
        }
      }
      reverse(child, handed, at_term);
    }
  }

  void differentiate_term(Index index, const double* weight, const Wanted& wanted,
                          const DerivativeSink& sink) {
    const Leaf& leaf = program_.leaves[program_.nodes[index].leaf];
    double* const derivative = scratch(0);
    if (wanted[leaf.sd]) sink(leaf.sd, 2, weighted(weight, value(index), derivative));
    if (leaf.shape >= 0 && wanted[leaf.shape]) {
      sink(leaf.shape, 1, weighted(weight, shape_slope(index), derivative));
    }
    const double* known = nullptr;
    const auto weighted_slope = [&] {
      return known != nullptr ? known : known = weighted(weight, slope(index), scratch(1));
    };
    for (const Axis& axis : leaf.axes) {  // ∂s/∂ log length is −2 times this axis's part of s.
      if (axis.length < 0 || !wanted[axis.length]) continue;
      measure(leaf, axis.first, axis.count, weighted_slope(), derivative);
      if (leaf.family->is_anchored) anchor(program_.nodes[index].leaf, true, weight, derivative);
      sink(axis.length, 1, derivative);
    }
    for (const auto& [parameter, first, count, stored] : leaf.tangents) {
      if (!wanted[parameter]) continue;
      operations_.drift(pairs_.from(leaf.first + first), leaf.family->profile.metric, count,
                        stored - first, &tiles_.scales()[leaf.first + first], weighted_slope(),
                        derivative);
      sink(parameter, -1, derivative);
    }
  }

  double* slope(Index node) { return buffer(3 * node + 3); }

 private:
  /// Not a multiple of the page size, so that buffers do not contend for the same cache sets.
  static constexpr Index buffer_stride = tile_capacity + 24;

  double* buffer(Index position) { return storage_ + position * buffer_stride; }
  double* scratch(Index which) { return buffer(which); }
  double* value(Index node) { return buffer(3 * node + 2); }
  double* handed_weight(Index product) { return slope(product); }
  double* shape_slope(Index node) { return buffer(3 * node + 4); }

  const double* weighted(const double* weight, const double* tile, double* out) const {
    if (weight == nullptr) return tile;
    operations_.multiply(pairs_.size(), weight, tile, out);
    return out;
  }

  void measure(const Leaf& leaf, Index first, Index count, const double* weight, double* out) {
    operations_.measure(pairs_.from(leaf.first + first), leaf.family->profile.metric, count,
                        tiles_.scales().data() + leaf.first + first, weight, out);
  }

  using Ends = std::array<double, tile_capacity>;

  /// A term's profile between each of `count` points and 0, or its derivative by log length.
  void measure_ends(Index term, const double* u, Index count, bool by_length, Ends& out) const {
    const Leaf& leaf = program_.leaves[term];
    const auto squared = [scale = tiles_.scales()[leaf.first], u](Index i) {
      return (u[i] * scale) * (u[i] * scale);
    };
    Ends slopes;
    for (Index i = 0; i < padded(count); ++i) out[i] = i < count ? squared(i) : 0;
    leaf.family->profile.evaluate(tiles_.profile(term), {padded(count), out.data(), slopes.data()});
    for (Index i = 0; by_length && i < count; ++i) out[i] = slopes[i] * squared(i);
  }

  /// Takes those of both points of each pair, times its weight, from `out`.
  void anchor(Index term, bool by_length, const double* weight, double* out) const {
    const Pairs pairs = pairs_.from(program_.leaves[term].first);
    Ends of_a;
    Ends of_b;
    measure_ends(term, pairs.a, pairs.rows, by_length, of_a);
    measure_ends(term, pairs.b, pairs.paired ? pairs.rows : pairs.columns, by_length, of_b);
    using Tile = Eigen::Map<Eigen::ArrayXd>;
    Ends both;
    for (Index j = 0, at = 0; j < pairs.columns; ++j, at += pairs.rows) {
      Tile ends(both.data(), pairs.rows);
      ends = Tile(of_a.data(), pairs.rows);
      pairs.paired ? ends += Tile(of_b.data(), pairs.rows) : ends += of_b[j];
      if (weight != nullptr)
        operations_.multiply(pairs.rows, weight + at, both.data(), both.data());
      Tile(out + at, pairs.rows) -= ends;
    }
  }

  const TileProgram& tiles_;
  const Program& program_;
  const Pairs& pairs_;
  const TileOperations& operations_;
  double* storage_;
};

TileProgram::TileProgram(std::shared_ptr<const Program> program, Vector theta)
    : program_(std::move(program)),
      theta_(std::move(theta)),
      scales_(Vector::Ones(program_->coordinates)) {
  for (const Leaf& leaf : program_->leaves) {
    for (const Axis& axis : leaf.axes) {
      if (axis.length < 0) continue;
      scales_.segment(leaf.first + axis.first, axis.count).setConstant(1 / theta_[axis.length]);
    }
    profiles_.push_back({.variance = theta_[leaf.sd] * theta_[leaf.sd],
                         .shape = leaf.shape >= 0 ? theta_[leaf.shape] : 0,
                         .degree = leaf.degree});
  }
}

const double* TileProgram::evaluate(const Pairs& pairs, Index node) const {
  return Pass(*this, pairs).forward(node < 0 ? program_->root() : node, false);
}

const double* TileProgram::differentiate(const Pairs& pairs, const Wanted& wanted,
                                         const double* seed, const DerivativeSink& sink) const {
  Pass pass(*this, pairs);
  const double* values = pass.forward(program_->root(), true);
  pass.reverse(program_->root(), seed, [&](Index node, const double* weight) {
    pass.differentiate_term(node, weight, wanted, sink);
  });
  return values;
}

void TileProgram::visit_terms(const Pairs& pairs, const TermSink& sink) const {
  Pass pass(*this, pairs);
  pass.forward(program_->root(), true);
  pass.reverse(program_->root(), nullptr, [&](Index node, const double* weight) {
    sink(program_->nodes[node].leaf, weight, pass.slope(node));
  });
}

}  // namespace kriga
