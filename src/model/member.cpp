#include "model/member.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"

namespace kriga {

std::vector<Hyperparameters> by_weight(std::vector<Hyperparameters> members) {
  std::ranges::stable_sort(members, std::greater(), &Hyperparameters::weight);
  double total = 0;
  for (const Hyperparameters& member : members) total += member.weight;
  for (Hyperparameters& member : members) member.weight /= total;
  return members;
}

Member::Member(Hyperparameters at, std::shared_ptr<const Dataset> data, SolverPlan plan,
               const Member* earlier)
    : at_(std::move(at)), data_(std::move(data)), plan_(std::move(plan)) {
  if (earlier == nullptr || !earlier->conditioned_.ready()) return;
  // A new row that disagrees with merged copies brings them back, among the old rows.
  const Dataset& old = *earlier->data_;
  if (data_->size() >= old.size() && data_->x.topRows(old.size()) == old.x &&
      data_->error_variance.head(old.size()) == old.error_variance) {
    conditioned_.get(
        [&] { return condition(problem(), at_.theta, plan_, &earlier->conditioned()); });
  }
}

const Conditioned& Member::conditioned() const {
  return *conditioned_.get([&] {
    report_progress("conditioning");
    refuse_if_unable(problem(), plan_);
    return condition(problem(), at_.theta, plan_);
  });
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
    others.push_back(condition(problem(), theta, settled));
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

Vector Member::noise_variance(const Rows& rows) const {
  return at_.noise_inflation() * noise_variance_at(at_.program, at_.theta, rows.x);
}

}  // namespace kriga
