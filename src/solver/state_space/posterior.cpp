#include "solver/state_space/posterior.hpp"

#include <cmath>

#include "kernel/blocks.hpp"
#include "numeric/memory.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "solver/state_space/convolution.hpp"
#include "solver/state_space/joint.hpp"

namespace kriga::state_space {
namespace {

class SmoothedPosterior final : public Conditioned,
                                public std::enable_shared_from_this<SmoothedPosterior> {
 public:
  explicit SmoothedPosterior(Filtered at)
      : system_(std::move(at.system)),
        series_(*system_->series),
        smoothing_(std::move(at.filter)),
        mean_(std::move(at.mean)),
        log_likelihood_(at.log_likelihood) {}

  SolverReport report() const override {
    return {.name = "state_space", .reason = {}, .jitter = system_->jitter};
  }
  double log_likelihood() const override { return log_likelihood_; }
  Vector coefficients() const override { return mean_.coefficients; }
  Vector alpha() const override { return series_.unsorted(sorted_alpha()); }

  Moments predict(const Rows& rows, bool with_variance) const override {
    return with_mean(smoothing_.at(rows.x, {.with_variance = with_variance}), rows.basis);
  }

  Matrix covariance(const Rows& rows) const override {
    const Smoothed smoothed = smoothing_.at(rows.x, {.linked = true});
    Matrix result = joint_covariance(smoothing_.filter(), rows.x, smoothed);
    Matrix unexplained = rows.basis - smoothed.means.leftCols(basis_size());
    trsm(Side::right, mean_.factor, Op::transposed, unexplained);
    syrk(1, unexplained, Op::plain, 1, result);
    symmetrize(result);
    return result;
  }

  Matrix influence(const Rows& rows) const override {
    const TileProgram kernel(series_.program, system_->theta);
    const Smoothing cross(smoothing_.filter().of(cross_covariance(kernel, rows)));
    const Matrix through_mean =
        outer_product(mean_part(), doubt(rows.basis, cross.filter().whitened()));
    return series_.unsorted(cross.solved() + through_mean).transpose();
  }

  // With a the average of f_s over the training rows, and κ its prior covariance with f_s(·), the
  // posterior covariance of f_s(t) and a is κ(t) less the mean of f_s(t) had the data been κ.
  std::vector<Moments> components(const Rows& rows) const override {
    const Timeline line(series_, rows.x);
    const auto n = static_cast<double>(series_.size());
    const Vector shares = line.spread(Vector::Constant(series_.size(), 1 / n));
    const Vector alpha = sorted_alpha();
    const Matrix no_basis = Matrix::Zero(rows.size(), rows.basis.cols());
    const auto with_average = [&](Index node) {
      Vector sum = Vector::Zero(line.x.rows());
      for (const Block& block : system_->blocks) {
        if (node >= 0 && block.product->node != node) continue;
        add_convolution(block, line.x, line.times, shares, {{0, by_amplitude, 0.5}}, sum);
      }
      return sum;
    };

    const Vector whole = take_rows(with_average(-1), line.training);
    const Filter whitened = smoothing_.filter().of(whole);
    Matrix mean_doubt = rows.basis;
    trsm(Side::right, mean_.factor, Op::transposed, mean_doubt);
    mean_doubt.rowwise() -= inner_product(whitened.whitened(), mean_.directions).row(0);
    std::vector<Moments> result(1);
    result[0].mean = product(rows.basis, mean_.coefficients).array() + whole.dot(alpha);
    result[0].variance = mean_doubt.rowwise().squaredNorm().array() +
                         std::max(whole.mean() - whitened.whitened().squaredNorm(), 0.0);

    for (const Summand& summand : series_.program->summands()) {
      const Vector everywhere = with_average(summand.node);
      const Vector own = take_rows(everywhere, line.training);
      const Smoothing as_data(smoothing_.filter().of(own));
      const Matrix explained = inner_product(mean_.directions, as_data.filter().whitened());
      const Smoothed part = smoothing_.at(rows.x, {.node = summand.node});
      Matrix part_doubt = -part.means.leftCols(basis_size());
      trsm(Side::right, mean_.factor, Op::transposed, part_doubt);
      part_doubt.rowwise() += explained.col(0).transpose();
      const Vector shared =
          take_rows(everywhere, line.added) -
          as_data.at(rows.x, {.node = summand.node, .with_variance = false}).means;
      const double of_average = own.mean() - as_data.filter().whitened().squaredNorm();
      Moments centered = with_mean(part, no_basis);
      centered.mean.array() -= own.dot(alpha);
      centered.variance = ((part.variances - 2 * shared).array() + of_average).max(0) +
                          part_doubt.rowwise().squaredNorm().array();
      result.push_back(std::move(centered));
    }
    return result;
  }

  Moments slope(const Rows& rows, const Rows& direction) const override {
    const Axis& time = series_.products.time;
    const Eigen::ArrayXd speed =
        time.warp.moves(rows.x.col(time.column), direction.x.col(time.column));
    Smoothed slopes = smoothing_.at(rows.x, {.slope = true});
    slopes.means.array().colwise() *= speed;
    slopes.variances.array() *= speed.square();
    return with_mean(std::move(slopes), direction.basis);
  }

  Smoother smoother(const Matrix& y) const override { return smoother_of(series_.sorted(y)); }

  Matrix solve(const Matrix& y) const override {
    const Smoothing columns(smoothing_.filter().of(series_.sorted(y)));
    const Matrix explained = inner_product(mean_.directions, columns.filter().whitened());
    return series_.unsorted(columns.solved() - product(mean_part(), explained));
  }

  // ∂mean = ∂k*ᵀα less the mean that the data would give were it ∂C α.
  Smoother sensitivity(const Wanted& wanted) const override {
    return [self = shared_from_this(), wanted, alpha = sorted_alpha(),
            smooth = smoother_of(covariance_derivatives(*system_, wanted, sorted_alpha()))](
               const Rows& rows) -> Matrix {
      const Timeline line(self->series_, rows.x);
      Matrix slopes = take_rows(
          apply_derivatives(*self->system_, wanted, line.x, line.times, line.spread(alpha)),
          line.added);
      slopes -= smooth(rows);
      return slopes;
    };
  }

  std::optional<Moments> held_out(const Folds& folds) const override {
    if (std::ranges::any_of(folds, [](const auto& fold) { return fold.size() != 1; })) return {};
    const Vector& whole = smoothing_.precisions();
    const Vector precisions = whole - mean_part().rowwise().squaredNorm();
    if ((precisions.array() <= 1e-12 * whole.array()).any()) refuse_undetermined_fold();
    Moments result;
    result.mean =
        series_.unsorted(*system_->measurements.values - sorted_alpha().cwiseQuotient(precisions));
    result.variance = series_.unsorted(precisions.cwiseInverse());
    return result;
  }

  // Matheron's rule: a draw from the prior, plus the mean given what that draw leaves of y.
  std::optional<Matrix> sample(const Rows& rows, Index count, std::uint64_t seed) const override {
    const Timeline line(series_, rows.x);
    require_memory(8.0 * static_cast<double>(line.x.rows() * count) * 5, "these samples");
    const Matrix prior = simulate(*system_, line.x, count, seed);
    Matrix rest = (-take_rows(prior, line.training)).colwise() + *system_->measurements.values;
    Random random(seed, count);
    Vector noises(series_.size());
    system_->set_row_variances(0, Vector::Zero(series_.size()), noises.data());
    for (Index i = 0; i < series_.size(); ++i) {
      const double sd = std::sqrt(noises[i]);
      for (Index k = 0; k < count; ++k) rest(i, k) -= sd * random.normal();
    }
    return take_rows(prior, line.added) + smoother_of(rest)(rows);
  }

 private:
  Index basis_size() const { return mean_.coefficients.size(); }

  Vector sorted_alpha() const {
    const Matrix& solved = smoothing_.solved();
    return solved.col(basis_size()) - product(solved.leftCols(basis_size()), mean_.coefficients);
  }

  /// B, with C⁻¹ − B Bᵀ the precision of y when β is unknown.
  Matrix mean_part() const {
    Matrix part = smoothing_.solved().leftCols(basis_size());
    trsm(Side::right, mean_.factor, Op::transposed, part);
    return part;
  }

  /// Adds h(x)ᵀβ and β's uncertainty to what was smoothed of [H y].
  Moments with_mean(Smoothed smoothed, const Matrix& basis) const {
    Matrix unexplained = basis - smoothed.means.leftCols(basis_size());
    Moments result;
    result.mean = smoothed.means.col(basis_size()) + product(unexplained, mean_.coefficients);
    trsm(Side::right, mean_.factor, Op::transposed, unexplained);
    result.variance = std::move(smoothed.variances);
    result.variance += unexplained.rowwise().squaredNorm();
    return result;
  }

  /// R*ᵀF⁻ᵀ, whose rows' products are what β's uncertainty adds.
  Matrix doubt(Matrix basis, const Matrix& whitened_cross) const {
    trsm(Side::right, mean_.factor, Op::transposed, basis);
    gemm(-1, whitened_cross, Op::transposed, mean_.directions, Op::plain, 1, basis);
    return basis;
  }

  Matrix cross_covariance(const TileProgram& kernel, const Rows& rows) const {
    require_memory(32.0 * static_cast<double>(series_.size() * rows.size()),
                   "the covariance of these points with every row");
    Matrix cross(series_.size(), rows.size());
    const Points training = kernel.embed(series_.data->x, Role::observation);
    fill_block(kernel, training, kernel.embed(rows.x, Role::function), cross);
    return cross;
  }

  Smoother smoother_of(const Matrix& sorted_y) const {
    const auto smoothing =
        std::make_shared<const Smoothing>(smoothing_.filter().of(series_.basis_and(sorted_y)));
    Matrix betas =
        inner_product(mean_.directions, smoothing->filter().whitened().rightCols(sorted_y.cols()));
    trsm(Side::left, mean_.factor, Op::transposed, betas);
    return [smoothing, betas](const Rows& rows) -> Matrix {
      const Matrix means = smoothing->at(rows.x, {.with_variance = false}).means;
      return means.rightCols(betas.cols()) +
             product(rows.basis - means.leftCols(betas.rows()), betas);
    };
  }

  std::shared_ptr<const System> system_;
  const Series& series_;
  Smoothing smoothing_;
  MeanEstimate mean_;
  double log_likelihood_;
};

}  // namespace

std::optional<Filtered> Filtered::of(const std::shared_ptr<const System>& system, bool lasting) {
  const Series& series = *system->series;
  const Index count = series.data->basis.cols();
  std::optional<Filter> filter =
      Filter::run(system, series.basis_and(*system->measurements.values), lasting);
  if (!filter) return std::nullopt;
  std::optional<MeanEstimate> mean =
      estimate_mean(filter->whitened().leftCols(count), filter->whitened().col(count));
  if (!mean) return std::nullopt;
  const double value = mean->log_likelihood(filter->log_determinant());
  if (!std::isfinite(value)) return std::nullopt;
  return Filtered{system, std::move(*filter), std::move(*mean), value};
}

std::shared_ptr<const Conditioned> make_posterior(Filtered filtered) {
  return std::make_shared<const SmoothedPosterior>(std::move(filtered));
}

}  // namespace kriga::state_space
