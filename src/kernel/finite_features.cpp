#include "kernel/finite_features.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kriga {
namespace {

/// Block diagonal for a sum, Kronecker's for a product.
struct FeatureMixing {
  Matrix root;

  void operator+=(const FeatureMixing& other) {
    const Index size = other.root.rows();
    root.conservativeResizeLike(Matrix::Zero(root.rows() + size, root.rows() + size));
    root.bottomRightCorner(size, size) = other.root;
  }
  void operator*=(const FeatureMixing& other) {
    const Index size = other.root.rows();
    root =
        Matrix(Matrix::NullaryExpr(root.rows() * size, root.rows() * size, [&](Index i, Index j) {
          return root(i / size, j / size) * other.root(i % size, j % size);
        }));
  }
};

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

double count_features(const Program& program) {
  const auto of_leaf = [&](Index index) {
    const Leaf& leaf = program.leaves[index];
    const auto count = leaf.family->profile.count_features;
    return count != nullptr ? count(leaf) : std::numeric_limits<double>::infinity();
  };
  return program.fold<double>(program.root(), of_leaf, [](double) { return 1.0; });
}

Feature Feature::operator*(const Feature& other) const {
  Feature both = *this;
  both.coefficient *= other.coefficient;
  both.powers.insert(both.powers.end(), other.powers.begin(), other.powers.end());
  both.coordinates.insert(both.coordinates.end(), other.coordinates.begin(),
                          other.coordinates.end());
  return both;
}

FiniteFeatures::FiniteFeatures(std::shared_ptr<const Program> program)
    : program_(std::move(program)) {
  using Sum = SumOf<Feature>;
  const auto of_leaf = [&](Index index) {
    const Leaf& leaf = program_->leaves[index];
    Sum scaled{{{.powers = {{leaf.sd, 1}}}}};
    scaled *= {leaf.family->profile.features(leaf)};
    return scaled;
  };
  const auto of_factor = [](double factor) { return Sum{{{.coefficient = std::sqrt(factor)}}}; };
  for (const Index node : program_->outer_terms()) {
    for (const Feature& feature : program_->fold<Sum>(node, of_leaf, of_factor).parts) {
      features_.emplace_back(feature).summand = node;
    }
  }
}

Vector FiniteFeatures::prior_sds(const Vector& theta) const {
  Vector sds(size());
  for (Index j = 0; j < size(); ++j) {
    sds[j] = features_[j].coefficient;
    for (const auto& [p, power] : features_[j].powers) sds[j] *= std::pow(theta[p], power);
  }
  return sds;
}

Matrix FiniteFeatures::exponents(Index parameters) const {
  Matrix result = Matrix::Zero(size(), parameters);
  for (Index j = 0; j < size(); ++j) {
    for (const auto& [p, power] : features_[j].powers) result(j, p) += power;
  }
  return result;
}

void FiniteFeatures::evaluate(const ConstView& x, View out) const {
  const Points points(*program_, {}, x, Role::function);
  for (Index j = 0; j < size(); ++j) {
    out.col(j).setOnes();
    for (const Index c : features_[j].coordinates) {
      out.col(j).array() *= points.values().col(c).array();
    }
  }
}

Matrix FiniteFeatures::differentiate(const Matrix& x, const Matrix& direction) const {
  const Points points(*program_, {}, x, Role::function);
  const Points tangent = Points::tangent(*program_, {}, x, direction);
  Matrix slopes = Matrix::Zero(x.rows(), size());
  for (Index j = 0; j < size(); ++j) {
    Vector value = Vector::Ones(x.rows());
    for (const Index c : features_[j].coordinates) {
      slopes.col(j) = slopes.col(j).cwiseProduct(points.values().col(c)) +
                      value.cwiseProduct(tangent.values().col(c));
      value.array() *= points.values().col(c).array();
    }
  }
  return slopes;
}

Matrix FiniteFeatures::mixing() const {
  const auto of_leaf = [&](Index index) {
    const Leaf& leaf = program_->leaves[index];
    const auto count = static_cast<Index>(leaf.family->profile.count_features(leaf));
    return FeatureMixing{leaf.embedding->mixing(count)};
  };
  const auto of_factor = [](double) { return FeatureMixing{Matrix::Ones(1, 1)}; };
  return program_->fold<FeatureMixing>(program_->root(), of_leaf, of_factor).root;
}

std::vector<std::string> FiniteFeatures::names() const {
  std::vector<std::string> of_coordinates;
  for (const Leaf& leaf : program_->leaves) {
    std::ranges::move(leaf.embedding->names(leaf), std::back_inserter(of_coordinates));
  }
  std::vector<std::string> result;
  for (const Feature& feature : features_) {
    std::string name;
    for (const Index c : feature.coordinates) name += (name.empty() ? "" : "*") + of_coordinates[c];
    result.push_back(name.empty() ? "1" : name);
  }
  return result;
}

}  // namespace kriga
