// The nearest point of a box that meets linear relations. It is clip(p − Aᵀλ) for some multipliers
// λ, which are found one at a time until they settle (Hildreth's method, with the box kept exact).
#pragma once

#include <vector>

#include "design/relations.hpp"

namespace kriga::design {

/// For relations whose weights have unit length.
bool meets(const std::vector<Relation>& relations, const Vector& point, double tolerance);

/// False if no such point was found.
bool project(const std::vector<Relation>& relations, const Vector& lower, const Vector& upper,
             Vector& point);

}  // namespace kriga::design
