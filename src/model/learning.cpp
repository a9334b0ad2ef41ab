#include "model/learning.hpp"

#include "data/network.hpp"
#include "kernel/finite_features.hpp"

namespace kriga {

LearnSettings learn_settings(const Specification& specification, const Program& program,
                             const MeanModel& mean) {
  const FitOptions& options = specification.recipe.options;
  const bool noise_free = specification.repeats == Repeats::noise_free;
  const std::optional<Network> network = find_network(specification.rows.x);
  const Index time_column =
      network ? network->time : find_time_column(specification.rows.x.columns);
  const bool automatic_table = !specification.recipe.gp.kernel && time_column < 0;
  return {
      .space = {held_noise(specification), mean.has_constant(), options.bounds,
                &specification.likelihood(), options.shape,
                automatic_table || !specification.response.classes.empty()},
      .solver = {.name = options.solver, .neighbors = options.neighbors, .noise_free = noise_free},
      .objective = options.objective,
      .folds = options.folds,
      .time_column = time_column,
      .few_features = !noise_free && count_features(program) <= 1000,
      .may_be_structural = !specification.recipe.gp.kernel && mean.has_constant(),
      .place_columns = network ? network->place : std::vector<Index>()};
}

}  // namespace kriga
