#include "scoring.hpp"

#include <fmt/format.h>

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
    if (scores.accuracy) json["accuracy"] = *scores.accuracy;
    return json.dump(2);
  }
  const std::string heading = fmt::format("{}: {} rows, {}\n", target, scores.rows, method);
  if (scores.accuracy) {
    return heading + fmt::format(
                         "  accuracy  {:<11.3f} share of rows that are in their likeliest class\n"
                         "  nll       {:<11.5g} log loss\n"
                         "  crps      {:<11.5g} Brier's score",
                         *scores.accuracy, scores.nll, scores.crps);
  }
  return heading + fmt::format(
                       "  rmse      {:<11.5g} root mean square error\n"
                       "  mae       {:<11.5g} mean absolute error\n"
                       "  nll       {:<11.5g} negative log predictive density\n"
                       "  crps      {:<11.5g} continuous ranked probability score\n"
                       "  coverage  {:<11.3f} share of rows inside their {:g}% interval",
                       scores.rmse, scores.mae, scores.nll, scores.crps, scores.coverage,
                       100 * level);
}

}  // namespace kriga::cli
