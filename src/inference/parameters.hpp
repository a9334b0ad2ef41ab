// θ is the kernel's parameters, then the noise, and then the likelihood's shape if it has one; all
// in the user's units.
#pragma once

#include <string>
#include <vector>

#include "kernel/program.hpp"
#include "likelihood/likelihood.hpp"

namespace kriga {

std::vector<std::string> parameter_names(const Program& program, const Likelihood& likelihood);
inline Index noise_position(const Program& program) { return program.parameter_count(); }

/// The formula's values, with this noise, and this shape unless it is 0.
Vector theta_of(const Program& program, double noise, double shape = 0);

inline Vector kernel_values(const Program& program, const Vector& theta) {
  return theta.head(program.parameter_count());
}
inline double noise_of(const Program& program, const Vector& theta) {
  return theta[noise_position(program)];
}
/// 0 where there is none.
inline double shape_of(const Program& program, const Vector& theta) {
  return theta.size() > noise_position(program) + 1 ? theta[theta.size() - 1] : 0;
}

}  // namespace kriga
