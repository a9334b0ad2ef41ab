// Every threshold that decides which run is suggested, with its reason.
#pragma once

#include <array>
#include <string_view>

#include "kriga/matrix.hpp"

namespace kriga::design::policy {

// Limits.

/// More goals leave nearly every run on the front.
constexpr Index most_goals = 3;
constexpr Index most_suggestions = 1000;
/// Each label is a coordinate of the surrogate.
constexpr Index most_labels = 1000;
/// A space with no more settings than this is listed, and not searched.
constexpr double most_listed = 2000;
/// A surrogate's parameters are learned from so many runs, and it is conditioned on so many. Half
/// are the best runs, and half are spread over the others.
constexpr Index most_rows_to_learn = 200;
constexpr Index most_rows = 2000;

// The space.

/// Runs this close in the unit cube are the same setting.
constexpr double same_setting = 1e-9;
/// A person cannot run settings that differ by less than the first share of a range, and rounds
/// them as the table shows, though by no more than the second. Runs that are made together differ
/// by the third.
constexpr double finest_by_hand = 1e-3;
constexpr double coarsest_by_hand = 0.02;
constexpr double apart_in_a_batch = 0.01;
/// A column that rises by 1 so many times is the run's number.
constexpr Index least_counted_steps = 4;
/// Typed settings are rounded, and a mixture of three times 0.333 is meant to add up to 1.
constexpr double typed_rounding = 2e-3;
/// Values that span this ratio, and crowd at the low end, are taken on a log scale.
constexpr double ratio_for_log = 100;
/// A model takes over from the even design once there are a few more results than features. With
/// many features its priors already do better than the design would.
constexpr Index spare_first_runs = 3;
constexpr Index most_first_runs = 10;

// The surrogate. Results are standardised, and the space is the unit cube.

/// A constant, a term of all factors, and perhaps one of each factor alone.
struct Form {
  std::string_view family;
  bool additive = false;
  double length_spread = 1;  ///< The sd of the log lengths about their mean.
  bool curves = false;       ///< A label's own term has the numbers too.
};
/// Rough or smooth, whole or a sum of parts, and with the factors alike or not: each pair of those
/// choices is here.
constexpr std::array forms = {Form{"matern52", false, 0.3}, Form{"rbf", false, 1},
                              Form{"matern52", true, 1}, Form{"rbf", true, 0.3, true}};

/// A normal prior, and the bounds of the search.
struct Prior {
  double center, sd, low, high;
};
/// Tails of bad results can span many orders of magnitude. A peak of good ones is bent less, since
/// it is what is sought.
constexpr Prior bend = {0, 3, -3, 100};
/// An amount that is to be large, and is at times next to 0, is most often a product of effects.
/// Its small values then tell as much as the large ones, as they do on a log scale.
constexpr Prior bend_of_amount = {-2, 1, -3, 100};
constexpr double next_to_zero = 0.1;  ///< Of the largest result.
/// The others are on logarithms. A simulator's noise may be next to nothing, and how finely an
/// optimum is found depends on learning that.
constexpr Prior noise = {-4, 3, -14, 0.5};
/// Success is a step. Were it fitted closely, lengths would shrink until no failure told of
/// another.
constexpr Prior noise_of_success = {-1, 0.5, -1.2, 0.5};
constexpr Prior sd = {0, 1, -7, 5};
/// Beside terms of single factors, the term of all may be nearly absent.
constexpr Prior sd_beside_parts = {-0.7, 1.5, -7, 5};
/// Over the root of the count of factors, as lengths are times it (Hvarfner et al. 2024).
constexpr Prior own_sd = {0, 1, -7, 5};
constexpr Prior own_ratio = {0, 1, -6, 3};
constexpr Prior length = {-1.2, 0.7, -5, 6};  ///< Its sd is that of all lengths together.
constexpr double label_length = -0.9;
/// Two fidelities that are worth having correlate by about 0.97.
constexpr Prior fidelity_length = {1.7, 1, -2, 6};
/// A fresh start beside a remembered one takes more for noise, since that is the other usual hill.
constexpr double fresh_noise = -3;
/// Finer climbing changes no choice; nor does a form that is this far behind.
constexpr double learning_tolerance = 0.03;
constexpr int most_evaluations = 30;
constexpr double hopeless_evidence = 3;

// The choice.

/// Noise above this share of the results' spread makes repeats useful, and small steps useless.
constexpr double noticeable_noise = 0.05;
/// Expected improvement explores more than pays in the short run, so every other run, and the last
/// part of a budget, takes the sd as this share of what it is.
constexpr double cautious_share = 0.3;
constexpr double last_part = 0.15;
/// The other runs do not polish: they count only what gains this share of the way from the median
/// result to the best, or one sd of the results if that is less.
constexpr double trifling_gain = 0.01;
/// On a list, the best run's neighbours are too far off for its level to guide. So runs that cannot
/// be repeats aim to beat this quantile of the results.
constexpr double good_quantile = 0.85;
/// Runs that are made beside others cannot learn from them, and so had better differ: on a list
/// they take the sd as this many times what it is.
constexpr double venturous_share = 2.5;
/// A costly run earns this share of the gap between what the cheap runs promise and what is proven.
constexpr double worth_of_proof = 0.25;
/// One step of lookahead undervalues a cheap run, which also spares later costly ones.
constexpr double cheap_bonus = 3;
/// Where 1 is a run that worked and 0 one that failed, the level that counts as working. Above a
/// half, the search keeps to the safe side of a border.
constexpr double working_level = 0.7;
/// A failed run tells the goal's model nothing, so its hopes for that region never fade. The chance
/// of working is made steep enough to outweigh them, by taking this share of its sd.
constexpr double failure_doubt_share = 0.25;
/// For the same reason, gains below this then count as nearly alike: no hope is better than a
/// failure.
constexpr double hopeless_log_gain = -7;
/// The model of success blurs a border. Whatever it says, a run is no farther from a finished one
/// than this share of its distance from a failed one, if that can be had.
constexpr double share_towards_failure = 0.7;
/// The reference of the hypervolume lies this share of the front's extent below it, so that the
/// front's ends count too.
constexpr double reference_margin = 0.6;

// The search.

constexpr Index scored_points = 256;  ///< All over the space, and as many near the leaders.
constexpr Index leaders = 5;
constexpr Index far_starts = 3;
constexpr Index near_starts = 5;
constexpr int most_steps = 40;
constexpr double least_log_gain = 1e-3;
/// The points that stand for a map, and the sites among which `explore` chooses.
constexpr Index map_points = 1500;

}  // namespace kriga::design::policy
