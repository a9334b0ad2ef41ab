// The thresholds by which the automatic fit decides, in the order of their use. What counts as a
// clear difference on held-out rows is in assess/comparison.hpp, since the summary shares it.
#pragma once

#include <array>
#include <cmath>

#include "kriga/matrix.hpp"

namespace kriga::policy {

// Screening.

/// With more distinct labels a row than this, few have a second row to inform.
constexpr double naming_labels_a_row = 0.9;
/// Distinct whole numbers count the rows if they span less than this a row (a table may have lost
/// some since it was numbered), are too many to do so by chance, and are not years.
constexpr double counting_span_a_row = 2;
constexpr Index fewest_counted_rows = 10;
constexpr std::array<double, 2> years = {1600, 2200};
/// Enough to show what such a column says, and so few that each model has them all as its sample.
constexpr Index counter_trial_rows = 300;
/// Under a name such as id or run it must cut the errors to this share: tables are often sorted by
/// something that bears on the target, which new rows' numbers will not repeat.
constexpr double named_counter_errors = 0.6;
/// A target was sorted unless its steps are this many sds more even than those of sorted draws.
constexpr double sorted_sds = 3;
/// Other columns explain a target if they leave this share of its sd; its order is then no trend.
constexpr double explained_errors = 0.8;
/// The same quantity in other units, but for rounding.
constexpr double twin_correlation = 1 - 1e-10;
/// A number only tells the date if it is this near a line in it: in correlation, and then within
/// this share of a step. Months are out by a tenth of one.
constexpr double date_correlation = 0.98;
constexpr double date_steps = 0.2;

// Proposing.

/// Over a narrower ratio of values the logarithm is a line, and not worth a second search.
constexpr double least_log_range = 1.5;
/// Fewer rows cannot tell a trend from a cycle.
constexpr Index fewest_series_rows = 16;
/// A series' kernel is changed this often at most, while each change gains this in log posterior.
constexpr int most_moves = 5;
constexpr double least_move_gain = 0.5;
/// Slow and fast variation; a day, a week and a year. More are seldom told apart on a sample.
constexpr int most_smooth_terms = 2;
constexpr int most_cycles = 3;
/// A periodic term holds this many overtones of its period, which need no term of their own.
constexpr int held_overtones = 6;
/// Each peak that is proposed costs a climb.
constexpr std::size_t most_peaks = 4;
constexpr std::size_t most_labels_with_peaks = 8;

// Racing. Penalties and margins are in log posterior.

/// Schwarz's ½ log n a parameter, and log n for each period, which was the best of some n.
inline double kernel_penalty(Index parameters, Index periods, Index rows) {
  return std::log(static_cast<double>(rows)) * static_cast<double>(parameters + 2 * periods) / 2;
}
/// For other columns or another scale than the user's. A wrong logarithm extrapolates wildly, and
/// with less than this, short series take it by chance.
constexpr double departure_penalty = 10;

/// Each stage has so many times the rows of the last, so that all cost little more than the final.
constexpr Index growth = 3;
/// An approximation's cost is linear in the rows, so once it takes over the steps can be longer.
constexpr Index long_growth = 6;
constexpr Index rows_before_long_steps = 500;
/// An approximation chooses among kernels on no more rows than this.
constexpr Index most_compared_rows = 120'000;
/// How far a kernel may trail on these rows. More rows tend to favour rougher kernels than few do.
inline double trailing_margin(Index rows) { return 10 + 0.06 * static_cast<double>(rows); }
/// The same for a kernel smoother than the leader, on a field of thousands of rows. There the
/// likelihood of all rows is nearly all of the finest scale, and the kernel that is best from one
/// pixel to the next may be far the worst across a cloud. The sparse early stages are what shows
/// that.
constexpr double smoother_field_margin = 10;
/// How many trials a stage of so many rows can afford.
constexpr std::size_t most_trials(Index rows) { return rows <= 1000 ? 6 : rows <= 3000 ? 4 : 2; }
/// So many kernels get a second chance, at stages that are still this cheap.
constexpr std::size_t second_chances = 3;
constexpr Index second_chance_rows = 1000;

// Weighing.

/// Each member repeats the work of a prediction, so they are for small problems.
constexpr Index most_rows_to_probe = 256;
constexpr Index most_parameters_to_probe = 100;
/// Other kernels and optima that join, if their odds against the best are at least these.
constexpr std::size_t most_rivals = 8;
constexpr double least_rival_weight = 0.005;
/// Of an optimum's weight, the share that stays on it.
constexpr double central_share = 1.0 / 3;
/// The posterior's tails are heavier than a Gaussian's. It was chosen on the coverage tables of
/// docs/benchmarks.md and on M3's series, where it adds up to three points to the coverage.
constexpr double overreach = 1.15;

}  // namespace kriga::policy
