#include "solver/state_space/products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kriga::state_space {
namespace {

constexpr double most_products = 64;
constexpr std::size_t most_labels = 64;

std::string obstacle_in(const Product& product) {
  if (product.count(&Family::compares_labels) > 0 &&
      (product.leaves.size() > 1 || product.leaves.front()->axes.size() > 1)) {
    return "takes a category term only as a shift: added, and on one column";
  }
  const Index walks = product.count(&Family::is_anchored);
  if (product.count(&Family::is_local) + walks > 1) {
    return "takes no product of two Matérn, sho, rbf, wiener or trend terms";
  }
  const auto is_rbf = [](const Leaf* leaf) {
    return leaf->family->is_local && leaf->family->profile.is_exponential;
  };
  if (product.count(&Family::is_periodic) > 0 && std::ranges::any_of(product.leaves, is_rbf))
    return "takes no product of an rbf and a periodic or cosine term";
  if (walks > 0 && product.count(&Family::is_step) > 0)
    return "takes no product of a step and a wiener or trend term";
  if (product.count(&Family::is_periodic) > 1)
    return "takes no product of two periodic or cosine terms";
  if (product.count(&Family::is_white) > 0 && product.count(&Family::is_trend) + walks > 0) {
    return "takes no product of a white term and a linear, wiener or trend term";
  }
  return {};
}

}  // namespace

Product Product::operator*(const Product& other) const {
  Product both{.factor = factor * other.factor, .leaves = leaves};
  both.leaves.insert(both.leaves.end(), other.leaves.begin(), other.leaves.end());
  return both;
}

Index Product::count(Trait trait) const {
  return std::ranges::count_if(leaves, [&](const Leaf* leaf) { return leaf->family->*trait; });
}

ProductSum multiply_out(const Process& process) {
  const Program& program = *process.program;
  ProductSum result;
  bool first = true;
  for (const Leaf& leaf : program.leaves) {
    if (leaf.family->state_space == nullptr) {
      return {fmt::format("takes no {} term", leaf.family->name)};
    }
    if (leaf.family->compares_labels) continue;
    for (const Axis& axis : leaf.axes) {
      if (std::exchange(first, false)) result.time = axis;
      if (axis.column != result.time.column || axis.warp != result.time.warp || axis.longitude >= 0)
        return {"takes only one input"};
    }
  }
  if (first && program.has(&Family::compares_labels)) {
    return {"takes a category term only beside one in time"};
  }
  const auto one = [](auto) { return 1.0; };
  if (program.fold<double>(program.root(), one, one) > most_products) {
    return {fmt::format("takes at most {} terms, multiplied out", most_products)};
  }
  using Sum = SumOf<Product>;
  const auto of_leaf = [&](Index leaf) { return Sum{{{.leaves = {&program.leaves[leaf]}}}}; };
  const auto of_factor = [](double factor) { return Sum{{{.factor = factor}}}; };
  for (const Index node : program.outer_terms()) {
    for (const Product& product : program.fold<Sum>(node, of_leaf, of_factor).parts) {
      if (std::string obstacle = obstacle_in(product); !obstacle.empty()) return {obstacle};
      result.terms.emplace_back(product).node = node;
    }
  }
  for (Product& product : result.terms) {
    if (product.count(&Family::compares_labels) == 0) continue;
    product.label_column = product.leaves.front()->axes.front().column;
    std::set<double> labels;
    for (const double label : process.rows->x.col(product.label_column)) {
      labels.insert(label);
      if (labels.size() > most_labels)
        return {fmt::format("takes at most {} labels a column", most_labels)};
    }
    product.labels.assign(labels.begin(), labels.end());
  }
  return result;
}

}  // namespace kriga::state_space
