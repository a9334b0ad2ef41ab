#include "solver/vecchia/posterior.hpp"

#include "numeric/random.hpp"
#include "solver/vecchia/blocks.hpp"
#include "solver/vecchia/extension.hpp"
#include "solver/vecchia/held_out.hpp"
#include "solver/vecchia/joint.hpp"
#include "solver/vecchia/patches.hpp"
#include "solver/vecchia/recall.hpp"

namespace kriga::vecchia {
namespace {

/// The factor on each point's sd that takes it from one set of moments to another.
Vector sd_ratios(const Moments& to, const Moments& from) {
  return (from.variance.array() > 0)
      .select((to.variance.array() / from.variance.array()).sqrt(), 1);
}

}  // namespace

Effort VecchiaPosterior::effort() const {
  return {.neighbors = predictor_.neighbors,
          .likelihood_neighbors = links_,
          .knots = predictor_.trend->split.knots.size(),
          .passes = predictor_.correction ? predictor_.correction->passes : 0,
          .shared_neighbors = predictor_.shared_neighbors,
          .blocks = predictor_.blocks ? predictor_.blocks->size() : 0};
}

SolverReport VecchiaPosterior::report() const {
  const Effort spent = effort();
  return {.name = "vecchia",
          .reason = {},
          .exact = false,
          .jitter = predictor_.field->covariance.jitter,
          .neighbors = static_cast<int>(spent.neighbors),
          .likelihood_neighbors = static_cast<int>(spent.likelihood_neighbors),
          .knots = static_cast<int>(spent.knots),
          .passes = static_cast<int>(spent.passes),
          .accuracy = accuracy_,
          .shared_neighbors = static_cast<int>(spent.shared_neighbors),
          .blocks = static_cast<int>(spent.blocks)};
}

const Predictor& VecchiaPosterior::whole() const {
  if (has_precision(predictor_) && has_table(predictor_)) return predictor_;
  return whole_.get([&] { return completed(predictor_, links_); });
}

Moments VecchiaPosterior::predict(const Rows& rows, bool with_variance) const {
  if (predictor_.blocks) return predictor_.blocks->krige(predictor_, rows, with_variance);
  const bool are_few = rows.size() * predictor_.neighbors < predictor_.field->index.size();
  const Predictor& predictor =
      are_few && !whole_.ready() && (!with_variance || has_precision(predictor_)) ? predictor_
                                                                                  : whole();
  if (predictor.shared_neighbors > 0) return krige_by_patches(predictor, rows, with_variance);
  return krige(predictor, rows, with_variance ? Detail::variances : Detail::means).moments;
}

Moments VecchiaPosterior::as_predicted(const Rows& rows, const Moments& own) const {
  return predictor_.shared_neighbors > 0 ? predict(rows, true) : own;
}

Moments VecchiaPosterior::slope(const Rows& rows, const Rows& direction) const {
  return krige_slopes(whole(), rows, direction).moments;
}

Matrix VecchiaPosterior::covariance(const Rows& rows) const {
  if (rows.size() == 0) return {};
  const Kriged marginal = krige(whole(), rows, Detail::doubts);
  Matrix result = Joint(whole(), links_, rows.x).covariance(marginal.local_variance);
  syrk(1, marginal.doubts, Op::transposed, 1, result);
  const Vector ratios = sd_ratios(as_predicted(rows, marginal.moments), marginal.moments);
  result.array().colwise() *= ratios.array();
  result.array().rowwise() *= ratios.transpose().array();
  symmetrize(result);
  return result;
}

std::optional<Matrix> VecchiaPosterior::sample(const Rows& rows, Index count,
                                               std::uint64_t seed) const {
  const Kriged marginal = krige(whole(), rows, Detail::doubts);
  const Moments predicted = as_predicted(rows, marginal.moments);
  Random random(seed);
  Matrix draws = Joint(whole(), links_, rows.x).draw(count, random);
  draws += inner_product(marginal.doubts, random.normals(marginal.doubts.rows(), count));
  draws.array().colwise() *= sd_ratios(predicted, marginal.moments).array();
  draws.colwise() += predicted.mean;
  return draws;
}

std::optional<Moments> VecchiaPosterior::held_out(const Folds& folds) const {
  return predict_held_out(whole(), folds);
}

std::shared_ptr<const Conditioned> VecchiaPosterior::extend(
    const Process& grown, const Measurements& measurements) const {
  std::optional<Predictor> more = extended(predictor_, effort(), grown, measurements);
  return more ? std::make_shared<const VecchiaPosterior>(std::move(*more), links_, accuracy_)
              : nullptr;
}

Memo VecchiaPosterior::memo() const { return memo_of(predictor_); }

}  // namespace kriga::vecchia
