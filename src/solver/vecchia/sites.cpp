#include "solver/vecchia/sites.hpp"

#include <algorithm>
#include <set>

#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga::vecchia {
namespace {

std::vector<Index> columns_in_use(const Program& program) {
  std::set<Index> columns;
  for (const Leaf& leaf : program.leaves) {
    for (const Axis& axis : leaf.axes) columns.insert({axis.column, axis.longitude});
  }
  return {columns.lower_bound(0), columns.end()};
}

}  // namespace

Grouping::Grouping(const Program& program, const Matrix& inputs, std::vector<Index> in_order)
    : rows(std::move(in_order)) {
  const std::vector<Index> columns = columns_in_use(program);
  const auto before = [&](Index a, Index b) {
    for (const Index j : columns) {
      if (inputs(a, j) != inputs(b, j)) return inputs(a, j) < inputs(b, j);
    }
    return false;
  };
  // With its first column beside it, a row seldom has to be looked up.
  const Index known = std::ssize(rows);
  std::vector<std::pair<double, Index>> keyed;
  keyed.reserve(inputs.rows() - known);
  for (Index row = known; row < inputs.rows(); ++row)
    keyed.emplace_back(columns.empty() ? 0 : inputs(row, columns.front()), row);
  std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : before(a.second, b.second);
  });
  for (const auto& entry : keyed) rows.push_back(entry.second);
  std::inplace_merge(rows.begin(), rows.begin() + known, rows.end(), before);
  std::vector<Index> firsts;
  for (Index k = 0; k < inputs.rows(); ++k) {
    if (k > 0 && !before(rows[k - 1], rows[k])) continue;
    starts.push_back(k);
    firsts.push_back(rows[k]);
  }
  starts.push_back(inputs.rows());
  x = take_rows(inputs, firsts);
}

std::vector<Site> Grouping::sites_of_rows() const {
  std::vector<Site> sites(rows.size());
  for (Site site = 0; site < size(); ++site) {
    for (Index k = starts[site]; k < starts[site + 1]; ++k) sites[rows[k]] = site;
  }
  return sites;
}

Sites::Sites(Grouping grouping, std::shared_ptr<const Rows> of, SharedVector measured)
    : Grouping(std::move(grouping)), data(std::move(of)), y(std::move(measured)) {
  const Index count = data->basis.cols();
  const Matrix basis = take_rows(data->basis, rows);
  const Vector in_order = take_rows(*y, rows);
  const std::optional<MeanEstimate> mean = estimate_mean(basis, in_order);
  rough_coefficients = mean ? mean->coefficients : Vector::Zero(count);
  values.resize(count + 1, data->size());
  values.topRows(count) = basis.transpose();
  values.row(count) = mean ? mean->residual : in_order;
}

}  // namespace kriga::vecchia
