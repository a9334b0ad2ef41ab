#include "solver/dense/posterior.hpp"

#include "card/choice.hpp"
#include "kernel/blocks.hpp"
#include "kernel/slope.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/dense/derivatives.hpp"
#include "solver/dense/held_out.hpp"
#include "solver/dense/rounding.hpp"

namespace kriga {
namespace {

/// Linear functionals of h(x)ᵀβ + f(x), such as its values or slopes at m points.
struct Functionals {
  std::unique_ptr<Slab> cross;  ///< Their covariance with f(X), n × m.
  Matrix basis;                 ///< Their values on the basis, m × q.
  Vector prior;                 ///< Their variance under f alone.
};

class DensePosterior final : public Conditioned,
                             public std::enable_shared_from_this<DensePosterior> {
 public:
  explicit DensePosterior(Factorization at) : at_(std::move(at)) {}

  SolverReport report() const override {
    return {.name = "dense", .reason = {}, .jitter = at_.jitter, .device = at_.lower->device()};
  }
  double log_likelihood() const override { return at_.log_likelihood(); }
  Vector coefficients() const override { return at_.mean.coefficients; }
  Vector alpha() const override { return weights().head(at_.rows()); }

  Moments predict(const Rows& rows, bool with_variance) const override {
    if (!with_variance) {
      Moments result(rows.size());
      result.mean = means(rows, at_.mean.coefficients, weights());
      return result;
    }
    return predict_by(*at_.lower, rows);
  }

  // The means use no factor, and so are exact.
  Moments predict_roughly(const Rows& rows) const override {
    const std::optional<RoundedFactor>& rounded = rounded_.get([&] { return round_factor(at_); });
    if (!rounded) return predict(rows, true);
    Moments result = predict_by(*rounded->lower, rows);
    std::vector<Index> doubtful;
    for (Index i = 0; i < rows.size(); ++i) {
      if (!rounded->rounding.variance_suits_single(result.variance[i])) doubtful.push_back(i);
    }
    result.variance(doubtful) =
        predict({take_rows(rows.x, doubtful), take_rows(rows.basis, doubtful)}, true).variance;
    return result;
  }

  Matrix covariance(const Rows& rows) const override {
    const Points points = embed(rows, 0, rows.size());
    const std::unique_ptr<Slab> whitened = cross(points);
    whitened->solve();
    Matrix result = gram_of(at_.kernel, points);
    result -= whitened->gram(0, rows.size());
    syrk(1, mean_doubt(*whitened, rows.basis), Op::transposed, 1, result);
    symmetrize(result);
    return result;
  }

  Matrix influence(const Rows& rows) const override {
    Matrix result(rows.size(), at_.rows());
    at_.lower->for_slabs(rows.size(), [&](Index first, Index count) {
      Matrix whitened = at_.cross(embed(rows, first, count));
      at_.lower->solve(whitened);
      Matrix doubt = rows.basis.middleRows(first, count).transpose();
      at_.mean.to_doubt(doubt, whitened);
      whitened += product(at_.mean.directions, doubt);
      result.middleRows(first, count) =
          at_.unwhiten(std::move(whitened)).topRows(at_.rows()).transpose();
    });
    return result;
  }

  std::vector<Moments> components(const Rows& rows) const override {
    const Index n = at_.rows();
    const Vector with_average = covariance_with_average(-1);
    std::vector<Moments> result{in_blocks(rows.size(), [&](Index first, Index count) {
      return Functionals{at_.lower->slab(with_average.replicate(1, count)),
                         rows.basis.middleRows(first, count),
                         Vector::Constant(count, with_average.head(n).mean())};
    })};
    for (const Summand& summand : at_.kernel.program().summands()) {
      const Vector own = covariance_with_average(summand.node);
      result.push_back(in_blocks(rows.size(), [&](Index first, Index count) {
        const Points points = embed(rows, first, count);
        Functionals centered{cross(points, summand.node), Matrix::Zero(count, rows.basis.cols()),
                             diagonal_of(at_.kernel, points, summand.node)};
        centered.prior.array() += own.head(n).mean() - 2 * averages(*centered.cross).array();
        centered.cross->subtract(own, Matrix::Ones(1, count));
        return centered;
      }));
    }
    return result;
  }

  Moments slope(const Rows& rows, const Rows& direction) const override {
    return in_blocks(rows.size(), [&](Index first, Index count) {
      const SlopePoints slopes(at_.kernel, rows.x.middleRows(first, count),
                               direction.x.middleRows(first, count));
      return Functionals{cross(slopes), direction.basis.middleRows(first, count),
                         slope_variance(at_.kernel, slopes.points, slopes.tangents)};
    });
  }

  Smoother smoother(const Matrix& y) const override {
    Matrix whitened = y;
    at_.lower->solve(whitened);
    Matrix betas = inner_product(at_.mean.directions, whitened);
    whitened -= product(at_.mean.directions, betas);
    trsm(Side::left, at_.mean.factor, Op::transposed, betas);
    return [self = shared_from_this(), betas, alphas = at_.unwhiten(whitened)](const Rows& rows) {
      return self->means(rows, betas, alphas);
    };
  }

  Matrix solve(const Matrix& y) const override {
    Matrix whitened = y;
    at_.lower->solve(whitened);
    whitened -= product(at_.mean.directions, inner_product(at_.mean.directions, whitened));
    return at_.unwhiten(std::move(whitened));
  }

  // ∂mean = ∂k*ᵀα less the mean that the data would give were it ∂C α.
  Smoother sensitivity(const Wanted& wanted) const override {
    const Matrix applied = differentiate_covariance(at_, wanted, {}, weights()).applied;
    return [self = shared_from_this(), wanted, smooth = smoother(applied)](const Rows& rows) {
      Matrix slopes = -smooth(rows);
      const Factorization& at = self->at_;
      const Vector& alpha = self->weights();
      at.lower->for_slabs(rows.size(), [&](Index first, Index count) {
        const Points points = self->embed(rows, first, count);
        slopes.middleRows(first, count) +=
            at.lower->differentiate_cross(at, wanted, points, alpha.head(at.rows()));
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
    // The closed form inverts each fold's block on the host. Beside that, a card's work is nothing.
    constexpr std::size_t few_folds = 16;
    if (folds.size() <= few_folds && !at_.lower->device().empty() &&
        card::card_for({at_.size()}) != nullptr)
      return std::nullopt;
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
  Moments predict_by(const DenseFactor& lower, const Rows& rows) const {
    return in_blocks(rows.size(), [&](Index first, Index count) {
      const Points points = embed(rows, first, count);
      return Functionals{lower.cross(at_, points, -1), rows.basis.middleRows(first, count),
                         diagonal_of(at_.kernel, points)};
    });
  }

  /// α costs a pass over L, which a run of updates never needs.
  const Vector& weights() const {
    return alpha_.get([&] { return Vector(at_.unwhiten(at_.mean.residual)); });
  }

  Points embed(const Rows& rows, Index first, Index count) const {
    return at_.kernel.embed(rows.x.middleRows(first, count), Role::function);
  }

  std::unique_ptr<Slab> cross(Probes with, Index node = -1) const {
    return at_.lower->cross(at_, with, node);
  }

  /// One column for each of β and α.
  Matrix means(const Rows& rows, const ConstView& betas, const ConstView& alphas) const {
    Matrix result = product(rows.basis, betas);
    at_.lower->for_slabs(rows.size(), [&](Index first, Index count) {
      result.middleRows(first, count) +=
          at_.lower->cross_times(at_, embed(rows, first, count), alphas);
    });
    return result;
  }

  /// As `MeanEstimate::to_doubt`.
  Matrix mean_doubt(const Slab& whitened_cross, const Matrix& basis) const {
    Matrix doubt = basis.transpose();
    trsm(Side::left, at_.mean.factor, Op::plain, doubt);
    return doubt - whitened_cross.against(at_.mean.directions);
  }

  /// Of each column, over the training rows.
  Vector averages(const Slab& slab) const {
    Vector shares = Vector::Zero(at_.size());
    shares.head(at_.rows()).setConstant(1 / static_cast<double>(at_.rows()));
    return slab.against(shares).transpose();
  }

  /// Of each measurement with the average of f over the training rows, for one node.
  Vector covariance_with_average(Index node) const {
    Vector result(at_.size());
    at_.lower->for_slabs(at_.rows(), [&](Index first, Index count) {
      result.segment(first, count) = averages(*cross(embed(*at_.process.rows, first, count), node));
    });
    at_.lower->for_slabs(at_.slopes.size(), [&](Index first, Index count) {
      result.segment(at_.rows() + first, count) =
          averages(*cross({at_.slopes, first, count}, node));
    });
    return result;
  }

  Moments in_blocks(Index total, const std::function<Functionals(Index, Index)>& make) const {
    const Vector& alpha = weights();
    Moments result(total);
    at_.lower->for_slabs(total, [&](Index first, Index count) {
      const Functionals block = make(first, count);
      result.mean.segment(first, count) =
          block.cross->against(alpha).transpose() + product(block.basis, at_.mean.coefficients);
      block.cross->solve();
      result.variance.segment(first, count) =
          (block.prior - block.cross->squared_norms()).cwiseMax(0) +
          mean_doubt(*block.cross, block.basis).colwise().squaredNorm().transpose();
    });
    return result;
  }

  Factorization at_;
  Lazy<Vector> alpha_;
  Lazy<std::optional<RoundedFactor>> rounded_;
};

}  // namespace

std::shared_ptr<const Conditioned> make_dense_posterior(Factorization factorization) {
  return std::make_shared<const DensePosterior>(std::move(factorization));
}

}  // namespace kriga
