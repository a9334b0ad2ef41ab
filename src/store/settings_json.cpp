#include "store/settings_json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/names.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"

namespace kriga {
namespace {

constexpr EnumNames<ColumnKind, 5> kind_names{"kind",
                                              {"number", "time", "label", "latitude", "longitude"}};

constexpr EnumNames<Coordinate, 4> coordinate_names{"coordinate",
                                                    {"none", "east", "north", "depth"}};

std::string text_at(const Json& json, const char* key) { return json.at(key); }

Json store_columns(const std::vector<Column>& columns, const std::vector<Index>& positions) {
  Json json = Json::array();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    json.push_back({{"name", columns[j].name},
                    {"kind", kind_names[columns[j].kind]},
                    {"labels", columns[j].labels},
                    {"position", positions[j]}});
    if (columns[j].coordinate != Coordinate::none)
      json.back()["coordinate"] = coordinate_names[columns[j].coordinate];
  }
  return json;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Value>
std::optional<Value> unless_null(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<Value>());
}

Json store_range(const Range& range) {
  const auto end = [](double value) { return std::isinf(value) ? Json() : Json(value); };
  return Json::array({end(range.low), end(range.high)});
}

Range read_range(const Json& json) {
  const Range range{unless_null<double>(json.at(0)).value_or(Range().low),
                    unless_null<double>(json.at(1)).value_or(Range().high)};
  require_sound(range.low <= range.high, "a range");
  return range;
}

}  // namespace

void require_sound(bool sound, std::string_view what) {
  if (!sound) throw DataError(fmt::format("{} is not valid", what));
}

Index read_count(const Json& json) {
  require_sound(json.is_number_unsigned() && json.get<std::uint64_t>() < (1ULL << 40U), "a count");
  return json.get<Index>();
}

Json store_recipe(const Recipe& recipe) {
  const auto& [gp, options] = recipe;
  return {{"kernel", gp.kernel ? Json(print_formula(*gp.kernel->root())) : Json()},
          {"increasing", options.increasing},
          {"decreasing", options.decreasing},
          {"noise", or_null(gp.noise)},
          {"y_error_name", options.y_error_name},
          {"solver", options.solver},
          {"neighbors", or_null(options.neighbors)},
          {"transform", name_of(options.transform)},
          {"objective", name_of(options.objective)},
          {"starts", or_null(options.starts)},
          {"folds", options.folds},
          {"bounds", options.bounds},
          {"plug_in", options.plug_in},
          {"keep_inputs", options.keep_inputs},
          {"likelihood", options.likelihood},
          {"shape", or_null(options.shape)},
          {"y_range", store_range(options.y_range)},
          {"joint", name_of(options.joint)},
          {"noise_form", name_of(gp.noise_form)}};
}

Recipe read_recipe(const Json& json, const Mean& mean) {
  Recipe recipe{{.mean = mean, .noise = unless_null<double>(json.at("noise"))},
                {.y_error_name = json.at("y_error_name"),
                 .solver = json.at("solver"),
                 .neighbors = unless_null<int>(json.at("neighbors")),
                 .transform = parse_transform(text_at(json, "transform")),
                 .objective = parse_objective(text_at(json, "objective")),
                 .starts = unless_null<int>(json.at("starts")),
                 .folds = json.at("folds"),
                 .bounds = json.at("bounds"),
                 .plug_in = json.at("plug_in"),
                 .keep_inputs = json.at("keep_inputs"),
                 .likelihood = json.at("likelihood"),
                 .shape = unless_null<double>(json.at("shape")),
                 .y_range = read_range(json.at("y_range"))}};
  recipe.options.joint = parse_joining(text_at(json, "joint"));
  json.value("increasing", Json::array()).get_to(recipe.options.increasing);
  json.value("decreasing", Json::array()).get_to(recipe.options.decreasing);
  recipe.gp.noise_form = parse_noise_form(text_at(json, "noise_form"));
  if (!json.at("kernel").is_null()) recipe.gp.kernel = json.at("kernel").get<std::string>();
  check_options(recipe.gp, recipe.options);
  return recipe;
}

Json store_response(const Response& response) {
  return {{"likelihood", response.likelihood},      {"transform", name_of(response.transform)},
          {"mirrored", response.mirrored},          {"range", store_range(response.range)},
          {"curved", store_range(response.curved)}, {"classes", response.classes}};
}

Response read_response(const Json& json) {
  Response response{json.at("likelihood"),         parse_transform(text_at(json, "transform")),
                    json.at("mirrored"),           read_range(json.at("range")),
                    read_range(json.at("curved")), json.at("classes")};
  const std::size_t classes = response.classes.size();
  require_sound(response.likelihood == "categorical"
                    ? classes > 2
                    : classes == 0 || (classes == 2 && response.likelihood == "binomial"),
                "the list of classes");
  const bool curves = response.transform > Transform::none;
  const bool plain = response.range == Range() && !curves;
  require_sound(response.transform != Transform::automatic &&
                    (plain || !likelihood_named(response.likelihood).counts()) &&
                    (curves || !response.mirrored) &&
                    (curves || response.curved == Range() ||
                     (likelihood_named(response.likelihood).traits.link == Link::log &&
                      response.curved.high > 0 && std::isinf(response.curved.low))) &&
                    (response.transform != Transform::logit ||
                     std::isfinite(response.range.high - response.range.low)),
                "the scale");
  return response;
}

void store_schema(const Schema& schema, const std::vector<Assumption>& assumptions, Json& target) {
  target["columns"] = store_columns(schema.columns, schema.positions);
  target["optional_columns"] = store_columns(schema.optional, schema.optional_positions);
  target["named"] = schema.named;
  target["given_width"] = schema.given_width;
  target["assumptions"] = Json::array();
  for (const Assumption& a : assumptions) {
    target["assumptions"].push_back({{"column", a.column},
                                     {"value", a.value},
                                     {"tolerance", a.tolerance},
                                     {"source", a.source},
                                     {"origin", a.origin},
                                     {"slope", a.slope},
                                     {"spread", a.spread}});
  }
}

Schema read_schema(const Json& target) {
  Schema result{.columns = {},
                .named = target.at("named"),
                .given_width = read_count(target.at("given_width")),
                .positions = {}};
  const auto read = [&](const Json& list, auto& columns, auto& positions) {
    for (const Json& column : list) {
      columns.push_back({text_at(column, "name"), kind_names.parse(text_at(column, "kind")),
                         column.at("labels")});
      if (column.contains("coordinate"))
        columns.back().coordinate = coordinate_names.parse(text_at(column, "coordinate"));
      positions.push_back(read_count(column.at("position")));
      require_sound(positions.back() < result.given_width, "a column's position");
      require_sound(columns.back().kind == ColumnKind::label || columns.back().labels.empty(),
                    "a column's kind");
    }
  };
  read(target.at("columns"), result.columns, result.positions);
  read(target.at("optional_columns"), result.optional, result.optional_positions);
  require_sound(!result.columns.empty(), "the list of columns");
  return result;
}

std::vector<Assumption> read_assumptions(const Json& target, const Schema& schema) {
  const auto among = [](const std::vector<Column>& columns, const std::string& name) {
    return position_of(columns, name) < std::ssize(columns);
  };
  std::vector<Assumption> all;
  for (const Json& a : target.at("assumptions")) {
    const Assumption& last =
        all.emplace_back(Assumption{a.at("column"), a.at("value"), a.at("tolerance"),
                                    a.at("source"), a.at("origin"), a.at("slope"), a.at("spread")});
    require_sound((among(schema.columns, last.column) || among(schema.optional, last.column)) &&
                      (last.source.empty() || among(schema.columns, last.source)),
                  "an assumption");
  }
  for (const Column& column : schema.optional) {
    require_sound(std::ranges::count(all, column.name, &Assumption::column) > 0,
                  "an optional column");
  }
  return all;
}

}  // namespace kriga
