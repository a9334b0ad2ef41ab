// One site given its neighbours. Let A = L Lᵀ be their covariance with the site last (index l), r
// their residuals, z = L⁻¹r, u = L⁻ᵀe_l and w_p = L⁻¹(∂A/∂θ_p)u. Then
//
//     log p = −½ z_l² − log L_ll − ½ log 2π
//     ∂ log p/∂θ_p = z_l (w_pᵀz − ½ w_pl z_l − uᵀ∂r/∂θ_p) − ½ w_pl
//     information_pq = w_pᵀw_q − ½ w_pl w_ql
//
// so that after one factorisation each parameter costs O(m²).
#pragma once

#include "solver/vecchia/covariance.hpp"
#include "solver/vecchia/site_index.hpp"

namespace kriga::vecchia {

/// Over the graph's sites, and all repeated rows. Reports progress if a stage is named.
LikelihoodSums sum_likelihood(const Covariance& covariance, const Graph& graph,
                              const Wanted& wanted, std::string_view stage = {});

/// What each site's neighbours say of f there, one column or entry a site.
struct Conditionals {
  Matrix values;
  Vector variances;
};

/// For a graph of every site. Nothing if a factorisation failed.
std::optional<Conditionals> conditionals(const Covariance& covariance, const Graph& graph);

}  // namespace kriga::vecchia
