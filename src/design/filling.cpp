#include "design/filling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::design {
namespace {

/// Chooses greedily, and then takes each choice back in turn and makes it again, until none
/// changes.
std::vector<Index> choose_and_exchange(Index count, const auto& worth, const auto& add,
                                       const auto& remove) {
  constexpr int most_passes = 4;
  std::vector<Index> chosen;
  const auto choose = [&] {
    check_interrupt();
    Vector values = worth();
    for (const Index k : chosen) {
      if (k >= 0) values[k] = -std::numeric_limits<double>::infinity();
    }
    Index best = 0;
    values.maxCoeff(&best);
    add(best);
    return best;
  };
  while (std::ssize(chosen) < count) chosen.push_back(choose());
  bool changed = count > 1;
  for (int pass = 0; changed && pass < most_passes; ++pass) {
    changed = false;
    for (Index& choice : chosen) {
      const Index old = std::exchange(choice, -1);
      remove(old);
      choice = choose();
      changed = changed || choice != old;
    }
  }
  return chosen;
}

Vector distances_to(const Matrix& points, const Vector& other) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(points.rows());
  Eigen::ArrayXd sizes = squares;
  for (Index j = 0; j < points.cols(); ++j) {
    squares += (points.col(j).array() - other[j]).square();
    sizes += (points.col(j).array() - other[j]).abs();
  }
  return squares.sqrt() + sizes;
}

/// The covariances of the open points with each other and with the pool, as runs come and go.
class SiteCovariances {
 public:
  SiteCovariances(const Surrogate& surrogate, const Matrix& open, const Matrix& pool) {
    const Forecast sites = surrogate.at(open);
    const Forecast map = surrogate.at(pool);
    among_ = surrogate.covariance(sites, sites);
    with_pool_ = surrogate.covariance(map, sites);
    total_ = map.variance.sum();
    // Taking a run back divides by its noise.
    noise_ = std::max(surrogate.noise(), 1e-4 * map.variance.mean());
  }

  Vector falls() const {
    return with_pool_.colwise().squaredNorm().transpose().array() /
           (among_.diagonal().array().max(0) + noise_) / total_;
  }

  /// A run is taken back by one of negative variance.
  void change(Index site, double sign) {
    const Vector own = among_.col(site);
    const Vector gain = own / (own[site] + sign * noise_);
    gemm(-1, Vector(with_pool_.col(site)), Op::plain, gain, Op::transposed, 1, with_pool_);
    gemm(-1, own, Op::plain, gain, Op::transposed, 1, among_);
  }

 private:
  Matrix among_;
  Matrix with_pool_;
  double total_;
  double noise_;
};

}  // namespace

std::vector<Index> spread_evenly(const Matrix& open, const Matrix& pool, const Matrix& runs,
                                 Index count) {
  Vector to_pool = Vector::Zero(open.rows());
  Vector to_runs = to_pool;
  for (const auto& point : pool.rowwise()) to_pool += distances_to(open, point) / pool.rows();
  for (const auto& point : runs.rowwise()) to_runs += distances_to(open, point);
  auto others = static_cast<double>(runs.rows());
  const auto change = [&](double sign) {
    return [&, sign](Index k) {
      to_runs += sign * distances_to(open, open.row(k));
      others += sign;
    };
  };
  return choose_and_exchange(
      count, [&]() -> Vector { return to_runs - (others + 1) * to_pool; }, change(1), change(-1));
}

std::vector<Index> lower_variance(const Matrix& open, const Matrix& pool,
                                  const std::vector<const Surrogate*>& surrogates, Index count) {
  std::vector<SiteCovariances> maps;
  for (const Surrogate* surrogate : surrogates) maps.emplace_back(*surrogate, open, pool);
  const auto worth = [&] {
    Vector sum = Vector::Zero(open.rows());
    for (const SiteCovariances& map : maps) sum += map.falls();
    return sum;
  };
  const auto change = [&](double sign) {
    return [&, sign](Index k) {
      for (SiteCovariances& map : maps) map.change(k, sign);
    };
  };
  return choose_and_exchange(count, worth, change(1), change(-1));
}

}  // namespace kriga::design
