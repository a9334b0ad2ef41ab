#include "model/label_levels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "numeric/statistics.hpp"

namespace kriga {

LabelLevels::LabelLevels(const Inputs& x, Index column, const Vector& y)
    : column_(column),
      labels_(distinct(x.values.col(column))),
      averages_(Vector::Zero(std::ssize(labels_))),
      estimated_(size() <= most_estimated && x.rows() <= most_rows_a_label * size()) {
  Vector counts = averages_;
  for (Index i = 0; i < x.rows(); ++i) {
    const Index label = position_of(x.values(i, column));
    averages_[label] += (y[i] - averages_[label]) / ++counts[label];
  }
}

Index LabelLevels::position_of(double label) const {
  const auto found = std::ranges::lower_bound(labels_, label);
  return found != labels_.end() && *found == label ? found - labels_.begin() : size();
}

Vector LabelLevels::known(const Matrix& x) const {
  const Vector all = stack_rows(averages_, Vector::Constant(1, averages_.mean()));
  return x.col(column_).unaryExpr([&](double label) { return all[position_of(label)]; });
}

Matrix LabelLevels::basis(const Matrix& x) const {
  Matrix values = Matrix::Zero(x.rows(), estimated_ ? size() : 0);
  for (Index i = 0; i < x.rows() && estimated_; ++i) {
    const Index label = position_of(x(i, column_));
    if (label < size()) values(i, label) = 1;
  }
  return values;
}

Vector LabelLevels::doubt(const Matrix& x) const {
  return x.col(column_).unaryExpr(
      [&, sd = spread(averages_)](double label) { return position_of(label) < size() ? 0 : sd; });
}

std::vector<std::string> LabelLevels::names(const std::vector<Column>& columns) const {
  const std::vector<std::string>& texts = columns[column_].labels;
  std::vector<std::string> all;
  for (const double label : labels_) {
    all.push_back("constant." + (texts.empty() ? fmt::format("{}", label)
                                               : texts[static_cast<std::size_t>(label)]));
  }
  return all;
}

}  // namespace kriga
