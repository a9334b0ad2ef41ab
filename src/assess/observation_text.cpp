#include "assess/observation_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "model/response.hpp"

namespace kriga {
namespace {

using Sentences = std::vector<std::string>;

std::string counted_rows(Index count) {
  return fmt::format("{} row{}", count, count == 1 ? "" : "s");
}

std::string describe_likelihood(const Specification& specification) {
  const Response& response = specification.response;
  const std::string shape = print_value(specification.members.front().shape(), 3);
  const char* rate =
      specification.rows.facts.exposure.size() > 0 ? "rate a unit of exposure" : "expected count";
  if (response.likelihood == "categorical") {
    return fmt::format("{} classes, each modelled against the rest on the probit scale",
                       response.classes.size());
  }
  if (!response.classes.empty()) {
    return fmt::format(
        "two classes; the mean is the probability of '{}', and the kernel is on its probit scale",
        response.classes[1]);
  }
  if (response.likelihood == "binomial")
    return "successes in trials (binomial); the kernel is on the probit scale of their chance";
  if (response.likelihood == "poisson")
    return fmt::format("counts (Poisson); the kernel is on the logarithm of the {}", rate);
  if (response.likelihood == "negative_binomial") {
    return fmt::format(
        "counts that scatter more than Poisson's (negative binomial, variance m + m²/{}); the "
        "kernel is on the logarithm of the {}",
        shape, rate);
  }
  return fmt::format(
      "noise with heavy tails (Student's t, {} degrees of freedom), so that wild rows pull less",
      shape);
}

void describe_limits(const Specification& specification, Sentences& sentences) {
  const Observations& rows = specification.rows;
  const auto [low, high] = specification.response.range;
  const auto describe_end = [&](double end, const char* beyond) {
    if (std::isinf(end)) return;
    const Index there = (rows.y.array() == end).count();
    sentences.push_back(
        fmt::format("never {} {}{}", beyond, end + 0.0,
                    there > 0 ? fmt::format(", with {} censored there", counted_rows(there)) : ""));
  };
  describe_end(low, "below");
  describe_end(high, "above");
  const auto describe_flags = [&](const Matrix& flags, const char* side) {
    if (flags.size() > 0)
      sentences.push_back(
          fmt::format("{} known only to be {} a limit", counted_rows(flags.count()), side));
  };
  describe_flags(rows.facts.at_most, "at most");
  describe_flags(rows.facts.at_least, "at least");
}

void describe_slopes(const Model& model, Sentences& sentences) {
  const Specification& specification = model.specification();
  if (const auto& slopes = model.data().slopes) {
    // Less is what rounding and the kernel's own misfit leave of exact slopes.
    constexpr double exact_noise = 1e-3;
    const double noise = specification.members.front().shape();
    sentences.push_back(fmt::format(
        "{} observed slope{}, {}", slopes->size(), slopes->size() == 1 ? "" : "s",
        noise < exact_noise ? "as good as exact"
                            : fmt::format("whose noise is {} sds of {} for each sd of the input",
                                          print_value(noise, 2), specification.rows.target)));
  }
  const FitOptions& options = specification.recipe.options;
  const auto describe_way = [&](const std::vector<std::string>& inputs, const char* way) {
    if (!inputs.empty())
      sentences.push_back(fmt::format("the mean only {} with {}", way, fmt::join(inputs, " and ")));
  };
  describe_way(options.increasing, "rises");
  describe_way(options.decreasing, "falls");
}

std::string describe_effect(const NoiseEffect& effect, const Specification& specification) {
  const Column* column =
      effect.source >= 0 ? &specification.schema.columns[effect.source] : nullptr;
  const bool labels = column != nullptr && column->kind == ColumnKind::label;
  const Vector values = effect.values.head(effect.values.size() - (labels ? 1 : 0));
  Index least = 0;
  Index most = 0;
  const double rise = values.maxCoeff(&most) - values.minCoeff(&least);
  const std::string ratio = print_value(std::exp(rise / 2), 2);
  if (labels) {
    return fmt::format("the noise differs by {}: it is {} times as large for '{}' as for '{}'",
                       column->name, ratio, column->labels[most], column->labels[least]);
  }
  if (effect.source == NoiseEffect::of_bar) {
    return fmt::format("beside the error bars, the noise is {} times as large in rows {} one",
                       ratio, most > 0 ? "with" : "without");
  }
  std::string by = fmt::format(
      "the noise varies with {} by a factor of {}",
      column != nullptr ? column->name : "the level of " + specification.rows.target, ratio);
  if (column != nullptr && column->kind == ColumnKind::time) return by;
  const double place = effect.knots[most];
  return fmt::format(
      "{}, and is largest near {}", by,
      print_value(column != nullptr ? place : Scale(specification.response).inverse(place), 3));
}

}  // namespace

Sentences describe_observation(const Model& model) {
  const Specification& specification = model.specification();
  Sentences sentences;
  if (specification.response.likelihood != "gaussian")
    sentences.push_back(describe_likelihood(specification));
  for (const auto& one : model.classes()) {
    sentences.push_back(fmt::format("'{}': {}", one->specification().response.classes[1],
                                    print_formula(*one->kernel().root(), 3)));
  }
  describe_limits(specification, sentences);
  describe_slopes(model, sentences);
  for (const NoiseEffect& effect : specification.noise_shape.effects) {
    // A smaller effect would read as a factor of 1.
    if (effect.values.maxCoeff() - effect.values.minCoeff() > 0.1)
      sentences.push_back(describe_effect(effect, specification));
  }
  if (const Vector& weights = specification.rows.facts.sample_weight; weights.size() > 0) {
    sentences.push_back(
        fmt::format("rows have weights from {} to {}{}", print_value(weights.minCoeff(), 3),
                    print_value(weights.maxCoeff(), 3),
                    weighs_precision(specification)
                        ? "; the noise is that of a weight of 1, and new rows have a typical one"
                        : ""));
  }
  return sentences;
}

}  // namespace kriga
