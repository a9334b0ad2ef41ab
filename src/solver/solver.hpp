// The contract between the solvers and all that uses them.
//
// A solver is given a process, and at each call measurements of it, with values y and variances v:
//
//     y = Hβ + f(X) + N(0, diag v),    C = K(X, X) + diag v,  then C_ii ← (1 + jitter) C_ii
//
// β is estimated by generalised least squares. θ is the program's parameters, in the user's units.
// Derivatives are by log θ, and then along each of the measurements' slopes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "data/measurements.hpp"
#include "kernel/tile_program.hpp"
#include "kriga/prediction.hpp"
#include "kriga/report.hpp"
#include "numeric/low_rank.hpp"

namespace kriga {

/// h(x)ᵀβ + f(x) at the training rows.
struct Process {
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Rows> rows;
};

struct Request {
  Wanted wanted = {};  ///< Over θ and the slopes. Empty asks for the value alone.
  bool curvature = false;
  double jitter = 0;
  /// The log predictive density of each row given the rows outside its fold, summed, in place of
  /// the log marginal likelihood.
  const Folds* held_out = nullptr;
  bool cavities = false;
  /// Parameters outnumber the rows, so that a solver may give `thin_curvature`.
  bool is_wide = false;
};

struct Moments {
  Vector mean;
  Vector variance;

  Moments() = default;
  explicit Moments(Index size) : mean(Vector::Zero(size)), variance(Vector::Zero(size)) {}
};

struct Evaluation {
  bool ok = false;  ///< False where C could not be factorised.
  double value = 0;
  Vector gradient = {};
  /// A positive semi-definite stand-in for minus the Hessian, such as the Fisher information.
  Matrix curvature = {};
  LowRank thin_curvature = {};  ///< In its place.
  /// Of h(x)ᵀβ + f(x) at each row, `white` terms included, given all the other rows and with β
  /// estimated anew. Where the row alone determines β, the variance is huge but finite.
  Moments cavities = {};
  /// Set by an objective that iterates: about how far its value may still be out.
  double doubt = 0;
  /// About how far rounding has put the value out, where the solver knows.
  double rounding = 0;
  /// (y − Hβ)ᵀC⁻¹(y − Hβ) and log det HᵀC⁻¹H, from a solver that whitens y. With these, β and a
  /// factor on C can be integrated out.
  double misfit = 0;
  double mean_information = 0;
};

/// Numbers, by name, that were slow to compute and take little room.
using Memo = std::map<std::string, Matrix>;

/// The posterior at one θ. It is immutable and may be used from several threads. An operation that
/// a solver lacks throws `UnsupportedError`, or where it is optional returns nothing.
class Conditioned {
 public:
  virtual ~Conditioned() = default;

  /// What was done: all but the reason, which is the plan's.
  virtual SolverReport report() const = 0;
  virtual double log_likelihood() const = 0;
  /// β
  virtual Vector coefficients() const = 0;
  /// C⁻¹(y − Hβ)
  virtual Vector alpha() const = 0;

  /// Of h(x)ᵀβ + f(x), with β's uncertainty. Without `with_variance` the variances are not set.
  virtual Moments predict(const Rows& rows, bool with_variance) const = 0;
  /// With variances that may be out by 1%, where that is quicker.
  virtual Moments predict_roughly(const Rows& rows) const { return predict(rows, true); }
  virtual Matrix covariance(const Rows& rows) const;
  /// Each observation's weight in the mean at each point, m × n.
  virtual Matrix influence(const Rows& rows) const;
  /// First h(x)ᵀβ plus f's average over the training rows, and then each of the program's summands
  /// less its own average.
  virtual std::vector<Moments> components(const Rows& rows) const;
  /// Of the derivative of h(x)ᵀβ + f(x) as the rows move along `direction`.
  virtual Moments slope(const Rows& rows, const Rows& direction) const;

  /// The posterior means, one column each, had the data been the columns of `y`: the rows' values,
  /// and under them any observed slopes.
  using Smoother = std::function<Matrix(const Rows&)>;
  virtual Smoother smoother(const Matrix& y) const;

  /// C⁻¹(Y − HB), which is α for each column of Y.
  virtual Matrix solve(const Matrix& y) const;
  /// How much of a new observation's `shared` noise the rows at its site have told, and `predict`
  /// has counted in; or empty for none.
  virtual Vector told_noise(const Rows& /*rows*/) const { return {}; }

  /// Of each row's y given the rows outside its fold, with β estimated anew. Rows in no fold are
  /// not set. Without a closed form, the caller conditions once a fold.
  virtual std::optional<Moments> held_out(const Folds& folds) const = 0;
  /// The same for each block of rows from one of `starts` to the next, given all rows before it.
  virtual std::optional<Moments> forward(const std::vector<Index>& /*starts*/) const { return {}; }
  /// Joint draws of h(x)ᵀβ + f(x), one a column, where the solver has a way of its own.
  virtual std::optional<Matrix> sample(const Rows& /*rows*/, Index /*count*/,
                                       std::uint64_t /*seed*/) const {
    return {};
  }
  /// Likewise of whole functions; or null.
  virtual Smoother functions(Index /*count*/, std::uint64_t /*seed*/) const { return nullptr; }
  /// The posterior for rows and variances that start with these, where that is cheaper than anew.
  virtual std::shared_ptr<const Conditioned> extend(const Process& /*grown*/,
                                                    const Measurements& /*measurements*/) const {
    return nullptr;
  }
  /// Likewise for these rows and variances less those that are `gone`, which ascend.
  virtual std::shared_ptr<const Conditioned> without(const std::vector<Index>& /*gone*/,
                                                     const Process& /*fewer*/,
                                                     const Measurements& /*measurements*/) const {
    return nullptr;
  }
  /// A function that gives ∂ mean/∂ log θ at any rows, one column an entry of `wanted`.
  virtual Smoother sensitivity(const Wanted& /*wanted*/) const { return nullptr; }
  /// The posterior of the weights of the user's own features.
  virtual std::optional<Weights> feature_weights() const { return {}; }
  /// What `Solver::recall` needs to make this posterior again.
  virtual Memo memo() const { return {}; }

 protected:
  [[noreturn]] void lacks(std::string_view operation) const;
};

/// A process prepared for evaluation at many θ. One thread calls it at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                              const Request& request) = 0;
  /// Null where C could not be factorised.
  virtual std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                                       const Measurements& measurements,
                                                       double jitter) = 0;
  /// The posterior that left this memo, under the plan that its report makes; or null.
  virtual std::shared_ptr<const Conditioned> recall(const Vector& /*theta*/,
                                                    const Measurements& /*measurements*/,
                                                    const Memo& /*memo*/) {
    return nullptr;
  }
  /// Lets an approximation adapt to θ, between rounds of learning. True if it changed.
  virtual bool refresh(const Vector& /*theta*/) { return false; }
};

[[noreturn]] void refuse_singular();

/// Calls `attempt` with each jitter of 0, 1e-15, 1e-14, … that is at least `least`, and returns its
/// first result that is true, or holds something. Throws `FitError` if there is none.
auto least_jitter(const auto& attempt, double least = 0) {
  for (const double jitter : {0.0, 1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-6}) {
    if (jitter < least) continue;
    if (auto result = attempt(jitter)) return result;
  }
  refuse_singular();
}

}  // namespace kriga
