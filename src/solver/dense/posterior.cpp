#include "solver/dense/posterior.hpp"

#include "kernel/blocks.hpp"
#include "kernel/slope.hpp"
#include "numeric/threads.hpp"
#include "solver/dense/derivatives.hpp"
#include "solver/dense/held_out.hpp"

namespace kriga {
namespace {

/// Linear functionals of h(x)ᵀβ + f(x), such as its values or slopes at m points.
struct Functionals {
  Matrix cross;  ///< Their covariance with f(X), n × m.
  Matrix basis;  ///< Their values on the basis, m × q.
  Vector prior;  ///< Their variance under f alone; empty if only means are wanted.
};

class DensePosterior final : public Conditioned,
                             public std::enable_shared_from_this<DensePosterior> {
 public:
  explicit DensePosterior(Factorization at) : at_(std::move(at)) {}

  SolverReport report() const override {
    return {.name = "dense", .reason = {}, .jitter = at_.jitter};
  }
  double log_likelihood() const override { return at_.log_likelihood(); }
  Vector coefficients() const override { return at_.mean.coefficients; }
  Vector alpha() const override { return weights().head(at_.rows()); }

  Moments predict(const Rows& rows, bool with_variance) const override {
    return in_blocks(rows.size(), [&](Index first, Index count) {
      const Points points = embed(rows, first, count);
      return Functionals{cross(points), rows.basis.middleRows(first, count),
                         with_variance ? diagonal_of(at_.kernel, points) : Vector()};
    });
  }

  Matrix covariance(const Rows& rows) const override {
    const Points points = embed(rows, 0, rows.size());
    Matrix whitened = cross(points);
    parallel_blocks(rows.size(), block_size, [&](Index first, Index count) {
      at_.lower.solve(whitened.middleCols(first, count));
    });
    Matrix result = gram_of(at_.kernel, points);
    syrk(-1, whitened, Op::transposed, 1, result);
    syrk(1, mean_doubt(whitened, rows.basis), Op::transposed, 1, result);
    symmetrize(result);
    return result;
  }

  Matrix influence(const Rows& rows) const override {
    Matrix result(rows.size(), at_.rows());
    parallel_blocks(rows.size(), block_size, [&](Index first, Index count) {
      Matrix whitened = cross(embed(rows, first, count));
      at_.lower.solve(whitened);
      whitened +=
          product(at_.mean.directions, mean_doubt(whitened, rows.basis.middleRows(first, count)));
      result.middleRows(first, count) =
          at_.unwhiten(std::move(whitened)).topRows(at_.rows()).transpose();
    });
    return result;
  }

  std::vector<Moments> components(const Rows& rows) const override {
    const Index n = at_.rows();
    const Vector with_average = covariance_with_average(-1);
    std::vector<Moments> result{in_blocks(rows.size(), [&](Index first, Index count) {
      return Functionals{with_average.replicate(1, count), rows.basis.middleRows(first, count),
                         Vector::Constant(count, with_average.head(n).mean())};
    })};
    for (const Summand& summand : at_.kernel.program().summands()) {
      const Vector own = covariance_with_average(summand.node);
      result.push_back(in_blocks(rows.size(), [&](Index first, Index count) {
        const Points points = embed(rows, first, count);
        Functionals centered{cross(points, summand.node), Matrix::Zero(count, rows.basis.cols()),
                             diagonal_of(at_.kernel, points, summand.node)};
        for (Index j = 0; j < count; ++j) {
          centered.prior[j] += own.head(n).mean() - 2 * centered.cross.col(j).head(n).mean();
          centered.cross.col(j) -= own;
        }
        return centered;
      }));
    }
    return result;
  }

  Moments slope(const Rows& rows, const Rows& direction) const override {
    return in_blocks(rows.size(), [&](Index first, Index count) {
      const SlopePoints slopes(at_.kernel, rows.x.middleRows(first, count),
                               direction.x.middleRows(first, count));
      return Functionals{at_.cross(slopes), direction.basis.middleRows(first, count),
                         slope_variance(at_.kernel, slopes.points, slopes.tangents)};
    });
  }

  Smoother smoother(const Matrix& y) const override {
    Matrix whitened = y;
    at_.lower.solve(whitened);
    Matrix betas = inner_product(at_.mean.directions, whitened);
    whitened -= product(at_.mean.directions, betas);
    trsm(Side::left, at_.mean.factor, Op::transposed, betas);
    return [self = shared_from_this(), betas, alphas = at_.unwhiten(whitened)](const Rows& rows) {
      Matrix means = product(rows.basis, betas);
      parallel_blocks(rows.size(), block_size, [&](Index first, Index count) {
        gemm(1, self->cross(self->embed(rows, first, count)), Op::transposed, alphas, Op::plain, 1,
             means.middleRows(first, count));
      });
      return means;
    };
  }

  Matrix solve(const Matrix& y) const override {
    Matrix whitened = y;
    at_.lower.solve(whitened);
    whitened -= product(at_.mean.directions, inner_product(at_.mean.directions, whitened));
    return at_.unwhiten(std::move(whitened));
  }

  // ∂mean = ∂k*ᵀα less the mean that the data would give were it ∂C α.
  Smoother sensitivity(const Wanted& wanted) const override {
    const Matrix applied = differentiate_covariance(at_, wanted, nullptr, weights()).applied;
    return [self = shared_from_this(), wanted, smooth = smoother(applied)](const Rows& rows) {
      Matrix slopes = -smooth(rows);
      parallel_blocks(rows.size(), block_size, [&](Index first, Index count) {
        const Points points = self->embed(rows, first, count);
        const Vector unused = Vector::Zero(count);
        const Factorization& at = self->at_;
        const Vector& alpha = self->weights();
        DerivativeSums sums(at.kernel, wanted, alpha.head(at.rows()), unused);
        sums.add(at.points, points, Matrix());
        slopes.middleRows(first, count) += sums.b_products();
        differentiate_slope_block(at.kernel, wanted, at.slopes, points,
                                  [&](Index p, Index row, Index column, const auto& derivative) {
                                    slopes(first + column, p) += derivative.dot(
                                        alpha.segment(at.rows() + row, derivative.size()));
                                  });
      });
      return slopes;
    };
  }

  std::optional<Moments> held_out(const Folds& folds) const override {
    return dense_held_out(at_, folds, weights());
  }

  std::optional<Moments> forward(const std::vector<Index>& starts) const override {
    if (at_.slopes.size() > 0) return std::nullopt;
    return dense_forward(at_, starts);
  }

  std::shared_ptr<const Conditioned> extend(const Process& more,
                                            const Measurements& measurements) const override {
    std::optional<Factorization> grown = at_.extended(more, measurements);
    return grown ? make_dense_posterior(std::move(*grown)) : nullptr;
  }

  std::shared_ptr<const Conditioned> without(const std::vector<Index>& gone, const Process& fewer,
                                             const Measurements& measurements) const override {
    std::optional<Factorization> left = at_.without(gone, fewer, measurements);
    return left ? make_dense_posterior(std::move(*left)) : nullptr;
  }

 private:
  static constexpr Index block_size = 256;

  /// α costs a pass over L, which a run of updates never needs.
  const Vector& weights() const {
    return alpha_.get([&] { return Vector(at_.unwhiten(at_.mean.residual)); });
  }

  Points embed(const Rows& rows, Index first, Index count) const {
    return at_.kernel.embed(rows.x.middleRows(first, count), Role::function);
  }

  Matrix cross(const Points& points, Index node = -1) const { return at_.cross(points, node); }

  Matrix mean_doubt(const Matrix& whitened_cross, const Matrix& basis) const {
    Matrix doubt = basis.transpose();
    at_.mean.to_doubt(doubt, whitened_cross);
    return doubt;
  }

  /// Of each measurement with the average of f over the training rows, for one node.
  Vector covariance_with_average(Index node) const {
    const Index n = at_.rows();
    Vector result(at_.size());
    parallel_blocks(n, block_size, [&](Index first, Index count) {
      result.segment(first, count) =
          cross(embed(*at_.process.rows, first, count), node).topRows(n).colwise().mean();
    });
    parallel_blocks(at_.slopes.size(), block_size, [&](Index first, Index count) {
      result.segment(n + first, count) =
          at_.cross({at_.slopes, first, count}, node).topRows(n).colwise().mean();
    });
    return result;
  }

  Moments in_blocks(Index total, const std::function<Functionals(Index, Index)>& make) const {
    const Vector& alpha = weights();
    Moments result(total);
    parallel_blocks(total, block_size, [&](Index first, Index count) {
      Functionals block = make(first, count);
      result.mean.segment(first, count) =
          inner_product(block.cross, alpha) + product(block.basis, at_.mean.coefficients);
      if (block.prior.size() == 0) return;
      at_.lower.solve(block.cross);
      const Matrix doubt = mean_doubt(block.cross, block.basis);
      for (Index j = 0; j < count; ++j) {
        result.variance[first + j] =
            std::max(block.prior[j] - block.cross.col(j).squaredNorm(), 0.0) +
            doubt.col(j).squaredNorm();
      }
    });
    return result;
  }

  Factorization at_;
  Lazy<Vector> alpha_;
};

}  // namespace

std::shared_ptr<const Conditioned> make_dense_posterior(Factorization factorization) {
  return std::make_shared<const DensePosterior>(std::move(factorization));
}

}  // namespace kriga
