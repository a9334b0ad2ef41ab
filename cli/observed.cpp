#include "observed.hpp"

#include <limits>

namespace kriga::cli {

table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model) {
  const auto file = invocation.open_table(path, model);
  const std::vector<std::string> targets = model.target_names();
  table::Selection selection{.inputs = model.columns(),
                             .optional = model.optional_columns(),
                             .floor = model.provenance().floor};
  for (const std::string& name : targets) {
    if (file->find(name)) selection.targets.push_back(name);
  }
  if (selection.targets.empty()) file->require(targets.front());
  if (!model.y_error_name().empty() && file->find(model.y_error_name())) {
    selection.y_error = model.y_error_name();
  }
  table::Observations data = table::read(*file, selection);
  table::keep_observed(data, *file, selection, &model);
  invocation.note_unseen_labels(model, data.x.columns);

  Matrix all = Matrix::Constant(data.x.rows(), std::ssize(targets),
                                std::numeric_limits<double>::quiet_NaN());
  for (Index j = 0, present = 0; present < data.y.values.cols(); ++j) {
    if (targets[j] == data.y.names[present]) all.col(j) = data.y.values.col(present++);
  }
  data.y.values = std::move(all);
  data.y.names = targets;
  return data;
}

}  // namespace kriga::cli
