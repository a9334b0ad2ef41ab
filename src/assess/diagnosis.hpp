#pragma once

#include "model/model.hpp"

namespace kriga {

/// The whole report: what learning recorded, and what held-out rows say of the model.
Report diagnose(const Model& model);
/// For a model that is `earlier` with a few more rows: its outline, and that one's findings.
Report carried_over(const Model& earlier, const Model& model);
/// What was done, without any scores or findings.
Report outline(const Model& model);

}  // namespace kriga
