#include "solver/vecchia/correction.hpp"

#include <cmath>
#include <utility>

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"

namespace kriga::vecchia {
namespace {

/// C v, with each pair's covariance computed once and never kept.
Vector covariance_times(const Covariance& covariance, const Vector& v) {
  constexpr Index side = 128;
  constexpr Index stripes = 32;
  const Index size = v.size();
  Matrix parts = Matrix::Zero(size, stripes);
  parallel_for(stripes, [&](Index stripe) {
    Matrix storage(side, side);
    auto sum = parts.col(stripe);
    for (Index i = stripe * side; i < size; i += stripes * side, check_interrupt()) {
      const Index rows = std::min(side, size - i);
      for (Index j = 0; j <= i; j += side) {
        const Index columns = std::min(side, size - j);
        auto block = storage.topLeftCorner(rows, columns);
        fill_block(covariance.kernel, {covariance.points, i, rows}, {covariance.points, j, columns},
                   block);
        if (j == i) {
          symmetrize(block);
          block.diagonal() += covariance.variance.segment(i, rows);
          block.diagonal() *= 1 + covariance.jitter;
        } else {
          gemm(1, block, Op::transposed, v.segment(i, rows), Op::plain, 1, sum.segment(j, columns));
        }
        gemm(1, block, Op::plain, v.segment(j, columns), Op::plain, 1, sum.segment(i, rows));
      }
    }
  });
  return parts.rowwise().sum();
}

/// The approximation's C⁻¹ = Q (I − Ψ G⁻¹ Ψᵀ Q), with Q the sparse precision of g plus noise, and
/// G = I + Ψᵀ Q Ψ that of w.
class Preconditioner {
 public:
  Preconditioner(const Field& field, const Trend& trend, Index neighbors)
      : table_(trend.split.table),
        factor_(trend.fit.factor.topLeftCorner(table_.rows(), table_.rows())),
        graph_(link_to_earlier(field.index, field.index.order(), neighbors, {})),
        weights_(graph_.width, graph_.size()),
        variances_(graph_.size()) {
    parallel_blocks(graph_.size(), 64, [&](Index first, Index count) {
      Kriging kriging(field, trend.split, neighbors);
      for (Index k = first; k < first + count; ++k) {
        kriging.gather(graph_.neighbors_of(k));
        const Site site = graph_.sites[k];
        variances_[k] = kriging.predict(site).variance + field.covariance.variance[site];
        weights_.col(k).head(graph_.counts[k]) = kriging.weights();
      }
    });
  }

  Vector knot_weights(const Vector& v) const {
    if (table_.size() == 0) return {};
    Vector w = product(table_, sparse_precision_times(v));
    trsm(Side::left, factor_, Op::plain, w);
    trsm(Side::left, factor_, Op::transposed, w);
    return w;
  }

  Vector operator()(Vector v) const {
    if (table_.size() > 0) v -= inner_product(table_, knot_weights(v));
    return sparse_precision_times(v);
  }

 private:
  Vector sparse_precision_times(const Vector& v) const {
    Vector result = Vector::Zero(v.size());
    for (Index k = 0; k < graph_.size(); ++k) {
      const std::span<const Site> earlier = graph_.neighbors_of(k);
      double surprise = v[graph_.sites[k]];
      for (Index j = 0; j < std::ssize(earlier); ++j) surprise -= weights_(j, k) * v[earlier[j]];
      surprise /= variances_[k];
      result[graph_.sites[k]] += surprise;
      for (Index j = 0; j < std::ssize(earlier); ++j)
        result[earlier[j]] -= weights_(j, k) * surprise;
    }
    return result;
  }

  const Matrix& table_;
  ConstView factor_;
  Graph graph_;
  Matrix weights_;
  Vector variances_;
};

}  // namespace

std::shared_ptr<const Correction> correct(const Field& field, const Trend& trend, Index neighbors,
                                          Index most_passes) {
  const Matrix& values = field.covariance.values;
  const Preconditioner precision(field, trend, neighbors);
  Correction result{.alpha = Vector::Zero(values.cols()),
                    .residual = inner_product(values, trend.fit.contrast.tail(values.rows())),
                    .knot_weights = {}};
  Vector direction = precision(result.residual);
  const double first_norm = result.residual.dot(direction);
  for (double norm = first_norm; result.passes < most_passes && norm > 1e-3 * first_norm;) {
    report_progress("correcting the means", static_cast<double>(result.passes) / most_passes);
    const Vector image = covariance_times(field.covariance, direction);
    const double step = norm / direction.dot(image);
    if (!(step > 0 && std::isfinite(step))) break;
    result.alpha += step * direction;
    result.residual -= step * image;
    const Vector pull = precision(result.residual);
    const double last = std::exchange(norm, result.residual.dot(pull));
    direction = pull + norm / last * direction;
    ++result.passes;
  }
  result.knot_weights = precision.knot_weights(result.residual);
  return std::make_shared<const Correction>(std::move(result));
}

}  // namespace kriga::vecchia
