#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/least_squares.hpp"
#include "solver/weight_space/regression.hpp"

namespace kriga {
namespace {

/// Every quantity is a linear functional of (v, β): a row like those of [Ψ h].
class WeightSpacePosterior final : public Conditioned,
                                   public std::enable_shared_from_this<WeightSpacePosterior> {
 public:
  explicit WeightSpacePosterior(Regression at) : at_(std::move(at)) {}

  SolverReport report() const override { return {.name = "weight_space", .reason = {}}; }
  double log_likelihood() const override { return at_.log_likelihood; }
  Vector coefficients() const override { return at_.solution.tail(data().basis.cols()); }

  Vector alpha() const override {
    return (y() - predict(data(), false).mean).array() / variance().segment(0, data().size());
  }

  Moments predict(const Rows& rows, bool with_variance) const override {
    return in_blocks(rows.size(), with_variance,
                     [&](Index first, Index count) { return at_.at(rows, first, count); });
  }

  Matrix covariance(const Rows& rows) const override {
    const Matrix root = whiten(at_.at(rows, 0, rows.size()));
    return outer_product(root, root);
  }

  Matrix influence(const Rows& rows) const override {
    const Matrix root = whiten(at_.at(rows, 0, rows.size()));
    Matrix result(rows.size(), data().size());
    parallel_blocks(data().size(), Design::block_size, [&](Index first, Index count) {
      result.middleCols(first, count) = outer_product(root, whiten(over_variance(first, count)));
    });
    return result;
  }

  std::vector<Moments> components(const Rows& rows) const override {
    const Index features = at_.features();
    const Matrix averages = at_.design->sum_over_blocks([&](Index first, Index count) {
      return Matrix(at_.at(data(), first, count).colwise().sum() / data().size());
    });
    std::vector<Moments> result{in_blocks(rows.size(), true, [&](Index first, Index count) {
      Matrix functionals = averages.replicate(count, 1);
      functionals.rightCols(rows.basis.cols()) = rows.basis.middleRows(first, count);
      return functionals;
    })};
    for (const Summand& summand : at_.design->program().summands()) {
      result.push_back(in_blocks(rows.size(), true, [&](Index first, Index count) {
        Matrix functionals = at_.at(rows, first, count);
        for (Index j = 0; j < functionals.cols(); ++j) {
          functionals.col(j).array() -= averages(j);
          if (j >= features || at_.design->features().summand(j) != summand.node) {
            functionals.col(j).setZero();
          }
        }
        return functionals;
      }));
    }
    return result;
  }

  Moments slope(const Rows& rows, const Rows& direction) const override {
    return in_blocks(rows.size(), true, [&](Index first, Index count) {
      Matrix functionals = at_.design->features().differentiate(
          rows.x.middleRows(first, count), direction.x.middleRows(first, count));
      for (Index j = 0; j < at_.features(); ++j) functionals.col(j) *= at_.scales[j];
      functionals.conservativeResize(Eigen::NoChange, at_.solution.size());
      functionals.rightCols(rows.basis.cols()) = direction.basis.middleRows(first, count);
      return functionals;
    });
  }

  Smoother smoother(const Matrix& y) const override {
    Matrix solutions = at_.design->sum_over_blocks([&](Index first, Index count) {
      return inner_product(over_variance(first, count), y.middleRows(first, count));
    });
    trsm(Side::left, at_.factor, Op::plain, solutions);
    trsm(Side::left, at_.factor, Op::transposed, solutions);
    return [self = shared_from_this(), solutions](const Rows& rows) {
      Matrix means(rows.size(), solutions.cols());
      parallel_blocks(rows.size(), Design::block_size, [&](Index first, Index count) {
        means.middleRows(first, count) = product(self->at_.at(rows, first, count), solutions);
      });
      return means;
    };
  }

  // With U = N^−½ [Ψ h] F⁻ᵀ on a fold, leaving it out multiplies its scaled residuals by
  // (I − UUᵀ)⁻¹ = I + U (I − UᵀU)⁻¹ Uᵀ, which is also their covariance.
  std::optional<Moments> held_out(const Folds& folds) const override {
    Moments result = predict(data(), true);
    const Vector variances = variance().segment(0, data().size());
    const Vector residuals = y() - result.mean;
    parallel_blocks(std::ssize(folds), folds.front().size() == 1 ? 4096 : 1,
                    [&](Index first, Index count) {
                      for (Index fold = first; fold < first + count; ++fold) {
                        leave_out(folds[fold], variances, residuals, result);
                      }
                    });
    return result;
  }

  std::shared_ptr<const Conditioned> extend(const Process& more,
                                            const Measurements& measurements) const override {
    // The mean may have changed with the new rows, and with it H and y at the old ones.
    const Matrix& basis = more.rows->basis;
    if (basis.cols() != data().basis.cols() || basis.topRows(data().size()) != data().basis ||
        measurements.values->head(data().size()) != y())
      return nullptr;
    auto design = std::make_shared<const Design>(more);
    Matrix reduced = at_.reduced;
    Matrix added = design->reduce(measurements, data().size());
    absorb_rows(reduced, added);
    std::optional<Regression> grown =
        Regression::of(std::move(design), at_.theta, measurements, std::move(reduced));
    return grown ? make_weight_space_posterior(std::move(*grown)) : nullptr;
  }

  std::optional<Weights> feature_weights() const override {
    const Index features = at_.features();
    const Index unknowns = at_.solution.size();
    const Matrix mixing = at_.design->features().mixing();
    Matrix to_user = mixing;
    for (Index j = 0; j < features; ++j) to_user.col(j) *= at_.scales[j];
    const Matrix covariance = inverse_from_factor(at_.factor).topLeftCorner(features, features);

    const Matrix triangle = at_.reduced.topLeftCorner(unknowns, unknowns);
    const Vector likeliest = least_squares(triangle, at_.reduced.col(unknowns).head(unknowns));
    return Weights{.names = at_.design->features().names(),
                   .mean = product(to_user, at_.solution.head(features)),
                   .covariance = outer_product(product(to_user, covariance), to_user),
                   .ml = product(mixing, likeliest.head(features))};
  }

 private:
  const Rows& data() const { return at_.design->data(); }
  const Vector& y() const { return *at_.measurements.values; }
  const PerRow& variance() const { return at_.measurements.variance; }

  Matrix whiten(Matrix functionals) const {
    trsm(Side::right, at_.factor, Op::transposed, functionals);
    return functionals;
  }

  /// N⁻¹[Ψ h] for some training rows.
  Matrix over_variance(Index first, Index count) const {
    Matrix rows = at_.at(data(), first, count);
    rows.array().colwise() /= variance().segment(first, count);
    return rows;
  }

  /// Turns a fold's entries of `moments` from f given all rows into y given the others.
  void leave_out(const std::vector<Index>& fold, const Vector& variances, const Vector& residuals,
                 Moments& moments) const {
    constexpr double least_remainder = 1e-13;
    if (fold.size() == 1) {
      const Index i = fold[0];
      const double remainder = 1 - moments.variance[i] / variances[i];
      if (remainder < least_remainder) refuse_undetermined_fold();
      moments.mean[i] = y()[i] - residuals[i] / remainder;
      moments.variance[i] = variances[i] / remainder;
      return;
    }
    const Eigen::ArrayXd sds = take_rows(variances, fold).cwiseSqrt();
    Matrix u =
        whiten(at_.at({take_rows(data().x, fold), take_rows(data().basis, fold)}, 0, sds.size()));
    u.array().colwise() /= sds;
    Matrix remainder = Matrix::Identity(u.cols(), u.cols());
    syrk(-1, u, Op::transposed, 1, remainder);
    if (!potrf(remainder) || remainder.diagonal().cwiseAbs2().minCoeff() < least_remainder) {
      refuse_undetermined_fold();
    }
    trsm(Side::right, remainder, Op::transposed, u);
    const Vector scaled = take_rows(residuals, fold).array() / sds;
    const Vector grown = scaled + product(u, inner_product(u, scaled));
    for (Index k = 0; k < sds.size(); ++k) {
      moments.mean[fold[k]] = y()[fold[k]] - sds[k] * grown[k];
      moments.variance[fold[k]] = variances[fold[k]] * (1 + u.row(k).squaredNorm());
    }
  }

  Moments in_blocks(Index total, bool with_variance,
                    const std::function<Matrix(Index, Index)>& make) const {
    Moments result(total);
    parallel_blocks(total, Design::block_size, [&](Index first, Index count) {
      Matrix functionals = make(first, count);
      result.mean.segment(first, count) = product(functionals, at_.solution);
      if (with_variance) {
        result.variance.segment(first, count) =
            whiten(std::move(functionals)).rowwise().squaredNorm();
      }
    });
    return result;
  }

  Regression at_;
};

}  // namespace

std::shared_ptr<const Conditioned> make_weight_space_posterior(Regression regression) {
  return std::make_shared<const WeightSpacePosterior>(std::move(regression));
}

}  // namespace kriga
