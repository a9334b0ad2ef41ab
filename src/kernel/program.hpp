// A kernel bound to a table's columns: its tree as an array, its parameters as one vector θ, and
// the coordinates that each term needs.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernel/expression.hpp"

namespace kriga {

struct Embedding;

struct Parameter {
  std::string name;
  const Keyword* keyword = nullptr;
  Index leaf = 0;
  std::vector<Index> axes = {};      ///< Of that leaf, for a length or a period.
  std::optional<double> given = {};  ///< As an entry of θ.
  bool fixed = false;
  std::string unit = {};  ///< "days", "km" or empty.
  Index entry = -1;       ///< Among the numbers of an `of_labels` keyword.
};

/// One column of a term, or a latitude and longitude together.
struct Axis {
  std::string name;
  Index column = 0;
  Index longitude = -1;  ///< For a place, whose `column` is the latitude.
  Index first = 0;       ///< Its coordinates, counted from the leaf's first.
  Index count = 1;
  Index length = -1;  ///< Positions in θ, or −1.
  Index period = -1;
  double center = 0;
  Warp warp = {};
};

/// A parameter that moves some of a leaf's coordinates.
struct Tangent {
  Index parameter = 0;
  Index first = 0;  ///< Those coordinates, counted from the leaf's first.
  Index count = 0;
  Index stored = 0;  ///< Where their derivatives by its logarithm begin, counted likewise.
};

/// A term of the formula.
struct Leaf {
  const Family* family = nullptr;
  std::string name = {};  ///< Unique in the kernel.
  std::vector<Axis> axes = {};
  Index first = 0;  ///< The coordinates that s sums over. The tangents follow them.
  Index count = 0;
  Index sd = -1;  ///< Positions in θ, or −1.
  Index shape = -1;
  int degree = 0;
  std::shared_ptr<const Embedding> embedding = {};
  std::vector<Tangent> tangents = {};
  std::vector<Index> angles = {};  ///< Positions in θ of those that turn its first axes.

  std::vector<Index> of_labels = {};  ///< Likewise, of those that belong to its labels.
  Index spare = 0;                    ///< Coordinates after all others, which s does not sum over.

  double smoothness(const Vector& theta) const {
    return family->smoothness > 0 ? family->smoothness : theta[shape];
  }
  bool has_warps() const {
    return std::ranges::any_of(axes, [](const Axis& axis) { return bool(axis.warp); });
  }
  /// Expanded inputs as its embedding takes them.
  Matrix warped(Matrix x) const;
  Index width() const {
    return spare + (tangents.empty() ? count : tangents.back().stored + tangents.back().count);
  }
};

struct Node {
  Expression::Kind kind = Expression::Kind::term;
  Index leaf = -1;
  double factor = 1;
  std::vector<Index> children = {};
};

/// A term of the outermost sum that varies with x.
struct Summand {
  std::string name;
  Index node = 0;
};

/// How much a term may take from the points that it is first bound to.
enum class Binding {
  prior,        ///< Nothing: a centre is 0.
  conditioned,  ///< Its centre.
  fitted,       ///< Its centre, and a feature map's length.
};

/// The columns that users' maps add after a table's own.
struct Expansion {
  struct Span {
    Index first = 0;
    Index width = 0;
  };
  struct Chain {
    std::vector<UserMap> maps;
    Span source;  ///< What the last map is given: the inputs, or an earlier chain's output.
    Span output;
  };
  std::vector<Chain> chains;

  /// x, and then each chain's output. Each function is called once.
  Matrix apply(const Matrix& x) const;
};

struct Program {
  ExpressionPointer expression;  ///< With all that was taken from the points written in.
  std::vector<Parameter> parameters;
  std::vector<Leaf> leaves;
  std::vector<Node> nodes;  ///< Children before parents, so the root is last.
  Index coordinates = 0;
  Expansion expansion;
  std::vector<Column> columns;  ///< Of the table that it was bound to.

  Index root() const { return std::ssize(nodes) - 1; }
  Index parameter_count() const { return std::ssize(parameters); }
  /// θ as the formula gives it: what is left out is 1, or ½ for a correlation.
  Vector given_values() const;
  /// θ as users read it, which differs for signed parameters. Entries past the kernel's stay.
  Vector stated_values(Vector theta) const;
  /// The formula with these values.
  ExpressionPointer with_values(const Vector& theta) const;
  /// The nodes that the outermost sum adds; the root, if it is no sum.
  std::vector<Index> outer_terms() const;
  std::vector<Summand> summands() const;
  std::vector<Index> leaves_under(Index node) const;
  bool has(Trait trait) const;
  /// The column of labels that `coregion` scales every term of the function by; or −1.
  Index mixed_column() const;

  /// A node in any arithmetic with += and *=, given of_leaf(index) and of_factor(number).
  template <typename Value>
  Value fold(Index index, const auto& of_leaf, const auto& of_factor) const {
    const Node& node = nodes[index];
    if (node.children.empty()) return node.leaf >= 0 ? of_leaf(node.leaf) : of_factor(node.factor);
    Value whole = fold<Value>(node.children.front(), of_leaf, of_factor);
    for (const Index child : std::span(node.children).subspan(1)) {
      const Value part = fold<Value>(child, of_leaf, of_factor);
      node.kind == Expression::Kind::sum ? whole += part : whole *= part;
    }
    return whole;
  }
};

/// The arithmetic that multiplies a kernel out.
template <typename Part>
struct SumOf {
  std::vector<Part> parts;

  void operator+=(const SumOf& other) {
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
  }
  void operator*=(const SumOf& other) {
    for (const Part& left : std::exchange(parts, {})) {
      for (const Part& right : other.parts) parts.push_back(left * right);
    }
  }
};

struct BoundKernel {
  std::shared_ptr<const Program> program;
  Matrix x;  ///< Expanded.
};

/// For checked inputs with at least one row. Throws `FormulaError` or `DataError` where the formula
/// does not suit the columns.
BoundKernel bind_kernel(const Expression& root, const Inputs& x, Binding binding);

/// Calls a user's function, and checks that it gives finite rows, as many as it got.
Matrix call_checked(const BatchFunction& function, const Matrix& x, std::string_view what);

}  // namespace kriga
