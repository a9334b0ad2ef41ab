#include "model/specification.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

Prepared prepare(const Specification& specification, Matrix x, const MeanModel* given) {
  const Observations& rows = specification.rows;
  if (rows.size() == 0) throw DataError(fmt::format("the target '{}' has no values", rows.target));
  Vector values = modelled_values(rows, specification.transform);
  MeanModel mean =
      given != nullptr ? *given : MeanModel(specification.recipe.gp.mean, rows.x, values);
  mean.subtract_known(rows.x.values, values);
  Dataset data{
      {std::move(x), mean.basis(rows.x.values)}, std::move(values), Vector::Zero(rows.size())};
  const Scale& scale = scale_of(specification.transform);
  for (Index i = 0; i < rows.y_error.size(); ++i) {
    data.error_variance[i] = std::pow(rows.y_error[i] / scale.stretch(rows.y[i]), 2);
  }
  Merging merging = merge_repeats(data, rows, specification.repeats, *specification.program());
  return {std::move(mean), std::make_shared<const Dataset>(std::move(data)), std::move(merging)};
}

double log_jacobian(const Specification& specification, const Prepared& prepared) {
  if (specification.transform == Transform::none) return 0;
  const Scale& scale = scale_of(specification.transform);
  const Vector logs =
      specification.rows.y.unaryExpr([&](double y) { return std::log(scale.stretch(y)); });
  return prepared.merging.kept.empty() ? logs.sum() : take_rows(logs, prepared.merging.kept).sum();
}

bool is_noise_free(const Program& program, std::optional<double> noise, const Vector& y_error) {
  return noise == 0 && !program.has(&Family::is_white) &&
         (y_error.size() == 0 || y_error.minCoeff() == 0);
}

}  // namespace kriga
