#include "solver/state_space/sweep.hpp"

#include <cmath>

#include "numeric/threads.hpp"

namespace kriga::state_space {
namespace {

/// Two passes that have met still differ by their rounding, which is within this share.
constexpr double meeting_tolerance = 1e-12;
/// A run is so many times as long as the part that is done twice, and has so many rows at least.
constexpr Index overlaps_a_run = 16;
constexpr Index fewest_rows_a_run = 4096;

bool have_met(const System& system, const Carried& one, const Carried& other) {
  const auto matrix = [&](const Panel& panel) {
    return Matrix::Map(panel[0], system.stride, panel.columns()).topRows(system.states).array();
  };
  if (one.square.columns() > 0) {
    const Vector sds = matrix(one.square).matrix().diagonal().cwiseAbs().cwiseSqrt();
    if (!((matrix(one.square) - matrix(other.square)).abs() <=
          meeting_tolerance * outer_product(sds, sds).array())
             .all())
      return false;
  }
  return ((matrix(one.columns) - matrix(other.columns)).abs().colwise().sum() <=
          meeting_tolerance * matrix(one.columns).abs().colwise().sum())
      .all();
}

/// The segments in which the process forgets, where the rows are as close as on average.
Index overlap_of(const System& system) {
  const Series& series = *system.series;
  const double range = series.times()[series.size() - 1] - series.times()[0];
  double memory = 0;
  for (const Block& block : system.blocks) memory = std::max(memory, block.memory());
  const double share = memory < range ? memory / range : 1;
  return 1 + static_cast<Index>(share * static_cast<double>(system.segments()));
}

}  // namespace

void sweep(const System& system, bool forwards, const Carried& start,
           const std::function<Advance()>& make_advance) {
  const Index segments = system.segments();
  const Index overlap = overlap_of(system);
  const Index runs = std::max<Index>(
      segments / std::max(overlaps_a_run * overlap, fewest_rows_a_run / system.segment_length), 1);
  const auto first_of = [&](Index run) { return run * segments / runs; };
  const auto go = [&](const Advance& advance, Index from, Index to, Carried& state) {
    for (Index k = from; k < to; ++k) {
      if (k % 64 == 63 || !system.is_narrow()) check_interrupt();
      advance(forwards ? k : segments - 1 - k, state);
    }
  };
  std::vector<Carried> ends(runs, start);
  if (runs == 1) return parallel_for(1, [&](Index) { go(make_advance(), 0, segments, ends[0]); });

  std::vector<Carried> early(runs, start);
  parallel_region([&] {
    parallel_for(runs, [&](Index run) {
      const Advance advance = make_advance();
      Carried state = start;
      go(advance, first_of(run), first_of(run) + overlap, state);
      early[run] = state;
      go(advance, first_of(run) + overlap, first_of(run + 1), state);
      ends[run] = std::move(state);
    });
    const Advance advance = make_advance();
    for (Index run = 1; run < runs; ++run) {
      Carried& state = ends[run - 1];
      go(advance, first_of(run), first_of(run) + overlap, state);
      if (have_met(system, state, early[run])) continue;
      go(advance, first_of(run) + overlap, first_of(run + 1), state);
      ends[run] = std::move(state);
    }
  });
}

}  // namespace kriga::state_space
