#include "scoring.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace kriga::cli {

std::string score_summary(const Invocation& invocation, const std::string& target,
                          const std::string& method, const Scores& scores, double level) {
  if (!invocation.json) {
    return fmt::format(
        "{}: {} rows, {}\n"
        "  rmse      {:<11.5g} root mean square error\n"
        "  mae       {:<11.5g} mean absolute error\n"
        "  nll       {:<11.5g} negative log predictive density\n"
        "  crps      {:<11.5g} continuous ranked probability score\n"
        "  coverage  {:<11.3f} share of rows inside their {:g}% interval",
        target, scores.rows, method, scores.rmse, scores.mae, scores.nll, scores.crps,
        scores.coverage, 100 * level);
  }
  return nlohmann::ordered_json{{"target", target},    {"method", method},
                                {"rows", scores.rows}, {"rmse", scores.rmse},
                                {"mae", scores.mae},   {"nll", scores.nll},
                                {"crps", scores.crps}, {"coverage", scores.coverage},
                                {"level", level}}
      .dump(2);
}

}  // namespace kriga::cli
