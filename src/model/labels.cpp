#include "model/labels.hpp"

namespace kriga {

std::vector<Column> columns_as_taken(const Model& model) {
  std::vector<Column> columns = model.specification().schema.columns;
  const Mean& mean = model.specification().recipe.gp.mean;
  if (mean.callable() || mean.kind() == Mean::Kind::linear || mean.kind() == Mean::Kind::quadratic)
    return columns;
  std::vector<bool> compared(columns.size());
  std::vector<bool> measured(columns.size());
  for (const Model* function : model.functions()) {
    const Program& program = *function->specification().program();
    if (!program.expansion.chains.empty()) return columns;
    for (const Leaf& leaf : program.leaves) {
      for (const Axis& axis : leaf.axes)
        (leaf.family->compares_labels ? compared : measured)[axis.column] = true;
    }
  }
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (columns[j].kind == ColumnKind::number && compared[j] && !measured[j])
      columns[j].kind = ColumnKind::label;
  }
  return columns;
}

}  // namespace kriga
