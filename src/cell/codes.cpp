#include "cell/codes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cell/text.hpp"
#include "data/missing_code.hpp"
#include "kriga/error.hpp"

namespace kriga::table {
namespace {

using Values = std::span<const double>;

Values column_of(const Matrix& matrix, Index j) {
  return {matrix.data() + j * matrix.rows(), static_cast<std::size_t>(matrix.rows())};
}

Values training_column(const Posterior& model, const std::string& name) {
  const Inputs& x = model.target(0).training_inputs();
  const auto found = std::ranges::find(x.columns, name, &Column::name);
  return found == x.columns.end() ? Values() : column_of(x.values, found - x.columns.begin());
}

Values training_target(const Posterior& model, const std::string& name) {
  const std::vector<std::string> names = model.target_names();
  if (names.size() > 1 && std::ranges::count(names, name) == 0) return {};
  const Vector& y = (names.size() > 1 ? model.target(name) : model).training_targets();
  return {y.data(), static_cast<std::size_t>(y.size())};
}

std::string target_name(const Targets& y, Index j, const Posterior* model) {
  const auto names = y.names.empty() && model != nullptr ? model->target_names() : y.names;
  return j < std::ssize(names) ? names[j] : y.values.cols() > 1 ? fmt::format("y{}", j) : "y";
}

std::string input_name(const Inputs& x, Index j, const Posterior* model) {
  if (!x.columns.empty()) return x.columns[j].name;
  const bool in_order = model != nullptr && std::ssize(model->columns()) == x.values.cols();
  return in_order ? model->columns()[j].name : fmt::format("x{}", j);
}

std::vector<double> real_and_limits(Values real, const Targets& y, Index j, const RowFacts& facts) {
  std::set<double> values(real.begin(), real.end());
  for (const Matrix* flags : {&facts.at_most, &facts.at_least}) {
    if (flags->size() == 0 || flags->rows() != y.values.rows()) continue;
    const auto flagged = flags->col(std::min(j, flags->cols() - 1));
    for (Index i = 0; i < flagged.size(); ++i) {
      if (flagged[i] == 1 && !std::isnan(y.values(i, j))) values.insert(y.values(i, j));
    }
  }
  return {values.begin(), values.end()};
}

}  // namespace

void refuse_missing_code(const std::string& name, Values values, Values known, Values real,
                         const Origin& origin) {
  const auto code = find_missing_code(values, known, real);
  if (!code) return;
  const Index row = std::ranges::find(values, *code) - values.begin();
  const auto more = std::ranges::count(values, *code) - 1;
  const std::string cause =
      fmt::format("{}: {} lies far from all other values, and looks like a code for no value",
                  more > 0 ? fmt::format(" and {} more", more) : "", *code);
  if (origin.file.empty()) {
    throw DataError(
        fmt::format("column {}, row {}{}. Make it NaN, or give real_values=[{}] if it was measured",
                    shown(name), row, cause, *code));
  }
  throw DataError(fmt::format(
      "{0}, column {1}, line {2}{3}. Give --missing={4} if so, or --real={4} if it was measured",
      origin.file, shown(name), origin.lines[row], cause, *code));
}

void refuse_missing_codes(const Inputs& x, const Targets& y, const RowFacts& facts, Values real,
                          const Posterior* model, const std::string& file) {
  const auto check = [&](const std::string& name, Values values, Values known, Values measured) {
    refuse_missing_code(name, values, known, measured, {file, x.lines});
  };
  for (Index j = 0; j < y.values.cols(); ++j) {
    if (j < std::ssize(y.classes) && !y.classes[j].empty()) continue;
    const std::string name = target_name(y, j, model);
    check(name, column_of(y.values, j), model != nullptr ? training_target(*model, name) : Values(),
          real_and_limits(real, y, j, facts));
  }
  for (Index j = 0; j < x.values.cols(); ++j) {
    const ColumnKind kind = x.columns.empty() ? ColumnKind::number : x.columns[j].kind;
    if (kind == ColumnKind::label || kind == ColumnKind::time) continue;
    const std::string name = input_name(x, j, model);
    check(name, column_of(x.values, j), model != nullptr ? training_column(*model, name) : Values(),
          real);
  }
}

}  // namespace kriga::table
