#include "assess/stations.hpp"

#include <algorithm>
#include <map>

#include "data/network.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// The dense solver holds them out in a fifth of a second. They come in so many runs, which see
/// the seasons, and are long enough to tell a station's climate from its weather.
constexpr Index station_rows = 1500;
constexpr Index station_runs = 12;

/// Evenly through the record, each of whole times. Ascending.
std::vector<Index> runs_of_times(const Vector& times) {
  const std::vector<Index> order = sorted_order(times);
  const Vector sorted = times(order);
  const Index all = times.size();
  std::vector<Index> rows;
  Index next = 0;
  for (Index run = 0; run < station_runs && std::ssize(rows) < station_rows; ++run) {
    // The golden ratio keeps the starts from falling in with any season.
    const double share = (static_cast<double>(run) + std::fmod(0.618034 * run, 1.0)) / station_runs;
    const Index wanted = (run + 1) * station_rows / station_runs - std::ssize(rows);
    const auto start = static_cast<Index>(share * static_cast<double>(all - station_rows));
    const Index first = std::min(start + std::ssize(rows), all - 1);
    if (wanted <= 0 || next == all) continue;
    const Index from =
        std::max<Index>(std::ranges::lower_bound(sorted, sorted[first]) - sorted.begin(), next);
    next =
        std::ranges::upper_bound(sorted, sorted[std::min(from + wanted, all) - 1]) - sorted.begin();
    rows.insert(rows.end(), order.begin() + from, order.begin() + next);
  }
  std::ranges::sort(rows);
  return rows;
}

/// The heaviest member on only these rows of its data.
Model restricted(const Model& model, const std::vector<Index>& rows) {
  const Specification& whole = model.specification();
  std::vector<Index> own = rows;
  for (Index& row : own) row = model.user_row(row);
  Observations some = whole.rows.subset(own);
  some.y = take_rows(whole.sound_values(), own);
  some.facts = subset_of(whole.counted_facts(), own);
  const Hyperparameters& at = model.members().front()->at();
  Hyperparameters member{.program = at.program, .theta = at.theta, .settled = true};
  if (at.stand_ins) {
    StandIns kept = *at.stand_ins;
    kept.values = at.stand_ins->values(rows);
    kept.variances = at.stand_ins->variances(rows);
    member.stand_ins = std::make_shared<const StandIns>(std::move(kept));
  }
  const auto data = std::make_shared<const Dataset>(model.data().subset(rows));
  return {{.schema = whole.schema,
           .rows = std::move(some),
           .recipe = whole.recipe,
           .members = {member},
           .response = whole.response,
           .solver = choose_solver({at.program, data}, {.noise_free = at.noise() == 0})},
          Prepared{model.prepared().mean, data, {}}};
}

}  // namespace

std::optional<HeldOut> hold_out_stations(const Model& model) {
  const std::optional<Network> network = find_network(model.specification().rows.x);
  if (!network || !model.classes().empty() || model.specification().part.joint) return std::nullopt;
  const std::vector<Index> stations = stations_of(model.data().x, *network);
  if (stations.empty()) return std::nullopt;
  const std::vector<Index> rows = stations.size() <= station_rows
                                      ? joined(single_folds(model.data().size()), 1).front()
                                      : runs_of_times(model.data().x.col(network->time));
  std::map<Index, std::vector<Index>> by_station;
  for (Index i = 0; i < std::ssize(rows); ++i) by_station[stations[rows[i]]].push_back(i);
  if (by_station.size() < 2) return std::nullopt;
  Split split;
  for (std::size_t k = 0, stride = 1 + by_station.size() / station_rows;
       auto& [station, own] : by_station) {
    if (k++ % stride == 0) split.folds.push_back(std::move(own));
  }
  return hold_out(restricted(model, rows), split);
}

}  // namespace kriga
