#include "solver/vecchia/cavities.hpp"

#include "numeric/threads.hpp"
#include "solver/cavities.hpp"
#include "solver/vecchia/likelihood.hpp"

namespace kriga::vecchia {

std::optional<Moments> find_cavities(const Sites& sites, const Covariance& covariance,
                                     const Graph& around, const MeanFit& mean) {
  const std::optional<Conditionals> of_sites = conditionals(covariance, around);
  if (!of_sites) return std::nullopt;
  const Index count = sites.values.rows() - 1;
  Vector precisions(sites.values.cols());
  Matrix solved(count + 1, precisions.size());
  parallel_blocks(sites.size(), 1024, [&](Index first, Index size) {
    RowsLeftOut rows;
    Pool others;
    for (auto site = static_cast<Site>(first); site < first + size; ++site) {
      others.values = of_sites->values.col(site);
      others.variance = of_sites->variances[site];
      rows.visit(sites, covariance, site, others, [&](Index entry, const Pool& pool) {
        const Index row = sites.rows[entry];
        precisions[row] = 1 / (pool.variance + covariance.row_variance(sites, site, entry));
        solved.col(row) = (sites.values.col(entry) - pool.values) * precisions[row];
      });
    }
  });
  const Vector alpha = inner_product(solved, mean.contrast);
  trsm(Side::left, mean.factor, Op::plain, solved.topRows(count));
  return cavities_of({sites.y, covariance.measured}, precisions, alpha,
                     solved.topRows(count).transpose());
}

}  // namespace kriga::vecchia
