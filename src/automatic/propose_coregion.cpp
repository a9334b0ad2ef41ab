// Groups may be scaled or mirrored copies of each other, which `category` cannot say.

#include "automatic/label_scales.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

void propose_coregion(const Heat& heat, const Enter& enter) {
  const Trial* best = heat.best_of(false);
  if (best == nullptr || best->program()->has(&Family::mixes_labels) ||
      !best->program()->has(&Family::is_local))
    return;
  const Program& program = *best->program();
  const Inputs& x = heat.specification.rows.x;
  const Vector theta = best->theta();
  const Leaf* least_alike = nullptr;
  for (const Leaf& leaf : program.leaves) {
    if (!leaf.family->compares_labels || program.parameters[leaf.shape].fixed) continue;
    const Column& column = x.columns[leaf.axes.front().column];
    const Index labels = column.labels.empty()
                             ? std::ssize(distinct(x.values.col(leaf.axes.front().column)))
                             : std::ssize(column.labels);
    const double least =
        least_alike != nullptr ? theta[least_alike->shape] : policy::alike_correlation;
    if (labels <= policy::most_coregion_labels && theta[leaf.shape] < least) least_alike = &leaf;
  }
  if (least_alike == nullptr) return;
  const Leaf* leaf = program.leaves.data();
  const ExpressionPointer kernel = rewrite_terms(*best->kernel(), [&](Term term) {
    if (leaf++ != least_alike) return term;
    return Term{.family = find_family("coregion"), .columns = term.columns};
  });
  enter(proposals_in(heat, {with_label_scales(*kernel, heat.specification)}));
}

}  // namespace kriga
