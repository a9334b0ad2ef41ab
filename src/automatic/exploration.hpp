#pragma once

#include <vector>

#include "automatic/learner.hpp"
#include "automatic/screening.hpp"
#include "kriga/gp.hpp"
#include "model/model.hpp"

namespace kriga {

/// One way to model a target (its columns and its scale), explored on a sample of the rows.
class Exploration {
 public:
  Exploration(const Recipe& recipe, Screening screening, Observations rows, Transform transform);

  /// The sample's rows, each predicted from the others by the best kernel so far.
  struct HeldOut {
    Vector losses;  ///< Negative log densities in the units of y.
    Scores scores;
    /// The marginal likelihood: the same score for each row predicted from the rows before it.
    double log_likelihood = 0;
    /// Forward in time for a series, or by site for repeats, where near rows flatter; otherwise 0.
    double distant_crps = 0;
  };
  /// Nothing where there was nothing to learn, or too few rows.
  std::optional<HeldOut> held_out();

  void note(std::string text) { specification_.notes.push_back({std::move(text)}); }
  /// Learns on all rows, and conditions.
  std::shared_ptr<const Model> finish() &&;

 private:
  bool has_nothing_to_learn();
  void explore();
  void learn();

  const GP& gp_;
  const FitOptions& options_;
  Specification specification_;
  std::optional<Prepared> prepared_;
  std::optional<Learner> learner_;
  std::vector<Trial> trials_;
};

}  // namespace kriga
