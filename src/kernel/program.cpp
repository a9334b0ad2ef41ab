#include "kernel/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kriga/error.hpp"

namespace kriga {

Matrix call_checked(const BatchFunction& function, const Matrix& x, std::string_view what) {
  Matrix result = function(x);
  if (result.rows() != x.rows() || result.cols() == 0) {
    throw DataError(fmt::format("{} was given {} points and returned a {} × {} matrix", what,
                                x.rows(), result.rows(), result.cols()));
  }
  if (!result.allFinite()) throw DataError(fmt::format("{} returned NaN or infinity", what));
  return result;
}

Matrix Expansion::apply(const Matrix& x) const {
  if (chains.empty()) return x;
  Matrix expanded(x.rows(), chains.back().first + chains.back().width);
  expanded.leftCols(x.cols()) = x;
  if (x.rows() == 0) return expanded;
  for (const Chain& chain : chains) {
    // A chain of several maps continues an earlier one.
    const auto before = std::ranges::find_if(chains, [&](const Chain& other) {
      return std::equal(other.maps.begin(), other.maps.end(), chain.maps.begin(),
                        chain.maps.end() - 1);
    });
    const Matrix mapped = call_checked(
        *chain.maps.back(),
        before == chains.end() ? x : Matrix(expanded.middleCols(before->first, before->width)),
        "the kernel's function");
    if (mapped.cols() != chain.width) {
      throw DataError(fmt::format("the kernel's function returned {} columns, and earlier {}",
                                  mapped.cols(), chain.width));
    }
    expanded.middleCols(chain.first, chain.width) = mapped;
  }
  return expanded;
}

Vector Program::given_values() const {
  Vector theta(parameter_count());
  for (Index p = 0; p < theta.size(); ++p) {
    const Parameter& parameter = parameters[p];
    const bool correlation = parameter.role == Parameter::Role::shape &&
                             leaves[parameter.leaf].family->profile == Profile::equality;
    theta[p] = parameter.given.value_or(correlation ? 0.5 : 1);
  }
  return theta;
}

ExpressionPointer Program::with_values(const Vector& theta) const {
  Index next = 0;
  return rewrite_terms(*expression, [&](Term term) {
    const Leaf& leaf = leaves[next++];
    const auto number = [&](Index p) {
      return Number{theta[p], parameters[p].fixed, parameters[p].unit == "days"};
    };
    term.settings["sd"] = {.numbers = {number(leaf.sd)}};
    if (leaf.shape >= 0) {
      term.settings[std::string(leaf.family->shape)] = {.numbers = {number(leaf.shape)}};
    }
    for (const auto& [keyword, position] :
         {std::pair("length", &Axis::length), std::pair("period", &Axis::period)}) {
      if (leaf.axes.empty() || leaf.axes.front().*position < 0) continue;
      Setting setting{.list = leaf.axes.front().*position != leaf.axes.back().*position};
      for (const Axis& axis : leaf.axes) setting.numbers.push_back(number(axis.*position));
      if (!setting.list) setting.numbers.resize(1);
      term.settings[keyword] = std::move(setting);
    }
    return term;
  });
}

std::vector<Index> Program::leaves_under(Index node) const {
  if (nodes[node].leaf >= 0) return {nodes[node].leaf};
  std::vector<Index> all;
  for (const Index child : nodes[node].children) {
    const std::vector<Index> part = leaves_under(child);
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

std::vector<Index> Program::outer_terms() const {
  return nodes.back().kind == Expression::Kind::sum ? nodes.back().children : std::vector{root()};
}

std::vector<Summand> Program::summands() const {
  const auto describe = [&](const auto& self, Index node) -> std::string {
    if (nodes[node].leaf >= 0) return leaves[nodes[node].leaf].name;
    std::vector<std::string> parts;
    for (const Index child : nodes[node].children) {
      if (nodes[child].kind != Expression::Kind::factor) parts.push_back(self(self, child));
    }
    return nodes[node].kind == Expression::Kind::sum ? fmt::format("({})", fmt::join(parts, "+"))
                                                     : fmt::format("{}", fmt::join(parts, "*"));
  };
  std::vector<Summand> result;
  for (const Index node : outer_terms()) {
    const auto varies = [&](Index leaf) { return leaves[leaf].family->takes_columns(); };
    if (std::ranges::any_of(leaves_under(node), varies)) {
      result.push_back({describe(describe, node), node});
    }
  }
  return result;
}

bool Program::has(Trait trait) const {
  return std::ranges::any_of(leaves, [&](const Leaf& leaf) { return leaf.family->*trait; });
}

}  // namespace kriga
