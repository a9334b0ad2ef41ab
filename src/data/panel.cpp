#include "data/panel.hpp"

#include "data/equal_rows.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

Panel::Panel(Matrix x, Index label) : cells(x.rows()) {
  for (Index i = 0; i < x.rows(); ++i) cells[i].label = static_cast<Index>(x(i, label));
  x.col(label).setZero();
  const Groups groups = group_equal_rows(x);
  for (Index i = 0; i < x.rows(); ++i) cells[i].site = groups.of_row[i];
  sites = take_rows(x, groups.first);
}

std::optional<Eigen::MatrixX<Index>> Panel::rows(Index labels) const {
  Eigen::MatrixX<Index> result = Eigen::MatrixX<Index>::Constant(size(), labels, -1);
  for (Index row = 0; const Cell& cell : cells) {
    if (cell.label >= labels || result(cell.site, cell.label) >= 0) return {};
    result(cell.site, cell.label) = row++;
  }
  return result;
}

Matrix Panel::empty_cells(Index labels, Index label) const {
  const Matrix filled = spread(Vector::Ones(std::ssize(cells)), labels, 0);
  Matrix points((filled.array() == 0).count(), sites.cols());
  for (Index l = 0, i = 0; l < labels; ++l) {
    for (Index site = 0; site < size(); ++site) {
      if (filled(site, l) != 0) continue;
      points.row(i) = sites.row(site);
      points(i++, label) = static_cast<double>(l);
    }
  }
  return points;
}

Matrix Panel::spread(const Vector& values, Index labels, double elsewhere) const {
  Matrix result = Matrix::Constant(size(), labels, elsewhere);
  for (Index row = 0; const Cell& cell : cells) result(cell.site, cell.label) = values[row++];
  return result;
}

}  // namespace kriga
