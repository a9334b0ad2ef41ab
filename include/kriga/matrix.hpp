#pragma once

#include <Eigen/Core>
#include <functional>

// Matrices that kriga allocates are freed by its caller, and the reverse. Left to itself, Eigen
// picks an allocator by each file's -march. The definition cannot be made here, since that would
// only move the mismatch to the program's other files.
#if EIGEN_MAX_ALIGN_BYTES != 64 || EIGEN_MALLOC_ALREADY_ALIGNED
#error "kriga needs -DEIGEN_MAX_ALIGN_BYTES=64 in every file that uses Eigen; kriga::kriga sets it"
#endif

namespace kriga {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

/// A user's function of a batch of points: n × d in, n × D out. It is called on the thread that
/// called kriga, never on pairs, and must treat each row independently of the others.
using BatchFunction = std::function<Matrix(const Matrix& points)>;

}  // namespace kriga
