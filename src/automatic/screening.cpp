#include "automatic/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "automatic/column_forms.hpp"
#include "automatic/policy.hpp"
#include "data/name_hints.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// In the order in which columns get the chance to be inputs.
enum class Looks { date, measured, counting, numbering, naming, constant };

/// Names alone do not make a place of a column that never moves, or that repeats its partner.
bool is_place(const Column& column) {
  return column.kind == ColumnKind::latitude || column.kind == ColumnKind::longitude ||
         column.coordinate == Coordinate::east || column.coordinate == Coordinate::north;
}

bool is_constant(const Inputs& x, Index column) {
  return (x.values.col(column).array() == x.values(0, column)).all();
}

/// The same, but one coordinate of a place moves if the other does.
bool never_moves(const Inputs& x, Index column) {
  for (Index j = 0; j < x.values.cols(); ++j) {
    const bool counts = j == column || (is_place(x.columns[j]) && is_place(x.columns[column]));
    if (counts && !is_constant(x, j)) return false;
  }
  return true;
}

/// Whether the fit would have to learn how the function varies along this column.
bool learns_along(const GP& gp, const Inputs& x, Index column) {
  if (!gp.kernel) return true;
  const auto program = bind_kernel(*gp.kernel->root(), select_rows(x, {0}), Binding::prior).program;
  return std::ranges::any_of(program->leaves, [&](const Leaf& leaf) {
    return std::ranges::any_of(leaf.axes, [&](const Axis& axis) {
      const Index p = axis.length >= 0 ? axis.length : leaf.shape;
      return (axis.column == column || axis.longitude == column) && p >= 0 &&
             !program->parameters[p].given && program->parameters[p].axes.size() <= 1;
    });
  });
}

void assume_constant(const Inputs& x, Index column, Screening& screening) {
  const std::string& name = x.columns[column].name;
  screening.assumptions.push_back(Assumption::constant(x, column));
  screening.notes.push_back(
      {fmt::format("'{}' is the same in every row, so its effect is unknown; predictions at any "
                   "other value are widened, and marked outside",
                   name),
       name, true});
}

/// Whole numbers that all differ are suspect if they count up, or have an identifier's name.
Looks looks_of(const Inputs& x, Index j) {
  const Column& column = x.columns[j];
  if (is_place(column)) return Looks::measured;
  if (is_constant(x, j)) return Looks::constant;
  if (column.kind == ColumnKind::time) return Looks::date;
  const auto values = x.values.col(j);
  const auto rows = static_cast<double>(x.rows());
  const auto levels = [&] { return static_cast<double>(distinct(values).size()); };
  if (column.kind == ColumnKind::label) {
    return levels() > policy::naming_labels_a_row * rows ? Looks::naming : Looks::measured;
  }
  const NameHint hint = hint_of(column.name);
  if (hint == NameHint::time || !are_whole(values) || levels() < rows) {
    return Looks::measured;
  }
  if (hint == NameHint::identifier) return Looks::numbering;
  const bool counts = values.maxCoeff() - values.minCoeff() < policy::counting_span_a_row * rows &&
                      x.rows() >= policy::fewest_counted_rows;
  const bool years = values.minCoeff() >= policy::years[0] && values.maxCoeff() <= policy::years[1];
  if (!counts || years) return Looks::measured;
  return hint == NameHint::counter ? Looks::numbering : Looks::counting;
}

/// How the values change as `along` rises, if they only rise or only fall; otherwise nothing.
Vector monotone_steps(const Vector& values, const Vector& along) {
  const Vector in_order = take_rows(values, sorted_order(along));
  const Vector steps = in_order.tail(values.size() - 1) - in_order.head(values.size() - 1);
  return steps.minCoeff() >= 0 || steps.maxCoeff() <= 0 ? steps.cwiseAbs() : Vector();
}

/// The gaps between sorted values are nearly independent exponentials, so that |a − b|/(a + b) is
/// uniform for two neighbours. A response that rises with its input has more even steps than that.
bool looks_sorted(const Vector& y, const Vector& along) {
  const Vector steps = monotone_steps(y, along);
  double unevenness = 0;
  double pairs = 0;
  for (Index i = 1; i < steps.size(); ++i) {
    const double both = steps[i] + steps[i - 1];
    unevenness += both > 0 ? std::abs(steps[i] - steps[i - 1]) / both : 1;
    pairs += 1;
  }
  return pairs > 0 && unevenness > pairs / 2 - policy::sorted_sds * std::sqrt(pairs / 12);
}

/// Whether a column that may only count the rows says something of the target, and not because the
/// table was sorted by it. Where the evidence is neither clear nor absent, the name decides.
bool earns_its_place(Index j, std::vector<Index> kept, const Observations& rows,
                     const StandingWith& standing_with) {
  if (rows.size() < 2) return false;
  const std::string& name = rows.x.columns[j].name;
  const bool named_so = hint_of(name) != NameHint::none;
  const std::optional<Standing> without = standing_with(kept);
  if (!without) return false;
  const bool others_explain = without->left_out.rmse < policy::explained_errors * spread(rows.y);
  if ((others_explain || (named_so && !is_placeholder(name))) &&
      looks_sorted(rows.y, rows.x.values.col(j))) {
    return false;
  }
  kept.push_back(j);
  std::optional<Standing> with = standing_with(kept);
  if (!with) return false;
  // It competes as if its errors were larger.
  const double share = named_so ? policy::named_counter_errors : 1;
  for (Vector& losses : with->losses) losses /= share;
  with->score += static_cast<double>(with->left_out.rows) * std::log(share);
  return wins(*with, *without);
}

/// The same quantity twice, or a number that only tells the date: to within a step, or more
/// coarsely under a name such as year. Both vectors are centred and of length 1.
bool in_step(const Vector& kept, const Vector& other, bool kept_is_date, const Column& column) {
  if (kept.size() == 0 || other.size() == 0) return false;
  const double correlation = kept.dot(other);
  if (std::abs(correlation) > policy::twin_correlation) return true;
  if (!kept_is_date || std::abs(correlation) < policy::date_correlation) return false;
  const double step =
      (kept.maxCoeff() - kept.minCoeff()) / static_cast<double>(distinct(kept).size());
  if ((correlation * kept - other).cwiseAbs().maxCoeff() < policy::date_steps * step) return true;
  return (column.kind == ColumnKind::time || hint_of(column.name) == NameHint::time) &&
         monotone_steps(other, kept).size() > 0;
}

/// Centred and of length 1, or empty for a column that cannot be in step with another.
Vector direction_of(const Inputs& x, Index j) {
  if (x.rows() <= 3 || x.columns[j].kind == ColumnKind::label || is_place(x.columns[j])) return {};
  return Vector(x.values.col(j).array() - average(x.values.col(j))).stableNormalized();
}

}  // namespace

void watch_constants(const GP& gp, const Inputs& x, Screening& screening) {
  for (Index j = 0; j < x.values.cols() && x.rows() > 1; ++j) {
    if (never_moves(x, j) && learns_along(gp, x, j)) assume_constant(x, j, screening);
  }
}

Screening screen_columns(const Inputs& x, const Schema& schema, bool keep_inputs,
                         const Observations& fullest, const StandingWith& standing_with,
                         const std::vector<std::string>& kept_by_name) {
  std::vector<std::pair<Looks, Index>> queue;
  for (Index j = 0; j < x.values.cols(); ++j) queue.emplace_back(looks_of(x, j), j);
  // Of several suspects the last is the likeliest input, since row numbers come first.
  std::ranges::sort(queue, {}, [](const auto& entry) {
    const bool suspect = entry.first > Looks::measured && entry.first < Looks::constant;
    return std::pair(entry.first, suspect ? -entry.second : entry.second);
  });

  Screening result{schema};
  std::vector<Index> kept;
  std::vector<Vector> directions(x.values.cols());
  for (const auto& [looks, j] : queue) {
    const std::string& name = x.columns[j].name;
    if (looks != Looks::constant) directions[j] = direction_of(x, j);
    const auto found = std::ranges::find_if(kept, [&, own = j](Index k) {
      return in_step(directions[k], directions[own], x.columns[k].kind == ColumnKind::time,
                     x.columns[own]);
    });
    const Index twin = found == kept.end() ? -1 : *found;
    const bool asked_for = keep_inputs || std::ranges::count(kept_by_name, name) > 0;
    const bool stays =
        kept.empty() || (asked_for && looks != Looks::constant) ||
        (twin < 0 &&
         (looks <= Looks::measured ||
          (looks <= Looks::numbering && earns_its_place(j, kept, fullest, standing_with))));
    const std::size_t assumed = result.assumptions.size();
    if (twin >= 0 && (stays || looks != Looks::numbering || is_placeholder(name))) {
      result.assumptions.push_back(Assumption::in_step(x, j, twin));
      result.notes.push_back(
          {fmt::format("'{}' says the same as '{}', so their effects cannot be told apart; "
                       "predictions where they part are widened, and marked outside",
                       name, x.columns[twin].name),
           name, true});
    } else if (!stays && looks == Looks::constant) {
      assume_constant(x, j, result);
    } else if (!stays) {
      result.identifiers.push_back(j);
      result.notes.push_back(
          {fmt::format("'{}' looks like {}, and is not used; --x or keep_inputs would keep it",
                       name, looks == Looks::naming ? "an identifier" : "a row number"),
           name, true});
    }
    if (stays) {
      kept.push_back(j);
    } else if (result.assumptions.size() > assumed) {
      result.schema.optional.push_back(x.columns[j]);
      result.schema.optional_positions.push_back(j);
    }
  }
  std::ranges::sort(kept);
  result.schema.columns.clear();
  for (const Index j : kept) result.schema.columns.push_back(schema.columns[j]);
  result.schema.positions = std::move(kept);
  return result;
}

}  // namespace kriga
