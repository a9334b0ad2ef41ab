#include "model/mean_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/program.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {

Vector known_mean(const Mean& mean, const Matrix& x) {
  if (mean.kind() != Mean::Kind::function || x.rows() == 0) {
    return Vector::Constant(x.rows(), mean.number());
  }
  const Matrix values = call_checked(mean.callable(), x, "the mean's function");
  if (values.cols() == 1) return values;
  throw DataError(fmt::format("the mean's function must return one column, not {}", values.cols()));
}

MeanModel::MeanModel(Mean mean, const Inputs& x, const Vector& y, Index by)
    : mean_(std::move(mean)), offset_(mean_.number()) {
  if (by >= 0 && mean_.kind() == Mean::Kind::constant) {
    levels_.emplace(x, by, y);
    return;
  }
  if (mean_.kind() == Mean::Kind::basis) {
    const Matrix values = call_checked(mean_.callable(), x.values, "the mean's basis");
    user_width_ = values.cols();
    if (!estimate_mean(values, y)) {
      throw DataError(
          fmt::format("the mean's basis has {} columns that are not independent on these {} rows",
                      user_width_, x.rows()));
    }
  }
  if (mean_.kind() > Mean::Kind::quadratic) return;
  offset_ = average(y);
  for (Index j = 0; j < x.values.cols() && mean_.kind() != Mean::Kind::constant; ++j) {
    if (x.columns[j].kind != ColumnKind::label) columns_.push_back(j);
  }
  centers_ = scales_ = Vector(std::ssize(columns_));
  for (Index k = 0; k < centers_.size(); ++k) {
    centers_[k] = average(x.values.col(columns_[k]));
    scales_[k] = spread(x.values.col(columns_[k]));
    if (scales_[k] == 0) scales_[k] = 1;
  }
  monomials_ = all_monomials();
  if (std::ssize(monomials_) > x.rows()) {
    throw DataError(fmt::format("a {} mean has {} coefficients here, and there are only {} rows",
                                mean_.name(), monomials_.size(), x.rows()));
  }
  if (monomials_.size() > 1) keep_independent(x.values);
}

std::vector<MeanModel::Monomial> MeanModel::all_monomials() const {
  const Index count = std::ssize(columns_);
  std::vector<Monomial> all{{-1, -1}};
  for (Index i = 0; i < count; ++i) all.push_back({i, -1});
  for (Index i = 0; i < count && mean_.kind() == Mean::Kind::quadratic; ++i) {
    for (Index j = i; j < count; ++j) all.push_back({i, j});
  }
  return all;
}

void MeanModel::keep_independent(const Matrix& x) {
  require_memory(32 * static_cast<double>(x.rows() * std::ssize(monomials_)), "the mean's basis");
  Matrix directions = basis(x);
  std::vector<Monomial> kept;
  for (Index j = 0; j < directions.cols(); ++j) {
    Vector rest = directions.col(j);
    for (Index k = 0; k < std::ssize(kept); ++k)
      rest -= directions.col(k).dot(rest) * directions.col(k);
    if (rest.norm() <= 1e-7 * directions.col(j).norm()) continue;
    directions.col(std::ssize(kept)) = rest.normalized();
    kept.push_back(monomials_[j]);
  }
  monomials_ = std::move(kept);
}

Vector MeanModel::binding() const {
  if (levels_ || !is_whole()) return {};
  Vector all(1 + 2 * centers_.size());
  all << offset_, centers_, scales_;
  return all;
}

void MeanModel::rebind(const Vector& binding) {
  const Index count = centers_.size();
  if (levels_ || binding.size() != 1 + 2 * count || (binding.tail(count).array() <= 0).any())
    throw DataError("the mean's origin and scales do not suit its kind");
  offset_ = binding[0];
  centers_ = binding.segment(1, count);
  scales_ = binding.tail(count);
}

Vector MeanModel::known(const Matrix& x) const {
  if (levels_) return levels_->known(x);
  return mean_.kind() == Mean::Kind::function ? known_mean(mean_, x)
                                              : Vector::Constant(x.rows(), offset_);
}

void MeanModel::subtract_known(const Matrix& x, Vector& y) const {
  if (levels_ || mean_.kind() == Mean::Kind::function) y -= known(x);
  y.array() -= offset_;
}

void MeanModel::basis_at(const double* x, double* out) const {
  const auto factor = [&](Index k) {
    return k < 0 ? 1 : (x[columns_[k]] - centers_[k]) / scales_[k];
  };
  for (const auto& [first, second] : monomials_) *out++ = factor(first) * factor(second);
}

Matrix MeanModel::basis(const Matrix& x) const {
  if (levels_) return levels_->basis(x);
  if (mean_.kind() == Mean::Kind::basis) {
    if (x.rows() == 0) return Matrix(0, user_width_);
    Matrix values = call_checked(mean_.callable(), x, "the mean's basis");
    if (values.cols() == user_width_) return values;
    throw DataError(fmt::format("the mean's basis returned {} columns, and earlier {}",
                                values.cols(), user_width_));
  }
  Matrix values = Matrix::Ones(x.rows(), std::ssize(monomials_));
  for (Index j = 0; j < values.cols(); ++j) {
    for (const Index k : monomials_[j]) {
      if (k >= 0) values.col(j).array() *= (x.col(columns_[k]).array() - centers_[k]) / scales_[k];
    }
  }
  return values;
}

std::vector<std::string> MeanModel::coefficient_names(const std::vector<Column>& columns) const {
  if (levels_) return levels_->names(columns);
  std::vector<std::string> names;
  for (Index j = 0; j < user_width_; ++j) names.push_back(fmt::format("basis_{}", j));
  if (!has_constant()) return names;
  for (const auto& [first, second] : all_monomials()) {
    names.push_back(first < 0 ? "constant" : columns[columns_[first]].name);
    if (second >= 0) names.back() += "*" + columns[columns_[second]].name;
  }
  return names;
}

Vector MeanModel::user_coefficients(const Vector& beta) const {
  Vector result = user_slopes(beta);
  if (levels_) return result + levels_->averages();
  if (has_constant()) result[0] += offset_;
  return result;
}

Vector MeanModel::user_slopes(const Vector& beta) const {
  if (levels_ && beta.size() == 0) return Vector::Zero(levels_->size());
  if (levels_ || !has_constant()) return beta;
  const std::vector<Monomial> all = all_monomials();
  Vector result = Vector::Zero(std::ssize(all));
  // Each factor is x/scale − center/scale.
  for (Index j = 0; j < beta.size(); ++j) {
    for (const unsigned choice : {0U, 1U, 2U, 3U}) {
      Monomial raw{-1, -1};
      double coefficient = beta[j];
      for (const unsigned side : {0U, 1U}) {
        const Index k = monomials_[j].at(side);
        const bool takes_x = (choice >> side & 1U) != 0;
        coefficient *= k < 0 ? (takes_x ? 0 : 1) : (takes_x ? 1 : -centers_[k]) / scales_[k];
        if (takes_x) raw.at(raw[0] < 0 ? 0 : 1) = k;
      }
      if (coefficient != 0) result[std::ranges::find(all, raw) - all.begin()] += coefficient;
    }
  }
  return result;
}

}  // namespace kriga
