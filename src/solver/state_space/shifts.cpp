#include "solver/state_space/shifts.hpp"

#include "solver/state_space/posterior.hpp"

namespace kriga::state_space {
namespace {

constexpr double faint_loading = 0x1p-300;

/// Row i has h_iᵀC⁻¹ times each of the filter's columns, and then if asked for h_iᵀC⁻¹h_i.
Matrix sums_to_the_end(const Filter& filter, bool with_information) {
  const System& system = filter.system();
  const Index state = system.states - 1;
  Matrix sums(system.series->size(), filter.columns() + (with_information ? 1 : 0));
  sweep(system, false, last_adjoint(filter, with_information), [&] {
    return [&, retreat = Retreat(filter), track = Track(system)](Index segment,
                                                                 Carried& adjoint) mutable {
      track.load(system, segment);
      for (Index i = track.count - 1; i >= 0; --i) {
        retreat(track, i, 1, adjoint);
        auto row = sums.row(track.first + i);
        for (Index j = 0; j < filter.columns(); ++j)
          row[j] = adjoint.columns[j][state] / faint_loading;
        if (with_information)
          row[filter.columns()] = adjoint.square[state][state] / faint_loading / faint_loading;
      }
    };
  });
  return sums;
}

}  // namespace

bool runs_along(const Process& process, Index column) {
  return multiply_out(process).time.column == column;
}

std::optional<ShiftEvidence> weigh_shifts(const Process& process, const Vector& theta,
                                          const Measurements& measurements, double jitter) {
  const auto series = std::make_shared<Series>(process);
  series->products.terms.push_back({.factor = faint_loading * faint_loading});
  const auto system = std::make_shared<const System>(
      series, theta, series->order.empty() ? measurements : measurements.subset(series->order),
      jitter);
  const std::optional<Filtered> at =
      system->states > most_states ? std::nullopt : Filtered::of(system);
  if (!at) return std::nullopt;
  const Index count = at->mean.coefficients.size();
  const Matrix sums = sums_to_the_end(at->filter, true);
  // P = C⁻¹ − B Bᵀ, and these are the h_iᵀB.
  const auto taken = std::make_shared<Matrix>(sums.leftCols(count));
  trsm(Side::right, at->mean.factor, Op::transposed, *taken);
  const auto overlaps = [filter = std::make_shared<const Filter>(at->filter),
                         taken](Index j) -> Vector {
    Vector shift = Vector::Ones(taken->rows());
    shift.head(j).setZero();
    return sums_to_the_end(filter->of(shift), false) - outer_product(*taken, taken->row(j));
  };
  return ShiftEvidence{sums.col(count) - product(sums.leftCols(count), at->mean.coefficients),
                       sums.col(count + 1) - taken->rowwise().squaredNorm(),
                       at->mean.residual.squaredNorm(), at->log_likelihood, overlaps};
}

}  // namespace kriga::state_space
