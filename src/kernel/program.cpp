#include "kernel/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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
  Matrix expanded(x.rows(), chains.back().output.first + chains.back().output.width);
  expanded.leftCols(x.cols()) = x;
  if (x.rows() == 0) return expanded;
  for (const auto& [maps, source, output] : chains) {
    const Matrix mapped = call_checked(
        *maps.back(), expanded.middleCols(source.first, source.width), "the kernel's function");
    if (mapped.cols() != output.width) {
      throw DataError(fmt::format("the kernel's function returned {} columns, and earlier {}",
                                  mapped.cols(), output.width));
    }
    expanded.middleCols(output.first, output.width) = mapped;
  }
  return expanded;
}

Matrix Leaf::warped(Matrix x) const {
  for (const Axis& axis : axes) {
    if (axis.warp) x.col(axis.column) = axis.warp.apply(x.col(axis.column), axis.name);
  }
  return x;
}

Vector Program::given_values() const {
  Vector theta(parameter_count());
  for (Index p = 0; p < theta.size(); ++p) {
    theta[p] = parameters[p].given.value_or(parameters[p].keyword->usual_value());
  }
  return theta;
}

Vector Program::stated_values(Vector theta) const {
  for (Index p = 0; p < parameter_count(); ++p)
    theta[p] = parameters[p].keyword->to_value(theta[p]);
  return theta;
}

ExpressionPointer Program::with_values(const Vector& theta) const {
  Index leaf = 0;
  Index p = 0;
  return rewrite_terms(*expression, [&](Term term) {
    for (; p < parameter_count() && parameters[p].leaf == leaf; ++p) {
      const Parameter& parameter = parameters[p];
      Setting& setting = term.settings[std::string(parameter.keyword->name)];
      if (parameter.entry >= 0) {
        setting.numbers[parameter.entry].value = parameter.keyword->to_value(theta[p]);
        continue;
      }
      setting.list =
          p > 0 && parameters[p - 1].leaf == leaf && parameters[p - 1].keyword == parameter.keyword;
      if (!setting.list) setting.numbers.clear();
      setting.numbers.push_back(
          {parameter.keyword->to_value(theta[p]), parameter.fixed, parameter.unit == "days"});
    }
    ++leaf;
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
    const auto varies = [&](Index leaf) {
      return leaves[leaf].family->takes_columns() && !leaves[leaf].family->is_white;
    };
    if (std::ranges::any_of(leaves_under(node), varies)) {
      result.push_back({describe(describe, node), node});
    }
  }
  return result;
}

Index Program::mixed_column() const {
  Index column = -1;
  for (const Index node : outer_terms()) {
    const std::vector<Index> under = leaves_under(node);
    const auto mixer =
        std::ranges::find_if(under, [&](Index l) { return leaves[l].family->mixes_labels; });
    if (mixer == under.end()) {
      if (std::ranges::none_of(under, [&](Index l) { return leaves[l].family->is_white; }))
        return -1;
      continue;
    }
    const Index own = leaves[*mixer].axes.front().column;
    if ((column >= 0 && own != column) || own >= std::ssize(columns)) return -1;
    column = own;
  }
  return column;
}

bool Program::has(Trait trait) const {
  return std::ranges::any_of(leaves, [&](const Leaf& leaf) { return leaf.family->*trait; });
}

}  // namespace kriga
