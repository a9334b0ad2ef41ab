// The kernels for rows that have a time and a place.
//
//     kernel  = weather + climate + a shift for each label + cycles + [tide] + [local] + [slopes]
//     weather = smooth(place) · smooth(time), or smooth(place, time)
//     climate = smooth(place)
//     tide    = smooth(time), which all places share
//     local   = a second weather, that is nearer in space and slower in time
//
// Any other numbers go with the place.

#include <algorithm>
#include <map>

#include "automatic/grammar.hpp"
#include "automatic/periods.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "automatic/responses.hpp"
#include "automatic/table_kernel.hpp"
#include "data/network.hpp"

namespace kriga {
namespace {

class NetworkTerms {
 public:
  using Kernels = Grammar::Kernels;

  explicit NetworkTerms(const Heat& heat)
      : x_(heat.specification.rows.x),
        network_{heat.learner.settings().time_column, heat.learner.settings().place_columns},
        time_(x_.columns[network_.time].name),
        scale_(heat.learner.scales().columns[network_.time]),
        in_years_(is_in_years(heat)) {
    for (const Index j : network_.place) place_.emplace_back(x_.columns[j].name);
    const Roles roles = roles_of(x_.columns);
    labels_ = roles.labels;
    std::ranges::copy_if(roles.numbers, std::back_inserter(others_), [&](const auto& column) {
      return column != time_ && std::ranges::count(place_, column) == 0;
    });
  }

  /// Both forms of the weather, each with the climate and the shifts.
  Kernels starts() const {
    std::vector<ColumnReference> timeless = place_;
    timeless.insert(timeless.end(), others_.begin(), others_.end());
    std::vector<ColumnReference> all = timeless;
    all.push_back(time_);
    Kernels kernels;
    for (Kernels weather : {Kernels{smooth("matern32", timeless), smooth("matern12", {time_})},
                            Kernels{smooth("matern32", all)}}) {
      Kernels summands{smooth("matern12", timeless)};
      for (const ColumnReference& label : labels_) {
        Term term{.family = find_family("category"), .columns = {label}};
        if (!follows_place(label)) weather.push_back(make_term(term));
        term.settings["correlation"] = setting_of(0, true);
        summands.push_back(make_term(term));
      }
      summands.insert(summands.begin(), combine(Expression::Kind::product, weather));
      kernels.push_back(combine(Expression::Kind::sum, summands));
    }
    return kernels;
  }

  /// The kernel with one more cycle, unless it holds this period or has all that it may.
  ExpressionPointer with_cycle(const ExpressionPointer& kernel, double period) const {
    const Grammar grammar(x_.columns, network_.time, scale_, in_years_);
    const Kernels summands = outer_terms(kernel);
    if (!grammar.is_new(period, summands) ||
        std::ranges::count_if(summands, is_cycle) >= policy::most_cycles)
      return kernel;
    Term cycle = grammar.periodic_term(period);
    if (period > policy::most_sharp_steps * scale_.spacing)
      cycle.settings["length"] = setting_of(policy::season_length, true);
    return added(kernel, make_term(std::move(cycle)));
  }

  /// Each place has a size and a phase of its own, like those of its neighbours.
  ExpressionPointer with_cycles_by_place(const ExpressionPointer& kernel) const {
    Kernels summands = outer_terms(kernel);
    if (std::ranges::none_of(summands, is_cycle)) return kernel;
    for (ExpressionPointer& summand : summands) {
      if (is_cycle(summand))
        summand = combine(Expression::Kind::product, {summand, smooth("matern32", place_)});
    }
    return combine(Expression::Kind::sum, summands);
  }

  ExpressionPointer with_tide(const ExpressionPointer& kernel) const {
    return added(kernel, slow_in_time());
  }
  ExpressionPointer with_local(const ExpressionPointer& kernel) const {
    return added(kernel,
                 combine(Expression::Kind::product, {smooth("matern12", place_), slow_in_time()}));
  }
  ExpressionPointer with_slopes(const ExpressionPointer& kernel) const {
    Roles roles{others_, {}};
    roles.numbers.push_back(time_);
    return added(kernel, make_term({.family = find_family("linear"),
                                    .columns = roles.numbers,
                                    .settings = {{"length", even_lengths(roles, x_)}}}));
  }

 private:
  static ExpressionPointer smooth(std::string_view family, std::vector<ColumnReference> columns) {
    return make_term({.family = find_family(family), .columns = std::move(columns)});
  }
  static ExpressionPointer added(const ExpressionPointer& kernel, const ExpressionPointer& term) {
    return combine(Expression::Kind::sum, {kernel, term});
  }
  static bool is_cycle(const ExpressionPointer& summand) {
    return summand->kind == Expression::Kind::term && summand->term.family->is_periodic;
  }
  ExpressionPointer slow_in_time() const {
    const double length = std::sqrt(scale_.spacing * scale_.range);
    return make_term({.family = find_family("matern12"),
                      .columns = {time_},
                      .settings = {{"length", setting_of(length)}}});
  }

  /// As a station's name does. It then only shifts its rows, or no station would tell of another.
  bool follows_place(const ColumnReference& label) const {
    const auto labels = x_.values.col(position_of(label, x_));
    const std::vector<Index> stations = stations_of(x_.values, network_);
    return !stations.empty() && labels == labels(stations);
  }

  const Inputs& x_;
  Network network_;
  ColumnReference time_;
  ColumnScale scale_;
  bool in_years_;
  std::vector<ColumnReference> place_;
  std::vector<ColumnReference> others_;
  std::vector<ColumnReference> labels_;
};

/// With the term of this number so many places smoother, if there is such a family.
ExpressionPointer smoothed(const ExpressionPointer& kernel, Index number, Index by) {
  bool changed = false;
  const ExpressionPointer result = rewrite_terms(*kernel, [&, leaf = Index(0)](Term term) mutable {
    const Index own = std::ranges::find(smoothnesses, term.family->name) - smoothnesses.begin();
    if (leaf++ == number && std::max(own, own + by) < std::ssize(smoothnesses) && own + by >= 0) {
      term.family = find_family(smoothnesses.at(own + by));
      changed = true;
    }
    return term;
  });
  return changed ? result : kernel;
}

/// A season may be plain in all the rows and too faint for a sample, so the spectrum decides it.
ExpressionPointer with_seasons(ExpressionPointer kernel, const NetworkTerms& terms,
                               const std::vector<double>& periods, const Heat& heat) {
  const std::vector<double> calendar = periods_of_calendar(heat);
  for (const double period : periods) {
    if (std::ranges::count(calendar, period) > 0) kernel = terms.with_cycle(kernel, period);
  }
  return kernel;
}

}  // namespace

void propose_network(const Heat& heat, const Enter& enter) {
  const NetworkTerms terms(heat);
  const Grammar::Kernels starts = terms.starts();
  enter(proposals_in(heat, {starts.front()}));
  enter(proposals_in(heat, {starts.back()}));
  const std::optional<Response> logarithm = logarithm_for(heat.specification);
  if (!logarithm || heat.trials.empty()) return;
  enter({{heat.specification.schema.positions,
          rewrite_terms(*heat.trials.front().kernel(), without_size), *logarithm}});
}

void propose_network_terms(const Heat& heat, const Enter& enter) {
  if (heat.trials.empty()) return;
  const NetworkTerms terms(heat);
  const auto best = [&] { return heat.trials.front().kernel(); };
  // True if the move is taken.
  const auto offer = [&](const auto& move) {
    const ExpressionPointer before = best();
    const auto space = heat.trials.front().space;
    if (const ExpressionPointer after = move(before); after != before)
      enter(proposals_in(heat, {after}));
    return heat.trials.front().space != space;
  };
  std::vector<double> periods = periods_in_data(heat);
  periods.resize(std::min(periods.size(), policy::most_peaks));
  for (const double period : periods)
    offer([&](const auto& kernel) { return terms.with_cycle(kernel, period); });
  for (Index number = 0; number < policy::varied_network_terms; ++number) {
    for (const Index by : {1, -1}) {
      int taken = 0;
      while (offer([&](const auto& kernel) { return smoothed(kernel, number, by); })) ++taken;
      if (taken > 0) break;
    }
  }
  for (const auto move : {&NetworkTerms::with_tide, &NetworkTerms::with_local,
                          &NetworkTerms::with_slopes, &NetworkTerms::with_cycles_by_place})
    offer([&](const auto& kernel) { return (terms.*move)(kernel); });
}

void add_seasons(Heat& heat) {
  if (heat.trials.empty() || heat.learner.sample()->size() == heat.learner.data().size()) return;
  const NetworkTerms terms(heat);
  const std::vector<double> periods = prominent_periods_in_data(heat);
  std::vector<Trial> trials;
  for (const Trial& trial : heat.trials) {
    if (trials.size() == policy::network_trials) break;
    const ExpressionPointer kernel = trial.kernel();
    const ExpressionPointer seasonal = with_seasons(kernel, terms, periods, heat);
    trials.push_back(seasonal == kernel ? trial : heat.start_from(*seasonal, trial).value());
  }
  heat.learner.climb(trials, heat.learner.sample(), "exploring");
  heat.trials = std::move(trials);
}

}  // namespace kriga
