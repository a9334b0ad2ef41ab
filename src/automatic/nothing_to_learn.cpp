#include "automatic/nothing_to_learn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

std::optional<Vector> values_without_learning(Heat& heat) {
  Specification& specification = heat.specification;
  const auto note = [&](std::string text) { specification.notes.push_back({std::move(text)}); };
  const std::optional<double> noise = held_noise(specification);
  const Program& program = *heat.program;
  const Dataset& data = *heat.prepared.data;
  const Freedom freedom = find_freedom(program, !noise, heat.prepared.mean.has_constant());
  const SpaceSettings& settings = heat.learner.settings().space;
  const bool all_fixed = std::ranges::count(freedom.learned, true) == 0 &&
                         (settings.shape || settings.likelihood->traits.shape == nullptr);
  if (data.size() > 1 && data.size() <= data.basis.cols() && !all_fixed) {
    throw DataError(
        fmt::format("the mean has as many coefficients as there are rows ({}), which leaves "
                    "nothing to learn a scale from; give more rows or a simpler mean",
                    data.size()));
  }
  if (data.size() == 1 && !all_fixed) {
    bool all_given = !freedom.learned[noise_position(program)];
    for (Index p = 0; p < program.parameter_count(); ++p) {
      all_given = all_given && (program.parameters[p].given || !freedom.learned[p]);
    }
    if (!all_given) {
      throw DataError(
          "no scale can be learned from one row; give more rows, or give the noise and a kernel "
          "with all its values");
    }
    note("nothing can be learned from one row, so the hyperparameters are as given");
    return theta_of(program, noise.value_or(0),
                    settings.shape.value_or(settings.likelihood->traits.usual_shape));
  }
  Scales scales = heat.learner.scales();
  if (!scales.explained && scales.signal < 1e-70) {
    throw DataError("the target varies by under the limit of 1e-70; give it in other units");
  }
  if (!scales.explained && !all_fixed) return std::nullopt;
  if (!all_fixed) {
    const Vector values =
        data.y + heat.prepared.mean.known(data.x.leftCols(specification.rows.x.values.cols()));
    const bool constant = spread(specification.rows.y) == 0;
    note(
        constant
            ? fmt::format("'{}' is {} in every row, so there is nothing to learn",
                          specification.rows.target, specification.rows.y[0])
            : "the mean alone fits every row exactly, so there is nothing for the kernel to learn");
    // What is left is rounding, and that is the size of the error bars.
    scales.signal = scales.variation = std::max(1e-12 * values.cwiseAbs().maxCoeff(), 1e-60);
    // Yet equal values may be a plateau. By Laplace's rule, one row in n + 2 elsewhere is another,
    // and only the value itself says by how much.
    if (constant && data.readings.empty()) {
      const double size = specification.response.transform == Transform::none && values[0] != 0
                              ? std::max(std::abs(values[0]), 1e-50)
                              : 1;
      scales.signal = size / std::sqrt(static_cast<double>(data.size() + 2));
      scales.variation = 1e-4 * scales.signal;
    }
  }
  Vector theta =
      ParameterSpace(heat.program, scales, heat.learner.sample()->x, settings).starting_values({});
  // Nothing scatters more than it must.
  if (const auto& traits = settings.likelihood->traits; traits.shape != nullptr && !settings.shape)
    theta[theta.size() - 1] = data.slopes ? traits.least_shape : traits.most_shape;
  return theta;
}

}  // namespace kriga
