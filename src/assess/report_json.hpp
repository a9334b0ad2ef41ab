#pragma once

#include <nlohmann/json.hpp>

#include "kriga/report.hpp"

namespace kriga {

using Json = nlohmann::ordered_json;

/// A number that is not finite is written as null, and read back as NaN.
Json report_to_json(const Report& report);
/// Throws the JSON library's exceptions for anything missing or of the wrong type.
Report report_from_json(const Json& json);

}  // namespace kriga
