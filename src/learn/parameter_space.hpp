// The unconstrained vector z that the optimiser sees: the logarithm of each learned parameter, or
// the logit of a correlation. Transforms, bounds and priors are applied here and nowhere else.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "inference/parameters.hpp"
#include "learn/redundancy.hpp"
#include "learn/scales.hpp"
#include "learn/structural_prior.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// So many parameters cost a climb nothing beside their derivatives. With more, its steps are
/// linear in their number wherever they outnumber the rows.
constexpr Index most_for_whole_curvature = 64;

struct SpaceSettings {
  std::optional<double> noise = {};
  bool mean_has_constant = true;
  std::map<std::string, std::pair<double, double>> bounds = {};
  const Likelihood* likelihood = &gaussian_likelihood();
  std::optional<double> shape = {};
  /// A table's rows seldom tell many lengths apart, so those of one term inform each other.
  bool pools_lengths = false;
  /// Where the kernel is for the fit to choose, how much a series changes from row to row. A kernel
  /// with a walk in it is then the structural model, and has that model's prior.
  double series_change = 0;
};

/// Where to start, relative to the data's scales.
struct Start {
  bool trust_formula = true;  ///< Values that it gives are used, not only the fixed ones.
  double log_length = 0;
  double log_noise = -2;
  bool across_clusters = false;
};

class ParameterSpace {
 public:
  /// `sample` is some of the expanded inputs.
  ParameterSpace(std::shared_ptr<const Program> program, const Scales& scales, Matrix sample,
                 const SpaceSettings& settings);

  const std::shared_ptr<const Program>& program() const { return program_; }
  const Likelihood& likelihood() const { return *likelihood_; }
  Index size() const { return std::ssize(positions_); }
  /// Where each entry of z is in θ.
  const std::vector<Index>& positions() const { return positions_; }
  const Wanted& wanted() const { return freedom_.learned; }
  const Vector& lower() const { return lower_; }
  const Vector& upper() const { return upper_; }

  Vector to_theta(const Vector& z) const;
  /// Within the bounds.
  Vector to_z(const Vector& theta) const;
  /// θ for a start.
  Vector starting_values(const Start& start) const;

  /// z with the lengths that have switched an input off brought back and the noise halved, if any
  /// have.
  std::optional<Vector> reopened(const Vector& z) const;

  /// Turns an evaluation by log θ into one by z, and adds the log prior if asked. The
  /// curvature may be thin.
  Evaluation pull_back(const Evaluation& by_log_theta, const Vector& z, bool with_prior) const;
  /// The log prior alone, with its whole curvature.
  Evaluation prior_at(const Vector& z) const;
  /// ∂ log θ/∂z, for each entry of z.
  Vector log_slopes(const Vector& z) const;
  /// Of the priors, each of which is flat between two centres and falls as a Gaussian beyond them.
  const Vector& prior_precisions() const { return precision_; }
  bool is_structural() const { return !beliefs_.empty(); }
  /// Of a structural model: 1 for each entry of z that is an sd. The prior is flat along this.
  const Vector& sizes() const { return sizes_; }

 private:
  const Keyword& keyword_at(Index position) const;
  bool is_correlation(Index position) const;
  /// The scale of the columns that a length or a period is on.
  ColumnScale scale_of(const Parameter& parameter) const;
  void size_terms(Index node, double variance, const std::vector<bool>& open, Vector& theta) const;
  void set_prior(Index entry, const Vector& natural, const Vector& coarse);
  void adopt_beliefs(double change);
  void add_pool_prior(const std::vector<Index>& pool, const Vector& z, Evaluation& sum) const;

  std::shared_ptr<const Program> program_;
  std::vector<ColumnScale> columns_;
  double signal_;
  double variation_;
  Matrix sample_;
  std::optional<double> noise_;
  const Likelihood* likelihood_;
  double shape_;
  Freedom freedom_;
  std::vector<Index> positions_;
  Vector held_;  ///< θ, of which the entries that are not learned count.
  Vector lower_, upper_;
  Vector low_center_, high_center_, precision_;
  std::vector<Belief> beliefs_;  ///< Of learned parameters, in place of their usual priors.
  Vector sizes_;
  std::map<Index, std::vector<Index>> pools_;  ///< The entries of z that are each term's lengths.
};

}  // namespace kriga
