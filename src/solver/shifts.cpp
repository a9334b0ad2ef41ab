#include "solver/shifts.hpp"

#include "numeric/threads.hpp"
#include "solver/dense/factorization.hpp"
#include "solver/state_space/shifts.hpp"
#include "solver/state_space/state_space.hpp"

namespace kriga {
namespace {

/// That of a likelihood with its gradient on 3,000 rows, the most that learning spends.
constexpr double most_shift_flops = 2.7e10;
/// As in learning, where rows have no noise.
constexpr double shift_jitter = 1e-14;

std::optional<ShiftEvidence> weigh_densely(const Process& process, const Vector& theta,
                                           const Measurements& measurements,
                                           const std::vector<Index>& order) {
  const std::optional<Factorization> at =
      Factorization::of(process, theta, measurements, shift_jitter);
  if (!at) return std::nullopt;
  const auto whitened = std::make_shared<Matrix>(Matrix::Zero(at->size(), at->size()));
  for (Index i = 0; i < at->size(); ++i) whitened->row(order[i]).head(i + 1).setOnes();
  at->lower->solve(*whitened);
  const Matrix& directions = at->mean.directions;
  gemm(-1, directions, Op::plain, inner_product(directions, *whitened), Op::plain, 1, *whitened);
  return ShiftEvidence{
      inner_product(*whitened, at->mean.residual), whitened->colwise().squaredNorm(),
      at->mean.residual.squaredNorm(), at->log_likelihood(),
      [whitened](Index j) -> Vector { return inner_product(*whitened, whitened->col(j)); }};
}

}  // namespace

std::optional<ShiftEvidence> weigh_shifts(const Process& process, const Vector& theta,
                                          const Measurements& measurements, Index column,
                                          const std::vector<Index>& order) {
  const double dense_flops = std::pow(static_cast<double>(process.rows->size()), 3);
  const Quote quote = state_space_solver.quote(process, {});
  std::optional<ShiftEvidence> evidence;
  parallel_region([&] {
    if (quote.obstacle.empty() && quote.flops < dense_flops &&
        state_space::runs_along(process, column)) {
      evidence = state_space::weigh_shifts(process, theta, measurements, shift_jitter);
    } else if (dense_flops <= most_shift_flops) {
      evidence = weigh_densely(process, theta, measurements, order);
    }
  });
  return evidence;
}

}  // namespace kriga
