// The two passes of a tile program, as steps on numbered buffers. One machine runs the steps on a
// processor's tiles as they come, and another lists them for a GPU.
#pragma once

#include "kernel/tile_program.hpp"

namespace kriga {

using Buffer = int;
/// As a weight it is 1, and as an output it is not wanted.
constexpr Buffer no_buffer = -1;

template <typename Machine>
class TilePass {
 public:
  TilePass(const Program& program, Machine& machine) : program_(program), machine_(machine) {}

  static Buffer buffers(const Program& program) { return value(std::ssize(program.nodes)); }
  static Buffer slope(Index node) { return value(node) + 1; }

  Buffer forward(Index index, bool with_slopes) {
    const Node& node = program_.nodes[index];
    const Buffer out = value(index);
    if (node.kind == Expression::Kind::factor) {
      machine_.fill(node.factor, out);
    } else if (node.kind == Expression::Kind::term) {
      const Leaf& leaf = program_.leaves[node.leaf];
      machine_.measure(leaf, 0, leaf.count, no_buffer, out);
      machine_.profile(node.leaf, out, with_slopes ? slope(index) : no_buffer,
                       with_slopes && leaf.shape >= 0 ? shape_slope(index) : no_buffer);
      if (leaf.family->is_anchored) machine_.anchor(node.leaf, false, no_buffer, out);
    } else {
      Buffer so_far = forward(node.children.front(), with_slopes);
      for (std::size_t k = 1; k < node.children.size(); ++k, so_far = out) {
        const Buffer part = forward(node.children[k], with_slopes);
        node.kind == Expression::Kind::sum ? machine_.add(so_far, part, out)
                                           : machine_.multiply(so_far, part, out);
      }
    }
    return out;
  }

  /// A sum hands its weight to each term; a product hands on its weight times the other factors.
  void reverse(Index index, Buffer weight, const auto& at_term) {
    const Node& node = program_.nodes[index];
    if (node.kind == Expression::Kind::term) return at_term(index, weight);
    for (const Index child : node.children) {
      if (program_.nodes[child].kind == Expression::Kind::factor) continue;
      Buffer handed = weight;
      if (node.kind == Expression::Kind::product) {
        for (const Index other : node.children) {
          if (other != child) handed = weighted(handed, value(other), handed_weight(index));
        }
      }
      reverse(child, handed, at_term);
    }
  }

  /// Both passes. sink(parameter, factor, buffer) receives the parts of seed ∘ ∂K/∂ log θ.
  Buffer differentiate(const Wanted& wanted, Buffer seed, const auto& sink) {
    const Buffer values = forward(program_.root(), true);
    reverse(program_.root(), seed,
            [&](Index node, Buffer weight) { differentiate_term(node, weight, wanted, sink); });
    return values;
  }

 private:
  static constexpr Buffer derivative = 0;
  static constexpr Buffer scratch = 1;
  static Buffer value(Index node) { return static_cast<Buffer>(3 * node + 2); }
  static Buffer handed_weight(Index product) { return slope(product); }
  static Buffer shape_slope(Index node) { return value(node) + 2; }

  Buffer weighted(Buffer weight, Buffer tile, Buffer out) {
    if (weight == no_buffer) return tile;
    machine_.multiply(weight, tile, out);
    return out;
  }

  void differentiate_term(Index index, Buffer weight, const Wanted& wanted, const auto& sink) {
    const Index term = program_.nodes[index].leaf;
    const Leaf& leaf = program_.leaves[term];
    if (wanted[leaf.sd]) sink(leaf.sd, 2, weighted(weight, value(index), derivative));
    if (leaf.shape >= 0 && wanted[leaf.shape]) {
      sink(leaf.shape, 1, weighted(weight, shape_slope(index), derivative));
    }
    Buffer known = no_buffer;
    const auto weighted_slope = [&] {
      return known != no_buffer ? known : known = weighted(weight, slope(index), scratch);
    };
    for (const Axis& axis : leaf.axes) {  // ∂s/∂ log length is −2 times this axis's part of s.
      if (axis.length < 0 || !wanted[axis.length]) continue;
      machine_.measure(leaf, axis.first, axis.count, weighted_slope(), derivative);
      if (leaf.family->is_anchored) machine_.anchor(term, true, weight, derivative);
      sink(axis.length, 1, derivative);
    }
    for (const Tangent& tangent : leaf.tangents) {
      if (!wanted[tangent.parameter]) continue;
      machine_.drift(leaf, tangent, weighted_slope(), derivative);
      sink(tangent.parameter, -1, derivative);
    }
  }

  const Program& program_;
  Machine& machine_;
};

}  // namespace kriga
