#pragma once

#include "assess/report_json.hpp"

namespace kriga {

/// Rewrites the header of a model file of format 1 as format 2. The numbers stay as they are.
void migrate_from_version_1(Json& header);

}  // namespace kriga
