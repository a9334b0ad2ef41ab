#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/inputs.hpp"
#include "data/names.hpp"
#include "kernel/feature_map.hpp"
#include "kernel/program.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

class Binder {
 public:
  Binder(const Inputs& x, Binding binding)
      : inputs_{.first = 0, .width = x.values.cols()},
        columns_(x.columns),
        x_(x.values),
        binding_(binding) {}

  BoundKernel bind(const Expression& root) {
    for_each_term(root, [&](const Term& term) { ++uses_[term.family->name]; });
    program_.expression = rewrite_terms(root, [&](Term term) {
      add_leaf(term);
      return term;
    });
    Index next_leaf = 0;
    add_node(root, next_leaf);
    return {std::make_shared<const Program>(std::move(program_)), std::move(x_)};
  }

 private:
  struct Span {
    Index first;
    Index width;
  };

  Index add_node(const Expression& expression, Index& next_leaf) {
    Node node{.kind = expression.kind, .factor = expression.factor};
    if (expression.kind == Expression::Kind::term) node.leaf = next_leaf++;
    for (const auto& child : expression.children) {
      node.children.push_back(add_node(*child, next_leaf));
    }
    program_.nodes.push_back(std::move(node));
    return program_.root();
  }

  /// The columns that these maps make, which are computed when first asked for.
  Span output_of(const std::vector<UserMap>& maps) {
    if (maps.empty()) return inputs_;
    for (const Expansion::Chain& chain : program_.expansion.chains) {
      if (chain.maps == maps) return {chain.first, chain.width};
    }
    const Span source = output_of({maps.begin(), maps.end() - 1});
    const Matrix mapped = call_checked(*maps.back(), x_.middleCols(source.first, source.width),
                                       "the kernel's function");
    const Span span{x_.cols(), mapped.cols()};
    x_.conservativeResize(Eigen::NoChange, span.first + span.width);
    x_.rightCols(span.width) = mapped;
    for (Index j = 0; j < span.width; ++j) columns_.push_back({.name = fmt::format("u{}", j)});
    program_.expansion.chains.push_back({maps, span.first, span.width});
    return span;
  }

  Index resolve(const ColumnReference& reference, Span span) const {
    if (const Index* position = std::get_if<Index>(&reference)) {
      if (*position < span.width) return span.first + *position;
      throw DataError(fmt::format("the kernel uses column {}, and the inputs are numbered 0 to {}",
                                  *position, span.width - 1));
    }
    const auto& name = std::get<std::string>(reference);
    const auto begin = columns_.begin() + span.first;
    const auto found = std::ranges::find(begin, begin + span.width, name, &Column::name);
    if (found != begin + span.width) return found - columns_.begin();
    throw DataError(fmt::format("the kernel uses a column '{}', which is not among the inputs{}",
                                name, suggest(name, names_of({begin, begin + span.width}))));
  }

  std::vector<Index> columns_of(const Term& term) {
    const Family& family = *term.family;
    if (!family.takes_columns()) return {};
    const Span span = output_of(term.maps);
    const bool wants_labels = family.embedding == Embedding::labels;
    const auto is_label = [&](Index j) { return columns_[j].kind == ColumnKind::label; };
    std::vector<Index> chosen;
    for (const ColumnReference& reference : term.columns) {
      const Index j = resolve(reference, span);
      if (is_label(j) && !wants_labels) {
        throw DataError(fmt::format("{} needs numbers, and '{}' holds labels; use category for it",
                                    family.name, columns_[j].name));
      }
      if (std::ranges::count(chosen, j) > 0) {
        throw FormulaError(fmt::format("{} names '{}' twice", family.name, columns_[j].name));
      }
      chosen.push_back(j);
    }
    for (Index j = span.first; term.columns.empty() && j < span.first + span.width; ++j) {
      if (is_label(j) == wants_labels) chosen.push_back(j);
    }
    if (chosen.empty()) {
      throw DataError(fmt::format("{} has no column to work on: no input holds {}", family.name,
                                  wants_labels ? "labels" : "numbers"));
    }
    return chosen;
  }

  void add_axes(Leaf& leaf, const std::vector<Index>& chosen) const {
    const Embedding embedding = leaf.family->embedding;
    const auto [latitude, longitude] =
        find_place(columns_, embedding == Embedding::space ? chosen : std::vector<Index>())
            .value_or(std::array<Index, 2>{-1, -1});
    for (const Index j : chosen) {
      if (j == longitude) continue;
      Axis axis{.name = columns_[j].name, .column = j, .first = leaf.count};
      if (embedding == Embedding::circle) axis.count = 2;
      if (j == latitude) {
        axis.longitude = longitude;
        axis.name += "," + columns_[axis.longitude].name;
        axis.count = 3;
      }
      leaf.count += axis.count;
      leaf.axes.push_back(std::move(axis));
    }
  }

  Index add_parameter(const Leaf& leaf, std::string_view path, Parameter::Role role,
                      const Number* number) {
    Parameter parameter{.name = fmt::format("{}.{}", leaf.name, path),
                        .role = role,
                        .leaf = std::ssize(program_.leaves)};
    if (number != nullptr) {
      parameter.given = number->value;
      parameter.fixed = number->fixed;
    }
    program_.parameters.push_back(std::move(parameter));
    return program_.parameter_count() - 1;
  }

  Index add_scalar(const Term& term, const Leaf& leaf, std::string_view keyword,
                   Parameter::Role role) {
    const Setting* setting = term.find(keyword);
    return add_parameter(leaf, keyword, role,
                         setting != nullptr ? setting->numbers.data() : nullptr);
  }

  std::string unit_of(const Axis& axis) const {
    return axis.longitude >= 0                              ? "km"
           : columns_[axis.column].kind == ColumnKind::time ? "days"
                                                            : "";
  }

  /// A length or a period: one for each axis, or one that they share.
  void add_scales(const Term& term, Leaf& leaf, std::string_view keyword, Parameter::Role role,
                  Index Axis::*position) {
    const Index count = std::ssize(leaf.axes);
    per_column(term, keyword, count, 1);  // Checks the length of a list.
    const Setting* setting = term.find(keyword);
    const bool shared = count == 1 || (setting != nullptr && !setting->list);
    const bool unitless = role == Parameter::Role::length && leaf.family->takes("period");
    for (Index a = 0; a < count; ++a) {
      Axis& axis = leaf.axes[a];
      const std::string unit = unitless ? "" : unit_of(axis);
      const Number* number = setting == nullptr ? nullptr : &setting->numbers[shared ? 0 : a];
      if (number != nullptr && number->duration && unit != "days") {
        throw FormulaError(
            fmt::format("the {} of {} on '{}' is no span of dates, so it takes no unit", keyword,
                        leaf.family->name, axis.name));
      }
      if (a == 0 || !shared) {
        add_parameter(leaf,
                      shared ? std::string(keyword) : fmt::format("{}.{}", keyword, axis.name),
                      role, number);
        program_.parameters.back().unit = unit;
      }
      Parameter& parameter = program_.parameters.back();
      if (parameter.unit != unit) parameter.unit.clear();
      parameter.axes.push_back(a);
      axis.*position = program_.parameter_count() - 1;
    }
  }

  void freeze_centers(Term& term, Leaf& leaf) const {
    Vector centers = per_column(term, "center", std::ssize(leaf.axes), 0);
    if (term.find("center") == nullptr && binding_ != Binding::prior) {
      for (Index a = 0; a < centers.size(); ++a) centers[a] = average(x_.col(leaf.axes[a].column));
      term.settings["center"] = centers.size() == 1 ? setting_of(centers[0]) : setting_of(centers);
    }
    for (Index a = 0; a < centers.size(); ++a) leaf.axes[a].center = centers[a];
  }

  void add_features(Term& term, Leaf& leaf) const {
    Matrix chosen(x_.rows(), std::ssize(leaf.axes));
    std::vector<std::string> names;
    for (const Axis& axis : leaf.axes) {
      chosen.col(std::ssize(names)) = x_.col(axis.column);
      names.push_back(axis.name);
    }
    leaf.features =
        std::make_shared<const FeatureMap>(term, chosen, names, binding_ == Binding::fitted);
    leaf.count = leaf.features->size();
  }

  void add_leaf(Term& term) {
    using enum Parameter::Role;
    const Family& family = *term.family;
    Leaf leaf{.family = &family, .name = std::string(family.name), .first = program_.coordinates};
    if (uses_[family.name] > 1) leaf.name += fmt::format("_{}", ++seen_[family.name]);
    add_axes(leaf, columns_of(term));
    if (family.embedding == Embedding::observation) leaf.count = 1;
    if (family.embedding == Embedding::centered) freeze_centers(term, leaf);
    if (family.embedding == Embedding::features) {
      add_features(term, leaf);
    } else if (family.takes("length")) {
      if (family.takes("period")) add_scales(term, leaf, "period", period, &Axis::period);
      add_scales(term, leaf, "length", length, &Axis::length);
    }
    if (family.profile == Profile::power) leaf.degree = static_cast<int>(term.number("degree", 2));
    if (!family.shape.empty()) leaf.shape = add_scalar(term, leaf, family.shape, shape);
    leaf.sd = add_scalar(term, leaf, "sd", sd);
    program_.coordinates += leaf.count + (family.takes("period") ? std::ssize(leaf.axes) : 0);
    program_.leaves.push_back(std::move(leaf));
  }

  Span inputs_;
  std::vector<Column> columns_;  ///< The inputs', and then those that maps add.
  Matrix x_;
  Binding binding_;
  std::map<std::string_view, int> uses_;
  std::map<std::string_view, int> seen_;
  Program program_;
};

}  // namespace

BoundKernel bind_kernel(const Expression& root, const Inputs& x, Binding binding) {
  return Binder(x, binding).bind(root);
}

}  // namespace kriga
