// The parts of a model file's header that hold no matrix. Each reader trusts nothing.
#pragma once

#include "assess/report_json.hpp"
#include "model/specification.hpp"

namespace kriga {

/// Throws `DataError` unless it is.
void require_sound(bool sound, std::string_view what);
Index read_count(const Json& json);

Json store_recipe(const Recipe& recipe);
Recipe read_recipe(const Json& json, const Mean& mean);

Json store_response(const Response& response);
Response read_response(const Json& json);

/// As several keys of a target.
void store_schema(const Schema& schema, const std::vector<Assumption>& assumptions, Json& target);
Schema read_schema(const Json& target);
std::vector<Assumption> read_assumptions(const Json& target, const Schema& schema);

}  // namespace kriga
