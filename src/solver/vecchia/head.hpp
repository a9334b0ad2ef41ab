// The first sites of the order, each given all before it: one dense block.
//
// A sum of rough terms on separate columns has no good neighbours, since a row that shares one term
// with a site brings its own value of the other, which takes further rows to cancel. Neighbours
// then cannot tell the noise from the terms. A thousand sites together can, and as a block they
// cost about what their conditionals would.
#pragma once

#include <span>

#include "solver/dense/factorization.hpp"
#include "solver/vecchia/covariance.hpp"

namespace kriga::vecchia {

class Head {
 public:
  /// Adds the sites' part to those `sums` that make the value and the mean. Nothing for no sites,
  /// or where their covariance cannot be factorised, which the sums then say.
  static std::optional<Head> of(const Covariance& covariance, std::span<const Site> sites,
                                LikelihoodSums& sums);

  /// Adds their part of the gradient and the curvature, at the mean of all sites.
  void differentiate(const MeanFit& mean, const Wanted& wanted, Evaluation& result) &&;

 private:
  Head(const Covariance& covariance, std::span<const Site> sites);

  const Covariance& covariance_;
  std::span<const Site> sites_;
  Factorization block_;
};

}  // namespace kriga::vecchia
