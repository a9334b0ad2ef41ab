#include "store/provenance_json.hpp"

#include <array>

#include "data/names.hpp"

namespace kriga {
namespace {

const std::vector<std::string>& spelling_names() {
  static const std::vector<std::string> names = {"plain", "utc", "offset", "clock"};
  return names;
}

const std::vector<std::string>& gap_names() {
  static const std::vector<std::string> names = {"blank", "marked", "limit"};
  return names;
}

constexpr auto fact_keys = std::to_array<std::pair<const char*, std::string FactColumns::*>>(
    {{"y_error", &FactColumns::y_error},
     {"sample_weight", &FactColumns::sample_weight},
     {"trials", &FactColumns::trials},
     {"exposure", &FactColumns::exposure},
     {"at_most", &FactColumns::at_most},
     {"at_least", &FactColumns::at_least}});

}  // namespace

Json store_provenance(const Provenance& provenance) {
  Json times = Json::object();
  for (const auto& [column, spelling] : provenance.times)
    times[column] = spelling_names().at(static_cast<std::size_t>(spelling));
  Json facts = Json::object();
  for (const auto& [key, column] : fact_keys) {
    if (!(provenance.facts.*column).empty()) facts[key] = provenance.facts.*column;
  }
  if (!provenance.facts.y_gradient.empty()) facts["y_gradient"] = provenance.facts.y_gradient;
  return {{"units", provenance.units},
          {"times", times},
          {"time_patterns", provenance.time_patterns},
          {"clocks", provenance.clocks},
          {"date_parts", provenance.date_parts},
          {"missing", provenance.missing},
          {"decimal_comma", provenance.decimal_comma},
          {"floor", provenance.floor ? Json(*provenance.floor) : Json()},
          {"floored", provenance.floored
                          ? Json(gap_names().at(static_cast<std::size_t>(*provenance.floored)))
                          : Json()},
          {"notes", provenance.notes},
          {"facts", facts},
          {"identifier", provenance.identifier},
          {"row_names", provenance.row_names},
          {"text_classes", provenance.text_classes}};
}

Provenance read_provenance(const Json& json) {
  Provenance provenance;
  json.at("units").get_to(provenance.units);
  json.at("missing").get_to(provenance.missing);
  json.at("notes").get_to(provenance.notes);
  json.at("clocks").get_to(provenance.clocks);
  json.at("decimal_comma").get_to(provenance.decimal_comma);
  if (!json.at("floor").is_null()) provenance.floor = json.at("floor").get<double>();
  if (const Json name = json.value("floored", Json()); !name.is_null()) {
    provenance.floored = static_cast<Gap>(choose("gap", name.get<std::string>(), gap_names()));
  }
  for (const auto& [column, name] : json.at("times").get<std::map<std::string, std::string>>()) {
    provenance.times[column] =
        static_cast<TimeSpelling>(choose("spelling", name, spelling_names()));
  }
  const Json facts = json.value("facts", Json::object());
  for (const auto& [key, column] : fact_keys) provenance.facts.*column = facts.value(key, "");
  facts.value("y_gradient", Json::object()).get_to(provenance.facts.y_gradient);
  json.value("text_classes", Json::array()).get_to(provenance.text_classes);
  json.value("time_patterns", Json::object()).get_to(provenance.time_patterns);
  json.value("date_parts", Json::object()).get_to(provenance.date_parts);
  provenance.identifier = json.value("identifier", "");
  json.value("row_names", Json::array()).get_to(provenance.row_names);
  return provenance;
}

}  // namespace kriga
