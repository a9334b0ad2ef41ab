#include "store/migration.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/expression.hpp"
#include "solver/choice.hpp"
#include "store/settings_json.hpp"

namespace kriga {
namespace {

/// Format 1 has only what came of the options, so these are the ones that would have led there.
Json recipe_behind(const Json& target, const Report& report) {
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
          {"keep_inputs", false},
          {"likelihood", "auto"},
          {"shape", nullptr},
          {"y_range", Json::array({nullptr, nullptr})},
          {"joint", "no"},
          {"noise_form", "auto"}};
}

/// Moves a model so many times as far from the fitted one, in the logarithm of each parameter.
void move_outward(Json& model, const Json& fitted, double factor) {
  const auto moved = [&](double from, double to) {
    return from > 0 && to > 0 && from != to ? from * std::pow(to / from, factor) : to;
  };
  std::vector<Term> centers;
  for_each_term(*parse_formula(fitted.at("kernel").get<std::string>()),
                [&](const Term& term) { centers.push_back(term); });
  std::size_t next = 0;
  const auto move = [&](Term term) {
    const Term& center = centers.at(next++ % centers.size());
    for (auto& [keyword, setting] : term.settings) {
      const Setting* from = center.find(keyword);
      if (from == nullptr || from->numbers.size() != setting.numbers.size()) continue;
      for (std::size_t k = 0; k < from->numbers.size() && keyword != "correlation"; ++k) {
        setting.numbers[k].value = moved(from->numbers[k].value, setting.numbers[k].value);
      }
    }
    return term;
  };
  model["kernel"] =
      print_formula(*rewrite_terms(*parse_formula(model.at("kernel").get<std::string>()), move));
  model["noise"] = moved(fitted.at("noise"), model.at("noise"));
}

/// The alternatives only widened the fitted model's variance, by weights that could add up to more
/// than 1. It now keeps what they leave, and stays the heaviest. The first of them, two for each
/// learned parameter, go as much farther out as makes up for the weight that they lose.
Json members_of(const Json& target, const Report& report) {
  std::vector<Json> all{{{"kernel", target.at("kernel")}, {"noise", target.at("noise")}}};
  double total = 0;
  double heaviest = 0;
  for (const Json& other : target.at("alternatives")) {
    total += all.emplace_back(other).at("weight").get<double>();
    heaviest = std::max(heaviest, other.at("weight").get<double>());
  }
  all.front()["weight"] = std::max(1 - total, heaviest);
  total += all.front()["weight"].get<double>();
  const auto probes = 2 * std::ranges::count(report.parameters, true, &Estimate::learned);
  for (Index k = 1; k <= probes && k < std::ssize(all); ++k)
    move_outward(all[k], target, std::sqrt(total));
  std::ranges::stable_sort(all, std::greater(),
                           [](const Json& one) { return one.at("weight").get<double>(); });

  const bool noise_learned = std::ranges::any_of(report.parameters, [](const Estimate& one) {
    return one.learned && (one.name == "noise" || one.name.starts_with("white"));
  });
  Json members;
  for (const Json& one : all) {
    // Only some solvers made use of the root.
    const bool has_root = members.empty() && plan_from(report.solver).abilities().sensitivity;
    members.push_back(
        {{"weight", one.at("weight").get<double>() / total},
         {"kernel", one.at("kernel")},
         {"noise", one.at("noise")},
         {"shape", 0},
         {"inflation", target.at("inflation")},
         {"inflates_noise", noise_learned},
         {"covariance_root", has_root ? target.at("covariance_root") : Json{0U, 0U, 0U}}});
  }
  return members;
}

}  // namespace

void migrate_from_version_1(Json& header) {
  std::uint64_t start = 0;
  for (Json& target : header.at("targets")) {
    for (const char* name : {"x", "y", "y_error", "lines", "covariance_root"}) {
      Json& shape = target.at(name);
      shape.push_back(start);
      start += shape.at(0).get<std::uint64_t>() * shape.at(1).get<std::uint64_t>();
    }
    Report report = report_from_json(target.at("report"));
    for (Relevance& input : report.relevance) input.idle = input.share < 0.005;
    target["report"] = Json::parse(report_to_json(report).dump());  // With unsigned counts.
    target["recipe"] = recipe_behind(target, report);
    target["response"] = store_response({.transform = parse_transform(report.transform)});
    target["members"] = members_of(target, report);
    target["optional_columns"] = Json::array();
    target["assumptions"] = Json::array();
    target["notes"] = Json::array();
    for (const std::string& text : report.notes)
      target["notes"].push_back({{"text", text}, {"column", ""}});
  }
}

}  // namespace kriga
