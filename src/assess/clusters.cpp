#include "assess/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// With fewer clusters, or a larger one, holding one out would leave another problem to solve.
constexpr Index fewest_clusters = 5;
constexpr double largest_cluster_share = 0.25;
/// The search ends after so many differences, which is a tenth of a second.
constexpr Index most_differences = 200'000'000;

/// A column with fewer values is a setting of an experiment, and no coordinate.
constexpr std::size_t fewest_coordinates = 20;
/// The hull leaves out so many rows on every side, or the thin fringe of one cloud would fill it.
constexpr double fringe_share = 0.15;
constexpr Index measured_distances = 400;
/// By these shares, distances fall short of those of new points: more than rows placed at random
/// do by chance, and too little to matter.
constexpr double flattering_shortfall = 0.3;
constexpr double fair_shortfall = 0.03;

/// Twice as many clusters are this much smaller only where the rows are near repeats. By chance,
/// they are up to 4 times smaller along a line, and 2.4 times on a plane.
constexpr double repeat_contrast(Index inputs) { return inputs == 1 ? 8 : 4; }

Vector distances_to(const Matrix& points, const Eigen::RowVectorXd& point) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(points.rows());
  for (Index j = 0; j < points.cols(); ++j) squares += (points.col(j).array() - point[j]).square();
  return squares.sqrt();
}

/// Ever more clusters: the row farthest from all centres is the next one (Gonzalez 1985).
class Cover {
 public:
  explicit Cover(const Matrix& points)
      : points_(points),
        owners_(points.rows()),
        distances_(Vector::Constant(points.rows(), HUGE_VAL)) {
    points.rowwise().squaredNorm().maxCoeff(&next_);
  }

  /// False at two clusters for three rows, or when the time is up.
  bool refine() {
    if (3 * (size() + 1) > 2 * points_.rows() || size() * points_.size() > most_differences ||
        distances_[next_] == 0)
      return false;
    check_interrupt();
    const Vector fresh = distances_to(points_, points_.row(next_));
    for (Index i = 0; i < fresh.size(); ++i) {
      if (fresh[i] < distances_[i]) owners_[i] = size();
    }
    distances_ = distances_.cwiseMin(fresh);
    radii_.push_back(distances_.maxCoeff(&next_));
    return true;
  }

  Index size() const { return std::ssize(radii_); }
  const std::vector<Index>& owners() const { return owners_; }
  /// Of the widest cluster, when there were so many.
  double radius(Index count) const { return radii_[count - 1]; }
  bool can_be_held_out() const {
    std::vector<double> counts(size());
    for (const Index owner : owners_) ++counts[owner];
    return size() >= fewest_clusters &&
           std::ranges::max(counts) <= largest_cluster_share * static_cast<double>(owners_.size());
  }

 private:
  const Matrix& points_;
  std::vector<Index> owners_;
  Vector distances_;
  std::vector<double> radii_;
  Index next_ = 0;
};

/// Ascending: from points spread evenly over the hull, to the nearest row. Empty if it has no area.
std::vector<double> distances_of_new_points(const Matrix& points) {
  constexpr int sides = 32;
  Eigen::Matrix<double, 2, sides> normals;
  Eigen::Array<double, 1, sides> reach;
  for (int k = 0; k < sides; ++k) {
    const double angle = 2 * std::numbers::pi * k / sides;
    normals.col(k) << std::cos(angle), std::sin(angle);
    reach[k] = quantile(Vector(points.col(0) * normals(0, k) + points.col(1) * normals(1, k)),
                        1 - fringe_share);
  }
  const Eigen::Array2d low(-reach[sides / 2], -reach[3 * sides / 4]);
  const Eigen::Array2d high(reach[0], reach[sides / 4]);
  std::vector<double> distances;
  for (int k = 1; std::ssize(distances) < measured_distances; ++k) {
    if (k > 20 * measured_distances) return {};
    const Eigen::Array2d steps = k * Eigen::Array2d(0.7548776662, 0.5698402910);
    const Eigen::RowVector2d point = low + (high - low) * (steps - steps.floor());
    if (((point * normals).array() <= reach).all())
      distances.push_back(distances_to(points, point).minCoeff());
  }
  std::ranges::sort(distances);
  return distances;
}

/// The mean share by which rows are nearer to those of other clusters than is `wanted`, quantile by
/// quantile.
double shortfall(const Matrix& points, const std::vector<Index>& owners,
                 const std::vector<double>& wanted) {
  const Eigen::Map<const Eigen::ArrayX<Index>> all(owners.data(), points.rows());
  const std::vector<Index> order = sorted_order(points.col(0));
  std::vector<double> met;
  for (std::size_t k = 0; k < order.size(); k += 1 + order.size() / measured_distances) {
    const Vector distances = distances_to(points, points.row(order[k]));
    met.push_back((all == owners[order[k]]).select(HUGE_VAL, distances.array()).minCoeff());
  }
  std::ranges::sort(met);
  double sum = 0;
  for (std::size_t k = 0; k < met.size(); ++k) {
    const double usual = wanted[(2 * k + 1) * wanted.size() / (2 * met.size())];
    if (met[k] < usual) sum += 1 - met[k] / usual;
  }
  return sum / static_cast<double>(met.size());
}

std::vector<Index> clusters_on_map(const Matrix& points) {
  const std::vector<double> wanted = distances_of_new_points(points);
  std::vector<Index> finest(points.rows());
  for (Index i = 0; i < points.rows(); ++i) finest[i] = i;
  if (wanted.empty() || shortfall(points, finest, wanted) < flattering_shortfall) return {};
  finest.clear();
  Index next_size = fewest_clusters;
  for (Cover cover(points); cover.refine();) {
    if (cover.size() < next_size) continue;
    next_size += 1 + next_size / 8;
    if (cover.can_be_held_out() && shortfall(points, cover.owners(), wanted) < fair_shortfall)
      finest = cover.owners();
  }
  return finest;
}

std::vector<Index> near_repeats(const Matrix& points) {
  for (Cover cover(points); cover.refine();) {
    const Index count = cover.size();
    if (count >= fewest_clusters &&
        repeat_contrast(points.cols()) * cover.radius(count) < cover.radius(count / 2) &&
        cover.can_be_held_out())
      return cover.owners();
  }
  return {};
}

}  // namespace

std::vector<Index> find_clusters(const Inputs& x) {
  if (std::ranges::count(x.columns, ColumnKind::label, &Column::kind) > 0) return {};
  Matrix points = x.values;
  bool is_map = points.cols() == 2;
  for (auto column : points.colwise()) {
    is_map = is_map && distinct(column).size() >= fewest_coordinates;
    const double size = spread(column);
    column.array() -= average(column);
    if (size > 0) column /= size;
  }
  std::vector<Index> found = is_map ? clusters_on_map(points) : std::vector<Index>();
  return found.empty() ? near_repeats(points) : found;
}

}  // namespace kriga
