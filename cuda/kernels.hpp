// What cuBLAS has no call for. Each function only launches its work.
#pragma once

#include <cuda_runtime_api.h>

#include "card/sweep.hpp"

namespace kriga::card {

/// to = from, or `value` where `from` has no data.
void launch_assign(cudaStream_t stream, Block from, double value, Block to);
void launch_squared_norms(cudaStream_t stream, Block from, Block to);

/// How many numbers of the card's memory a sweep works in.
Size sweep_workspace(const Sweep& sweep);
void launch_sweep(cudaStream_t stream, const Sweep& sweep, double* workspace);

}  // namespace kriga::card
