#include "design/surrogate_fit.hpp"

#include <cmath>
#include <limits>

#include "data/inputs.hpp"
#include "design/policy.hpp"
#include "kriga/error.hpp"
#include "learn/optimizer.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/choice.hpp"

namespace kriga::design {
namespace {

using policy::Form;

/// What is learned: the bend, and the logarithms of the others. A length for each factor follows.
/// The terms of one factor share an sd, and their lengths are the main term's times one ratio.
enum Entry : Index {
  bend_entry,
  noise_entry,
  sd_entry,
  own_sd_entry,
  own_ratio_entry,
  length_entry
};

/// The positions of so many results: the best, and as many spread evenly over the others' order.
std::vector<Index> telling_rows(const Vector& results, Index count) {
  std::vector<Index> order = sorted_order(-results);
  const Index n = results.size();
  if (n <= count) return order;
  const Index best = count / 2;
  for (Index k = best; k < count; ++k)
    order[k] = order[best + (k - best) * (n - 1 - best) / (count - 1 - best)];
  order.resize(count);
  return order;
}

class FormPosterior {
 public:
  FormPosterior(const Form& form, const Space& space, const SurrogateRequest& request,
                const Matrix& features, Vector results)
      : results_(std::move(results)) {
    bind(form, space, features);
    set_prior(form, space, request.kind);
    const Process process{program_,
                          std::make_shared<const Rows>(Rows{features, Matrix(features.rows(), 0)})};
    const SolverPlan plan = choose_solver(process, {.name = "dense"});
    solver_ = plan.kind->make(process, plan);
  }

  const Vector& center() const { return center_; }
  TileProgram kernel(const Vector& z) const { return {program_, theta_at(z)}; }

  Ascent climb(const Vector& start, double to_beat) {
    return maximize([this](const Vector& z) { return evaluate(z); },
                    start.cwiseMax(lower_).cwiseMin(upper_), lower_, upper_,
                    {.tolerance = policy::learning_tolerance,
                     .most_evaluations = policy::most_evaluations,
                     .to_beat = to_beat});
  }

  /// By Laplace's method.
  double log_evidence(const Ascent& top) const {
    Matrix posterior = top.at.curvature;
    Matrix prior = precision_;
    if (!top.at.ok || !potrf(posterior) || !potrf(prior))
      return -std::numeric_limits<double>::infinity();
    return top.at.value + (prior.diagonal().array() / posterior.diagonal().array()).log().sum();
  }

 private:
  void bind(const Form& form, const Space& space, const Matrix& features) {
    const Index d = space.size();
    const Index width = space.first_feature(d);
    std::vector<Index> factor_of(features.cols(), d);  // A fidelity counts as one more.
    for (Index j = 0; j < d; ++j)
      std::fill(factor_of.begin() + space.first_feature(j), factor_of.begin() + width, j);
    const auto term_of = [&](const auto& has_factor) {
      Term term{.family = find_family(form.family)};
      for (Index c = 0; c < features.cols(); ++c) {
        if (has_factor(factor_of[c])) term.columns.emplace_back(c);
      }
      return make_term(std::move(term));
    };
    std::vector terms = {make_factor(1), term_of([](Index /*factor*/) { return true; })};
    for (Index j = 0; form.additive && j < d; ++j) {
      const bool curves = form.curves && space.is_label(j);
      terms.push_back(
          term_of([&](Index k) { return k == j || (curves && k < d && !space.is_label(k)); }));
    }
    const Inputs x(features.topRows(1), numbered_columns(features.cols()));
    program_ = bind_kernel(*combine(Expression::Kind::sum, terms), x, Binding::prior).program;

    const Index noise = program_->parameter_count();
    ties_.setZero(noise + 1, length_entry + factor_of.back() + 1);
    ties_(noise, noise_entry) = 1;
    for (const Leaf& leaf : program_->leaves) {
      const bool is_whole = &leaf == program_->leaves.data();
      ties_(leaf.sd, is_whole ? sd_entry : own_sd_entry) = 1;
      for (const Axis& axis : leaf.axes) {
        ties_(axis.length, length_entry + factor_of[axis.column]) = 1;
        if (!is_whole) ties_(axis.length, own_ratio_entry) = 1;
      }
    }
  }

  void set_prior(const Form& form, const Space& space, Modelled kind) {
    const Index d = space.size();
    const double log_root = std::log(static_cast<double>(d)) / 2;
    center_ = lower_ = upper_ = Vector(ties_.cols());
    precision_.setZero(center_.size(), center_.size());
    const auto set = [&](Index entry, const policy::Prior& prior, double shift = 0) {
      center_[entry] = prior.center + shift;
      precision_(entry, entry) = 1 / (prior.sd * prior.sd);
      lower_[entry] = prior.low;
      upper_[entry] = prior.high;
    };
    const double least = results_.minCoeff();
    const bool is_amount = least >= 0 && least <= policy::next_to_zero * results_.maxCoeff();
    set(bend_entry, is_amount && kind == Modelled::bent ? policy::bend_of_amount : policy::bend);
    if (kind != Modelled::bent) lower_[bend_entry] = upper_[bend_entry] = 0;
    set(noise_entry, kind == Modelled::success ? policy::noise_of_success : policy::noise);
    set(sd_entry, form.additive ? policy::sd_beside_parts : policy::sd);
    set(own_sd_entry, policy::own_sd, -log_root);
    set(own_ratio_entry, policy::own_ratio, -log_root);
    for (Index j = 0; j < d; ++j) {
      const double center = space.is_label(j) ? policy::label_length : policy::length.center;
      set(length_entry + j, {center, form.length_spread, policy::length.low, policy::length.high},
          log_root);
    }
    if (length_entry + d < center_.size()) set(length_entry + d, policy::fidelity_length);
    // All lengths but the fidelity's have a common part too: Sherman and Morrison's formula.
    Vector shared = Vector::Zero(center_.size());
    shared.segment(length_entry, d) = precision_.diagonal().segment(length_entry, d);
    precision_ -= shared * shared.transpose() / (std::pow(policy::length.sd, -2) + shared.sum());
  }

  Vector theta_at(const Vector& z) const {
    return product(ties_, z).topRows(program_->parameter_count()).array().exp();
  }

  Evaluation evaluate(const Vector& z) {
    const ResultScale scale(results_, z[bend_entry]);
    const double noise = std::exp(2 * z[noise_entry]);
    const Measurements measurements{
        std::make_shared<const Vector>(scale.values()), {noise}, {{2 * noise}}};
    const Evaluation by_theta = solver_->evaluate(theta_at(z), measurements,
                                                  {.wanted = Wanted(ties_.rows(), true),
                                                   .curvature = true,
                                                   .jitter = 1e-14,
                                                   .cavities = true});
    if (!by_theta.ok) return {};
    const Vector pull = product(precision_, z - center_);
    Evaluation result{
        .ok = true,
        .value = by_theta.value + scale.log_slopes().sum() - pull.dot(z - center_) / 2,
        .gradient = inner_product(ties_, by_theta.gradient) - pull,
        .curvature = inner_product(ties_, product(by_theta.curvature, ties_)) + precision_};

    // The likelihood's slope by the values is −α, which their leave-one-out errors give.
    constexpr double nudge = 1e-6;
    const ResultScale bent(results_, z[bend_entry] + nudge);
    const Vector alpha = (scale.values() - by_theta.cavities.mean).array() /
                         (by_theta.cavities.variance.array() + noise);
    const Vector stretching = (bent.log_slopes() - scale.log_slopes()) / nudge;
    result.gradient[bend_entry] +=
        stretching.sum() - alpha.dot(bent.values() - scale.values()) / nudge;
    result.curvature(bend_entry, bend_entry) += 2 * stretching.squaredNorm();
    return result;
  }

  Vector results_;
  std::shared_ptr<const Program> program_;
  Matrix ties_;  ///< log θ, and then the noise's logarithm, are this times z.
  Vector center_, lower_, upper_;
  Matrix precision_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace

FittedSurrogate fit_surrogate(const Space& space, const SurrogateRequest& request, Random& random) {
  const Matrix& features = request.features;
  const std::vector<Index> few = telling_rows(request.results, policy::most_rows_to_learn);
  const Matrix few_features = take_rows(features, few);
  const auto& all = policy::forms;
  std::vector<Vector> forgotten;
  std::vector<Vector>& memory = request.memory != nullptr ? *request.memory : forgotten;
  memory.resize(all.size());

  std::optional<TileProgram> kernel;
  Vector chosen;
  double highest = -std::numeric_limits<double>::infinity();
  double luckiest = highest;
  for (std::size_t k = 0; k < all.size(); ++k) {
    FormPosterior posterior(all[k], space, request, few_features, request.results(few));
    const bool remembers = memory[k].size() == posterior.center().size();
    Ascent top = posterior.climb(remembers ? memory[k] : posterior.center(),
                                 highest - policy::hopeless_evidence);
    // In turn each form also starts afresh, lest it stay on a hill that the new runs have lowered.
    if (!top.at.ok || (remembers && request.results.size() % all.size() == k)) {
      Vector start = posterior.center();
      start[noise_entry] = policy::fresh_noise;
      Ascent fresh = posterior.climb(start, top.at.ok ? top.at.value : highest);
      if (fresh.at.ok && (!top.at.ok || fresh.at.value > top.at.value)) top = std::move(fresh);
    }
    if (!top.at.ok) continue;
    memory[k] = top.z;
    highest = std::max(highest, top.at.value);
    // The largest with Gumbel's noise added is a draw in proportion.
    const double luck = posterior.log_evidence(top) - std::log(-std::log(random.uniform()));
    if (kernel && luck <= luckiest) continue;
    luckiest = luck;
    kernel = posterior.kernel(chosen = top.z);
  }
  if (!kernel) throw FitError("no model of the runs could be evaluated");

  const ResultScale scale(request.results(few), chosen[bend_entry]);
  const std::vector<Index> many = telling_rows(request.results, policy::most_rows);
  return {scale,
          {*kernel, std::exp(2 * chosen[noise_entry]), take_rows(features, many),
           request.results(many).unaryExpr(std::cref(scale))}};
}

}  // namespace kriga::design
