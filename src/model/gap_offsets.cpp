#include "model/gap_offsets.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/blas.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Each costs a conditioning.
constexpr std::size_t most_offsets = 4;
/// One or two far rows are no rule.
constexpr double fewest_offset_rows = 5;

/// For the best of so many columns, a squared score that chance reaches about once in 300 tables.
double least_offset_square(Index columns) { return 9 + 2 * std::log(static_cast<double>(columns)); }

}  // namespace

// With M the indicators of the gaps, δ = (MᵀC⁻¹M)⁻¹ MᵀC⁻¹y. C⁻¹v is the residual of v over each
// row's variance, which every solver can give. The screen takes C as diagonal in MᵀC⁻¹M, and so
// errs towards no offset.
std::map<std::string, double> find_gap_offsets(const Member& member, const Observations& rows,
                                               const std::vector<Index>& user_rows) {
  const Problem problem = member.problem();
  const Dataset& data = *problem.data;
  std::vector<std::string> names;
  Matrix lacking(data.size(), 0);
  for (const Column& column : rows.x.columns) {
    const auto found = rows.gaps.cells.find(column.name);
    if (found == rows.gaps.cells.end()) continue;
    names.push_back(column.name);
    lacking.conservativeResize(Eigen::NoChange, std::ssize(names));
    lacking.rightCols(1) = found->second(user_rows).cast<double>().matrix();
  }
  const std::vector<Index> open = where(lacking.rowwise().sum().array() > 0);
  const double whole = std::pow(spread(data.y), 2);
  if (open.empty() || whole == 0 || data.slopes) return {};

  const Dataset points = data.subset(open);
  // The floor keeps rounding in an exact fit from passing for a residual.
  const Vector precisions =
      (take_rows(member.measurement_variance(), open).array() + 1e-6 * whole).inverse();
  const Matrix weighted = precisions.asDiagonal() * take_rows(lacking, open);
  const auto pulls_of = [&](const Conditioned& posterior, const Vector& values) -> Vector {
    return inner_product(weighted, Vector(values(open) - posterior.predict(points, false).mean));
  };
  Measurements measurements = member.measurements();
  const Vector pulls = pulls_of(member.conditioned(), *measurements.values);
  const Vector squares =
      pulls.array().square() / (weighted.colwise().sum().transpose().array() + 1 / whole);
  std::vector<Index> chosen = sorted_order(-squares);
  std::erase_if(chosen, [&](Index j) {
    return !(squares[j] > least_offset_square(squares.size())) ||
           lacking.col(j).sum() < fewest_offset_rows;
  });
  chosen.resize(std::min(chosen.size(), most_offsets));
  if (chosen.empty()) return {};

  Matrix information = Matrix::Identity(std::ssize(chosen), std::ssize(chosen)) / whole;
  for (Index k = 0; k < information.cols(); ++k) {
    measurements.values = std::make_shared<const Vector>(lacking.col(chosen[k]));
    const auto posterior = condition(problem, member.at().theta, measurements, member.plan());
    information.col(k) += take_rows(pulls_of(*posterior, *measurements.values), chosen);
  }
  const Vector sizes = least_squares(information, pulls(chosen));
  std::map<std::string, double> offsets;
  for (Index k = 0; k < sizes.size(); ++k) offsets[names[chosen[k]]] = sizes[k];
  return offsets;
}

Vector offsets_at(const std::map<std::string, double>& offsets, const Inputs& x) {
  Vector sums = Vector::Zero(x.rows());
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (const auto found = offsets.find(x.columns[j].name); found != offsets.end())
      sums.array() += found->second * x.values.col(j).array().isNaN().cast<double>();
  }
  return sums;
}

}  // namespace kriga
