// The thresholds by which the automatic fit decides, in the order of their use. What counts as a
// clear difference on held-out rows is in assess/comparison.hpp, since the summary shares it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "kriga/matrix.hpp"

namespace kriga::policy {

// Screening.

/// An input that is known in under this share of the rows helps few predictions, and its likely
/// values mostly repeat the other inputs.
constexpr double least_known_share = 0.1;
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

/// A heat measures so often what its gaps do, since the first fit rests on a guess at that.
constexpr int gap_passes = 2;
/// Zeros are a part of how y comes about if there are so many, and so large a share.
constexpr Index fewest_common_zeros = 3;
constexpr double common_zero_share = 0.02;
/// Whole numbers are tried as counts if some are this small, and their variance is at least this
/// share of a Poisson's. Larger counts are as good as measurements, and steadier ones are no
/// events.
constexpr double small_count = 10;
constexpr double least_count_dispersion = 0.5;
/// A target is tried as a share of one of these, if it comes so near to it and no farther.
constexpr std::array wholes = {1.0, 100.0};
constexpr double nearly_whole = 0.9;
/// A scale that kriga chose is straight beyond these multiples of the least and largest values.
constexpr std::array knees = {0.1, 1.5};
/// A series in time keeps its logarithm farther, by the ratio that it spans, up to this one. On
/// that scale this is shortened by its correlation with time to this power, so that only steady
/// growth counts: without that, the competitions' series get intervals that are too wide.
constexpr double most_growth = 1000;
constexpr double steadiness_power = 400;
/// Over a narrower ratio of values the logarithm is a line, and not worth a second search.
constexpr double least_log_range = 1.5;
/// An input is also tried under a warp if it is this skewed, beyond what chance gives so many rows.
/// With fewer values no warp matters.
inline double chance_skew(Index rows) { return std::sqrt(6 / static_cast<double>(rows)); }
constexpr double least_warped_skew = 0.5;
constexpr Index fewest_warped_values = 4;
/// With observed slopes, positive inputs are also tried as logarithms, which turn straight at this
/// share of the least value: so far down that a power stays a line to six digits.
constexpr double logarithm_knee = 1e-3;
/// A smooth term passes through fewer codes as well as labels would, and also between them.
constexpr Index fewest_codes = 5;
/// Neighbours in an input share their misses by so many sds of chance, if the fit lacks detail
/// there. Codes are also suspect if their length is under this many of their sds.
constexpr double missed_detail_sds = 3.5;
constexpr double erratic_length = 0.7;
/// With fewer rows a code than this, a sample cannot show what they do, and all rows are asked.
constexpr Index sampled_rows_a_code = 3;
constexpr std::size_t most_detailed_columns = 3;
/// In an input's sds: the length from which it starts beside a fast one.
constexpr double idle_length = 10;
/// The same, times the root of their number, where all inputs count alike.
constexpr double impartial_length = 1;
/// And where slopes must fade beyond the rows.
constexpr double slope_reach = 2;
/// So many lengths hold each other too firmly for a few inputs to stand out, unless they are also
/// tried apart.
constexpr std::size_t fewest_selected_inputs = 20;
/// So many inputs get a curve of their own, each of which costs as much as a whole term.
constexpr std::size_t most_curves = 12;
/// East and north are surely in one unit if their sds are within this ratio.
constexpr double like_sizes = 4;
/// Fewer rows cannot tell two structures of a place apart. The finer starts from this share of the
/// other's length and sd.
constexpr Index fewest_nested_rows = 200;
constexpr double nested_share = 0.25;
/// Fewer rows cannot tell a walk from a curve.
constexpr Index fewest_structural_rows = 6;
/// Steps are alike if they are within this share of the usual one, as months are.
constexpr double step_jitter = 0.1;
/// Fewer rows cannot tell a trend from a cycle.
constexpr Index fewest_series_rows = 16;
/// A series' kernel is changed this often at most, while each change gains this in log posterior.
constexpr int most_moves = 5;
constexpr double least_move_gain = 0.5;
/// The structural model tries so many of the spectrum's periods for each further cycle.
constexpr std::size_t most_searched_cycles = 3;
/// Any two shifts of level are a line plus a sharp cycle of two or three turns. So a searched cycle
/// of fewer turns than this is held at a length that leaves it nearly a sine.
constexpr double fewest_sharp_turns = 4;
constexpr double smooth_cycle_length = 2;
/// A cycle that forgets its shape within so many turns may only mimic a smooth term, at many times
/// the cost. A sample cannot tell, so each later stage asks again.
constexpr double fleeting_turns = 8;
/// Its log prior is seldom lower than this, on a series of its kind.
constexpr double most_strain = 8;
/// One that trails the structural model by more than this is not changed further.
constexpr double hopeless_margin = 20;
/// Slow and fast variation; a day, a week and a year. More are seldom told apart on a sample.
constexpr int most_smooth_terms = 2;
constexpr int most_cycles = 3;
/// Of a network's kernel, the first so many terms try other smoothnesses; and so many kernels race.
constexpr Index varied_network_terms = 3;
constexpr std::size_t network_trials = 3;
/// Its cycle of more steps than this is held smooth. A sharp one would stand in for slow weather,
/// and forecast that of the turn before.
constexpr double most_sharp_steps = 200;
constexpr double season_length = 1;
/// A periodic term holds this many overtones of its period, which need no term of their own.
constexpr int held_overtones = 6;
/// Each peak that is proposed costs a climb.
constexpr std::size_t most_peaks = 4;
/// Dates propose a period of the calendar that has so many steps (two, but months are uneven), and
/// that they go through so often: it is known beforehand, so that a part of a repeat can confirm
/// it.
constexpr double fewest_steps_a_period = 1.9;
constexpr double fewest_calendar_turns = 1.5;
/// A peak speaks for such a period if it slips against a harmonic by less than this many turns over
/// all the rows. It is that period if it slips by so little that no fit would differ.
constexpr double harmonic_slip = 0.5;
constexpr double calendar_slip = 0.1;
/// Beside a daily cycle, a peak is the week's if it is this near one of its harmonics, in their
/// spacing. Such a week is as fine as a smooth day, and is held there: the solver's states grow
/// with its fineness.
constexpr double weekly_band = 0.025;
constexpr double fine_week_length = 0.1;

// Racing. Penalties and margins are in log posterior.

/// Schwarz's ½ log n a parameter, and log n for each learned period, which was the best of some n.
inline double kernel_penalty(Index parameters, Index periods, Index rows) {
  return std::log(static_cast<double>(rows)) * static_cast<double>(parameters + 2 * periods) / 2;
}
/// One of more turns than half the rows was the best of many more. By the square of that excess,
/// the chances of them all have a finite sum.
inline double short_period_penalty(double turns, Index rows) {
  return 2 * std::log(std::max(1.0, 2 * turns / static_cast<double>(rows)));
}
/// A table's kernels are averaged, so none need be the true one, and a parameter pays little
/// beyond what its prior already takes. Where lengths are free of each other, it pays most of what
/// it gains by chance.
constexpr double table_parameter_penalty(bool selective) { return selective ? 0.35 : 0.2; }
/// For each further length and angle on a place. One round field in 50 then gets an ellipse.
constexpr double shape_penalty = 1.8;
/// An ellipse is climbed if Newton's step promises this share of what it must gain. One that does
/// not show on so many rows is too slight to change a map.
constexpr double promised_share = 0.5;
constexpr Index most_rows_to_stretch = 6000;
/// The structural model's prior leaves it about as free as a kernel of three parameters. Each term
/// beyond its first four is a shift or a cycle, which many series lack.
inline double structural_penalty(Index terms, Index periods, Index rows) {
  return kernel_penalty(3 + periods, periods, rows) + 2.5 * static_cast<double>(terms - 4);
}
/// What is recorded over the years seldom returns to a mean, and a stationary kernel that fits its
/// rows somewhat better than the structural model still forecasts worse.
inline double structural_favor(Index rows) { return 20 + 0.1 * static_cast<double>(rows); }
/// Rows that only count steps may be such a record, or a curve.
constexpr double stepping_favor = 4;
/// Numbers under a name such as t are years if they lie between these.
constexpr std::array<double, 2> recorded_years = {1000, 2200};
/// For other columns or another scale than the user's. A series is forecast beyond its rows, where
/// a wrong scale does most harm, and with less than this short ones take the logarithm by chance.
constexpr double departure_penalty(bool series) { return series ? 10 : 3; }
/// That does not hold for a structural model of what is recorded over the years, which is as likely
/// as not to grow in proportion. The root lies between the two, and so is never far wrong
/// where the rows are too few to tell.
constexpr double root_favor(Index rows) { return rows < 50 ? 10 : 2; }
/// Along one input that is no time, held-out errors cannot overrule a scale that leads by this.
/// Where y spans decades they are those of its few largest rows, and so mostly chance.
inline double decisive_lead(Index rows) { return 10 + 0.5 * static_cast<double>(rows); }

/// Each stage has so many times the rows of the last, so that all cost little more than the final.
constexpr Index growth = 3;
/// An approximation's cost is linear in the rows, so once it takes over the steps can be longer.
constexpr Index long_growth = 6;
constexpr Index rows_before_long_steps = 500;
/// An approximation chooses among kernels on no more rows than this. A network's kernels are
/// costly, and its sample is of patches, which show the finest scale as well as all the rows do.
constexpr Index most_compared_rows(bool network) { return network ? 1500 : 120'000; }
/// How far a kernel may trail on these rows. More rows tend to favour rougher kernels than few do.
inline double trailing_margin(Index rows) { return 10 + 0.06 * static_cast<double>(rows); }
/// A few hundred rows seldom show what further terms are worth.
inline double trailing_margin_of_more_terms(Index rows) {
  return std::max(56.0, trailing_margin(rows));
}
/// Among near ties, a kernel rougher than the leader adds more to an average than a smoother one.
inline double rougher_lead(double smoothness, double leaders) {
  return std::max(0.0, std::min(leaders, 3.5) - smoothness);
}
/// The margin for a kernel smoother than the leader, on a field of thousands of rows. There the
/// likelihood of all rows is nearly all of the finest scale, and the kernel that is best from one
/// pixel to the next may be far the worst across a cloud. The sparse early stages are what shows
/// that.
constexpr double smoother_field_margin = 10;
/// How many trials a stage of so many rows can afford.
constexpr std::size_t most_trials(Index rows) { return rows <= 1000 ? 6 : rows <= 3000 ? 4 : 2; }
/// Of kernels that differ only in smoothness, so many are worth averaging.
constexpr int most_alike = 2;
/// So many kernels get a second chance at a stage of so many rows. They fade, or a fit would take
/// far less time with one more row.
constexpr Index second_chances(Index rows) { return std::clamp<Index>((1200 - rows) / 200, 0, 3); }

// Changes of level.

/// The places of so many steps were the best of all the ways to choose as many among the rows.
inline double step_penalty(Index steps, Index rows) {
  double penalty = 0;
  for (Index k = 1; k <= steps; ++k)
    penalty += std::log(static_cast<double>(rows) / static_cast<double>(k)) + 0.5;
  return penalty;
}
/// The same in the search, where their sizes are free and so pay nothing to a prior.
inline double placing_penalty(Index steps, Index rows) {
  return step_penalty(steps, rows) + 1.0 * static_cast<double>(steps) - (steps > 0 ? 0.5 : 0);
}
/// A level lasts so many different values of the input. Fewer are a spike, or a mistake.
constexpr Index least_stretch = 5;
/// Where the gaps beside a step would gain over so many times what chance gives, the function is
/// just steep or noisy there, and the step's gain counts for that much less.
constexpr double chance_unrest = 1.5;
/// Where the rows run steadily one way on each side, a jump must be so many times their largest
/// change. A smaller one only patches a kink.
constexpr double least_jump_on_a_slope = 1.5;
/// So many jumps are a series' habit, as fronts are the weather's, and suit a rough kernel.
constexpr Index most_steps = 64;
constexpr int most_step_rounds = 5;
/// Steps are also sought under a kernel that is so many times as stiff. The first of them earn a
/// climb if they come within this of the kernel as it was, since that one is at its optimum. They
/// are given up once so many more, each as good as the last, would not.
constexpr double stiffening = 5;
constexpr double stiff_allowance = 2;
constexpr double hoped_steps = 20;
/// A lone member is copied so often, to carry other places, if conditioning takes under this.
constexpr std::size_t placed_members = 8;
constexpr double most_copied_flops = 3e9;

// Revising, from each row against its prediction from the others.

/// Fewer rows cannot show how the noise varies, what its tails are like, or which rows stray.
constexpr Index fewest_rows_for_noise = 40;
constexpr Index fewest_rows_for_tails = 50;
constexpr Index fewest_rows_for_blunders = 20;
/// In log evidence, for the best of so many candidates. With many rows an effect may be certain and
/// still too small to matter, as one of under a fifth of the noise's sd is.
inline double least_noise_gain(Index candidates, Index rows) {
  return std::max(3 + std::log(static_cast<double>(candidates)), 0.01 * static_cast<double>(rows));
}
/// That it grows or falls with the level is far likelier beforehand than any other effect.
inline double least_level_gain(Index rows) {
  return std::max(2.0, 0.005 * static_cast<double>(rows));
}
/// A noise that is large where the function is hard lets the fit give up there. So one that varies
/// may raise the held-out squared errors by no more than this factor.
constexpr double varying_squared_errors = 1.25;
/// It is fitted to the rows' errors, so that they are not taken to be any narrower than this.
constexpr double least_fitted_error_scale = 0.7;
/// Rounds of revising. Rows so few are also climbed again in each.
constexpr int most_revisions = 6;
constexpr Index most_rows_to_revise_fully = 400;
/// A round is the last if it moves the rows' log noise variances by less than this, RMS.
constexpr double settled_noise_move = 0.3;
/// Mistakes are taken to be Cauchy, so many times as wide as the other errors, and at most so
/// common.
constexpr double blunder_width = 10;
constexpr double most_blunder_share = 0.15;
/// A row is discounted if it is one with this probability, and so many sds out. Where its error is
/// all noise, that is as far as the largest of so many exponential errors. Where it is all the
/// function's, that may just have a sharp turn.
constexpr double blunder_probability = 0.95;
inline std::array<double, 2> blunder_sds(Index rows) {
  const double of_noise = std::max(4.0, std::log(static_cast<double>(rows)));
  return {of_noise, std::max(12.0, of_noise)};
}
/// And by more steps of y's rounding than this.
constexpr double least_blunder_steps = 2;
/// Where the error is mostly the function's, it must also be this share of the target's sd.
constexpr double least_blunder_size = 0.5;
/// A row that had under this share of its error before any was discounted has lost its support.
constexpr double least_first_error = 0.5;
/// It bears that support out if it has this share of the support's error. So does a neighbour whose
/// value is within this share of the error.
constexpr double witness_share = 0.25;
/// Neighbours are sought among so many pairs of rows at most, which takes a few seconds.
constexpr Index most_witness_pairs = 1'000'000'000;
/// A count is discounted if a whole table has so small a chance of one as far out.
constexpr double blunder_count_chance = 1e-6;
/// A row that `update` is given so many sds from its prediction is put to a new fit, which
/// takes the old one's place if it discounts the row.
constexpr double stray_sds = 8;
/// Rows that hold this share of the squared errors, each of at least this share of the target's sd,
/// may have bent the search to themselves. It is done again without them, so often at most.
constexpr double misleading_share = 0.25;
constexpr double least_misleading_size = 0.1;
constexpr int most_new_searches = 3;
/// The same share in the units of y, where a skewed target's largest values hold much by right.
constexpr double misleading_share_unscaled = 0.75;
constexpr std::size_t most_unscaled_suspects = 3;  ///< More are its tail.
/// A target with no negative value gets a floor if the model expects so many in a table like this.
constexpr double expected_negatives = 0.3;
/// Student's noise is tried for tails at least this heavy. Its centre is not a skewed noise's mean,
/// so it may raise the squared errors by no more than this factor.
constexpr double heavy_degrees = 4;
constexpr double student_squared_errors = 1.01;

// Several quantities.

/// A `coregion` is proposed for a label with no more values than this, unless the groups differ by
/// little but a shift.
constexpr Index most_coregion_labels = 12;
constexpr double alike_correlation = 0.98;
/// A mixing's directions are estimated from the sites that have every quantity: a few for each, or
/// of many quantities enough for the leading directions.
constexpr Index fewest_complete_sites(Index labels) { return labels > 16 ? 12 : 12 + 3 * labels; }
/// The pilot's covariance is solved on no more sites, and with no less noise than this share of sd.
constexpr Index most_pilot_sites = 1000;
constexpr double least_pilot_noise = 1e-3;
/// The slow variation that parts the processes has about so many degrees of freedom. With fewer,
/// walks would be mixed into sums that only chance has kept level.
constexpr double slow_ways_a_label = 20;
/// So many processes have a kernel of their own choosing. The lesser ones take the last one's form.
constexpr Index searched_processes = 5;
constexpr Index most_processes = 32;
/// A direction is left to the noise if it has under this share of the pilot's squared error.
constexpr double negligible_process = 0.01;
/// No quantity's noise variance is taken to be under this share of the usual one, since a process
/// would otherwise close in on that quantity alone.
constexpr double least_uniqueness = 0.1;
/// Targets that share too few sites are learned as one long table, of at most so many rows.
constexpr Index most_long_rows = 3000;
/// Of many targets, so many are also fitted apart, to judge by.
constexpr std::size_t sampled_targets = 3;
/// A target with no gaps keeps its own model if the joint one's held-out loss is more than this.
constexpr double tolerated_joint_loss = 1.02;
/// Many targets take a fortieth of the time together, which is worth this share of the plain mean's
/// error on top of that.
constexpr double immaterial_loss = 0.005;
/// Rows held out singly say little of a wide gap. There the joint model wins if its sd, times its
/// held-out loss, is under this share of the other's.
constexpr double gap_gain = 0.8;

// Weighing.

/// Each member repeats the work of a prediction, so they are for small problems.
constexpr Index most_rows_to_probe = 256;
constexpr Index most_parameters_to_probe = 100;
/// Other kernels and optima that join, if their odds against the best are at least these.
constexpr std::size_t most_rivals = 8;
constexpr double least_rival_weight = 0.005;
/// A table's kernels differ in log posterior by this many times their distance (see averaging.hpp)
/// for odds of e. No distance counts for more than this many sds a row. A kernel of under this
/// weight against the best is not worth its share of the work.
constexpr double table_temperature = 2;
constexpr double farthest_kernel = 0.5;
constexpr double least_table_weight = 0.15;
/// Rows fill a map's two or three dimensions, so that its best kernel is nearer the truth.
constexpr double map_temperature = 1;
/// A structural model is integrated over so many draws, of which so many are kept. A rival is
/// integrated too if its odds earn it two of those.
constexpr Index most_rows_to_integrate = 640;
constexpr Index integration_draws = 64;
constexpr Index integrated_members = 16;
/// The power of its likelihood, and the factor on its function's variance. They were chosen with
/// its prior.
constexpr double tempering = 0.31;
constexpr double forecast_inflation = 1.1;
/// Of an optimum's weight, the share that stays on it.
constexpr double central_share = 1.0 / 3;
/// The posterior's tails are heavier than a Gaussian's. It was chosen on the coverage tables of
/// docs/benchmarks.md and on M3's series, where it adds up to three points to the coverage.
constexpr double overreach = 1.15;

// Learning again.

/// With so many times the rows that a fit chose its scale and kernels from, it chooses them anew.
/// All those searches together cost little more than the last.
constexpr Index growth_for_new_search = 2;
/// In log posterior on the sample. A start that gains less has found the same optimum, roughly.
constexpr double fresh_start_lead = 1;
/// From a pilot's values, a fit in tiles takes two to five.
constexpr int most_passes_over_tiles = 20;

}  // namespace kriga::policy
