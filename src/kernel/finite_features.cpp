#include "kernel/finite_features.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "kernel/feature_map.hpp"

namespace kriga {
namespace {

double count_features_under(const Program& program, Index index) {
  const Node& node = program.nodes[index];
  if (node.leaf >= 0) {
    const Leaf& leaf = program.leaves[node.leaf];
    switch (leaf.family->profile) {
      case Profile::constant: return 1;
      case Profile::identity: return static_cast<double>(leaf.count);
      case Profile::power: return count_multi_indices(leaf.count, leaf.degree);
      default: return std::numeric_limits<double>::infinity();
    }
  }
  const bool is_sum = node.kind == Expression::Kind::sum;
  double count = is_sum ? 0 : 1;
  for (const Index child : node.children) {
    const double part = count_features_under(program, child);
    count = is_sum ? count + part : count * part;
  }
  return count;
}

}  // namespace

double count_features(const Program& program) {
  return count_features_under(program, program.root());
}

FiniteFeatures::Feature FiniteFeatures::Feature::operator*(const Feature& other) const {
  Feature both = *this;
  both.coefficient *= other.coefficient;
  both.powers.insert(both.powers.end(), other.powers.begin(), other.powers.end());
  both.coordinates.insert(both.coordinates.end(), other.coordinates.begin(),
                          other.coordinates.end());
  return both;
}

FiniteFeatures::FiniteFeatures(std::shared_ptr<const Program> program)
    : program_(std::move(program)) {
  for (const Index node : program_->outer_terms()) {
    for (Feature& feature : expand(node)) {
      feature.summand = node;
      features_.push_back(std::move(feature));
    }
  }
}

std::vector<FiniteFeatures::Feature> FiniteFeatures::expand_term(const Leaf& leaf) const {
  const Feature sd{.powers = {{leaf.sd, 1}}};
  const auto coordinate = [&](Index c) {
    Feature feature{.coordinates = {leaf.first + c}};
    if (!leaf.features) feature.powers = {{leaf.axes[c].length, -1}};
    return feature;
  };
  if (leaf.family->profile == Profile::constant) return {sd};
  std::vector<Feature> features;
  if (leaf.family->profile == Profile::identity) {
    for (Index c = 0; c < leaf.count; ++c) features.push_back(sd * coordinate(c));
    return features;
  }
  // The multinomial theorem: raising an index trades one offset for one coordinate.
  for (const MultiIndex& index : multi_indices(leaf.count, leaf.degree)) {
    if (index.parent < 0) {
      features.push_back(sd * Feature{.powers = {{leaf.shape, leaf.degree}}});
      continue;
    }
    const double ways = (leaf.degree - index.degree + 1.0) / index.power;
    Feature raised = features[index.parent] * coordinate(index.raised);
    raised.coefficient *= std::sqrt(ways);
    raised.powers[1].second -= 1;
    features.push_back(std::move(raised));
  }
  return features;
}

std::vector<FiniteFeatures::Feature> FiniteFeatures::expand(Index index) const {
  const Node& node = program_->nodes[index];
  if (node.leaf >= 0) return expand_term(program_->leaves[node.leaf]);
  std::vector<Feature> features;
  if (node.kind != Expression::Kind::sum) features = {{.coefficient = std::sqrt(node.factor)}};
  for (const Index child : node.children) {
    const std::vector<Feature> part = expand(child);
    if (node.kind == Expression::Kind::sum) {
      features.insert(features.end(), part.begin(), part.end());
      continue;
    }
    for (const Feature& earlier : std::exchange(features, {})) {
      for (const Feature& feature : part) features.push_back(earlier * feature);
    }
  }
  return features;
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

Matrix FiniteFeatures::mixing() const { return mixing(program_->root()); }

Matrix FiniteFeatures::mixing(Index index) const {
  const Node& node = program_->nodes[index];
  if (node.leaf >= 0 && program_->leaves[node.leaf].features) {
    return program_->leaves[node.leaf].features->prior_root();
  }
  const auto count = static_cast<Index>(count_features_under(*program_, index));
  Matrix whole = Matrix::Identity(count, count);
  const bool is_sum = node.kind == Expression::Kind::sum;
  Index done = is_sum ? 0 : 1;
  for (const Index child : node.children) {  // Block diagonal for a sum, Kronecker for a product.
    const Matrix part = mixing(child);
    const Index width = part.rows();
    if (is_sum) {
      whole.block(done, done, width, width) = part;
      done += width;
      continue;
    }
    const Matrix earlier = whole.topLeftCorner(done, done);
    for (Index k = 0; k < earlier.size(); ++k) {
      whole.block(k % done * width, k / done * width, width, width) = earlier(k) * part;
    }
    done *= width;
  }
  return whole;
}

std::vector<std::string> FiniteFeatures::names() const {
  std::vector<std::string> of_coordinates;
  for (const Leaf& leaf : program_->leaves) {
    if (leaf.features) {
      for (std::string& name : leaf.features->names()) of_coordinates.push_back(std::move(name));
    } else {
      for (const Axis& axis : leaf.axes) of_coordinates.push_back(axis.name);
    }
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
