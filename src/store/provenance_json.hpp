#pragma once

#include "assess/report_json.hpp"
#include "kriga/provenance.hpp"

namespace kriga {

Json store_provenance(const Provenance& provenance);
/// Throws the JSON library's exceptions for anything missing or of the wrong type.
Provenance read_provenance(const Json& json);

}  // namespace kriga
