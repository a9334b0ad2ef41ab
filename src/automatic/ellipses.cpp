#include "automatic/ellipses.hpp"

#include <algorithm>
#include <set>

#include "automatic/policy.hpp"
#include "automatic/race.hpp"
#include "automatic/table_kernel.hpp"
#include "kernel/ellipse.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// In log length: enough for an angle to matter, and little enough to be near the optimum.
constexpr double slight_stretch = 0.1;

/// How many of a term's first axes are the coordinates of a plane.
Index coordinates_in(const Leaf& leaf, const std::optional<Place>& place) {
  if (!place || place->on_sphere || !leaf.family->is_local) return 0;
  const std::vector<Index> columns = place->columns();
  const Index count =
      std::ranges::mismatch(columns, leaf.axes, {}, {}, &Axis::column).in1 - columns.begin();
  return count < 2 ? 0 : count;
}

/// How many of a term's first axes might be turned.
Index turnable(const Program& program, const Leaf& leaf, const Heat& heat) {
  if (!leaf.family->is_local || leaf.axes.size() < 2 ||
      program.parameters[leaf.axes.front().length].fixed)
    return 0;
  const std::vector<Column>& columns = heat.specification.rows.x.columns;
  const std::optional<Place> place = find_place(columns);
  if (place) return coordinates_in(leaf, place);
  return is_field(columns) && !leaf.has_warps() ? std::ssize(leaf.axes) : 0;
}

/// Columns that are no place are turned in their sds, so that the fit does not depend on their
/// units.
double unit_of(const Axis& axis, const Heat& heat) {
  return find_place(heat.specification.rows.x.columns)
             ? 1
             : heat.learner.scales().columns[axis.column].spread;
}

/// For each leaf; one that is to stay as it is has no lengths.
using Ellipses = std::vector<Ellipse>;

/// With the other values of a trial, and not yet climbed.
Trial with_ellipses(const Trial& trial, const Ellipses& ellipses, const Heat& heat) {
  const Program& program = *trial.program();
  const Vector theta = trial.theta();
  Index index = 0;
  const ExpressionPointer kernel = rewrite_terms(*trial.kernel(), [&](Term term) {
    const Leaf& leaf = program.leaves[index];
    const Ellipse& ellipse = ellipses[index++];
    const Index count = ellipse.lengths.size();
    if (count == 0) return term;
    Vector lengths(leaf.axes.size());
    std::ranges::transform(leaf.axes, lengths.begin(),
                           [&](auto& axis) { return theta[axis.length]; });
    lengths.head(count) = ellipse.lengths;
    term.settings["length"] = setting_of(lengths);
    term.settings["angle"] = setting_of(Matrix(ellipse.angles.head(count == 2 ? 1 : 3)));
    const Vector units =
        Vector::NullaryExpr(count, [&](Index a) { return unit_of(leaf.axes[a], heat); });
    if (!units.isOnes(0)) term.settings["unit"] = setting_of(units);
    return term;
  });
  const Inputs sample = heat.sample_inputs();
  Trial result{
      .space = heat.learner.space_of(bind_kernel(*kernel, sample, Binding::fitted).program),
      .stand_ins = trial.stand_ins};
  const Program& turned = *result.program();
  result.ascent.z =
      result.space->to_z(theta_of(turned, noise_of(program, theta), shape_of(program, theta)));
  result.penalty = trial.penalty + shape_penalty(turned, sample.columns) -
                   shape_penalty(program, sample.columns) +
                   policy::table_parameter_penalty(false) *
                       static_cast<double>(result.space->size() - trial.space->size());
  return result;
}

/// What a trial's terms that might be turned are now.
Ellipses along_columns(const Trial& trial, const Heat& heat) {
  const Program& program = *trial.program();
  const Vector theta = trial.theta();
  Ellipses aligned;
  for (const Leaf& leaf : program.leaves) {
    const auto length = [&](Index a) {
      return theta[leaf.axes[a].length] / unit_of(leaf.axes[a], heat);
    };
    aligned.push_back({Vector::NullaryExpr(turnable(program, leaf, heat), length), {90, 0, 0}});
  }
  return aligned;
}

/// A start with ellipses, if the rows promise to pay for them.
std::optional<Trial> promising_start(const Trial& trial, const Ellipses& aligned, const Heat& heat,
                                     const std::shared_ptr<const Dataset>& rows) {
  Ellipses slight = aligned;
  for (Ellipse& one : slight) {
    const std::vector<Index> order = sorted_order(one.lengths);
    const auto middle = static_cast<double>(order.size() - 1) / 2;
    for (std::size_t k = 0; k < order.size(); ++k)
      one.lengths[order[k]] *= std::exp(slight_stretch * (static_cast<double>(k) - middle));
  }
  const Trial about = with_ellipses(trial, slight, heat);
  const ParameterSpace& space = *about.space;
  const Vector& z = about.ascent.z;
  Evaluation at = heat.learner.criterion(about, rows)(z, true);
  if (!at.ok) return std::nullopt;
  // An angle's prior only bounds a climb's steps, and here the step is small beside the angle.
  for (Index entry = 0; entry < z.size(); ++entry) {
    const Index p = space.positions()[entry];
    if (p < about.program()->parameter_count() &&
        about.program()->parameters[p].keyword->role == Keyword::Role::angle)
      at.curvature(entry, entry) -= 0.99 * space.prior_precisions()[entry];
  }
  const Vector step = least_squares(at.curvature, at.gradient);
  const Vector whole = z + step - with_ellipses(trial, aligned, heat).ascent.z;
  const double promise = whole.dot(product(at.curvature, whole).col(0)) / 2;
  if (!(promise > policy::promised_share * (about.penalty - trial.penalty))) return std::nullopt;

  constexpr double nudge = 1e-5;
  const Vector nudged = space.to_theta(z + nudge * step);
  Ellipses stepped = slight;
  for (std::size_t l = 0; l < stepped.size(); ++l) {
    if (slight[l].lengths.size() == 0) continue;
    const Matrix from = slight[l].logarithm();
    const Matrix move =
        (turned_ellipse(about.program()->leaves[l], nudged).logarithm() - from) / nudge;
    stepped[l] = Ellipse::from_logarithm(from + move / std::max(1.0, move.norm()));
  }
  return with_ellipses(trial, stepped, heat);
}

}  // namespace

bool is_turned(const Trial& trial) {
  return std::ranges::any_of(trial.program()->leaves,
                             [](const Leaf& leaf) { return !leaf.angles.empty(); });
}

double shape_penalty(const Program& program, const std::vector<Column>& columns) {
  const std::optional<Place> place = find_place(columns);
  std::size_t count = 0;
  bool nested = false;
  for (const Leaf& leaf : program.leaves) {
    const Index axes = std::max(coordinates_in(leaf, place), turned_by(std::ssize(leaf.angles)));
    std::set<Index> lengths;
    for (const Axis& axis : std::span(leaf.axes).first(axes)) {
      if (!program.parameters[axis.length].fixed) lengths.insert(axis.length);
    }
    if (!lengths.empty())
      count += lengths.size() + leaf.angles.size() - (std::exchange(nested, true) ? 0 : 1);
  }
  return policy::shape_penalty * static_cast<double>(count);
}

bool stretch(Heat& heat, const std::shared_ptr<const Dataset>& rows) {
  std::vector<Trial>& trials = heat.trials;
  if (heat.specification.recipe.gp.kernel || rows->size() > policy::most_rows_to_stretch ||
      std::ranges::any_of(trials, is_turned))
    return false;
  std::set<const ParameterSpace*> seen;
  std::vector<Trial> turned;
  for (Trial& trial : trials) {
    const Ellipses aligned = along_columns(trial, heat);
    const auto stays = [](const Ellipse& one) { return one.lengths.size() == 0; };
    if (std::ranges::all_of(aligned, stays) || !seen.insert(trial.space.get()).second) continue;
    bool earned = false;
    if (std::optional<Trial> start = promising_start(trial, aligned, heat, rows)) {
      std::vector both{trial, std::move(*start)};
      heat.learner.climb(both, rows, "comparing");
      earned = !both.empty() && is_turned(both.front());
      for (Trial& one : both) (is_turned(one) ? turned.emplace_back() : trial) = std::move(one);
    }
    if (!earned && seen.size() == 1) break;
  }
  if (turned.empty()) return false;
  std::ranges::move(turned, std::back_inserter(trials));
  rank(trials);
  if (!is_averaged(heat)) {  // Both would go on to all rows, for one to be dropped there.
    std::erase_if(trials, [turns = is_turned(trials.front())](const Trial& one) {
      return is_turned(one) != turns;
    });
  }
  return true;
}

}  // namespace kriga
