#include "model/scores.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "kriga/error.hpp"
#include "likelihood/likelihood.hpp"
#include "model/law.hpp"
#include "model/observations.hpp"
#include "model/prediction.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

bool is_of_classes(const Prediction& p) { return p.probability.size() > 0 && p.sizes.size() == 0; }

/// A row of no weight may hold anything.
bool counts(const RowFacts& facts, Index row) {
  return facts.sample_weight.size() == 0 || facts.sample_weight[row] > 0;
}

void check_observed(const Prediction& p, const Vector& observed, const RowFacts& facts) {
  if (observed.size() != p.mean.size() || p.mean.size() == 0) {
    throw DataError(fmt::format("cannot score {} predictions against {} observed values",
                                p.mean.size(), observed.size()));
  }
  check_facts(facts, {}, observed.size());
  const Link link = likelihood_named(p.response.likelihood).traits.link;
  for (Index i = 0; i < observed.size(); ++i) {
    const double y = observed[i];
    if (!counts(facts, i)) continue;
    if (!std::isfinite(y)) {
      throw DataError(fmt::format("row {} of the observed values is NaN or infinite", i));
    }
    if (link != Link::none && p.sizes.size() > 0 &&
        (y < 0 || (link == Link::probit && y > size_at(p, i)))) {
      throw DataError(fmt::format("row {} of the observed values is {}, and a count cannot be {}",
                                  i, y, y < 0 ? "negative" : "more than its trials"));
    }
    if (is_of_classes(p) &&
        !(y >= 0 && y < static_cast<double>(p.probability.cols()) && y == std::floor(y))) {
      throw DataError(fmt::format(
          "row {} of the observed values is {}, which is no class of this model", i, y));
    }
  }
}

/// The root of Brier's score.
double class_error(const Eigen::RowVectorXd& shares, Index truth) {
  return std::sqrt((shares - Eigen::RowVectorXd::Unit(shares.size(), truth)).squaredNorm() / 2);
}

void score_classes(const Prediction& p, const Vector& observed, RowScores& rows) {
  rows.correct = rows.error;
  for (Index i = 0; i < observed.size(); ++i) {
    if (rows.weight[i] == 0) continue;
    const auto truth = static_cast<Index>(observed[i]);
    rows.error[i] = class_error(p.probability.row(i), truth);
    rows.crps[i] = rows.error[i] * rows.error[i];
    rows.nll[i] = -std::log(p.probability(i, truth));
    rows.correct[i] = p.label[i] == p.response.classes[truth] ? 1 : 0;
  }
}

void score_plain(const Prediction& p, const Vector& observed, const RowFacts& facts,
                 RowScores& rows) {
  rows.plain_error.setZero(observed.size());
  if (is_of_classes(p)) rows.plain_nll = rows.plain_correct = rows.plain_error;
  for (Index i = 0; i < observed.size(); ++i) {
    if (rows.weight[i] == 0) continue;
    const auto plain = p.plain.row(p.plain.rows() > 1 ? i : 0);
    if (!is_of_classes(p)) {
      const double mean = plain[plain.size() - 1] * size_at(p, i);
      rows.plain_error[i] = error_of(mean, observed[i], side_of(facts, i));
      continue;
    }
    const auto truth = static_cast<Index>(observed[i]);
    Index commonest = 0;
    plain.maxCoeff(&commonest);
    rows.plain_error[i] = class_error(plain, truth);
    rows.plain_nll[i] = -std::log(plain[truth]);
    rows.plain_correct[i] = commonest == truth ? 1 : 0;
  }
}

}  // namespace

Scores RowScores::means() const {
  const double total = weight.sum();
  if (total == 0) throw DataError("no row to be scored has any weight");
  const auto mean = [&](const Vector& values) { return weight.cwiseProduct(values).sum() / total; };
  const auto mean_if_any = [&](const Vector& values) {
    return values.size() > 0 ? std::optional(mean(values)) : std::nullopt;
  };
  const std::optional<double> plain_square = mean_if_any(plain_error.cwiseAbs2());
  return {.rows = (weight.array() > 0).count(),
          .rmse = std::sqrt(mean(error.cwiseAbs2())),
          .mae = mean(error),
          .nll = mean(nll),
          .crps = mean(crps),
          .coverage = mean(inside),
          .accuracy = mean_if_any(correct),
          .baseline_rmse = plain_square ? std::optional(std::sqrt(*plain_square)) : std::nullopt,
          .baseline_mae = mean_if_any(plain_error),
          .baseline_nll = mean_if_any(plain_nll),
          .baseline_accuracy = mean_if_any(plain_correct)};
}

RowScores score_rows(const Prediction& p, const Vector& observed, const RowFacts& facts) {
  check_observed(p, observed, facts);
  // A point that could not be predicted spoils every score.
  const Vector unknown =
      p.response.likelihood == "categorical" ? Vector(0 * observed) : Vector(0 * p.location);
  RowScores rows{facts.sample_weight, unknown, unknown, unknown, Vector::Zero(observed.size()), {}};
  if (rows.weight.size() == 0) rows.weight.setOnes(observed.size());
  if (p.response.likelihood == "categorical")
    rows.inside.setConstant(std::numeric_limits<double>::quiet_NaN());
  if (is_of_classes(p)) score_classes(p, observed, rows);
  if (p.plain.size() > 0) score_plain(p, observed, facts, rows);
  for_each_law(p, [&](Index i, const Law& law) {
    if (rows.weight[i] == 0) return;
    const double y = observed[i];
    const int side = side_of(facts, i);
    rows.inside[i] = (side > 0 || y >= p.lower[i]) && (side < 0 || y <= p.upper[i]) ? 1 : 0;
    if (is_of_classes(p)) return;
    rows.error[i] = error_of(p.mean[i], y, side);
    rows.nll[i] = -law.log_mass(y, side);
    rows.crps[i] = law.ranked_probability_score(y, side);
  });
  return rows;
}

Vector surprises(const Prediction& p, const Vector& observed, const RowFacts& facts) {
  Vector result = Vector::Zero(observed.size());
  for (Index i = 0; i < observed.size() && p.response.likelihood == "categorical"; ++i) {
    const double share = p.probability(i, static_cast<Index>(observed[i]));
    result[i] = -normal_quantile(std::clamp(share / 2, 1e-300, 0.5));
  }
  for_each_law(p, [&](Index i, const Law& law) {
    if (counts(facts, i)) result[i] = law.surprise(observed[i], side_of(facts, i));
  });
  return result;
}

Scores Prediction::score(const Vector& observed, const RowFacts& facts) const {
  require_spread(*this, "a score");
  return score_rows(*this, observed, facts).means();
}

}  // namespace kriga
