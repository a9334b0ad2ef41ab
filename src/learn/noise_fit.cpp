// A gap has the variance T = s² + exp η, with η the sum of a constant and the effects. Fisher's
// scoring makes that a weighted regression at each step, in which each effect is a small Gaussian
// process on its knots, with the size and length that have the most evidence.

#include "learn/noise_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "numeric/blas.hpp"
#include "numeric/quadrature.hpp"

namespace kriga {
namespace {

constexpr Index most_knots_of_effect = 16;
constexpr std::size_t most_effects = 4;
/// Of the gain that lets an effect in. Once the fit has adapted to it, it seems to gain less, and
/// under the same bar would come and go in turn.
constexpr double share_to_stay = 0.5;
/// More rows would pin an effect no more usefully.
constexpr Index most_fitted_rows = 20'000;
constexpr std::array effect_sds = {1.0, 0.3, 3.0};
/// As shares of the rows. The first is that of the trial which every candidate gets.
constexpr std::array effect_lengths = {0.5, 2.0, 0.15};

/// Twice the score of a standardised gap by its log variance, were it Student's; scaled so that
/// normal gaps still give their variance: with 0.68, its mean over a standard normal is 0.
constexpr double tail_freedom = 4;
double excess(double z) { return (tail_freedom + 1) * z * z / (0.68 * tail_freedom + z * z) - 1; }

/// Its mean below a limit. A censored row is so completed, and so is never surer than a measured
/// one.
double excess_beyond(double limit) {
  const double mass = std::max(normal_cdf(limit), 1e-200);
  double sum = 0;
  over_panel(0, 1, [&](double share, double weight) {
    sum += weight * excess(normal_quantile(share * mass));
  });
  return sum;
}

/// ∂ log p/∂η at each row, and its Fisher information.
struct Working {
  Vector slope;
  Vector information;
};

/// One effect, on its way.
struct Smooth {
  NoiseCandidate candidate;
  NoiseEffect effect;
  std::vector<std::pair<Index, double>> places = {};  ///< Of each row among the knots.

  double at(std::size_t row) const {
    const auto [k, share] = places[row];
    return std::lerp(effect.values[k], effect.values[k + 1], share);
  }
};

struct Update {
  double gain = 0;
  Vector values = {};
};

/// The best values under independent priors, one knot at a time.
Update update_labels(const Vector& pull, const Vector& information, double sd) {
  const Eigen::ArrayXd precision = information.array() + 1 / (sd * sd);
  return {(pull.array().square() / precision - (precision * sd * sd).log()).sum() / 2,
          pull.array() / precision};
}

/// The same under a Matérn 3/2 prior along the knots, whose root is R: with A = I + RᵀWR, they are
/// R A⁻¹Rᵀ pull. The constant has no prior, so `information` is without its direction.
Update update_curve(const Vector& pull, const Matrix& information, double sd, double length) {
  const Index count = pull.size();
  Matrix root = Matrix::NullaryExpr(count, count, [&](Index i, Index j) {
    const double r = std::sqrt(3) * static_cast<double>(std::abs(i - j)) /
                     (static_cast<double>(count - 1) * length);
    return i < j ? 0 : sd * sd * (1 + r) * std::exp(-r);
  });
  if (!potrf(root)) return {};
  Matrix system = inner_product(root, product(information, root)) + Matrix::Identity(count, count);
  if (!potrf(system)) return {};
  Matrix whitened = inner_product(root, pull);
  trsm(Side::left, system, Op::plain, whitened);
  const double gain = whitened.squaredNorm() / 2 - system.diagonal().array().log().sum();
  trsm(Side::left, system, Op::transposed, whitened);
  return {gain, product(root, whitened)};
}

class NoiseLearner {
 public:
  NoiseLearner(const LeftOut& rows, double variance) : rows_(rows) {
    const Index stride = 1 + rows.gap.size() / most_fitted_rows;
    for (Index i = 0; i < rows.gap.size(); i += stride) {
      if (rows.weight[i] > 0) used_.push_back(i);
    }
    constant_ = std::log(variance);
    total_ = Vector::Constant(std::ssize(used_), constant_);
  }

  std::optional<Smooth> prepare(const NoiseCandidate& candidate,
                                const NoiseSources& sources) const {
    Vector values(total_.size());
    for (Index k = 0; k < values.size(); ++k) values[k] = sources.at(used_[k], candidate.source);
    Vector knots =
        Vector::LinSpaced(candidate.labels + 1, 0, static_cast<double>(candidate.labels));
    if (candidate.labels == 0) {
      Vector sorted = values;
      std::ranges::sort(sorted);
      // Where the function is flat, levels differ only by the row that each leaves out, and so give
      // its gap away. Nothing finer than their own uncertainty may count.
      const double finest =
          candidate.source == NoiseEffect::of_level ? std::sqrt(quantile(rows_.doubt, 0.5)) : 0;
      std::vector<double> some{sorted[0]};
      for (Index k = 1; k < most_knots_of_effect; ++k) {
        const double knot = sorted[k * (sorted.size() - 1) / (most_knots_of_effect - 1)];
        if (knot > some.back() + finest) some.push_back(knot);
      }
      knots = Vector::Map(some.data(), std::ssize(some));
    }
    if (knots.size() < 2) return std::nullopt;
    Smooth smooth{candidate, {candidate.source, knots, Vector::Zero(knots.size())}};
    for (const double value : values) smooth.places.push_back(smooth.effect.locate(value));
    return smooth;
  }

  Working working() const {
    Working result{Vector(total_.size()), Vector(total_.size())};
    for (Index k = 0; k < total_.size(); ++k) {
      const Index i = used_[k];
      const double noise = std::exp(total_[k]) / rows_.weight[i];
      const double variance = rows_.variance[i] + noise;
      const double share = noise / variance;
      const double z = std::clamp(rows_.gap[i] / std::sqrt(variance), -1e50, 1e50);
      result.slope[k] =
          share * (rows_.side[i] == 0 ? excess(z) : excess_beyond(-rows_.side[i] * z)) / 2;
      result.information[k] = share * share * tail_freedom / (tail_freedom + 3) / 2;
    }
    return result;
  }

  /// With `thorough`, over all the priors.
  Update best_update(const Smooth& smooth, const Working& working, bool thorough) const {
    const Index count = smooth.effect.knots.size();
    const bool labels = smooth.candidate.labels > 0;
    Vector pull = Vector::Zero(count);
    Vector mass = Vector::Zero(count);
    Matrix information = Matrix::Zero(labels ? 0 : count, labels ? 0 : count);
    for (Index row = 0; row < total_.size(); ++row) {
      const auto [k, share] = smooth.places[row];
      const Eigen::Vector2d hat(1 - share, share);
      pull.segment<2>(k) += hat * (working.slope[row] + working.information[row] * smooth.at(row));
      mass.segment<2>(k) += hat * working.information[row];
      if (!labels)
        information.block<2, 2>(k, k) += working.information[row] * hat * hat.transpose();
    }
    if (!(mass.sum() > 0)) return {0, smooth.effect.values};
    pull -= mass * (pull.sum() / mass.sum());
    if (!labels) information -= outer_product(mass, mass) / mass.sum();
    Update best{-std::numeric_limits<double>::infinity(), smooth.effect.values};
    for (const double sd : std::span(effect_sds).first(thorough || labels ? 3 : 1)) {
      for (const double length : std::span(effect_lengths).first(thorough && !labels ? 3 : 1)) {
        Update update =
            labels ? update_labels(pull, mass, sd) : update_curve(pull, information, sd, length);
        if (update.values.size() > 0 && update.gain > best.gain) best = std::move(update);
      }
    }
    best.values.array() -= best.values.dot(mass) / mass.sum();
    return best;
  }

  void set(Smooth& smooth, const Vector& values) {
    for (Index row = 0; row < total_.size(); ++row) total_[row] -= smooth.at(row);
    smooth.effect.values = values;
    for (Index row = 0; row < total_.size(); ++row) total_[row] += smooth.at(row);
  }

  /// Until the constant and these effects hardly move. No step changes a variance by more than e².
  void converge(std::vector<Smooth>& smooths) {
    for (int step = 0; step < 40; ++step) {
      const Working now = working();
      // Where the function's variance hides the noise, the data leave it where it is.
      const double shift = std::clamp(now.slope.sum() / (now.information.sum() + 0.1), -2.0, 2.0);
      constant_ += shift;
      total_.array() += shift;
      double moved = std::abs(shift);
      for (Smooth& smooth : smooths) {
        const Vector change = (best_update(smooth, working(), true).values - smooth.effect.values)
                                  .cwiseMax(-2)
                                  .cwiseMin(2);
        set(smooth, smooth.effect.values + change);
        moved = std::max(moved, change.cwiseAbs().maxCoeff());
      }
      if (moved < 0.05 || (step > 10 && !smooths.empty())) break;
    }
  }

  NoiseFit result(const std::vector<Smooth>& smooths) const {
    NoiseFit fit{std::exp(constant_)};
    for (const Smooth& smooth : smooths) {
      NoiseEffect effect = smooth.effect;
      // A new label may be any of the known ones.
      if (const Index known = smooth.candidate.labels; known > 0) {
        effect.values[known] = std::log(effect.values.head(known).array().exp().mean());
      }
      fit.shape.effects.push_back(std::move(effect));
    }
    return fit;
  }

 private:
  const LeftOut& rows_;
  std::vector<Index> used_;
  double constant_;
  Vector total_;  ///< η at the rows used.
};

}  // namespace

NoiseFit fit_noise(const LeftOut& rows, const NoiseSources& sources,
                   const std::vector<NoiseCandidate>& candidates, const NoiseFit& start) {
  NoiseLearner learner(rows, start.variance);
  std::vector<Smooth> waiting;
  std::vector<Smooth> taken;
  for (const NoiseCandidate& candidate : candidates) {
    std::optional<Smooth> smooth = learner.prepare(candidate, sources);
    if (!smooth) continue;
    const auto known =
        std::ranges::find(start.shape.effects, candidate.source, &NoiseEffect::source);
    if (known != start.shape.effects.end()) {
      learner.set(*smooth,
                  smooth->effect.knots.unaryExpr([&](double knot) { return known->at(knot); }));
    }
    (known != start.shape.effects.end() ? taken : waiting).push_back(std::move(*smooth));
  }
  if (!taken.empty()) learner.converge(taken);
  for (Index k = std::ssize(taken); k-- > 0;) {
    if (learner.best_update(taken[k], learner.working(), true).gain >=
        share_to_stay * taken[k].candidate.least_gain)
      continue;
    learner.set(taken[k], 0 * taken[k].effect.values);
    taken.erase(taken.begin() + k);
  }
  for (learner.converge(taken); !waiting.empty() && taken.size() < most_effects;
       learner.converge(taken)) {
    const Working now = learner.working();
    Vector margins(waiting.size());
    for (Index k = 0; k < margins.size(); ++k) {
      margins[k] =
          learner.best_update(waiting[k], now, false).gain - waiting[k].candidate.least_gain;
    }
    Index best = 0;
    margins.maxCoeff(&best);
    if (learner.best_update(waiting[best], now, true).gain < waiting[best].candidate.least_gain)
      break;
    taken.push_back(std::move(waiting[best]));
    waiting.erase(waiting.begin() + best);
  }
  return learner.result(taken);
}

}  // namespace kriga
