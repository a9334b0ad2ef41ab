// One of the models that a posterior averages: a kernel at one θ, conditioned on the rows.
#pragma once

#include <memory>

#include "inference/inference.hpp"
#include "numeric/threads.hpp"
#include "solver/draws.hpp"

namespace kriga {

/// With few rows, doubt about θ is a set of these. With many, one suffices: the mean is nearly
/// linear in log θ, so that its derivative J adds J R Rᵀ Jᵀ to the covariance.
struct Hyperparameters {
  std::shared_ptr<const Program> program;
  Vector theta = {};
  double weight = 1;
  Matrix root = {};  ///< R, with R Rᵀ the covariance of log θ; or empty.
  /// Multiplies the function's covariance: n/(n − p) for the p degrees of freedom that θ took from
  /// the data, as for the residuals of a linear fit.
  double inflation = 1;
  bool inflates_noise = false;  ///< And the noise's variance, which was learned.
  /// Of rows that are not Gaussian. Unless `settled`, or if of only the first rows, they are a
  /// start.
  std::shared_ptr<const StandIns> stand_ins = nullptr;
  bool settled = false;

  double noise() const { return noise_of(*program, theta); }
  double shape() const { return shape_of(*program, theta); }
  double noise_inflation() const { return inflates_noise ? inflation : 1; }
};

/// Heaviest first, with weights that add up to 1.
std::vector<Hyperparameters> by_weight(std::vector<Hyperparameters> members);

/// What new observations add to the function's variance, but for any error bar.
struct AddedVariance {
  Vector noise;  ///< As `Scatter::noise`.
  Vector white;
};

/// Immutable, and conditioned on first use. All that it returns has the doubt about θ in it.
class Member {
 public:
  /// It goes on from what `earlier` has computed: this member on the first of these rows, or on
  /// these and some others. Or else from the `memo` of a model file.
  Member(Hyperparameters at, std::shared_ptr<const Dataset> data, const Likelihood& likelihood,
         SolverPlan plan, const Member* earlier = nullptr, Memo memo = {});
  /// Of a target that was conditioned with others. Its program and rows are then only its own part.
  Member(Hyperparameters at, std::shared_ptr<const Dataset> data, SolverPlan plan,
         std::shared_ptr<const Conditioned> posterior);

  const Hyperparameters& at() const { return at_; }
  Problem problem() const { return {at_.program, data_, likelihood_}; }
  const SolverPlan& plan() const { return plan_; }
  /// At θ alone.
  const Conditioned& conditioned() const { return *shared_conditioned(); }
  Drawing drawing() const { return {shared_conditioned(), problem(), at_.theta, measurements()}; }
  /// The rows as the solver took them.
  Measurements measurements() const { return measure(problem(), at_.theta, at_.stand_ins.get()); }
  /// Each measurement's variance about the function: its own, and that of `white` terms.
  Vector measurement_variance() const;
  double log_likelihood() const;
  /// For a model file. It is empty unless the member has been conditioned, here or before loading.
  Memo memo() const;

  /// Of h(x)ᵀβ + f(x), which a memo gives without a factorisation.
  Vector mean(const Rows& rows) const;

  /// Of h(x)ᵀβ + f(x). `plug_in` are the same moments by `conditioned`.
  Moments widened(const Rows& rows, Moments plug_in) const;
  Matrix covariance(const Rows& rows) const;
  /// Of its derivative as the rows move along `direction`, in which `step` is a short way.
  Moments slope(const Rows& rows, const Rows& direction, double step) const;
  /// Draws at θ alone, one a column, spread as widely as `covariance` says.
  void widen(const Rows& rows, Matrix& draws, std::uint64_t seed) const;
  /// The function's variance at θ alone, before any data.
  Vector prior_variance(const Rows& rows) const;
  /// `factors` are those of the noise's shape, or empty. Unless `inflated`, it is at θ alone.
  AddedVariance added_variance(const Rows& rows, const Vector& factors, bool inflated = true) const;

 private:
  const std::shared_ptr<const Conditioned>& shared_conditioned() const;
  /// J R: how the mean moves with each independent part of the doubt.
  Matrix moves(const Rows& rows) const;
  Conditioned::Smoother make_moves() const;

  Hyperparameters at_;
  std::shared_ptr<const Dataset> data_;
  const Likelihood* likelihood_;
  SolverPlan plan_;
  Memo memo_;
  Lazy<std::shared_ptr<const Conditioned>> conditioned_;
  Lazy<Conditioned::Smoother> moves_;
};

}  // namespace kriga
