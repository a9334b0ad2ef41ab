// Between floats and doubles, at the processor's full width.
#pragma once

#include <cstddef>

namespace kriga {

/// to ← factor · from, where the product is taken in double precision.
void convert(std::ptrdiff_t size, const float* from, double factor, double* to);
void convert(std::ptrdiff_t size, const double* from, double factor, float* to);

}  // namespace kriga
