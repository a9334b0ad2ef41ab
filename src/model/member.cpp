#include "model/member.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "model/memo.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// The old rows that are passed over, as the new ones are matched with them in order.
std::vector<Index> unmatched_rows(const Matrix& old, const PerRow& old_variance, const Matrix& x,
                                  const PerRow& variance) {
  std::vector<Index> passed;
  for (Index j = 0; j < old.rows(); ++j) {
    const Index i = j - std::ssize(passed);
    if (i == x.rows() || x.row(i) != old.row(j) || variance[i] != old_variance[j])
      passed.push_back(j);
  }
  return passed;
}

bool holds_weights(const Memo& memo, const Dataset& data) {
  const auto holds = [&](const std::string& name, Index size) {
    return memo.contains(name) && memo.at(name).rows() == size && memo.at(name).cols() == 1;
  };
  return !data.slopes && holds("alpha", data.size()) && holds("beta", data.basis.cols());
}

}  // namespace

std::vector<Hyperparameters> by_weight(std::vector<Hyperparameters> members) {
  std::ranges::stable_sort(members, std::greater(), &Hyperparameters::weight);
  double total = 0;
  for (const Hyperparameters& member : members) total += member.weight;
  for (Hyperparameters& member : members) member.weight /= total;
  return members;
}

Member::Member(Hyperparameters at, std::shared_ptr<const Dataset> data,
               const Likelihood& likelihood, SolverPlan plan, const Member* earlier, Memo memo)
    : at_(std::move(at)), data_(std::move(data)), likelihood_(&likelihood), plan_(std::move(plan)) {
  // A mean that was bound to other rows has another offset.
  if (at_.stand_ins && !problem().is_gaussian() &&
      at_.stand_ins->known != data_->readings.front().known) {
    StandIns moved = *at_.stand_ins;
    moved.known = data_->readings.front().known;
    moved.values.array() += at_.stand_ins->known - moved.known;
    at_.stand_ins = std::make_shared<const StandIns>(std::move(moved));
  }
  if (!problem().is_gaussian() && !at_.settled) {
    report_progress("conditioning");
    at_.stand_ins = find_stand_ins(problem(), at_.theta, plan_, at_.stand_ins.get());
    at_.settled = true;
  }
  if (!memo.empty()) memo_ = unstamped(std::move(memo), problem(), at_.theta, measurements());
  if (plan_.exact() && !memo_.empty() && !holds_weights(memo_, *data_))
    throw DataError("the weights that it keeps are not one for each row");
  if (earlier == nullptr || !problem().is_gaussian()) return;
  if (!earlier->conditioned_.ready() && (earlier->memo_.empty() || earlier->plan_.exact())) return;
  // A new row that disagrees with merged copies brings them back, among the old rows.
  const Measurements all = measurements();
  const std::vector<Index> gone =
      unmatched_rows(earlier->data_->x, earlier->measurements().variance, data_->x, all.variance);
  const Conditioned& before = earlier->conditioned();
  if (gone.empty()) {
    conditioned_.get([&] { return condition(problem(), at_.theta, all, plan_, &before); });
  } else if (data_->size() + std::ssize(gone) == earlier->data_->size() &&
             before.report().name == plan_.kind->name) {
    if (auto fewer = before.without(gone, problem(), all)) conditioned_.get([&] { return fewer; });
  }
}

Member::Member(Hyperparameters at, std::shared_ptr<const Dataset> data, SolverPlan plan,
               std::shared_ptr<const Conditioned> posterior)
    : Member(std::move(at), std::move(data), gaussian_likelihood(), std::move(plan)) {
  conditioned_.get([&] { return std::move(posterior); });
}

const std::shared_ptr<const Conditioned>& Member::shared_conditioned() const {
  return conditioned_.get([&] {
    report_progress("conditioning");
    refuse_if_unable(problem(), plan_);
    if (!memo_.empty() && !plan_.exact()) {
      const Vector values = kernel_values(*at_.program, at_.theta);
      if (auto recalled = plan_.kind->make(problem(), plan_)->recall(values, measurements(), memo_))
        return recalled;
    }
    return condition(problem(), at_.theta, measurements(), plan_);
  });
}

Vector Member::measurement_variance() const {
  return measurements().variance.segment(0, data_->size()) +
         white_variance(TileProgram(at_.program, at_.theta), data_->x).array();
}

double Member::log_likelihood() const {
  return conditioned().log_likelihood() + log_ratio(problem(), at_.theta, at_.stand_ins.get());
}

Memo Member::memo() const {
  Memo memo = memo_;
  if (memo.empty() && conditioned_.ready() && data_->size() >= fewest_rows_with_memo) {
    const auto rows = static_cast<double>(data_->size());
    // Where a variance takes all pairs of rows, so does conditioning, and a mean only α and β.
    const bool is_slow = plan_.prediction_flops(data_->size()) >= rows * rows;
    memo = is_slow && plan_.abilities().alpha && !data_->slopes
               ? Memo{{"alpha", conditioned().alpha()}, {"beta", conditioned().coefficients()}}
               : conditioned().memo();
  }
  return stamped(std::move(memo), problem(), at_.theta, measurements());
}

Vector Member::mean(const Rows& rows) const {
  if (memo_.empty() || !plan_.exact()) return conditioned().predict(rows, false).mean;
  const TileProgram kernel(at_.program, at_.theta);
  const Points training = kernel.embed(data_->x, Role::observation);
  Vector means = product(rows.basis, memo_.at("beta"));
  parallel_blocks(rows.size(), 64, [&](Index first, Index count) {
    const Points points = kernel.embed(rows.x.middleRows(first, count), Role::function);
    means.segment(first, count) += kernel_times(kernel, points, training, memo_.at("alpha"));
  });
  return means;
}

Conditioned::Smoother Member::make_moves() const {
  const Matrix& root = at_.root;
  if (plan_.abilities().sensitivity) {
    Wanted wanted(root.rows());
    for (Index p = 0; p < root.rows(); ++p) wanted[p] = !root.row(p).isZero(0);
    return [&root, slopes = conditioned().sensitivity(wanted)](const Rows& rows) {
      return product(slopes(rows), root);
    };
  }
  // Updates have led to a solver with no such derivative, so secants stand for it. They are long,
  // since an approximation's mean has small steps.
  static constexpr double length = 0.25;
  const SolverPlan settled = plan_from(report_of(plan_, conditioned()));
  std::vector<std::shared_ptr<const Conditioned>> others;
  for (Index k = 0; k < root.cols(); ++k) {
    const Vector theta = at_.theta.array() * (length * root.col(k)).array().exp();
    others.push_back(condition(problem(), theta, settled, at_.stand_ins.get()));
  }
  return [this, others](const Rows& rows) {
    const Vector own = conditioned().predict(rows, false).mean;
    Matrix moved(rows.size(), std::ssize(others));
    for (Index k = 0; k < moved.cols(); ++k) {
      moved.col(k) = (others[k]->predict(rows, false).mean - own) / length;
    }
    return moved;
  };
}

Matrix Member::moves(const Rows& rows) const {
  if (at_.root.size() == 0) return Matrix(rows.size(), 0);
  return moves_.get([&] { return make_moves(); })(rows);
}

Moments Member::widened(const Rows& rows, Moments plug_in) const {
  if (at_.root.size() > 0) plug_in.variance += moves(rows).rowwise().squaredNorm();
  plug_in.variance *= at_.inflation;
  return plug_in;
}

Matrix Member::covariance(const Rows& rows) const {
  Matrix result = conditioned().covariance(rows);
  syrk(at_.inflation, moves(rows), Op::plain, at_.inflation, result);
  symmetrize(result);
  return result;
}

Moments Member::slope(const Rows& rows, const Rows& direction, double step) const {
  Moments result = conditioned().slope(rows, direction);
  const auto moves_at = [&](double by) {
    return moves({rows.x + by * direction.x, rows.basis + by * direction.basis});
  };
  if (at_.root.size() > 0) {
    result.variance += ((moves_at(step) - moves_at(-step)) / (2 * step)).rowwise().squaredNorm();
  }
  result.variance *= at_.inflation;
  return result;
}

void Member::widen(const Rows& rows, Matrix& draws, std::uint64_t seed) const {
  if (at_.root.size() > 0) {
    draws += product(moves(rows), Random(seed).normals(at_.root.cols(), draws.cols()));
  }
  if (at_.inflation == 1) return;
  const Vector mean = conditioned().predict(rows, false).mean;
  draws = (std::sqrt(at_.inflation) * (draws.colwise() - mean)).colwise() + mean;
}

Vector Member::prior_variance(const Rows& rows) const {
  const TileProgram kernel(at_.program, at_.theta);
  return diagonal_of(kernel, kernel.embed(rows.x, Role::function));
}

AddedVariance Member::added_variance(const Rows& rows, const Vector& factors, bool inflated) const {
  const double inflation = inflated ? at_.noise_inflation() : 1;
  AddedVariance added{Vector::Constant(rows.size(), inflation * (at_.noise() * at_.noise())),
                      Vector::Zero(rows.size())};
  if (factors.size() > 0) added.noise.array() *= factors.array();
  if (at_.program->has(&Family::is_white)) {
    added.white = inflation * white_variance(TileProgram(at_.program, at_.theta), rows.x);
  }
  if (const Vector told = conditioned().told_noise(rows); told.size() > 0) {
    Vector& whole = at_.program->has(&Family::is_shared) ? added.white : added.noise;
    whole = (whole - inflation * told).cwiseMax(0);
  }
  return added;
}

}  // namespace kriga
