// The evidence of solver/shifts.hpp in one pass each way (de Jong and Penzer 1998).
//
// A shift from row i on is a jump in a constant state. So the system gains one, too faint to change
// C, and the adjoint's r and N for it at row i are h_iᵀC⁻¹y and h_iᵀC⁻¹h_i.
#pragma once

#include "solver/shifts.hpp"

namespace kriga::state_space {

/// For a process that has a state-space form.
bool runs_along(const Process& process, Index column);

std::optional<ShiftEvidence> weigh_shifts(const Process& process, const Vector& theta,
                                          const Measurements& measurements, double jitter);

}  // namespace kriga::state_space
