// The joint models that are tried for some targets of a wide table.
#pragma once

#include "model/joint.hpp"

namespace kriga {

using Models = std::vector<std::shared_ptr<const Model>>;

/// A model's scale, with normal noise.
Response gaussian_response(const Model& model);

/// It refers to its arguments.
class Company {
 public:
  /// `apart` has a model for each target that was fitted by itself, which at least one of the
  /// `members` was; and null for the others.
  Company(const Recipe& recipe, const std::vector<Observations>& targets, const Models& apart,
          const std::vector<Index>& members);

  /// For each candidate, the model of each member.
  std::vector<Models> candidates() const;

 private:
  std::vector<Source> sources_on(const std::vector<Response>& responses) const;
  double plain_likelihood(const std::vector<Source>& sources) const;
  std::vector<Source> choose_sources() const;
  Models link(std::shared_ptr<const Model> whole, Index label) const;

  const Recipe& recipe_;
  const std::vector<Observations>& targets_;
  const Models& apart_;
  const std::vector<Index>& members_;
  const Model* example_ = nullptr;  ///< The fullest that was fitted apart.
  std::vector<Observations> rows_;
  std::vector<Source> sources_;
};

}  // namespace kriga
