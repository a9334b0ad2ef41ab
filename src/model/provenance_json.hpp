#pragma once

#include "kriga/provenance.hpp"
#include "model/report_json.hpp"

namespace kriga {

Json store_provenance(const Provenance& provenance);
/// Throws the JSON library's exceptions for anything missing or of the wrong type.
Provenance read_provenance(const Json& json);

}  // namespace kriga
