#pragma once

/// Marks a function that is compiled for a GPU too. It may use no allocation and no Eigen.
#ifdef __CUDACC__
#define KRIGA_PORTABLE __host__ __device__
#else
#define KRIGA_PORTABLE
#endif
