#include "model/repeats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/inputs.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

Merging merging_from(const std::vector<Index>& originals) {
  Merging merging;
  for (Index row = 0; row < std::ssize(originals); ++row) {
    const bool is_first = originals[row] == row;
    merging.position.push_back(is_first ? std::ssize(merging.kept)
                                        : merging.position[originals[row]]);
    if (is_first) merging.kept.push_back(row);
  }
  return merging;
}

/// For each row, the sum of `values` over the rows that have the same `first`.
Eigen::ArrayXd group_sums(const std::vector<Index>& first, const Vector& values) {
  Vector sums = Vector::Zero(values.size());
  for (Index i = 0; i < values.size(); ++i) sums[first[i]] += values[i];
  return take_rows(sums, first);
}

}  // namespace

bool has_copied_rows(const Matrix& x, const Vector& y) {
  const std::vector<Index> first = first_equal_rows(x);
  const Vector ones = Vector::Ones(y.size());
  const Eigen::ArrayXd at_site = group_sums(first, ones);
  if ((at_site == 1).all()) return false;
  Matrix pairs(y.size(), 2);
  pairs << Eigen::Map<const Eigen::VectorX<Index>>(first.data(), y.size()).cast<double>(), y;
  const Eigen::ArrayXd alike_at_site = group_sums(first_equal_rows(pairs), ones);
  const Eigen::ArrayXd alike_elsewhere = group_sums(first_equal_rows(y), ones) - alike_at_site;

  const Eigen::ArrayXd weights = 1 - 1 / at_site;
  const double repeats = weights.sum();
  // The share of equal pairs at each site, weighted by its repeats; and the same share, were each
  // row paired with one from another site.
  const double agreeing = ((alike_at_site - 1) / at_site).sum();
  const double common =
      (weights * alike_elsewhere / (static_cast<double>(y.size()) - at_site).max(1.0)).sum();
  const double squares = (y.array() - group_sums(first, y) / at_site).square().sum();
  if (agreeing <= common) return false;
  // Repeats that nearly always agree say nothing new, unless on a value that is everywhere, as 0
  // is.
  if (agreeing - common > 0.9 * (repeats - common)) return true;
  const std::vector<double> levels = distinct(y);
  std::vector<double> steps(levels.size() - 1);
  for (std::size_t k = 0; k < steps.size(); ++k) steps[k] = levels[k + 1] - levels[k];
  // Two readings with sd σ differ by under half a step δ with probability erf(δ/4σ).
  const double by_rounding =
      repeats * std::erf(quantile(steps, 0.1) / (4 * std::sqrt(squares / repeats)));
  const double by_chance = std::max(by_rounding, common);
  return agreeing > 2 * by_chance + 3 * std::sqrt(by_chance);
}

Merging merge_exact_repeats(const Matrix& sites, const Vector& y, const Vector& error_variance,
                            const Inputs& for_names) {
  Matrix keys(sites.rows(), sites.cols() + 1);
  keys.leftCols(sites.cols()) = sites;
  for (Index i = 0; i < y.size(); ++i) {
    keys(i, sites.cols()) = error_variance[i] > 0 ? static_cast<double>(i) : -1;
  }
  const std::vector<Index> first = first_equal_rows(keys);
  const double rounding = 1e-12 * y.cwiseAbs().maxCoeff();
  for (Index i = 0; i < y.size(); ++i) {
    if (std::abs(y[i] - y[first[i]]) <= rounding) continue;
    throw DataError(fmt::format(
        "{} and {} have the same inputs and different values, which a noise of 0 cannot explain; "
        "give a noise above 0, or let it be learned",
        row_name(for_names, first[i]), row_name(for_names, i)));
  }
  return merging_from(first);
}

Merging merge_copies(const Matrix& sites, const Vector& y) {
  std::vector<Index> first = first_equal_rows(sites);
  std::vector<bool> disputed(first.size());
  for (Index i = 0; i < y.size(); ++i) {
    if (y[i] != y[first[i]]) disputed[first[i]] = true;
  }
  for (Index i = 0; i < y.size(); ++i) {
    if (disputed[first[i]]) first[i] = i;
  }
  return merging_from(first);
}

}  // namespace kriga
