// The strongest line of the spectrum is fitted and taken away, with its aliases and side lobes,
// before the next is sought. Frequencies are in cycles over the range of the times.
#include "learn/periodogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// Entries of a spectrum for each cycle over the range.
constexpr Index oversampling = 4;
/// Values are clipped at so many robust sds, since a flare has power at every frequency. Where that
/// shows nothing they are taken whole, since spikes may be the cycle.
constexpr double clipping_sds = 3;
/// Noise gives a prominent line about once in e to this power.
constexpr double least_surprise = 3;
/// A star seen on fifty nights in ten years turns a hundred times between two of them.
constexpr double most_cycles_a_row = 100;
/// What may be searched at little cost whatever the rows, and what may be searched at all.
constexpr double cheap_cycles = 0x1p14;
constexpr double most_frequencies = 0x1p19;
/// So many lines with half the power of the strongest are fitted, since one is its true source.
constexpr std::size_t most_aliases = 12;

/// One series, detrended and of unit variance.
struct Strand {
  Vector u;  ///< Times, in [0, 1] over all series.
  Vector y;
  Vector taper;  ///< Its squares add up to 1, so that white noise has a power of 1.
  bool lost_spikes = false;
};

std::optional<Strand> strand_of(Vector u, Vector y, double sds) {
  const Index rows = u.size();
  if (rows < 3 || u.minCoeff() == u.maxCoeff()) return std::nullopt;
  const Eigen::ArrayXd own = (u.array() - u.minCoeff()) / (u.maxCoeff() - u.minCoeff());
  Matrix powers = Matrix::Ones(rows, std::min<Index>(4, 1 + rows / 5));
  for (Index k = 1; k < powers.cols(); ++k) powers.col(k) = powers.col(k - 1).array() * (own - 0.5);
  const auto detrend = [&] {
    if (std::optional<MeanEstimate> trend = estimate_mean(powers, y)) y = trend->residual;
  };
  if (spread(y) == 0) return std::nullopt;
  detrend();
  const double middle = quantile(y, 0.5);
  const double reach = sds * robust_spread(y);
  const bool clipped = (y.array() - middle).abs().maxCoeff() > 2 * reach;
  y = y.cwiseMax(middle - reach).cwiseMin(middle + reach);
  detrend();
  if (!(spread(y) > 0)) return std::nullopt;
  y /= spread(y);
  const double edge = std::max(0.02, 0.5 / static_cast<double>(rows));
  const Vector taper = (std::numbers::pi * (edge + (1 - 2 * edge) * own)).sin();
  return Strand{std::move(u), std::move(y), taper.normalized(), clipped};
}

struct Band {
  double typical = 0;  ///< Half a cycle in the median gap.
  double top = 0;
  bool has_aliases = false;
};

/// Times on a lattice cannot tell a frequency above half its rate from one below.
Band band_of(const std::vector<Strand>& strands) {
  std::vector<double> gaps;
  for (const Strand& strand : strands) {
    const std::vector<double> times = distinct(strand.u);
    for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1]);
  }
  if (gaps.size() < 7) return {};
  const auto count = static_cast<double>(gaps.size());
  const auto is_step = [&](double step, double tolerance) {
    const auto fitting = std::ranges::count_if(gaps, [&](double gap) {
      return gap > step / 2 && std::abs(std::remainder(gap, step)) < tolerance * step;
    });
    return static_cast<double>(fitting) > 0.9 * count;
  };
  const double median = quantile(gaps, 0.5);
  const double typical = 0.5 / median;
  const double most = std::min(most_cycles_a_row * count, most_frequencies);
  if (is_step(median, 0.1)) return {typical, std::min(typical, most), false};  // Months are so.
  double top = std::max(8 * typical, cheap_cycles);
  const double least = std::ranges::min(gaps);
  for (int parts = 8; parts > 0; --parts) {
    if (is_step(least / parts, 0.001)) top = 0.5 * parts / least;
  }
  return {typical, std::min(top, most), true};
}

/// Up to so many rows, a product of matrices gives a spectrum sooner than the FFT of a fine grid.
constexpr Index most_summed_rows = 600;

/// The power at `count` frequencies k = a + side · b, whose waves are products of one for a and one
/// for b.
std::vector<double> summed_spectrum(const Strand& strand, Index count) {
  const auto side = static_cast<Index>(std::sqrt(count)) + 1;
  const Index rows = strand.u.size();
  const auto waves = [&](Index step, Eigen::ArrayXcd wave) {
    const Eigen::ArrayXcd turn = strand.u.array().unaryExpr([&](double u) {
      return std::polar(1.0, 2 * std::numbers::pi * u * static_cast<double>(step) / oversampling);
    });
    Matrix parts(2 * rows, side);
    for (Index k = 0; k < side; ++k, wave *= turn) parts.col(k) << wave.real(), wave.imag();
    return parts;
  };
  const Matrix fine = waves(1, strand.y.cwiseProduct(strand.taper));
  const Matrix coarse = waves(-side, Eigen::ArrayXcd::Ones(rows));
  Matrix crossed(2 * rows, side);
  crossed << -coarse.bottomRows(rows), coarse.topRows(rows);
  const Matrix power =
      inner_product(fine, coarse).cwiseAbs2() + inner_product(fine, crossed).cwiseAbs2();
  return {power.data(), power.data() + count};
}

/// The sum over the strands of |Σ taper y e^(−2πiku/oversampling)|². Each value is shared between
/// the two nearest points of a fine grid, for the FFT. Short strands share one grid, of the
/// products of their pairs by lag, so that many cost little more than one.
std::vector<double> power_spectrum(const std::vector<Strand>& strands, Index cycles) {
  if (strands.size() == 1 && strands.front().u.size() <= most_summed_rows)
    return summed_spectrum(strands.front(), cycles * oversampling + 2);
  const auto cells = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(4 * cycles)));
  const auto deposit = [&](std::vector<double>& grid, double u, double value) {
    const double place = u * static_cast<double>(cells);
    const auto cell = static_cast<Index>(place);
    grid[cell] += value * (static_cast<double>(cell + 1) - place);
    grid[cell + 1] += value * (place - static_cast<double>(cell));
  };
  std::vector<double> power(cycles * oversampling + 2);
  const Eigen::ArrayXd angles =
      Eigen::ArrayXd::LinSpaced(std::ssize(power), 1e-9, static_cast<double>(power.size() - 1)) *
      (std::numbers::pi / static_cast<double>(cells * oversampling));
  const Eigen::ArrayXd blur = (angles.sin() / angles).square();  // Of that sharing.
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> transform;
  std::vector<double> lags;
  for (const Strand& strand : strands) {
    const Vector values = strand.y.cwiseProduct(strand.taper);
    if (strands.size() > 1 && values.size() * values.size() < 32 * cells) {
      lags.resize(cells * oversampling);
      lags[0] += values.squaredNorm();
      for (Index i = 0; i < values.size(); ++i) {
        for (Index j = 0; j < i; ++j)
          deposit(lags, std::abs(strand.u[i] - strand.u[j]), 2 * values[i] * values[j]);
      }
      continue;
    }
    std::vector<double> grid(cells * oversampling);
    for (Index i = 0; i < values.size(); ++i) deposit(grid, strand.u[i], values[i]);
    fft.fwd(transform, grid);
    for (Index k = 0; k < blur.size(); ++k) power[k] += std::norm(transform[k] / blur[k]);
  }
  if (lags.empty()) return power;
  const double unblurred = std::exchange(lags[0], 0);
  fft.fwd(transform, lags);
  for (Index k = 0; k < blur.size(); ++k)
    power[k] += std::max(unblurred + transform[k].real() / blur[k], 0.0);
  return power;
}

struct Line {
  double frequency = 0;
  double power = 0;
  bool prominent = false;
};

/// Minus the log of a frequency's prior odds: even up to the typical limit, and then as 1/f.
double rarity(double frequency, const Band& band) {
  return std::log(std::max(1.0, frequency / band.typical));
}

/// The prominent ones first, and then the strongest.
std::vector<Line> lines_of(const std::vector<Strand>& strands, const Band& band) {
  const std::vector<double> power = power_spectrum(strands, static_cast<Index>(band.top + 0.25));
  const double beyond = rarity(band.top, band);
  const double needed =
      least_surprise + std::log(std::min(band.typical, band.top)) + std::log1p(beyond);
  // A sum of so many exponential powers has a cube root that is nearly normal.
  const double variance = 1 / (9 * static_cast<double>(strands.size()));
  // No line that is lower than this over the median is prominent.
  const double least_ratio = std::pow(1 + 2 * std::sqrt(variance) / (1 - variance), 3);
  double median = 0;
  Index stale = 0;
  std::vector<Line> lines;
  for (Index k = 2 * oversampling - 1; k + 1 < std::ssize(power); ++k) {
    if (power[k] <= power[k - 1] || power[k] < power[k + 1]) continue;
    if (k >= stale) {
      const Index reach = std::clamp<Index>(k / 2, 12 * oversampling, 200 * oversampling);
      median = quantile(std::vector(power.begin() + std::max(k - reach, oversampling),
                                    power.begin() + std::min(k + reach, std::ssize(power))),
                        0.5);
      stale = k + std::min(k / 16, reach);
    }
    if (power[k]<least_ratio * median&& static_cast<double>(k)>(band.typical + 1) * oversampling)
      continue;
    // The top of the parabola through three amplitudes.
    const double left = std::sqrt(power[k - 1]);
    const double right = std::sqrt(power[k + 1]);
    const double shift = (right - left) / (2 * (2 * std::sqrt(power[k]) - left - right));
    Line line{.frequency = (static_cast<double>(k) + shift) / oversampling, .power = power[k]};
    const double sds = (std::cbrt(power[k] / median) - 1) * (1 - variance) / std::sqrt(variance);
    const double rare = rarity(line.frequency, band);
    line.prominent = sds > 2 && -log_normal_cdf(-sds).value > needed + rare;
    line.power -= rare * std::sqrt(static_cast<double>(strands.size()));
    if (std::isfinite(shift) && (line.prominent || rare == 0)) lines.push_back(line);
  }
  std::ranges::sort(lines, std::greater(),
                    [](const Line& line) { return std::pair(line.prominent, line.power); });
  return lines;
}

/// Less a wave of this frequency and, where the rows allow, its first overtone.
std::vector<Strand> without_wave(std::vector<Strand> strands, double frequency) {
  for (Strand& strand : strands) {
    const Eigen::ArrayXd angle = 2 * std::numbers::pi * frequency * strand.u.array();
    Matrix waves = Matrix::Ones(angle.size(), angle.size() < 16 ? 3 : 5);
    waves.col(1) = angle.cos();
    waves.col(2) = angle.sin();
    if (waves.cols() == 5) {
      waves.col(3) = 2 * waves.col(1).array().square() - 1;
      waves.col(4) = 2 * waves.col(1).array() * waves.col(2).array();
    }
    // On a lattice the overtone, or even the wave, may repeat an earlier column.
    for (Index count = waves.cols(); count > 1; --count) {
      const Matrix weighted = strand.taper.asDiagonal() * waves.leftCols(count);
      if (const auto fit = estimate_mean(weighted, strand.taper.cwiseProduct(strand.y))) {
        strand.y = fit->residual.cwiseQuotient(strand.taper);
        break;
      }
    }
  }
  return strands;
}

double sum_of_squares(const std::vector<Strand>& strands) {
  double sum = 0;
  for (const Strand& strand : strands)
    sum += strand.y.cwiseProduct(strand.taper).squaredNorm() * static_cast<double>(strand.y.size());
  return sum;
}

/// Of the first line and its possible aliases, the likeliest frequency.
double source_of(const std::vector<Line>& lines, const std::vector<Strand>& strands,
                 const Band& band, double rows) {
  double best = lines.front().frequency;
  double least_cost = HUGE_VAL;
  for (std::size_t k = 0; band.has_aliases && k < std::min(lines.size(), most_aliases); ++k) {
    const Line& line = lines[k];
    if (!line.prominent || line.power < lines.front().power / 2) break;
    const double cost = rows / 2 * std::log(sum_of_squares(without_wave(strands, line.frequency))) +
                        rarity(line.frequency, band);
    if (cost < least_cost) std::tie(best, least_cost) = std::pair(line.frequency, cost);
  }
  return best;
}

std::vector<Peak> peaks_of(std::vector<Strand> strands, double range, std::size_t most) {
  double rows = 0;
  for (const Strand& strand : strands) rows += static_cast<double>(strand.y.size());
  const Band band = band_of(strands);
  if (band.top < 2) return {};

  std::vector<Peak> peaks;
  // The bands that a drifting cycle throws are no cycles of their own.
  const auto is_overshadowed = [&](const Line& line) {
    return std::ranges::any_of(peaks, [&](const Peak& strong) {
      const double frequency = range / strong.period;
      return std::abs(line.frequency - frequency) < std::max(3.0, 0.02 * frequency);
    });
  };
  std::vector<Line> lines;
  while (peaks.size() < most) {
    lines = lines_of(strands, band);
    std::erase_if(lines, is_overshadowed);
    if (lines.empty() || !lines.front().prominent) break;
    const double frequency = source_of(lines, strands, band, rows);
    const double before = sum_of_squares(strands);
    strands = without_wave(std::move(strands), frequency);
    const double share = std::max(before - sum_of_squares(strands), 0.0) / rows;
    peaks.push_back({.period = range / frequency, .share = share, .prominent = true});
  }
  for (const Line& line : lines) {
    if (peaks.size() < most && !is_overshadowed(line)) peaks.push_back({range / line.frequency});
  }
  return peaks;
}

}  // namespace

std::vector<Peak> find_peaks(const Vector& t, const Vector& y, std::size_t most, Folds series) {
  const double range = t.size() > 0 ? t.maxCoeff() - t.minCoeff() : 0;
  if (!(range > 0 && std::isfinite(range))) return {};
  if (series.empty()) {
    series.emplace_back(t.size());
    std::iota(series.front().begin(), series.front().end(), 0);
  }
  const Vector u = (t.array() - t.minCoeff()) / range;
  const auto clipped_at = [&](double sds) {
    std::vector<Strand> strands;
    for (const std::vector<Index>& part : series) {
      if (auto strand = strand_of(u(part), y(part), sds)) strands.push_back(std::move(*strand));
    }
    return strands;
  };
  const std::vector<Strand> strands = clipped_at(clipping_sds);
  const auto has_cycle = [](const auto& peaks) { return !peaks.empty() && peaks[0].prominent; };
  std::vector<Peak> peaks = peaks_of(strands, range, most);
  if (has_cycle(peaks) || std::ranges::none_of(strands, &Strand::lost_spikes)) return peaks;
  std::vector<Peak> whole = peaks_of(clipped_at(HUGE_VAL), range, most);
  return has_cycle(whole) ? whole : peaks;
}

}  // namespace kriga
