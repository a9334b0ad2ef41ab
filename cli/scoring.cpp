#include "scoring.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace kriga::cli {

table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model) {
  const auto file = invocation.open_table(path, model);
  const std::vector<std::string> targets = model.target_names();
  table::Selection selection{.inputs = model.columns()};
  for (const std::string& name : targets) {
    if (file->find(name)) selection.targets.push_back(name);
  }
  if (selection.targets.empty()) file->require(targets.front());
  if (!model.y_error_name().empty() && file->find(model.y_error_name())) {
    selection.y_error = model.y_error_name();
  }
  table::Observations data = table::read(*file, selection);
  table::drop_incomplete(data, *file, selection.y_error);

  Matrix all = Matrix::Constant(data.x.rows(), std::ssize(targets),
                                std::numeric_limits<double>::quiet_NaN());
  for (Index j = 0, present = 0; present < data.y.values.cols(); ++j) {
    if (targets[j] == data.y.names[present]) all.col(j) = data.y.values.col(present++);
  }
  data.y.values = std::move(all);
  data.y.names = targets;
  return data;
}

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
  const auto number = [](double x) { return std::isfinite(x) ? fmt::to_string(x) : "null"; };
  return fmt::format(
      R"({{"target": {}, "method": {}, "rows": {}, "rmse": {}, "mae": {}, "nll": {}, )"
      R"("crps": {}, "coverage": {}, "level": {}}})",
      table::json_string(target), table::json_string(method), scores.rows, number(scores.rmse),
      number(scores.mae), number(scores.nll), number(scores.crps), number(scores.coverage), level);
}

}  // namespace kriga::cli
