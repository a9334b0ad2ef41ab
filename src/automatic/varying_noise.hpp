#pragma once

#include "automatic/left_out.hpp"

namespace kriga {

/// What the noise may vary with, given what the user said and so many rows.
std::vector<NoiseCandidate> noise_candidates(const Specification& specification);

/// Whether a varying noise, which nobody asked for, has cost these rows too much accuracy.
bool gives_up(const Specification& specification, const LeftOutRows& rows,
              const Vector& under_constant_noise);

/// Under a constant noise, a lively kernel can take the scatter of the noisier rows for its own. So
/// the best plain kernel's errors are all put down to a noise that varies along the inputs. This is
/// the heat with that noise, if that kernel then beats all of the other heat's.
std::optional<Heat> with_varying_noise(Heat& heat);

}  // namespace kriga
