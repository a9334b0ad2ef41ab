#pragma once

#include "solver/plan.hpp"
#include "solver/vecchia/site_index.hpp"

namespace kriga::vecchia {

/// How some sites were ordered and linked at one θ, which serves evaluations at many.
struct Layout {
  /// With cavities no conditional is skipped, since the value must be of the same rows as they.
  Layout(const TileProgram& kernel, const Matrix& x, Effort effort, bool with_cavities);

  /// Whether the same sites have much the same neighbours under this kernel.
  bool suits(const TileProgram& kernel, const Matrix& x) const;

  Matrix places;
  std::vector<Site> head;       ///< See `Head`.
  Graph earlier;                ///< The conditionals that are summed beside it.
  std::optional<Graph> around;  ///< For the cavities.
};

/// The conditionals that `effort` sums, after a head of so many sites. Reports progress if a stage
/// is named.
Graph link_conditionals(const SiteIndex& index, Index head, const Effort& effort,
                        std::string_view stage = {});

}  // namespace kriga::vecchia
