// θ is the kernel's parameters and then the likelihood's, in the user's units.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/program.hpp"
#include "likelihood/gaussian.hpp"

namespace kriga {

std::vector<std::string> parameter_names(const Program& program);
inline Index noise_position(const Program& program) { return program.parameter_count(); }

/// The formula's values, with this noise.
Vector theta_of(const Program& program, double noise);

Vector kernel_values(const Vector& theta);
GaussianLikelihood likelihood_at(const Vector& theta);
Vector with_likelihood(Vector theta, const GaussianLikelihood& likelihood);

/// An observation's own variance at expanded inputs: the likelihood's and that of `white` terms,
/// without any error bar.
Vector noise_variance_at(const std::shared_ptr<const Program>& program, const Vector& theta,
                         const Matrix& x);

}  // namespace kriga
