#include "learn/periodogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// Frequencies for each cycle over the range.
constexpr Index oversampling = 4;

/// y less a cubic in u, whose power would leak into every frequency.
Vector without_trend(const Vector& u, const Vector& y) {
  Matrix powers = Matrix::Ones(u.size(), 4);
  for (Index k = 1; k < 4; ++k) powers.col(k) = powers.col(k - 1).array() * (u.array() - 0.5);
  const std::optional<MeanEstimate> trend = estimate_mean(powers, y);
  return trend ? trend->residual : y;
}

/// |Σ w(u) y e^(−2πiku/oversampling)|² for u in [0, 1] and a taper w, up to `cycles` over the
/// range. Each value is shared between the two nearest points of a fine grid, for the FFT.
std::vector<double> power_spectrum(const Vector& u, const Vector& y, Index cycles) {
  const auto cells = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(4 * cycles)));
  std::vector<double> grid(cells * oversampling);
  for (Index i = 0; i < u.size(); ++i) {
    const double tapered = y[i] * std::sin(std::numbers::pi * (0.02 + 0.96 * u[i]));
    const double place = u[i] * static_cast<double>(cells);
    const auto cell = static_cast<Index>(place);
    grid[cell] += tapered * (static_cast<double>(cell + 1) - place);
    grid[cell + 1] += tapered * (place - static_cast<double>(cell));
  }
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> transform;
  fft.fwd(transform, grid);
  std::vector<double> power(cycles * oversampling + 2);
  for (std::size_t k = 0; k < power.size(); ++k) power[k] = std::norm(transform[k]);
  return power;
}

/// The mean power around frequency k, from the median, which peaks do not move.
double background(const std::vector<double>& power, Index k) {
  const Index reach = std::clamp<Index>(k / 2, 12 * oversampling, 200 * oversampling);
  const auto first = power.begin() + std::max(k - reach, oversampling);
  const auto last = power.begin() + std::min(k + reach, std::ssize(power));
  return quantile(std::vector<double>{first, last}, 0.5) / std::numbers::ln2;
}

}  // namespace

std::vector<Peak> find_peaks(const Vector& t, const Vector& y, std::size_t most) {
  const std::vector<double> times = distinct(t);
  if (times.size() < 8) return {};
  std::vector<double> gaps(times.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = times[i + 1] - times[i];
  const double range = times.back() - times.front();
  const double resolvable =
      std::min(range / quantile(gaps, 0.5) / 2, 20.0 * static_cast<double>(times.size()));
  const auto cycles = static_cast<Index>(std::min(resolvable + 0.25, 0x1p19));
  const Vector u = (t.array() - times.front()) / range;
  const std::vector<double> power = power_spectrum(u, without_trend(u, y), cycles);

  std::vector<Peak> peaks;
  for (Index k = 2 * oversampling - 1; k + 1 < std::ssize(power); ++k) {
    if (power[k] <= power[k - 1] || power[k] < power[k + 1]) continue;
    // The top of the parabola through three amplitudes.
    const double left = std::sqrt(power[k - 1]);
    const double right = std::sqrt(power[k + 1]);
    const double top =
        static_cast<double>(k) + (right - left) / (2 * (2 * std::sqrt(power[k]) - left - right));
    peaks.push_back({.period = range * oversampling / top, .power = power[k]});
  }
  std::ranges::sort(peaks, std::greater(), &Peak::power);
  peaks.resize(std::min<std::size_t>(peaks.size(), 2000));
  for (Peak& peak : peaks) {
    const Index k = std::lround(range * oversampling / peak.period);
    peak.prominent =
        peak.power > (std::log(static_cast<double>(cycles)) + 3) * background(power, k);
  }
  std::stable_partition(peaks.begin(), peaks.end(), std::mem_fn(&Peak::prominent));

  // The taper's side lobes, and the bands that a drifting cycle throws, are no cycles of their own.
  std::vector<Peak> chosen;
  for (const Peak& peak : peaks) {
    const auto overshadows = [&](const Peak& strong) {
      const double apart = std::abs(range / peak.period - range / strong.period);
      return apart < std::max(3.0, 0.02 * range / strong.period);
    };
    if (chosen.size() < most && std::ranges::none_of(chosen, overshadows)) chosen.push_back(peak);
  }
  return chosen;
}

}  // namespace kriga
