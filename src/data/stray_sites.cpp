#include "data/stray_sites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "data/inputs.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Fewer sites show no outline that one could be far from.
constexpr Index least_sites = 10;
/// More remote sites than one in so many are a part of the survey.
constexpr Index sites_for_each_stray = 50;
/// Beside a site at so many times their radius, all the others are one blot on a map.
constexpr double stray_radii = 10;

}  // namespace

std::vector<bool> are_stray(const Matrix& ground) {
  std::vector<bool> strays(ground.rows());
  if (ground.rows() < least_sites) return strays;
  Eigen::RowVector3d middle;
  for (Index j = 0; j < 3; ++j) middle[j] = quantile(Vector(ground.col(j)), 0.5);
  const Vector distances = (ground.rowwise() - middle).rowwise().norm();
  const Index most = ground.rows() / sites_for_each_stray + 1;
  const double radius = distances[sorted_order(distances)[ground.rows() - 1 - most]];
  for (Index i = 0; i < ground.rows(); ++i) strays[i] = distances[i] > stray_radii * radius;
  return strays;
}

std::vector<Index> stray_rows(const Matrix& x, const Place& place, const Sites& sites) {
  const std::vector<bool> strays =
      are_stray(ground_points(take_rows(x, sites.first_rows()), place));
  std::vector<Index> rows;
  for (Index i = 0; i < x.rows(); ++i) {
    if (strays[sites.of_row(i)]) rows.push_back(i);
  }
  return rows;
}

std::string stray_note(const Inputs& x, const std::vector<Index>& rows) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (const Index row : rows) {
    std::string name = row_name(x, row);
    if (std::ranges::count(names, name) > 0) continue;
    if (names.size() == most_named) {
      names.emplace_back("and more");
      break;
    }
    names.push_back(std::move(name));
  }
  return fmt::format("far from all other sites, and so left off the map: {}; check the coordinates",
                     fmt::join(names, ", "));
}

}  // namespace kriga
