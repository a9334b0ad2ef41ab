#include "assess/cycles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "data/time.hpp"

namespace kriga {
namespace {

/// The hours of a week, and the days of two.
constexpr double phases_a_turn = 168;
constexpr Index most_turns = 14;
/// Up to this quality an oscillator's spectrum has no peak.
constexpr double peakless_quality = std::numbers::sqrt2 / 2;

struct Rhythm {
  Index column = 0;
  double period = 0;
  double range = 0;
};

/// The terms that make up a cycle. The rows cannot tell how a week and a day share the hours'
/// pattern, so each has the other too.
struct CycleTerms {
  std::vector<Index> nodes;
  bool has_own = false;
  Index pattern = 1;  ///< The turns after which they all repeat.
};

CycleTerms terms_of(const Contrasts& member, const Rhythm& rhythm) {
  const Program& program = member.program();
  CycleTerms terms;
  for (const Summand& summand : program.summands()) {
    bool belongs = false;
    for (const Index leaf : program.leaves_under(summand.node)) {
      for (const Axis& axis : program.leaves[leaf].axes) {
        if (!program.leaves[leaf].family->is_periodic || axis.column != rhythm.column) continue;
        const double ratio = member.theta()[axis.period] / rhythm.period;
        const double whole = std::max(ratio, 1 / ratio);
        // A member's own estimate of the period slips by less than a turn, or is as near.
        const bool own = whole - 1 < std::min(0.2, std::max(rhythm.period / rhythm.range, 0.01));
        const bool nested = whole <= most_turns && std::abs(std::remainder(whole, 1)) < 1e-9;
        if (nested) terms.pattern = std::max<Index>(terms.pattern, std::lround(ratio));
        terms.has_own = terms.has_own || own;
        belongs = belongs || own || nested;
      }
    }
    if (belongs) terms.nodes.push_back(summand.node);
  }
  return terms;
}

/// For each phase that the rows have, how long after the first row it first comes.
std::vector<double> phases_seen(const Vector& times, double period) {
  const double first = times.minCoeff();
  std::map<Index, std::vector<double>> bins;
  for (const double time : times) {
    const double phase = std::fmod(time - first, period);
    bins[std::lround(phase / period * phases_a_turn) % std::lround(phases_a_turn)].push_back(phase);
  }
  std::vector<double> phases;
  for (auto& [bin, inside] : bins) {
    std::ranges::nth_element(inside, inside.begin() + std::ssize(inside) / 2);
    phases.push_back(inside[inside.size() / 2]);
  }
  return phases;
}

/// Evenly over the rows, and as often at each place in the pattern.
std::vector<double> turns_over(const Rhythm& rhythm, Index pattern) {
  const double all = std::max(1.0, std::round(rhythm.range / rhythm.period));
  const auto count = static_cast<Index>(std::min<double>(all, most_turns));
  const auto repeat = static_cast<double>(pattern);
  std::vector<double> turns(count < pattern ? count : count / pattern * pattern);
  for (std::size_t k = 0; k < turns.size(); ++k) {
    const auto place = static_cast<double>(k);
    const double even = std::floor((place + 0.5) * all / static_cast<double>(turns.size()));
    turns[k] = place + repeat * std::floor((even - place) / repeat);
  }
  return turns;
}

/// A row of the commonest labels among these columns, and their names.
std::pair<Index, std::string> commonest_row(const Changes& changes,
                                            const std::vector<Index>& used) {
  const std::vector<Column>& columns = changes.model().specification().schema.columns;
  std::map<std::vector<double>, Index> counts;
  std::vector<double> key(used.size());
  Index best = 0;
  for (Index i = 0, most = 0; !used.empty() && i < changes.inputs().rows(); ++i) {
    std::ranges::transform(used, key.begin(), [&](Index j) { return changes.inputs()(i, j); });
    if (const Index count = ++counts[key]; count > most) std::tie(best, most) = std::pair(i, count);
  }
  std::vector<std::string> names;
  for (const Index j : used) {
    const double value = changes.inputs()(best, j);
    const bool named = value >= 0 && value < static_cast<double>(columns[j].labels.size());
    names.push_back(columns[j].name + " " +
                    (named ? columns[j].labels[static_cast<Index>(value)] : print_value(value, 4)));
  }
  return {best, fmt::format("{}", fmt::join(names, ", "))};
}

std::vector<Index> other_columns(const Changes& changes, const CycleTerms& terms, Index own) {
  const Program& program = changes.heaviest().program();
  std::vector<Index> columns;
  for (const Index node : terms.nodes) {
    for (const Index leaf : program.leaves_under(node)) {
      for (const Axis& axis : program.leaves[leaf].axes) {
        const bool is_other = axis.column != own && axis.column < changes.inputs().cols();
        if (is_other && std::ranges::count(columns, axis.column) == 0)
          columns.push_back(axis.column);
      }
    }
  }
  return columns;
}

/// `at_row` is the time of a row at the same phase.
std::string when(double peak, double at_row, const Rhythm& rhythm, const Vector& times,
                 bool dated) {
  if (!dated) {
    const double digits = std::log10(std::max(std::abs(peak) / rhythm.period, 1.0));
    return fmt::format("at {:.{}g}", peak, 3 + static_cast<int>(digits));
  }
  const bool clocked = (times.array() != times.array().floor()).any();
  const auto is_about = [&](double days) {
    return std::abs(rhythm.range / rhythm.period - rhythm.range / days) < 0.5 &&
           std::abs(rhythm.period / days - 1) < 0.05;
  };
  const double ticks = rhythm.period >= 1.0 / 24 ? 1440 : 1e3 * seconds_per_day;
  const double time = clocked ? std::round(peak * ticks) / ticks : std::round(peak);
  std::string clock = "at " + format_clock(time - std::floor(time));
  if (is_about(days_per_year)) return "in " + calendar_time(at_row).month_name();
  if (is_about(7)) return "on " + calendar_time(time).weekday_name() + (clocked ? " " + clock : "");
  if (is_about(1)) return clock;
  return (clocked ? "at " : "on ") + format_time(time);
}

void measure_cycle(const Changes& changes, Index column, Cycle& cycle) {
  const Model& model = changes.model();
  const std::vector<Column>& columns = model.specification().schema.columns;
  const Vector times = changes.inputs().col(column);
  const double first = times.minCoeff();
  const Rhythm rhythm{column, cycle.period, times.maxCoeff() - first};
  const std::vector<double> phases = phases_seen(times, rhythm.period);
  if (phases.size() < 2) return;
  const CycleTerms terms = terms_of(changes.heaviest(), rhythm);
  const std::vector<double> turns = turns_over(rhythm, terms.pattern);
  const Index count = std::ssize(turns);
  const auto held = commonest_row(changes, other_columns(changes, terms, column));
  const auto points_at = [&](const std::vector<double>& some) {
    Matrix x = changes.inputs().row(held.first).replicate(count * std::ssize(some), 1);
    for (Index i = 0; i < x.rows(); ++i)
      x(i, column) = first + some[i / count] + turns[i % count] * rhythm.period;
    return model.query_within({x, columns}).rows;
  };

  const Vector means = changes.heaviest().means(points_at(phases).x, terms.nodes);
  const Vector shape = means.reshaped(count, std::ssize(phases)).colwise().mean().transpose();
  Index low = 0;
  Index high = 0;
  const double middle = (shape.minCoeff(&low) + shape.maxCoeff(&high)) / 2 - shape.mean();
  const Rows ends = points_at({phases[low], phases[high]});
  Vector weights = Vector::Constant(2 * count, 1 / static_cast<double>(count));
  weights.head(count) *= -1;
  const Normal swing = changes.mixed([&](const Contrasts& member) -> std::optional<Normal> {
    const CycleTerms own = terms_of(member, rhythm);
    return own.has_own ? std::optional(member.sum({{ends, weights, own.nodes}})) : std::nullopt;
  });
  const std::array<double, 3> told = changes.in_units_of_y(swing, 1, middle);
  cycle.size = told[0];
  cycle.lower = std::max(told[1], 0.0);
  cycle.upper = told[2];
  cycle.percent = changes.in_percent();
  cycle.peak = first + phases[high] +
               rhythm.period * std::floor((rhythm.range - phases[high]) / rhythm.period);
  // Months are uneven, so that on dates it is a row which tells the day.
  const auto distance = [&](double time) {
    return std::abs(std::remainder(time - cycle.peak, rhythm.period));
  };
  const double at_row = *std::ranges::min_element(times, {}, distance);
  cycle.highest = when(cycle.peak, at_row, rhythm, times, columns[column].kind == ColumnKind::time);
  cycle.where = held.second;
}

}  // namespace

std::vector<Cycle> find_cycles(const Changes& changes) {
  const Specification& specification = changes.model().specification();
  const Program& program = *specification.program();
  std::vector<Cycle> cycles;
  for (const Summand& summand : program.summands()) {
    const std::vector<Index> leaves = program.leaves_under(summand.node);
    const auto with = [&](Trait trait) {
      return std::ranges::any_of(leaves,
                                 [&](Index leaf) { return program.leaves[leaf].family->*trait; });
    };
    const char* kind = with(&Family::is_local)   ? "drifting"
                       : with(&Family::is_trend) ? "growing"
                                                 : "steady";
    for (const Index leaf : leaves) {
      const Leaf& term = program.leaves[leaf];
      if (!term.family->is_periodic && term.shape >= 0 &&
          specification.theta()[term.shape] <= peakless_quality) {
        continue;
      }
      for (const Axis& axis : term.axes) {
        if (axis.period < 0) continue;
        cycles.push_back({axis.name, specification.theta()[axis.period],
                          program.parameters[axis.period].unit, kind});
        // An oscillator soon loses its phase, and has no average turn.
        if (term.family->is_periodic && axis.column < changes.inputs().cols())
          measure_cycle(changes, axis.column, cycles.back());
      }
    }
  }
  return cycles;
}

}  // namespace kriga
