#include "kernel/feature_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/names.hpp"
#include "kernel/settings.hpp"
#include "kernel/tile_operations.hpp"
#include "kriga/error.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

void require_few_features(double count) {
  if (count <= most_features) return;
  throw LimitError(fmt::format("a feature map may have at most {} features, and this has {:.4g}",
                               most_features, count));
}

/// `count` points a side, evenly over the ranges of x.
Matrix grid_over(const Matrix& x, Index count) {
  const double total = std::pow(static_cast<double>(count), static_cast<double>(x.cols()));
  require_few_features(total);
  Matrix grid(static_cast<Index>(total), x.cols());
  for (Index j = 0, run = 1; j < x.cols(); ++j, run *= count) {
    const Vector side = Vector::LinSpaced(count, x.col(j).minCoeff(), x.col(j).maxCoeff());
    for (Index i = 0; i < grid.rows(); ++i) grid(i, j) = side[i / run % count];
  }
  return grid;
}

}  // namespace

double count_multi_indices(Index dimensions, int degree) {
  double count = 1;
  for (int k = 1; k <= degree; ++k) count = count * static_cast<double>(dimensions + k) / k;
  return count;
}

std::vector<MultiIndex> multi_indices(Index dimensions, int degree) {
  std::vector<MultiIndex> indices(1);
  for (Index parent = 0; parent < std::ssize(indices); ++parent) {
    const MultiIndex from = indices[parent];
    for (Index j = from.raised; j < dimensions && from.degree < degree; ++j) {
      indices.push_back({.parent = parent,
                         .raised = j,
                         .power = j == from.raised ? from.power + 1 : 1,
                         .degree = from.degree + 1});
    }
  }
  return indices;
}

Vector per_column(const Term& term, std::string_view keyword, Index columns, double otherwise) {
  const Setting* setting = term.find(keyword);
  if (setting == nullptr || !setting->list) {
    return Vector::Constant(columns, term.number(keyword, otherwise));
  }
  if (std::ssize(setting->numbers) != columns) {
    throw FormulaError(fmt::format("{} is on {} column{}, and its {} lists {}", term.family->name,
                                   columns, columns == 1 ? "" : "s", keyword,
                                   setting->numbers.size()));
  }
  return setting->matrix();
}

FeatureMap::FeatureMap(Term& term, const Matrix& x, std::vector<std::string> column_names,
                       bool from_data)
    : column_names_(std::move(column_names)) {
  const std::string map = term.find("map") != nullptr ? term.find("map")->word : "identity";
  kind_ = static_cast<Kind>(choose("map", map, {"identity", "taylor", "bumps", "fourier"}));
  const auto only_for = [&](std::string_view keyword, bool applies) {
    if (applies || term.find(keyword) == nullptr) return;
    throw FormulaError(fmt::format("the {} feature map has no keyword '{}'", map, keyword));
  };
  only_for("degree", kind_ == Kind::taylor);
  only_for("centers", kind_ == Kind::bumps);
  only_for("count", kind_ == Kind::fourier || kind_ == Kind::bumps);
  only_for("spectrum", kind_ == Kind::fourier);
  only_for("seed", kind_ == Kind::fourier);

  const Index dimensions = x.cols();
  if (kind_ == Kind::bumps) read_centers(term, x);
  if (from_data && term.find("length") == nullptr && kind_ >= Kind::bumps) {
    // Bumps as wide as their spacing overlap enough to make smooth functions.
    Vector lengths(dimensions);
    for (Index j = 0; j < dimensions; ++j) {
      const std::vector<double> places = distinct((kind_ == Kind::bumps ? vectors_ : x).col(j));
      const double spacing =
          (places.back() - places.front()) / static_cast<double>(places.size() - 1);
      lengths[j] = places.size() == 1 ? 1 : kind_ == Kind::bumps ? spacing : spread(x.col(j));
    }
    term.settings["length"] = setting_of(lengths);
  }
  center_ = per_column(term, "center", dimensions, 0);
  length_ = per_column(term, "length", dimensions, 1);

  switch (kind_) {
    case Kind::identity: size_ = dimensions; break;
    case Kind::taylor: {
      const int degree = static_cast<int>(term.number("degree", 2));
      require_few_features(count_multi_indices(dimensions, degree));
      powers_ = multi_indices(dimensions, degree);
      size_ = std::ssize(powers_);
      break;
    }
    case Kind::bumps:
      vectors_ = standardize(vectors_);
      size_ = vectors_.rows();
      break;
    case Kind::fourier: draw_frequencies(term); break;
  }
  read_covariance(term);
}

void FeatureMap::read_centers(Term& term, const Matrix& x) {
  if (term.find("centers") == nullptr) {
    term.settings["centers"] =
        setting_of(grid_over(x, static_cast<Index>(term.number("count", 10))));
  }
  term.settings.erase("count");
  vectors_ = term.find("centers")->matrix();
  require_few_features(static_cast<double>(vectors_.rows()));
  if (vectors_.cols() != x.cols()) {
    throw FormulaError(fmt::format("the bumps are on {} columns, and their centers have {}",
                                   x.cols(), vectors_.cols()));
  }
}

void FeatureMap::draw_frequencies(const Term& term) {
  const Setting* spectrum = term.find("spectrum");
  const Profile profile = find_family(spectrum != nullptr ? spectrum->word : "rbf")->profile;
  Random random(static_cast<std::uint64_t>(term.number("seed", 0)));
  size_ = static_cast<Index>(term.number("count", 100));
  vectors_.resize(size_, center_.size());
  phases_.resize(size_);
  for (Index i = 0; i < size_; ++i) {
    const double scale = draw_spectral_scale(profile, 0, random) / (2 * std::numbers::pi);
    vectors_.row(i) = scale * random.normals(1, vectors_.cols());
    phases_[i] = random.uniform();
  }
}

void FeatureMap::read_covariance(const Term& term) {
  const Setting* setting = term.find("covariance");
  Matrix covariance = setting != nullptr ? setting->matrix() : Matrix::Ones(1, 1);
  if (covariance.size() == 1) covariance = Vector::Constant(size_, covariance(0));
  if (covariance.rows() != size_ || (covariance.cols() != 1 && covariance.cols() != size_)) {
    throw FormulaError(fmt::format("the map has {} features, and its covariance is {} × {}", size_,
                                   covariance.rows(), covariance.cols()));
  }
  if (covariance.cols() == 1 ? covariance.minCoeff() < 0
                             : !check_gram(covariance).positive_semidefinite) {
    throw FormulaError("the features' covariance must be symmetric and positive semi-definite");
  }
  if (covariance.cols() == 1) {
    root_ = covariance.cwiseSqrt();
  } else {
    const Matrix root = semidefinite_root(covariance, 0);
    root_ = Matrix::Zero(size_, size_);
    root_.leftCols(root.cols()) = root;
  }
}

std::vector<std::string> FeatureMap::names() const {
  if (kind_ == Kind::identity) return column_names_;
  std::vector<std::string> names(size_, "1");
  for (Index i = 0; i < size_; ++i) {
    if (kind_ != Kind::taylor) {
      names[i] = fmt::format("{}{}", kind_ == Kind::bumps ? "bump" : "wave", i);
    } else if (i > 0) {
      const MultiIndex& index = powers_[i];
      names[i] = (index.parent > 0 ? names[index.parent] + "*" : "") + column_names_[index.raised];
    }
  }
  return names;
}

Matrix FeatureMap::prior_root() const {
  return root_.cols() == 1 ? Matrix(root_.col(0).asDiagonal()) : root_;
}

Matrix FeatureMap::standardize(const ConstView& x) const {
  Matrix z(x.rows(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) z.col(j) = (x.col(j).array() - center_[j]) / length_[j];
  return z;
}

void FeatureMap::apply(const ConstView& x, View out) const { apply_standard(standardize(x), out); }

void FeatureMap::apply_standard(const Matrix& z, View out) const {
  if (kind_ == Kind::identity) out = z;
  if (kind_ == Kind::fourier) out = outer_product(z, vectors_);
  for (Index i = 0; i < size_; ++i) {
    auto feature = out.col(i).array();
    if (kind_ == Kind::taylor) {
      const MultiIndex& index = powers_[i];
      if (i == 0) feature = 1;
      if (i > 0) {
        feature =
            out.col(index.parent).array() * z.col(index.raised).array() / std::sqrt(index.power);
      }
    } else if (kind_ == Kind::bumps) {
      feature = 0;
      for (Index j = 0; j < z.cols(); ++j) feature += (z.col(j).array() - vectors_(i, j)).square();
      tile_operations().gaussian(out.rows(), out.col(i).data());
    } else if (kind_ == Kind::fourier) {
      feature += phases_[i];
      tile_operations().cosine(out.rows(), out.col(i).data());
      feature *= std::sqrt(2 / static_cast<double>(size_));
    }
  }
  if (root_.cols() > 1) {
    out = product(out, root_);
  } else {
    for (Index i = 0; i < size_; ++i) out.col(i) *= root_(i);
  }
}

void FeatureMap::differentiate(const Matrix& x, const Matrix& direction, View out) const {
  // Features vary on the scale of 1 in z, so this central difference is good to about 1e-10.
  Matrix along = direction;
  for (Index j = 0; j < along.cols(); ++j) along.col(j) /= length_[j];
  const double step = 1e-5 / std::max(along.cwiseAbs().maxCoeff(), 1e-300);
  const Matrix z = standardize(x);
  Matrix behind(out.rows(), out.cols());
  apply_standard(z + step * along, out);
  apply_standard(z - step * along, behind);
  out = (out - behind) / (2 * step);
}

}  // namespace kriga
