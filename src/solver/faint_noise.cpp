#include "solver/faint_noise.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"

namespace kriga {

bool has_analytic_term(const Program& program) {
  return std::ranges::any_of(program.leaves, [](const Leaf& leaf) {
    const Family& family = *leaf.family;
    return (family.is_local || family.is_periodic) && std::isinf(family.smoothness);
  });
}

bool has_faint_noise(const std::shared_ptr<const Program>& program, const Dataset& data,
                     const Vector& theta, double noise) {
  constexpr double faint_share = 1e-8;  // Of the variance. There a filter still has four digits.
  if (data.size() == 0 || !data.readings.empty() || program->has(&Family::is_white) ||
      !has_analytic_term(*program))
    return false;
  const TileProgram kernel(program, theta);
  const double faint =
      faint_share * diagonal_of(kernel, kernel.embed(data.x.topRows(1), Role::function))[0];
  return noise * noise < faint && data.error_variance.segment(0, data.size()).maxCoeff() < faint;
}

}  // namespace kriga
