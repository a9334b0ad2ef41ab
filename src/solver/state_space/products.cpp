#include "solver/state_space/products.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kriga::state_space {
namespace {

constexpr std::size_t most_products = 64;

/// Stops once there are too many.
std::vector<Product> products_under(const Program& program, Index index) {
  const Node& node = program.nodes[index];
  if (node.kind == Expression::Kind::factor) return {{.factor = node.factor}};
  if (node.kind == Expression::Kind::term) return {{.leaves = {&program.leaves[node.leaf]}}};
  std::vector<Product> all(node.kind == Expression::Kind::sum ? 0 : 1);
  for (const Index child : node.children) {
    const std::vector<Product> parts = products_under(program, child);
    if (node.kind == Expression::Kind::sum) {
      all.insert(all.end(), parts.begin(), parts.end());
    } else {
      for (const Product& left : std::exchange(all, {})) {
        for (const Product& right : parts) {
          Product& both = all.emplace_back(left);
          both.factor *= right.factor;
          both.leaves.insert(both.leaves.end(), right.leaves.begin(), right.leaves.end());
        }
      }
    }
    if (all.size() > most_products) break;
  }
  return all;
}

bool has_state_space_form(const Family& family) {
  using enum Embedding;
  const Embedding embedding = family.embedding;
  return embedding == none || embedding == observation || embedding == circle ||
         (embedding == centered && family.profile == Profile::identity) ||
         family.profile == Profile::matern12 || family.profile == Profile::matern32 ||
         family.profile == Profile::matern52;
}

std::string obstacle_in(const Product& product) {
  const auto count = [&](Embedding embedding) {
    return std::ranges::count(product.leaves, embedding,
                              [](const Leaf* leaf) { return leaf->family->embedding; });
  };
  if (count(Embedding::space) > 1) return "takes no product of two Matérn terms";
  if (count(Embedding::circle) > 1) return "takes no product of two periodic terms";
  if (count(Embedding::observation) > 0 && count(Embedding::centered) > 0) {
    return "takes no product of a white and a linear term";
  }
  return {};
}

}  // namespace

const Leaf* Product::find(Trait trait) const {
  const auto found =
      std::ranges::find_if(leaves, [&](const Leaf* leaf) { return leaf->family->*trait; });
  return found == leaves.end() ? nullptr : *found;
}

ProductSum multiply_out(const Program& program) {
  ProductSum result;
  for (const Leaf& leaf : program.leaves) {
    if (!has_state_space_form(*leaf.family)) {
      return {fmt::format("takes no {} term", leaf.family->name)};
    }
    for (const Axis& axis : leaf.axes) {
      if (result.column < 0) result.column = axis.column;
      if (axis.column != result.column || axis.longitude >= 0) return {"takes only one input"};
    }
  }
  result.column = std::max<Index>(result.column, 0);
  for (const Index node : program.outer_terms()) {
    for (Product& product : products_under(program, node)) {
      if (std::string obstacle = obstacle_in(product); !obstacle.empty()) return {obstacle};
      product.node = node;
      result.terms.push_back(std::move(product));
    }
    if (result.terms.size() > most_products) {
      return {fmt::format("takes at most {} terms, multiplied out", most_products)};
    }
  }
  return result;
}

}  // namespace kriga::state_space
