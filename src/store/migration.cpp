#include "store/migration.hpp"

#include <algorithm>

namespace kriga {
namespace {

/// Format 1 has only what came of the options, so these are the ones that would have led there.
Json recipe_behind(const Json& target) {
  const Report report = report_from_json(target.at("report"));
  const bool chose_log = std::ranges::any_of(report.notes, [](const std::string& note) {
    return note.starts_with("the logarithm is modelled");
  });
  const auto noise = std::ranges::find(report.parameters, "noise", &Estimate::name);
  const bool noise_learned = noise != report.parameters.end() && noise->learned;
  const SolverReport& solver = report.solver;
  // Left to itself, the approximation starts with 100 neighbours and doubles them up to 400.
  const bool neighbors_given = solver.neighbors > 0 && solver.neighbors != 100 &&
                               solver.neighbors != 200 && solver.neighbors != 400;
  return {{"kernel", chose_log ? Json() : target.at("kernel")},
          {"noise", noise_learned ? Json() : target.at("noise")},
          {"y_error_name", target.at("y_error_name")},
          {"solver", solver.reason == "asked for" ? solver.name : "auto"},
          {"neighbors", neighbors_given ? Json(solver.neighbors) : Json()},
          {"transform", chose_log ? "auto" : report.transform},
          {"objective", report.optimizer ? report.optimizer->objective : "map"},
          {"starts", nullptr},
          {"folds", 10},
          {"bounds", Json::object()},
          {"plug_in", target.at("inflation") == 1},
          {"keep_inputs", false}};
}

}  // namespace

void migrate_from_version_1(Json& header) {
  for (Json& target : header.at("targets")) {
    target["recipe"] = recipe_behind(target);
    target["optional_columns"] = target["assumptions"] = target["notes"] = Json::array();
    for (const std::string& text : report_from_json(target.at("report")).notes) {
      target["notes"].push_back({{"text", text}, {"column", ""}});
    }
    if (!target["report"].contains("relevance")) continue;
    for (Json& input : target["report"]["relevance"]) input["idle"] = input.at("share") < 0.005;
  }
}

}  // namespace kriga
