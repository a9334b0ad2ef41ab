#include "automatic/blunders.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "automatic/policy.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// The mixture's two parts at some squared errors over its scale's square.
struct Parts {
  Parts(const Tails& tails, const Eigen::ArrayXd& squares) {
    const double v = tails.degrees;
    const double constant =
        log_gamma((v + 1) / 2) - log_gamma(v / 2) - std::log(v * std::numbers::pi) / 2;
    bulk = (1 - tails.share) * (constant - (v + 1) / 2 * (1 + squares / v).log()).exp();
    wide = tails.share * policy::blunder_width /
           (std::numbers::pi * (std::pow(policy::blunder_width, 2) + squares));
  }

  Eigen::ArrayXd bulk;
  Eigen::ArrayXd wide;
};

}  // namespace

double Tails::probability(double error) const {
  const Parts parts(
      *this, Eigen::ArrayXd::Constant(1, std::min(std::pow((error - center) / scale, 2), 1e100)));
  return parts.wide[0] / (parts.wide[0] + parts.bulk[0]);
}

// Expectation and maximisation. The share counts one wide error more than there are, so that a
// table's first needs no others.
Tails fit_tails(const Vector& errors) {
  const Vector some = errors(Eigen::seq(0, Eigen::last, 1 + errors.size() / 5000));
  const auto count = static_cast<double>(some.size());
  const double center = quantile(some, 0.5);
  const Eigen::ArrayXd squares = (some.array() - center).square().min(1e100);
  Tails best;
  double best_value = -std::numeric_limits<double>::infinity();
  for (const double degrees : {1000.0, 8.0, 4.0, 2.5}) {
    Tails tails{center, std::max(robust_spread(some), 1e-12), degrees, 0.02};
    double value = 0;
    for (int step = 0; step < 12; ++step) {
      const Eigen::ArrayXd scaled = squares / (tails.scale * tails.scale);
      const Parts parts(tails, scaled);
      const Eigen::ArrayXd in_bulk = parts.bulk / (parts.bulk + parts.wide);
      value = (parts.bulk + parts.wide).log().sum() - count * std::log(tails.scale);
      tails.share = std::min((count - in_bulk.sum() + 1) / (count + 1), policy::most_blunder_share);
      tails.scale = std::max(
          std::sqrt((in_bulk * squares * (degrees + 1) / (degrees + scaled)).sum() / in_bulk.sum()),
          1e-12);
    }
    if (value > best_value) std::tie(best, best_value) = std::pair(tails, value);
  }
  return best;
}

std::vector<Index> find_strays(const Misses& misses, const Tails& tails, double spread) {
  const auto [of_noise, of_function] = policy::blunder_sds(misses.gap.size());
  std::vector<Index> found;
  for (Index i = 0; i < misses.gap.size(); ++i) {
    const double share = misses.noise_share[i];
    const double size = std::abs(misses.gap[i]);
    const double least =
        std::sqrt(std::lerp(of_function * of_function, of_noise * of_noise, share));
    if (std::abs(misses.standardised[i] - tails.center) > least * tails.scale &&
        (share > 0.5 || size > policy::least_blunder_size * spread) &&
        size > policy::least_blunder_steps * misses.step[i] &&
        tails.probability(misses.standardised[i]) > policy::blunder_probability) {
      found.push_back(i);
    }
  }
  return found;
}

std::vector<Index> Witnesses::blunders(std::vector<Index> strays, const Testimony& rows,
                                       const Nearest& nearest) {
  const Vector& gap = rows.gap;
  if (first_gaps_.size() != gap.size()) first_gaps_ = gap;
  std::vector<Index> accused;
  std::vector<Index> bereft;
  for (const Index row : strays) {
    if (borne_out_.contains(row) || std::ranges::binary_search(rows.discounted, row)) continue;
    const bool is_new = std::abs(first_gaps_[row]) < policy::least_first_error * std::abs(gap[row]);
    if (is_new && !rows.discounted.empty()) bereft.push_back(row);
    accused.push_back(row);
  }
  if (std::ssize(accused) * gap.size() > policy::most_witness_pairs) accused.clear();
  std::vector<Index> sound;
  for (Index row = 0; row < gap.size() && !accused.empty(); ++row) {
    if (!std::ranges::binary_search(strays, row)) sound.push_back(row);
  }
  for (std::size_t k = 0; const Index witness : nearest(accused, sound)) {
    const Index row = accused[k++];
    if (std::abs(rows.value[row] - rows.value[witness]) <
        policy::witness_share * std::abs(gap[row]))
      borne_out_.insert(row);
  }
  for (std::size_t k = 0; const Index support : nearest(bereft, rows.discounted)) {
    const Index row = bereft[k++];
    borne_out_.insert(row);
    if (gap[row] / gap[support] > policy::witness_share) borne_out_.insert(support);
  }
  std::erase_if(strays, [&](Index row) { return borne_out_.contains(row); });
  return strays;
}

}  // namespace kriga
