// A covariance B among the labels of one column, as a product of coordinates (Bonilla, Chai and
// Williams 2008). With S = diag(scale),
//
//     B = sd² · S (W Wᵀ + diag own²) S,    or sd² · S covariance S
//
// A label that it does not know has the others' average coordinates, and their spread as its own.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernel/families/table.hpp"
#include "kriga/error.hpp"
#include "kriga/kernel.hpp"
#include "numeric/statistics.hpp"

namespace kriga::families {
namespace {

/// Each label costs a coordinate and two or more parameters, and each of those a pass over K.
constexpr Index most_learned_labels = 100;

/// The rows of a list or a matrix. One number serves any count of labels.
Index rows_of(const Setting* setting) {
  if (setting == nullptr || !setting->list) return 0;
  return std::ssize(setting->numbers) / std::max<Index>(setting->row_length, 1);
}

Index listed_labels(const Term& term) {
  Index count = 0;
  for (const char* keyword : {"codes", "scale", "weights", "own", "covariance"}) {
    const Index rows = rows_of(term.find(keyword));
    if (rows > 0 && count > 0 && rows != count) {
      throw FormulaError(fmt::format("coregion's {} is for {} labels, and its other lists for {}",
                                     keyword, rows, count));
    }
    count = std::max(count, rows);
  }
  return count;
}

/// What is left out starts at `usual`, and one number stands for all.
void spell_out(Term& term, const char* keyword, const Matrix& usual) {
  const Setting* given = term.find(keyword);
  if (given != nullptr && given->list) return;
  Setting whole = setting_of(usual);
  whole.list = true;
  if (given != nullptr) std::ranges::fill(whole.numbers, given->numbers.front());
  term.settings[keyword] = std::move(whole);
}

void spell_out_parameters(Term& term, Index count) {
  if (count > most_learned_labels) {
    throw LimitError(fmt::format("coregion learns at most {} labels, and there are {}",
                                 most_learned_labels, count));
  }
  const Setting* given = term.find("weights");
  const Index listed = rows_of(given) > 0 ? std::max<Index>(given->row_length, 1) : 1;
  const auto rank = static_cast<Index>(term.number("rank", static_cast<double>(listed)));
  if (rank > count || (rows_of(given) > 0 && rank != listed)) {
    throw FormulaError(
        fmt::format("coregion's rank of {} does not suit its {}", rank,
                    rank > count ? fmt::format("{} labels", count) : std::string("weights")));
  }
  // Columns that started alike would stay so.
  const auto cosines = [&](Index label, Index column) {
    return (column == 0 ? 0.9 : 0.3) *
           std::cos(std::numbers::pi * static_cast<double>(column) *
                    (static_cast<double>(label) + 0.5) / static_cast<double>(count));
  };
  spell_out(term, "weights", Matrix::NullaryExpr(count, rank, cosines));
  spell_out(term, "own", Vector::Constant(count, 0.4));
}

std::vector<std::string> list_labels(Term& term, const Column& column, const Vector& values,
                                     Binding binding) {
  std::vector<std::string> names = column.labels;
  if (column.kind != ColumnKind::label && term.find("codes") == nullptr) {
    const std::vector<double> codes = distinct(values);
    term.settings["codes"] = setting_of(Matrix(Vector::Map(codes.data(), std::ssize(codes))));
    term.settings["codes"].list = true;
  }
  if (const Setting* codes = term.find("codes")) {
    if (column.kind == ColumnKind::label)
      throw FormulaError(fmt::format("'{}' holds labels, which need no codes", column.name));
    for (const Number& code : codes->numbers) names.push_back(fmt::format("{}", code.value));
  }
  // A model that is loaded may have met more labels since it was fitted.
  const Index listed = listed_labels(term);
  if (binding == Binding::prior && listed > 0 && listed < std::ssize(names)) names.resize(listed);
  const Index count = std::ssize(names);
  if (listed > 0 && listed != count) {
    throw FormulaError(fmt::format("coregion has values for {} labels, and '{}' has {}", listed,
                                   column.name, count));
  }
  if (term.find("covariance") == nullptr) {
    spell_out_parameters(term, count);
  } else if (term.find("weights") != nullptr || term.find("own") != nullptr ||
             term.find("rank") != nullptr) {
    throw FormulaError("coregion takes either a covariance, or a rank, weights and own");
  }
  return names;
}

/// With a row for each label.
Matrix root_of(const Matrix& covariance, Index count) {
  if (covariance.size() == 1 && covariance(0) >= 0)
    return Vector::Constant(count, std::sqrt(covariance(0)));
  if (covariance.rows() != covariance.cols() || !check_gram(covariance).positive_semidefinite) {
    throw FormulaError(
        "coregion's covariance must be a symmetric matrix that is positive semi-definite");
  }
  return semidefinite_root(covariance, 0);
}

/// The coordinates are those of W, then of `own`, then one for new labels. The tangents follow.
class LabelCoordinates final : public Embedding {
 public:
  explicit LabelCoordinates(const Term& term) : count_(std::max<Index>(listed_labels(term), 1)) {
    const Setting* codes = term.find("codes");
    for (Index l = 0; l < count_; ++l)
      positions_[codes != nullptr ? codes->numbers[l].value : static_cast<double>(l)] = l;
    if (std::ssize(positions_) < count_) throw FormulaError("coregion lists a code twice");
    scale_ = term.per_column("scale", count_, 1);
    if (const Setting* covariance = term.find("covariance")) {
      root_ = root_of(covariance->matrix(), count_);
    } else {
      rank_ = std::max<Index>(term.find("weights")->row_length, 1);
    }
  }

  Index labels() const { return count_; }
  Index rank() const { return rank_; }
  Index size() const { return (rank_ > 0 ? rank_ + count_ : root_.cols()) + 1; }

  void apply(const Leaf& leaf, const Vector& theta, const ConstView& x, Role,
             View u) const override {
    const Matrix table = table_at(leaf, theta);
    const auto labels = x.col(leaf.axes.front().column);
    for (Index i = 0; i < x.rows(); ++i) {
      const auto found = positions_.find(labels[i]);
      u.row(i) = table.row(found != positions_.end() ? found->second : count_);
    }
  }

  void differentiate(const Leaf&, const Vector&, const Matrix&, const Matrix&,
                     View du) const override {
    du.setZero();
  }

 private:
  /// A row for each label, and one for any other.
  Matrix table_at(const Leaf& leaf, const Vector& theta) const {
    Matrix table = Matrix::Zero(count_ + 1, leaf.width());
    table.topLeftCorner(root_.rows(), root_.cols()) =
        scale_.head(root_.rows()).asDiagonal() * root_;
    for (Index l = 0; l < count_ && rank_ > 0; ++l) {
      for (Index c = 0; c < rank_; ++c)
        table(l, c) = scale_[l] * std::log(theta[leaf.of_labels[l * rank_ + c]]);
      table(l, rank_ + l) = scale_[l] * theta[leaf.of_labels[count_ * rank_ + l]];
      table(l, size() + l) = scale_[l];
    }
    const auto known = table.topLeftCorner(count_, size());
    const Eigen::RowVectorXd usual = known.colwise().mean();
    const double rest = (known.rowwise() - usual).squaredNorm() / static_cast<double>(count_);
    table.row(count_).head(size()) = usual;
    table(count_, size() - 1) = std::sqrt(rest);
    table.rightCols(1) = Vector::LinSpaced(count_ + 1, 0, static_cast<double>(count_));
    return table;
  }

  Index count_;
  std::map<double, Index> positions_;
  Vector scale_;
  Matrix root_;     ///< Of a given covariance.
  Index rank_ = 0;  ///< Of W, if there is one.
};

void embed_labels(Term& term, Leaf& leaf, const Matrix&, Binding) {
  Axis& axis = only_axis(leaf);
  const auto coordinates = std::make_shared<const LabelCoordinates>(term);
  const Index count = coordinates->labels();
  const Index rank = coordinates->rank();
  leaf.embedding = coordinates;
  leaf.count = coordinates->size();
  for (Index l = 0; l < count && rank > 0; ++l)
    leaf.tangents.push_back({leaf.of_labels[count * rank + l], rank + l, 1, rank + l});
  for (Index k = 0; k < count * rank; ++k)
    leaf.tangents.push_back({leaf.of_labels[k], k % rank, 1, leaf.count + k / rank});
  // The label's position is what a search for neighbours goes by.
  axis.first = leaf.width();
  leaf.spare = 1;
}

}  // namespace

Family coregion() {
  using enum Domain::Extent;
  using enum Keyword::Role;
  const Profile line = linear().profile;
  return {
      .name = "coregion",
      .keywords = {{"rank", {"a whole number from 1 to 100", 1, most_learned_labels, number, true}},
                   {"codes", {.description = "a list of numbers", .extent = list}},
                   {"scale", {.description = "a number for each label", .extent = list}},
                   {.name = "weights",
                    .domain = {"a number or a row for each label, from -600 to 600", -600, 600,
                               rows},
                    .role = of_labels,
                    .prior = {1.5, 10, 10},
                    .log_unit = 1},
                   {.name = "own",
                    .domain = {"a number from 0 to 1e100 for each label", 0, 1e100, list},
                    .role = of_labels,
                    .prior = {3, 6, 3}},
                   {"covariance", {.description = "a number or a matrix", .extent = rows}},
                   sd_keyword},
      .compares_labels = true,
      .mixes_labels = true,
      .smoothness = 0.5,
      .list_labels = list_labels,
      .embed = embed_labels,
      .profile = {.metric = Metric::product, .formula = line.formula, .draw = line.draw}};
}

}  // namespace kriga::families
