#include "report/slice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "numeric/statistics.hpp"
#include "report/wording.hpp"

namespace kriga::report {

Slice::Slice(const Inputs& training, const Layout& layout, Inputs point)
    : at(std::move(point)), rows(training.rows()) {
  std::iota(rows.begin(), rows.end(), 0);
  if (!layout.sites) return;
  std::erase_if(rows, [&](Index row) { return std::ranges::binary_search(layout.strays, row); });
  const Sites& sites = *layout.sites;
  Vector distances = Vector::Zero(training.rows());
  std::vector<std::string> values;
  std::vector<std::string> unmatched;
  for (const Index j : layout.held) {
    const Column& column = training.columns[j];
    values.push_back(column.name + " = " + value_text(column, at.values(0, j), 4));
    const Eigen::ArrayXd gaps = training.values.col(j).array() - at.values(0, j);
    if (const double size = spread(gaps); size > 0) distances.array() += (gaps / size).square();
    std::vector<Index> equal = rows;
    std::erase_if(equal, [&](Index row) { return gaps[row] != 0; });
    std::set<Index> sharing;
    for (const Index row : equal) sharing.insert(sites.of_row(row));
    if (sharing.size() >= 3 || layout.columns[j].kind == ColumnKind::label) {
      rows = std::move(equal);
    } else {
      unmatched.push_back(column.name);
    }
  }
  const auto nearest_among = [&](const auto& some) {
    std::vector<Index> nearest(sites.size(), -1);
    for (const Index row : some) {
      Index& best = nearest[sites.of_row(row)];
      if (best < 0 || distances[row] < distances[best]) best = row;
    }
    return nearest;
  };
  const std::vector<Index> shown = nearest_among(rows);
  std::erase_if(rows,
                [&](Index row) { return distances[row] > distances[shown[sites.of_row(row)]]; });
  nearest_rows = nearest_among(sorted_order(distances));
  if (values.empty()) return;
  text = fmt::format(
      "The maps are for {}, and show {}.", listed(values, 20),
      unmatched.empty()
          ? "the observations made there"
          : "the observation nearest to that at each site, with its own " + listed(unmatched));
}

}  // namespace kriga::report
