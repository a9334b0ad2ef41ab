#include "automatic/grammar.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "automatic/policy.hpp"
#include "automatic/table_kernel.hpp"
#include "data/time.hpp"

namespace kriga {
namespace {

using Kernels = Grammar::Kernels;

ExpressionPointer sum_of(const Kernels& summands) {
  return combine(Expression::Kind::sum, summands);
}

/// With one summand replaced, or for null removed.
ExpressionPointer replacing(Kernels summands, std::size_t position, ExpressionPointer by) {
  summands[position] = std::move(by);
  std::erase(summands, nullptr);
  return sum_of(summands);
}

const Term* find_term(const Expression& summand, Trait trait) {
  const Term* found = nullptr;
  for_each_term(summand, [&](const Term& term) {
    if (found == nullptr && term.family->*trait) found = &term;
  });
  return found;
}

const Term* periodic_in(const ExpressionPointer& summand) {
  return find_term(*summand, &Family::is_periodic);
}

}  // namespace

ExpressionPointer without_values(const Expression& kernel) {
  return rewrite_terms(kernel, [](Term term) {
    std::erase_if(term.settings, [&](const auto& entry) {
      return !entry.second.numbers[0].fixed && entry.first != "at" &&
             !(term.family->is_anchored && entry.first == "center");
    });
    return term;
  });
}

Grammar::Grammar(const std::vector<Column>& columns, Index time, ColumnScale time_scale,
                 bool in_years)
    : scale_(time_scale),
      dated_(time >= 0 && columns[time].kind == ColumnKind::time),
      in_years_(in_years) {
  for (const Column& column : columns) {
    (column.kind == ColumnKind::label ? labels_ : numbers_).emplace_back(column.name);
  }
  if (time >= 0) time_ = columns[time].name;
}

ExpressionPointer Grammar::on_time(std::string_view family,
                                   const std::map<std::string, double>& values) const {
  Term term{.family = find_family(family), .columns = {time_}};
  for (const auto& [keyword, value] : values) term.settings[keyword] = setting_of(value);
  return make_term(std::move(term));
}

ExpressionPointer Grammar::cycle(Term periodic, CycleKind kind) const {
  Kernels factors{make_term(std::move(periodic))};
  for (const ColumnReference& label : labels_) {  // Each may have a size and a phase of its own.
    factors.push_back(make_term({.family = find_family("category"), .columns = {label}}));
  }
  ExpressionPointer steady = combine(Expression::Kind::product, factors);
  if (kind == CycleKind::steady) return steady;
  const ExpressionPointer envelope =
      kind == CycleKind::drifting
          ? on_time("matern32", {{"length", scale_.range}})
          : sum_of({make_term({.family = find_family("bias")}), on_time("linear", {{"sd", 0.3}})});
  return combine(Expression::Kind::product, {steady, envelope});
}

Term Grammar::periodic_term(double period) const {
  Term periodic = on_time("periodic")->term;
  periodic.settings["period"] = setting_of(period, is_exact(period));
  return periodic;
}

ExpressionPointer Grammar::cycle(double period, CycleKind kind) const {
  return cycle(periodic_term(period), kind);
}

/// A week may change the shape of its days, which no climb from a smooth week finds.
std::vector<Term> Grammar::new_periodic_terms(double period, const Kernels& summands) const {
  if (!is_new(period, summands)) return {};
  std::vector<Term> terms{periodic_term(period)};
  if (dated_ && period == days_per_week && !is_new(1, summands)) {
    terms.push_back(periodic_term(period));
    terms.back().settings["length"] = setting_of(policy::fine_week_length, true);
  }
  return terms;
}

ExpressionPointer Grammar::short_term(std::string_view family) const {
  return on_time(family, {{"length", 5 * scale_.spacing}});
}

/// What the other inputs do at all times, as a station's climate does beside its weather.
ExpressionPointer Grammar::timeless_term() const {
  Term term{.family = find_family("matern32"), .columns = numbers_};
  std::erase(term.columns, time_);
  return make_term(std::move(term));
}

bool Grammar::is_smooth_in_time(const Expression& summand) const {
  const Term* smooth = find_term(summand, &Family::is_local);
  return smooth != nullptr && std::ranges::count(smooth->columns, time_) > 0 &&
         find_term(summand, &Family::is_periodic) == nullptr;
}

bool Grammar::is_exact(double period) const {
  return dated_ ? std::ranges::count(calendar_periods, period) > 0 : in_years_ && period == 1;
}

/// A cycle already holds its first few overtones. An exact period and a searched one near it
/// compete.
bool Grammar::is_new(double period, const Kernels& summands) const {
  return std::ranges::none_of(summands, [&](const ExpressionPointer& summand) {
    if (periodic_in(summand) == nullptr) return false;
    const double known = periodic_in(summand)->number("period", 0);
    const double overtone = std::round(known / period);
    if (overtone == 1 && is_exact(known) != is_exact(period)) return false;
    return overtone >= 1 && overtone <= policy::held_overtones &&
           std::abs(1 / period - overtone / known) < std::max(1 / scale_.range, 0.01 / period);
  });
}

Kernels Grammar::fresh_starts(const ExpressionPointer& plain,
                              const std::vector<double>& periods) const {
  const ExpressionPointer slow = with_smoothness(*without_values(*plain), "matern52");
  Kernels starts{sum_of({slow, short_term("matern32")})};
  if (numbers_.size() > 1) starts.push_back(sum_of({slow, timeless_term()}));
  Kernels cycles;
  for (const double period : periods) {
    if (cycles.size() == policy::most_cycles || !is_new(period, cycles)) continue;
    cycles.push_back(cycle(period, CycleKind::steady));
    starts.push_back(sum_of({slow, cycles.back()}));
    starts.push_back(sum_of({slow, short_term("matern12"), cycle(period, CycleKind::drifting)}));
  }
  return starts;
}

Kernels Grammar::neighbors(const ExpressionPointer& kernel,
                           const std::vector<double>& periods) const {
  const Kernels summands = outer_terms(kernel);
  Kernels moves;
  int smooth_terms = 0;
  int cycles = 0;
  bool has_line = false;
  bool has_timeless = false;
  const ExpressionPointer line = on_time("linear");
  for (std::size_t i = 0; i < summands.size(); ++i) {
    const Expression& summand = *summands[i];
    const Term* smooth = find_term(summand, &Family::is_local);
    const bool on_all =
        smooth != nullptr && numbers_.size() > 1 && smooth->columns.size() == numbers_.size();
    // A sample may hold too few rows of any one label to show its shift.
    const bool is_shift =
        summand.kind == Expression::Kind::term && summand.term.family->compares_labels;
    if (summands.size() > 1 && !on_all && !is_shift)
      moves.push_back(replacing(summands, i, nullptr));
    if (const Term* periodic = periodic_in(summands[i])) {
      ++cycles;
      for (const CycleKind kind : {CycleKind::steady, CycleKind::drifting, CycleKind::growing}) {
        moves.push_back(replacing(summands, i, cycle(*periodic, kind)));
      }
    } else if (smooth != nullptr) {
      smooth_terms += is_smooth_in_time(summand) ? 1 : 0;
      has_timeless = has_timeless || !is_smooth_in_time(summand);
      const auto at = std::ranges::find(smoothnesses, smooth->family->name) - smoothnesses.begin();
      for (const auto next : {at - 1, at + 1}) {
        if (next < 0 || next >= std::ssize(smoothnesses)) continue;
        moves.push_back(replacing(summands, i, with_smoothness(summand, smoothnesses.at(next))));
      }
    } else if (find_term(summand, &Family::is_trend) != nullptr) {
      has_line = true;
    }
  }
  if (!has_line) {
    moves.push_back(sum_of({kernel, line}));
    for (std::size_t i = 0; i < summands.size(); ++i) {
      if (summands[i]->kind == Expression::Kind::term && is_smooth_in_time(*summands[i]) &&
          summands[i]->term.columns.size() == 1) {
        moves.push_back(replacing(summands, i, line));
      }
    }
  }
  if (smooth_terms < policy::most_smooth_terms)
    moves.push_back(sum_of({kernel, short_term("matern12")}));
  if (numbers_.size() > 1 && !has_timeless) moves.push_back(sum_of({kernel, timeless_term()}));
  for (const double period : periods) {
    if (cycles >= policy::most_cycles) break;
    for (const Term& periodic : new_periodic_terms(period, summands))
      moves.push_back(sum_of({kernel, cycle(periodic, CycleKind::steady)}));
  }
  return moves;
}

ExpressionPointer Grammar::structure(double origin) const {
  Kernels summands{on_time("wiener", {{"center", origin}}), on_time("trend", {{"center", origin}}),
                   on_time("linear"), on_time("matern12")};
  std::vector<ColumnReference> kinds = labels_;
  std::ranges::remove_copy(numbers_, std::back_inserter(kinds), time_);
  for (const ColumnReference& label : kinds) {
    summands.push_back(make_term({.family = find_family("category"),
                                  .columns = {label},
                                  .settings = {{"correlation", setting_of(0, true)}}}));
  }
  return sum_of(summands);
}

Kernels Grammar::with_cycles(const ExpressionPointer& structure,
                             const std::vector<double>& periods) const {
  const Kernels summands = outer_terms(structure);
  Kernels moves;
  if (std::ranges::count_if(summands, [](const auto& one) {
        return periodic_in(one) != nullptr;
      }) >= policy::most_cycles)
    return moves;
  // The other terms start afresh, or they would go on mimicking the cycle.
  Kernels fresh = summands;
  for (ExpressionPointer& one : fresh)
    one = periodic_in(one) != nullptr ? one : without_values(*one);
  for (const double period : periods) {
    for (Term& periodic : new_periodic_terms(period, summands)) {
      if (!is_exact(period) && scale_.range < policy::fewest_sharp_turns * period)
        periodic.settings["length"] = setting_of(policy::smooth_cycle_length, true);
      const Kernels factors{make_term(std::move(periodic)), on_time("matern12")};
      moves.push_back(sum_of({sum_of(fresh), combine(Expression::Kind::product, factors)}));
    }
  }
  return moves;
}

Kernels Grammar::without_cycles(const ExpressionPointer& structure) {
  const Kernels summands = outer_terms(structure);
  Kernels moves;
  for (std::size_t i = 0; i < summands.size(); ++i) {
    if (periodic_in(summands[i]) != nullptr) moves.push_back(replacing(summands, i, nullptr));
  }
  return moves;
}

Kernels Grammar::without_fleeting_cycles(const ExpressionPointer& structure) const {
  const Kernels summands = outer_terms(structure);
  Kernels moves;
  for (std::size_t i = 0; i < summands.size(); ++i) {
    const Term* periodic = periodic_in(summands[i]);
    if (periodic == nullptr) continue;
    const Term& drift = summands[i]->children.back()->term;
    if (drift.number("length", 0) < policy::fleeting_turns * periodic->number("period", 0))
      moves.push_back(replacing(summands, i, short_term("matern32")));
  }
  return moves;
}

std::string Grammar::form_of(const Expression& kernel) const {
  std::vector<std::string> parts;
  for (const ExpressionPointer& summand : outer_terms(std::make_shared<const Expression>(kernel))) {
    parts.push_back(print_formula(*without_values(*summand)));
    if (const Term* periodic = periodic_in(summand)) {
      parts.back() +=
          fmt::format("{:.0f}", 20 * std::log(periodic->number("period", 1) / scale_.range));
    }
  }
  // Two smooth terms keep their order, in which the first is the slower.
  std::ranges::stable_sort(parts, {}, [](const std::string& part) {
    return part.starts_with("periodic") || part.starts_with("linear") ? part : std::string();
  });
  return fmt::format("{}", fmt::join(parts, "+"));
}

}  // namespace kriga
