#include "model/memo.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

/// A column for each part: a sum that changes when entries change places, and one of their sizes.
Matrix sums_of(const std::vector<ConstView>& parts) {
  Matrix sums = Matrix::Zero(2, std::ssize(parts));
  for (Index k = 0; k < sums.cols(); ++k) {
    double weight = 1;
    for (const auto& column : parts[k].colwise()) {
      for (const double value : column) {
        weight += weight < 1.5 ? 0.618 : -0.391;
        sums(0, k) += weight * value;
        sums(1, k) += std::abs(value);
      }
    }
  }
  return sums;
}

Matrix sums_of(const Memo& memo) {
  std::vector<ConstView> parts;
  for (const auto& entry : memo) parts.emplace_back(entry.second);
  return sums_of(parts);
}

Matrix sums_of(const Problem& problem, const Vector& theta, const Measurements& measurements) {
  const Dataset& data = *problem.data;
  const TileProgram kernel(problem.program, theta);
  const Matrix gram = gram_of(
      kernel, kernel.embed(data.x.topRows(std::min<Index>(data.size(), 64)), Role::function));
  const Vector variances = measurements.variance.segment(0, data.size());
  return sums_of({data.x, data.basis, *measurements.values, variances, theta, gram});
}

/// To within what another machine may round differently.
bool agree(const Matrix& sums, const Matrix& kept) {
  return kept.rows() == 2 && kept.cols() == sums.cols() &&
         ((sums - kept).cwiseAbs().colwise().maxCoeff().array() <= 1e-11 * sums.row(1).array())
             .all();
}

Matrix take(Memo& memo, const std::string& name) {
  auto entry = memo.extract(name);
  return entry ? std::move(entry.mapped()) : Matrix();
}

}  // namespace

Memo stamped(Memo memo, const Problem& problem, const Vector& theta,
             const Measurements& measurements) {
  if (memo.empty()) return memo;
  memo["problem_sums"] = sums_of(problem, theta, measurements);
  memo["own_sums"] = sums_of(memo);
  const auto is_finite = [](const auto& entry) { return entry.second.allFinite(); };
  return std::ranges::all_of(memo, is_finite) ? memo : Memo();
}

Memo unstamped(Memo memo, const Problem& problem, const Vector& theta,
               const Measurements& measurements) {
  if (memo.empty()) return memo;
  if (const Matrix own = take(memo, "own_sums"); !agree(sums_of(memo), own))
    throw DataError("what it keeps of the posterior does not add up");
  const Matrix kept = take(memo, "problem_sums");
  return agree(sums_of(problem, theta, measurements), kept) ? memo : Memo();
}

}  // namespace kriga
