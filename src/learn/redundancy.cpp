#include "learn/redundancy.hpp"

#include <algorithm>

#include "inference/parameters.hpp"

namespace kriga {
namespace {

/// Each returns a parameter whose holding would take away the node's freedom of overall size, or −1
/// where it has none.
Index free_size_of_term(const Leaf& leaf, std::vector<bool>& learned) {
  const auto is_free = [&](const Axis& axis) -> bool { return learned[axis.length]; };
  const bool by_lengths = (leaf.family->is_trend || leaf.family->is_scale_free) &&
                          std::ranges::all_of(leaf.axes, is_free);
  if (!learned[leaf.sd]) return by_lengths && leaf.family->is_line ? leaf.axes.front().length : -1;
  if (!by_lengths) return leaf.sd;
  const Index first_length = leaf.axes.front().length;
  if (leaf.shape >= 0) {
    learned[leaf.shape] = false;
  } else if (first_length == leaf.axes.back().length) {
    learned[first_length] = false;
  } else {
    learned[leaf.sd] = false;
    return first_length;
  }
  return leaf.sd;
}

Index free_size(const Program& program, Index index, Freedom& freedom) {
  const Node& node = program.nodes[index];
  if (node.leaf >= 0) return free_size_of_term(program.leaves[node.leaf], freedom.learned);
  Index handle = -1;
  bool all_free = true;
  for (const Index child : node.children) {
    const Index own = free_size(program, child, freedom);
    all_free = all_free && own >= 0;
    if (own >= 0 && handle >= 0 && node.kind == Expression::Kind::product) {
      freedom.learned[own] = false;
    } else if (own >= 0 && handle < 0) {
      handle = own;
      freedom.carrier[index] = child;
    }
  }
  return node.kind == Expression::Kind::sum && !all_free ? -1 : handle;
}

}  // namespace

Freedom find_freedom(const Program& program, bool learn_noise, bool mean_has_constant) {
  const Index noise = noise_position(program);
  const std::size_t count = noise + 1;
  Freedom freedom{.learned = std::vector<bool>(count, learn_noise),
                  .vanishes = std::vector<bool>(count),
                  .carrier = std::vector<Index>(program.nodes.size(), -1)};
  for (Index p = 0; p < program.parameter_count(); ++p)
    freedom.learned[p] = !program.parameters[p].fixed;
  free_size(program, program.root(), freedom);

  const auto switch_off = [&](Index p) {
    freedom.vanishes[p] = freedom.learned[p];
    freedom.learned[p] = false;
  };
  for (const Index summand : program.outer_terms()) {
    const std::vector<Index> leaves = program.leaves_under(summand);
    if (leaves.size() != 1) continue;
    const Leaf& leaf = program.leaves[leaves.front()];
    if (leaf.family->is_constant && mean_has_constant) switch_off(leaf.sd);
    if (leaf.family->is_white && freedom.learned[leaf.sd]) {
      switch_off(noise);
    }
  }
  return freedom;
}

}  // namespace kriga
