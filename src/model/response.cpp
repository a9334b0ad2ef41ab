#include "model/response.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "likelihood/likelihood.hpp"
#include "likelihood/scale.hpp"

namespace kriga {
namespace {

/// Each is a fit of its own.
constexpr std::size_t most_classes = 100;
constexpr double largest_count = 1e12;

std::string default_likelihood(const Observations& rows) {
  if (!rows.classes.empty()) return "categorical";
  if (rows.facts.trials.size() > 0) return "binomial";
  return rows.facts.exposure.size() > 0 ? "poisson" : "gaussian";
}

void refuse_unsuited(const FitOptions& options, const Observations& rows, const std::string& name) {
  const auto refuse_if = [&](bool wrong, std::string_view what) {
    if (wrong) throw UsageError(fmt::format("a {} likelihood takes no {}", name, what));
  };
  const Likelihood& likelihood = likelihood_named(name);
  const auto& [own_name, link, shape, usual, least, most] = likelihood.traits;
  const RowFacts& facts = rows.facts;
  const bool classes = name == "categorical" || (link == Link::probit && !rows.classes.empty());
  refuse_if(rows.classes.size() > 2 && name != "categorical", "target of more than two classes");
  refuse_if(link != Link::probit && !rows.classes.empty(), "target of classes");
  refuse_if(facts.trials.size() > 0 && (link != Link::probit || classes),
            classes ? "trials for classes" : "trials");
  refuse_if(facts.exposure.size() > 0 && link != Link::log, "exposure");
  refuse_if(classes && has_limits(facts), "limits for classes");
  refuse_if(options.shape && shape == nullptr, "shape");
  if (options.shape && !(*options.shape >= least && *options.shape <= most)) {
    throw UsageError(fmt::format("the shape of a {} likelihood must be from {} to {:g}, and is {}",
                                 name, least, most, *options.shape));
  }
  if (!likelihood.counts()) return;
  refuse_if(facts.y_error.size() > 0, "error bars");
  refuse_if(options.transform > Transform::none, "transform");
  refuse_if(options.y_range != Range(), "range");
}

/// The range that a transform implies, within the user's.
Range range_for(const Response& response) {
  Range range = response.range;
  if (!(range.low < range.high)) {
    throw UsageError(fmt::format("y's range must rise, and is {} to {}", range.low, range.high));
  }
  if (response.transform == Transform::logit) {
    if (std::isinf(range.low)) range.low = 0;
    if (std::isinf(range.high)) range.high = 1;
    if (range.low >= range.high) throw UsageError("the logit needs both ends of y's range");
  } else if (response.transform == Transform::sqrt ||
             (response.transform == Transform::log && range != Range())) {
    if (response.mirrored) range.high = std::min(range.high, 0.0);
    if (!response.mirrored) range.low = std::max(range.low, 0.0);
  }
  return range;
}

/// A transform that is infinite at an end of the range goes straight there from the nearest value
/// inside, so that rows at that end can be censored.
void straighten_ends(Response& response, const Vector& y) {
  const Scale scale(response);
  const auto [low, high] = response.range;
  const auto inside = y.array() > low && y.array() < high;
  if (!inside.any()) throw DataError("every value is at an end of y's range, or beyond");
  if (std::isinf(scale.forward(low)) && (y.array() == low).any()) {
    response.curved.low = inside.select(y, high).minCoeff();
  }
  if (std::isinf(scale.forward(high)) && (y.array() == high).any()) {
    response.curved.high = inside.select(y, low).maxCoeff();
  }
}

std::string fault_in_count(const Response& response, const Observations& rows, Index row) {
  const double y = rows.y[row];
  if (y < 0) return "a count cannot be negative";
  if (response.likelihood == "binomial" && rows.facts.trials.size() == 0 && y != 0 && y != 1) {
    return "a binomial without trials takes only 0 and 1";
  }
  if (y != std::floor(y)) return "a count must be a whole number";
  if (rows.facts.trials.size() > 0 && y > rows.facts.trials[row]) {
    return fmt::format("there cannot be more successes than the {} trials", rows.facts.trials[row]);
  }
  return y > largest_count ? "a count is limited to 1e12" : "";
}

}  // namespace

Observations with_classes_settled(Observations rows, const std::string& likelihood) {
  if (rows.classes.empty() && likelihood != "categorical") return rows;
  const bool booleans = std::ranges::all_of(
      rows.classes, [](const std::string& name) { return name == "False" || name == "True"; });
  if (booleans && likelihood != "auto" &&
      likelihood_named(likelihood).traits.link != Link::probit) {
    for (double& y : rows.y) y = rows.classes[static_cast<std::size_t>(y)] == "True" ? 1 : 0;
    rows.classes.clear();
    return rows;
  }
  const std::vector<double> values = distinct(rows.y);
  if (values.size() > most_classes) {
    throw LimitError(fmt::format("a target takes at most {} classes, and '{}' has {}", most_classes,
                                 rows.target, values.size()));
  }
  if (rows.classes.empty() && values.size() > 2 && 2 * std::ssize(values) > rows.size()) {
    throw DataError(
        fmt::format("'{}' has {} different numbers in {} rows, which is too many for classes",
                    rows.target, values.size(), rows.size()));
  }
  std::vector<std::string> names;
  for (const double value : values) {
    names.push_back(rows.classes.empty() ? fmt::format("{}", value)
                                         : rows.classes[static_cast<std::size_t>(value)]);
  }
  for (double& y : rows.y)
    y = static_cast<double>(std::ranges::lower_bound(values, y) - values.begin());
  rows.classes = std::move(names);
  return rows;
}

Observations in_classes(Observations more, std::vector<std::string> known) {
  if (known.empty()) return more;
  const bool numbered = std::ranges::all_of(known, [](const std::string& name) {
    return name.find_first_not_of("0123456789+-.e") == std::string::npos;
  });
  for (Index i = 0; i < more.size(); ++i) {
    double& y = more.y[i];
    if (more.classes.empty() && !numbered) {
      if (y >= 0 && y < static_cast<double>(known.size()) && y == std::floor(y)) continue;
      throw DataError(fmt::format("{}, column '{}' is {}, which is no class of this model",
                                  row_name(more.x, i), more.target, y));
    }
    const std::string name =
        more.classes.empty() ? fmt::format("{}", y) : more.classes[static_cast<std::size_t>(y)];
    y = static_cast<double>(std::ranges::find(known, name) - known.begin());
    if (y == static_cast<double>(known.size())) known.push_back(name);
  }
  more.classes = std::move(known);
  return more;
}

Response given_response(const FitOptions& options, const Observations& rows) {
  Response response{
      .likelihood = options.likelihood == "auto" ? default_likelihood(rows) : options.likelihood,
      .transform = std::max(options.transform, Transform::none),
      .range = options.y_range};
  refuse_unsuited(options, rows, response.likelihood);
  if (likelihood_named(response.likelihood).traits.link == Link::probit &&
      rows.facts.trials.size() == 0) {
    response.likelihood = rows.classes.size() > 2 ? "categorical" : "binomial";
    response.classes = rows.classes.empty() ? std::vector<std::string>{"0", "1"} : rows.classes;
  }
  response.mirrored =
      (response.transform == Transform::log || response.transform == Transform::sqrt) &&
      rows.y.maxCoeff() <= 0 && rows.y.minCoeff() < 0;
  response.range = range_for(response);
  if (response.range != Range() && response.transform != Transform::none) {
    if (const std::string fault = fault_in_rows({.range = response.range}, rows); !fault.empty())
      throw DataError(fault);
    straighten_ends(response, rows.y);
  }
  return response;
}

std::string fault_in_rows(const Response& response, const Observations& rows,
                          const std::vector<Index>& ignored) {
  const Scale scale(response);
  const bool counts = likelihood_named(response.likelihood).counts();
  const auto fault_in = [&](Index row) -> std::string {
    const double y = rows.y[row];
    if (response.likelihood == "categorical") {
      return y >= 0 && y < static_cast<double>(response.classes.size()) && y == std::floor(y)
                 ? ""
                 : "that is no class of this model";
    }
    if (counts) return fault_in_count(response, rows, row);
    if (y < response.range.low || y > response.range.high) {
      return fmt::format("y's range is {} to {}", response.range.low, response.range.high);
    }
    if (std::isfinite(scale.forward(y))) return "";
    return response.transform == Transform::logit ? "this model is of its logit"
                                                  : "this model is of its logarithm";
  };
  for (Index i = 0; i < rows.size() && (counts || !scale.is_identity()); ++i) {
    const std::string fault = fault_in(i);
    if (fault.empty() || std::ranges::binary_search(ignored, i)) continue;
    return fmt::format("{}, column '{}' is {}, and {}", row_name(rows.x, i), rows.target, rows.y[i],
                       fault);
  }
  return "";
}

int side_within(const Range& range, double y, int flag) {
  return flag != 0 ? flag : y <= range.low ? -1 : y >= range.high ? 1 : 0;
}

void require_information(const Response& response, const Observations& rows) {
  const Link link = likelihood_named(response.likelihood).traits.link;
  if (link == Link::none && response.range == Range() && !has_limits(rows.facts)) return;
  Index censored = 0;
  Index low = 0;
  Index high = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    const double trials = rows.facts.trials.size() > 0 ? rows.facts.trials[i] : 1;
    const int side = side_within(response.range, rows.y[i], side_of(rows.facts, i));
    censored += side != 0 ? 1 : 0;
    low += side < 0 || (link != Link::none && rows.y[i] == 0) ? 1 : 0;
    high += side > 0 || (link == Link::probit && rows.y[i] == trials) ? 1 : 0;
  }
  if (censored == rows.size()) {
    throw DataError(
        fmt::format("every row of '{}' is censored, which leaves its level and its noise unknown; "
                    "some must be measured",
                    rows.target));
  }
  if (std::max(low, high) < rows.size()) return;
  if (!response.classes.empty()) {
    throw DataError(fmt::format("'{}' has only the one class '{}'; there must be rows of another",
                                rows.target,
                                response.classes[static_cast<std::size_t>(rows.y[0])]));
  }
  throw DataError(fmt::format("'{}' has no {} in any row, which leaves its rate unknown",
                              rows.target,
                              link == Link::log ? "event"
                              : low > high      ? "success"
                                                : "failure"));
}

}  // namespace kriga
