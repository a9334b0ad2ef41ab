#include "scoring.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace kriga::cli {

std::string score_summary(const Invocation& invocation, const std::string& target,
                          const std::string& method, const Scores& scores, double level) {
  if (invocation.json) {
    nlohmann::ordered_json json{{"target", target},    {"method", method},
                                {"rows", scores.rows}, {"rmse", scores.rmse},
                                {"mae", scores.mae},   {"nll", scores.nll},
                                {"crps", scores.crps}, {"coverage", scores.coverage},
                                {"level", level}};
    for (const auto& [name, value] :
         {std::pair("accuracy", scores.accuracy), std::pair("baseline_rmse", scores.baseline_rmse),
          std::pair("baseline_mae", scores.baseline_mae),
          std::pair("baseline_nll", scores.baseline_nll),
          std::pair("baseline_accuracy", scores.baseline_accuracy)}) {
      if (value) json[name] = *value;
    }
    return json.dump(2);
  }
  const std::string heading = fmt::format("{}: {} rows, {}\n", target, scores.rows, method);
  const auto plain = [&](std::optional<double> value, double power = 1) {
    if (!value) return std::string();
    return fmt::format("; the plain {} {:.5g}", scores.accuracy ? "shares have" : "mean has",
                       std::pow(*value, power));
  };
  if (scores.accuracy) {
    return heading + fmt::format(
                         "  accuracy  {:<11.3f} share of rows in their likeliest class{}\n"
                         "  nll       {:<11.5g} log loss{}\n"
                         "  crps      {:<11.5g} Brier's score{}",
                         *scores.accuracy, plain(scores.baseline_accuracy), scores.nll,
                         plain(scores.baseline_nll), scores.crps, plain(scores.baseline_rmse, 2));
  }
  return heading + fmt::format(
                       "  rmse      {:<11.5g} root mean square error{}\n"
                       "  mae       {:<11.5g} mean absolute error{}\n"
                       "  nll       {:<11.5g} negative log predictive density\n"
                       "  crps      {:<11.5g} continuous ranked probability score\n"
                       "  coverage  {:<11.3f} share of rows inside their {:g}% interval",
                       scores.rmse, plain(scores.baseline_rmse), scores.mae,
                       plain(scores.baseline_mae), scores.nll, scores.crps, scores.coverage,
                       100 * level);
}

}  // namespace kriga::cli
