#include "model/footprint.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/inputs.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

constexpr Index rows_a_block = 4096;

/// The ends of the shortest arc that holds the longitudes; the whole circle, if they go round it.
std::pair<double, double> arc_of(const Vector& longitudes) {
  const std::vector<double> turn =
      distinct(longitudes.unaryExpr([](double degrees) { return std::remainder(degrees, 360); }));
  std::pair arc(turn.front(), turn.back());
  for (std::size_t i = 1; i < turn.size(); ++i) {
    if (turn[i - 1] + 360 - turn[i] < arc.second - arc.first) arc = {turn[i], turn[i - 1] + 360};
  }
  return arc.second - arc.first > 270 ? std::pair(-180.0, 180.0) : arc;
}

}  // namespace

Footprint::Footprint(const Inputs& training) {
  for (Index j = 0; j < training.values.cols(); ++j) {
    const Column& column = training.columns[j];
    std::vector<bool>& seen = seen_.emplace_back(column.labels.size());
    if (column.kind != ColumnKind::label) numbers_.push_back(j);
    for (Index i = 0; column.kind == ColumnKind::label && i < training.rows(); ++i) {
      seen[static_cast<std::size_t>(training.values(i, j))] = true;
    }
  }
  middles_ = reaches_ = Vector(std::ssize(numbers_));
  for (Index k = 0; k < middles_.size(); ++k) {
    const auto values = training.values.col(numbers_[k]);
    const auto [low, high] = training.columns[numbers_[k]].kind == ColumnKind::longitude
                                 ? arc_of(values)
                                 : std::pair(values.minCoeff(), values.maxCoeff());
    middles_[k] = (low + high) / 2;
    const double rounding = 8 * std::numeric_limits<double>::epsilon() *
                            std::max({std::abs(low), std::abs(high), high - low});
    reaches_[k] = std::max((high - low) / 2 + rounding, 1e-150);
  }
  // With fewer rows than this, nearly any new point is off the plane through them.
  if (middles_.size() < 2 || training.rows() <= 2 * middles_.size()) return;
  // The data say little wherever none of 20,000 rows or more has been.
  std::vector<Index> sample = Random(0).permutation(training.rows());
  sample.resize(std::min(training.rows(), 20'000 + 20 * middles_.size()));
  std::ranges::sort(sample);
  fit_ellipsoid(scaled(select_rows(training, sample), 0, std::ssize(sample)));
}

Matrix Footprint::scaled(const Inputs& x, Index first, Index count) const {
  Matrix rows(count, middles_.size());
  for (Index k = 0; k < rows.cols(); ++k) {
    auto column = rows.col(k);
    column = x.values.col(numbers_[k]).segment(first, count).array() - middles_[k];
    if (x.columns[numbers_[k]].kind == ColumnKind::longitude) {
      for (double& degrees : column) degrees = std::remainder(degrees, 360);
    }
    column /= reaches_[k];
  }
  return rows;
}

Vector Footprint::leverages(Matrix rows) const {
  rows.rowwise() -= center_.transpose();
  trsm(Side::right, factor_, Op::transposed, rows);
  return rows.rowwise().squaredNorm();
}

void Footprint::fit_ellipsoid(Matrix rows) {
  center_ = rows.colwise().mean();
  const Matrix centered = rows.rowwise() - center_.transpose();
  // No strip counts as thinner than a hundredth.
  Matrix scatter =
      1e-4 * static_cast<double>(rows.rows()) * Matrix::Identity(rows.cols(), rows.cols());
  syrk(1, centered, Op::transposed, 1, scatter);
  if (!potrf(scatter)) return;
  factor_ = std::move(scatter);
  const Vector own = leverages(std::move(rows));
  // A row left out would have had h/(1 − h). New points may be √2 times as far out as any of those.
  most_leverage_ = 2 * own.maxCoeff() / (1 - own.maxCoeff());
}

Eigen::VectorXi Footprint::excludes(const Inputs& x) const {
  Eigen::VectorXi flags(x.rows());
  parallel_blocks(x.rows(), rows_a_block, [&](Index first, Index count) {
    const Matrix rows = scaled(x, first, count);
    Eigen::ArrayX<bool> beyond = (rows.array().abs() > 1).rowwise().any();
    if (factor_.size() > 0) beyond = beyond || leverages(rows).array() > most_leverage_;
    flags.segment(first, count) = beyond.cast<int>();
  });
  for (Index j = 0; j < x.values.cols(); ++j) {
    for (Index i = 0; x.columns[j].kind == ColumnKind::label && i < x.rows(); ++i) {
      const auto label = static_cast<std::size_t>(x.values(i, j));
      if (label >= seen_[j].size() || !seen_[j][label]) flags[i] = 1;
    }
  }
  return flags;
}

}  // namespace kriga
