#include "automatic/responses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "automatic/heat.hpp"
#include "automatic/policy.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// The ratio by which a series in time may be expected to go on changing: as much again as its
/// positive sizes span, as far as they have grown or shrunk steadily. Otherwise 1.
double further_growth(const Eigen::ArrayXd& sizes, const Inputs& x) {
  std::vector<Index> positive;
  for (Index i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > 0) positive.push_back(i);
  }
  if (!runs_in_time(x) || std::ssize(positive) < policy::fewest_structural_rows) return 1;
  const Vector logs = sizes(positive).log();
  const Vector times = x.values(positive, find_time_column(x.columns));
  const auto direction = [](const Vector& values) {
    return Vector(values.array() - values.mean()).normalized();
  };
  const double steadiness = direction(logs).dot(direction(times));
  const double span = std::min(logs.maxCoeff() - logs.minCoeff(), std::log(policy::most_growth));
  return std::exp(
      std::copysign(span * std::pow(std::abs(steadiness), policy::steadiness_power), steadiness));
}

/// A target's sound values, turned positive if none is, and what the user leaves open of them.
struct Values {
  explicit Values(const Specification& specification)
      : options(specification.recipe.options),
        rows{.target = specification.rows.target,
             .x = specification.rows.x,
             .y = specification.sound_values(),
             .facts = specification.rows.facts,
             .classes = specification.rows.classes},
        given(given_response(options, rows)),
        sign(rows.y.maxCoeff() <= 0 && rows.y.minCoeff() < 0 ? -1 : 1),
        sizes(sign * rows.y),
        zeros((sizes == 0).count()) {
    const GP& gp = specification.recipe.gp;
    const bool in_units_of_y = gp.noise.value_or(0) > 0 || rows.facts.y_error.size() > 0 ||
                               gp.mean.kind() > Mean::Kind::quadratic;
    open_scale = !gp.kernel && options.transform == Transform::automatic && !in_units_of_y &&
                 !likelihood_named(given.likelihood).counts() && sizes.minCoeff() >= 0 &&
                 spread(rows.y) > 0;
    // Censored rows need the likelihood's own objective, and some noise.
    may_censor = options.objective <= Objective::ml && gp.noise != 0 && !has_slopes(rows.facts);
    may_count = open_scale && !has_limits(rows.facts) && chooses_likelihood(specification.recipe) &&
                gp.noise_form != NoiseForm::varying && options.y_range == Range() && sign > 0 &&
                (sizes == sizes.floor() && sizes < 1e12).all();
  }

  bool has_common_zeros() const {
    return zeros >= policy::fewest_common_zeros &&
           static_cast<double>(zeros) >=
               policy::common_zero_share * static_cast<double>(sizes.size());
  }
  bool spans_a_ratio() const {
    return sizes.maxCoeff() > policy::least_log_range * sizes.minCoeff();
  }
  bool may_curve() const {
    return open_scale && spans_a_ratio() &&
           (sizes > sizes.minCoeff() && sizes < sizes.maxCoeff()).any() &&
           (zeros == 0 || may_censor);
  }

  /// The user's, and no farther than 0.
  Range range() const {
    Range within = options.y_range;
    (sign > 0 ? within.low : within.high) =
        sign * std::max(sign * (sign > 0 ? within.low : within.high), 0.0) + 0.0;
    return within;
  }
  Response on(Transform transform, Range within) const {
    return given_response(
        {.transform = transform, .likelihood = given.likelihood, .y_range = within}, rows);
  }
  Response root() const {
    Response response = on(Transform::sqrt, range());
    (sign > 0 ? response.curved.high : response.curved.low) =
        sign * sizes.maxCoeff() * policy::knees[1];
    return response;
  }
  Response logarithm() const {
    Response response = on(Transform::log, range());
    const double least = (sizes > 0).select(sizes, sizes.maxCoeff()).minCoeff();
    const double growth = further_growth(sizes, rows.x);
    // Values under a limit may be any number of times smaller.
    const bool unbounded =
        zeros == 0 && (sign > 0 ? rows.facts.at_most : rows.facts.at_least).size() > 0;
    const double knee = unbounded   ? Range().low
                        : zeros > 0 ? least
                                    : least * std::min(growth, 1.0) * policy::knees[0];
    std::tie(response.curved.low, response.curved.high) = std::minmax(
        {sign * knee, sign * sizes.maxCoeff() * std::max(growth, 1.0) * policy::knees[1]});
    return response;
  }

  const FitOptions& options;
  Observations rows;
  Response given;
  double sign;
  Eigen::ArrayXd sizes;
  Index zeros;
  bool open_scale = false;
  bool may_censor = false;
  bool may_count = false;
};

}  // namespace

bool chooses_likelihood(const Recipe& recipe) {
  return !recipe.gp.kernel && recipe.options.likelihood == "auto" &&
         recipe.options.objective <= Objective::ml && recipe.gp.noise != 0;
}

Response events_response(std::string likelihood, const Observations& rows) {
  const Vector& exposure = rows.facts.exposure;
  const Vector rates = exposure.size() > 0 ? rows.y.cwiseQuotient(exposure) : rows.y;
  const double most = rates.maxCoeff() * std::max(further_growth(rates, rows.x), 1.0);
  return {.likelihood = std::move(likelihood), .curved = {.high = policy::knees[1] * most}};
}

Response expected_response(const Specification& specification) {
  Response given = given_response(specification.recipe.options, specification.rows);
  if (specification.recipe.gp.kernel) return given;
  const Values values(specification);
  if (given.likelihood == "poisson" && chooses_likelihood(specification.recipe))
    return events_response("negative_binomial", values.rows);
  if (values.may_count && values.sizes.maxCoeff() == 1) {
    // A discounted value would be of no class.
    return specification.discounted.empty()
               ? Response{.likelihood = "binomial", .classes = {"0", "1"}}
               : Response{"binomial"};
  }
  if (!values.may_curve() || !values.has_common_zeros()) return given;
  return values.may_count ? events_response("negative_binomial", values.rows) : values.root();
}

std::optional<Response> logarithm_for(const Specification& specification) {
  const Values values(specification);
  return values.may_curve() && values.zeros == 0 ? std::optional(values.logarithm()) : std::nullopt;
}

std::vector<Response> other_responses(const Specification& specification) {
  const Values values(specification);
  const Response expected = expected_response(specification);
  std::vector<Response> others;
  if (expected.likelihood == "binomial") return others;
  if (values.may_curve()) {
    others.push_back(values.root());
    if (values.zeros > 0) others.push_back(values.logarithm());
    if (values.has_common_zeros()) others.push_back(values.on(Transform::none, values.range()));
    const auto whole = std::ranges::lower_bound(policy::wholes, values.sizes.maxCoeff());
    Range share = values.options.y_range;
    if (share == Range() && values.sign > 0 && whole != policy::wholes.end() &&
        values.sizes.maxCoeff() > policy::nearly_whole * *whole)
      share = {0, *whole};
    const auto inside = values.rows.y.array() > share.low && values.rows.y.array() < share.high;
    if (std::isfinite(share.high - share.low) && (values.may_censor ? inside.any() : inside.all()))
      others.push_back(values.on(Transform::logit, share));
  }
  // A weight makes a measurement more precise and a count more common, so their scores would not
  // compare.
  if (values.rows.facts.sample_weight.size() > 0 && expected.likelihood == "negative_binomial")
    others.clear();
  const bool small_counts =
      values.may_count && values.rows.facts.sample_weight.size() == 0 &&
      values.sizes.minCoeff() <= policy::small_count &&
      std::pow(spread(values.rows.y), 2) >= policy::least_count_dispersion * values.sizes.mean();
  if (small_counts ||
      (expected.likelihood == "negative_binomial" && chooses_likelihood(specification.recipe))) {
    others.insert(others.end(), {events_response("poisson", values.rows),
                                 events_response("negative_binomial", values.rows)});
  }
  std::erase(others, expected);
  return others;
}

std::optional<Response> with_floor(const Specification& specification) {
  Response response = specification.response;
  if (!chooses_likelihood(specification.recipe) || response.transform != Transform::none)
    return std::nullopt;
  const Values values(specification);
  if (!values.open_scale || specification.likelihood().counts() || response.range == values.range())
    return std::nullopt;
  response.range = values.range();
  return response;
}

std::string name_of(const Response& response) {
  if (likelihood_named(response.likelihood).counts())
    return response.likelihood == "poisson" ? "Poisson counts" : "negative binomial counts";
  return response.transform == Transform::none
             ? "y's own scale"
             : fmt::format("the {} scale", name_of(response.transform));
}

}  // namespace kriga
