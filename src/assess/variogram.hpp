// A kernel in a geostatistician's words.
#pragma once

#include <optional>

#include "kriga/report.hpp"
#include "model/model.hpp"

namespace kriga {

/// Of the heaviest member. Nothing without a place, or a term that fades with distance on it.
std::optional<Variogram> variogram_of(const Model& model);

}  // namespace kriga
