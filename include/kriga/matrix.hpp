#pragma once

#include <Eigen/Core>
#include <functional>

namespace kriga {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

/// A user's function of a batch of points: n × d in, n × D out. It is called on the thread that
/// called kriga, never on pairs, and must treat each row independently of the others.
using BatchFunction = std::function<Matrix(const Matrix& points)>;

}  // namespace kriga
