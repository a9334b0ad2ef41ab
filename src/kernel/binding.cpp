#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/inputs.hpp"
#include "data/names.hpp"
#include "kernel/ellipse.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

Index angles_in(const Term& term) {
  const Setting* setting = term.find(angle_keyword.name);
  return setting != nullptr ? std::ssize(setting->numbers) : 0;
}

class Binder {
 public:
  Binder(const Inputs& x, Binding binding)
      : inputs_{.first = 0, .width = x.values.cols()},
        columns_(x.columns),
        x_(x.values),
        place_(find_place(x.columns)),
        binding_(binding) {}

  BoundKernel bind(const Expression& root) {
    for_each_term(root, [&](const Term& term) { ++uses_[term.family->name]; });
    program_.expression = rewrite_terms(root, [&](Term term) {
      add_leaf(term);
      return term;
    });
    program_.columns.assign(columns_.begin(), columns_.begin() + inputs_.width);
    Index next_leaf = 0;
    add_node(root, next_leaf);
    return {std::make_shared<const Program>(std::move(program_)), std::move(x_)};
  }

 private:
  using Span = Expansion::Span;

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
      if (chain.maps == maps) return chain.output;
    }
    const Span source = output_of({maps.begin(), maps.end() - 1});
    const Matrix mapped = call_checked(*maps.back(), x_.middleCols(source.first, source.width),
                                       "the kernel's function");
    const Span span{x_.cols(), mapped.cols()};
    x_.conservativeResize(Eigen::NoChange, span.first + span.width);
    x_.rightCols(span.width) = mapped;
    for (Index j = 0; j < span.width; ++j) columns_.push_back({.name = fmt::format("u{}", j)});
    program_.expansion.chains.push_back({maps, source, span});
    return span;
  }

  Index resolve(const ColumnReference& reference, Span span) const {
    if (const Index* position = std::get_if<Index>(&reference.column)) {
      if (*position < span.width) return span.first + *position;
      throw DataError(fmt::format("the kernel uses column {}, and the inputs are numbered 0 to {}",
                                  *position, span.width - 1));
    }
    const auto& name = std::get<std::string>(reference.column);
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
    const bool wants_labels = family.compares_labels;
    const auto is_label = [&](Index j) { return columns_[j].kind == ColumnKind::label; };
    std::vector<Index> chosen;
    for (const ColumnReference& reference : term.columns) {
      const Index j = resolve(reference, span);
      if (is_label(j) && !wants_labels && !family.is_shared) {
        throw DataError(fmt::format("{} needs numbers, and '{}' holds labels; use category for it",
                                    family.name, columns_[j].name));
      }
      if (reference.warp && columns_[j].kind != ColumnKind::number) {
        throw DataError(fmt::format("{} needs plain numbers, and not dates, places or labels",
                                    reference.warp.print(columns_[j].name, 4)));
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
    if (term.columns.empty() && angles_in(term) > 0 && place_ && place_->is_among(chosen)) {
      std::erase_if(chosen, [&](Index j) { return place_->contains(j); });
      const std::vector<Index> first = place_->columns();
      chosen.insert(chosen.begin(), first.begin(), first.end());
    }
    return chosen;
  }

  void add_axes(const Term& term, Leaf& leaf) {
    const std::vector<Index> chosen = columns_of(term);
    const bool on_sphere =
        leaf.family->is_local && place_ && place_->on_sphere && place_->is_among(chosen);
    const Index latitude = on_sphere ? place_->north : -1;
    const Index longitude = on_sphere ? place_->east : -1;
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      const Index j = chosen[k];
      if (j == longitude) continue;
      const Warp warp = term.columns.empty() ? Warp() : term.columns[k].warp;
      // Parameters are named without the scale, which may be any fraction.
      Axis axis{.name = Warp{warp.kind}.print(columns_[j].name, 0),
                .column = j,
                .first = leaf.count,
                .warp = warp};
      if (j == latitude) {
        axis.longitude = longitude;
        axis.name += "," + columns_[axis.longitude].name;
        axis.count = 3;
      }
      leaf.count += axis.count;
      leaf.axes.push_back(std::move(axis));
    }
  }

  Index add_parameter(const Leaf& leaf, const Keyword& keyword, const Number* number) {
    program_.parameters.push_back(
        {.name = fmt::format("{}.{}", leaf.name, keyword.name),
         .keyword = &keyword,
         .leaf = std::ssize(program_.leaves),
         .given = number != nullptr ? std::optional(keyword.to_theta(number->value)) : std::nullopt,
         .fixed = number != nullptr && number->fixed});
    return program_.parameter_count() - 1;
  }

  std::string unit_of(const Axis& axis) const {
    return axis.longitude >= 0                              ? "km"
           : columns_[axis.column].kind == ColumnKind::time ? "days"
                                                            : "";
  }

  /// The axes that share one length or period. A number is shared by all. On a plane, east and
  /// north share an entry of a list that is one short, and with depth of one that is two short; and
  /// coordinates that are marked as such share a length that is left out.
  std::vector<bool> sharing(const Term& term, const Leaf& leaf, const Keyword& keyword) const {
    const Index count = std::ssize(leaf.axes);
    const Setting* setting = term.find(keyword.name);
    if (count == 1 || (setting != nullptr && !setting->list)) return std::vector(count, true);
    const bool may_be_round = keyword.role == Keyword::Role::length && leaf.family->is_local &&
                              place_ && !place_->on_sphere && angles_in(term) == 0;
    for (const bool with_depth : {true, false}) {
      if (!may_be_round) break;
      std::vector<bool> shares;
      for (const Axis& axis : leaf.axes)
        shares.push_back(place_->contains(axis.column) &&
                         (with_depth || axis.column != place_->depth));
      const Index sharers = std::ranges::count(shares, true);
      if (sharers > 1 &&
          (setting != nullptr ? std::ssize(setting->numbers) == count - sharers + 1
                              : columns_[place_->east].coordinate != Coordinate::none))
        return shares;
    }
    term.per_column(keyword.name, count, 1);  // Checks the length of a list.
    return std::vector(count, false);
  }

  /// A length or a period for each axis, but one for those that share it.
  void add_scales(const Term& term, Leaf& leaf, const Keyword& keyword, Index Axis::*position) {
    const Setting* setting = term.find(keyword.name);
    const std::vector<bool> shares = sharing(term, leaf, keyword);
    const bool named = std::ranges::count(shares, false) > 0;
    const Index first = program_.parameter_count();
    Index shared = -1;
    for (Index a = 0; a < std::ssize(leaf.axes); ++a) {
      Axis& axis = leaf.axes[a];
      const std::string unit = keyword.size == Keyword::Size::one ? "" : unit_of(axis);
      const bool is_new = !shares[a] || shared < 0;
      axis.*position = is_new ? program_.parameter_count() : shared;
      if (shares[a]) shared = axis.*position;
      const Number* number =
          setting == nullptr ? nullptr : &setting->numbers[axis.*position - first];
      if (number != nullptr && number->duration && unit != "days") {
        throw FormulaError(
            fmt::format("the {} of {} on '{}' is no span of dates, so it takes no unit",
                        keyword.name, leaf.family->name, axis.name));
      }
      if (is_new) program_.parameters[add_parameter(leaf, keyword, number)].unit = unit;
      Parameter& parameter = program_.parameters[axis.*position];
      if (named) {
        parameter.name += is_new ? '.' : ',';
        parameter.name += a < turned_by(angles_in(term)) ? turned_axis_names.at(a) : axis.name;
      }
      if (parameter.unit != unit) parameter.unit.clear();
      parameter.axes.push_back(a);
    }
  }

  void add_angles(const Term& term, Leaf& leaf, const Keyword& keyword) {
    const Index count = angles_in(term);
    const Index turned = turned_by(count);
    const auto is_plain = [&](const Axis& axis) {
      return columns_[axis.column].kind == ColumnKind::number;
    };
    if (count == 0 && term.find(unit_keyword.name) != nullptr)
      throw FormulaError(fmt::format("the unit of {} needs an angle beside it", leaf.family->name));
    if (count > 3 || turned > std::ssize(leaf.axes) ||
        !std::ranges::all_of(std::span(leaf.axes).first(turned), is_plain)) {
      throw FormulaError(fmt::format(
          "an angle turns the first two columns of {}, and [azimuth, dip, roll] the first three; "
          "they must be coordinates on a plane, not dates or degrees",
          leaf.family->name));
    }
    for (Index k = 0; k < count; ++k) {
      leaf.angles.push_back(add_parameter(leaf, keyword, &term.find(keyword.name)->numbers[k]));
      if (count > 1) program_.parameters.back().name += fmt::format(".{}", angle_names.at(k));
    }
  }

  void check_dates(const Leaf& leaf, const Keyword& keyword, const Setting& setting) const {
    const Axis& axis = leaf.axes.front();
    const bool dated = unit_of(axis) == "days";
    for (const Number& number : setting.numbers) {
      if ((number.date || number.duration) == dated) continue;
      throw FormulaError(fmt::format("'{}' holds {}, and so must the keyword '{}' of {}", axis.name,
                                     dated ? "dates, such as 2024-01-31" : "plain numbers",
                                     keyword.name, leaf.family->name));
    }
  }

  /// A parameter for each of the keyword's numbers, which are in a row for each label.
  void add_label_parameters(const Term& term, Leaf& leaf, const Keyword& keyword,
                            const std::vector<std::string>& labels) {
    const Setting* setting = term.find(keyword.name);
    for (Index k = 0; setting != nullptr && k < std::ssize(setting->numbers); ++k) {
      leaf.of_labels.push_back(add_parameter(leaf, keyword, &setting->numbers[k]));
      Parameter& parameter = program_.parameters.back();
      const Index width = std::max<Index>(setting->row_length, 1);
      parameter.entry = k;
      parameter.name += "." + labels[k / width];
      if (width > 1) parameter.name += fmt::format(".{}", k % width + 1);
    }
  }

  void add_leaf(Term& term) {
    const Family& family = *term.family;
    Leaf leaf{.family = &family, .name = std::string(family.name), .first = program_.coordinates};
    if (uses_[family.name] > 1) leaf.name += fmt::format("_{}", ++seen_[family.name]);
    add_axes(term, leaf);
    std::vector<std::string> labels;
    if (family.list_labels != nullptr) {
      const Index column = leaf.axes.front().column;
      labels = family.list_labels(term, columns_[column], x_.col(column), binding_);
    }
    for (const Keyword& keyword : family.keywords) {
      const Setting* given = term.find(keyword.name);
      const Number* number = given != nullptr ? given->numbers.data() : nullptr;
      if (given != nullptr && keyword.domain.may_be_date) check_dates(leaf, keyword, *given);
      switch (keyword.role) {
        case Keyword::Role::setting: break;
        case Keyword::Role::angle: add_angles(term, leaf, keyword); break;
        case Keyword::Role::sd: leaf.sd = add_parameter(leaf, keyword, number); break;
        case Keyword::Role::shape: leaf.shape = add_parameter(leaf, keyword, number); break;
        case Keyword::Role::of_labels: add_label_parameters(term, leaf, keyword, labels); break;
        case Keyword::Role::length: add_scales(term, leaf, keyword, &Axis::length); break;
        case Keyword::Role::period: add_scales(term, leaf, keyword, &Axis::period); break;
      }
    }
    leaf.embedding = std::make_shared<const Embedding>();
    const Matrix warped = leaf.has_warps() ? leaf.warped(x_) : Matrix();
    if (family.embed != nullptr) family.embed(term, leaf, leaf.has_warps() ? warped : x_, binding_);
    if (!leaf.angles.empty()) turn_axes(term, leaf);
    program_.coordinates += leaf.width();
    program_.leaves.push_back(std::move(leaf));
  }

  Span inputs_;
  std::vector<Column> columns_;  ///< The inputs', and then those that maps add.
  Matrix x_;
  std::optional<Place> place_;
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
