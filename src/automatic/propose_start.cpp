// One smooth term on all numbers: what every table starts with.

#include "automatic/column_forms.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "data/name_hints.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// A sample may hold no two rows of one subject, and then only the name or all rows can tell.
bool holds_codes(const Heat& heat, Index column) {
  const Learner& learner = heat.learner;
  const Column& about = heat.specification.rows.x.columns[column];
  const auto values = learner.data().x.col(column);
  const FitOptions& options = heat.specification.recipe.options;
  for (const auto& ordered :
       {heat.specification.rows.facts.y_gradient.inputs, options.increasing, options.decreasing}) {
    if (std::ranges::count(ordered, about.name) > 0) return false;
  }
  if (about.kind != ColumnKind::number || column == learner.settings().time_column ||
      !are_whole(values))
    return false;
  const Index codes = std::ssize(distinct(values));
  if (names_individuals(about.name)) return codes < values.size();
  return learner.sample()->size() < values.size() &&
         learner.sample()->size() < policy::sampled_rows_a_code * codes && may_be_codes(values) &&
         codes_stand_apart(values, learner.scales().residual);
}

/// Ground lies in layers, and columns of unlike sizes may be in unlike units, whatever their names.
/// From a round start no gradient would show either.
std::vector<ExpressionPointer> stretched_along_columns(const Roles& roles, const Inputs& x) {
  const std::optional<Place> place = find_place(x.columns);
  if (!place || place->on_sphere) return {};
  Setting lengths = even_lengths(roles, x);
  for (Number& number : lengths.numbers) number.fixed = false;
  std::vector<ExpressionPointer> kernels;
  const auto add = [&] {
    kernels.push_back(rewrite_terms(*smooth_kernel(roles), [&](Term term) {
      if (term.family->is_local) term.settings["length"] = lengths;
      return term;
    }));
  };
  if (!is_squarish(*place, x)) add();
  lengths.numbers.erase(lengths.numbers.begin());
  if (place->depth >= 0) add();
  return kernels;
}

/// A simulator's laws are often products of powers, which a few runs show only with their slopes.
/// The warp is a logarithm over all the rows, and yet takes any value.
Roles in_logarithms(Roles roles, const Inputs& x) {
  for (ColumnReference& column : roles.numbers) {
    const Index j = position_of(column, x);
    const double least = x.values.col(j).minCoeff();
    if (x.columns[j].kind == ColumnKind::number && least > 0)
      column.warp = {Warp::Kind::asinh, least * policy::logarithm_knee};
  }
  return roles;
}

}  // namespace

void propose_start(const Heat& heat, const Enter& enter) {
  const Inputs x = heat.sample_inputs();
  Roles roles = roles_of(x.columns);
  std::erase_if(roles.numbers, [&](const ColumnReference& column) {
    const Index j = position_of(column, x);
    const bool codes = x.columns[j].coordinate == Coordinate::none && holds_codes(heat, j);
    if (codes) roles.labels.push_back(column);
    return codes;
  });
  const Roles even = warped(roles, x);
  enter(proposals_in(heat, {smooth_kernel(roles)}));
  if (even.numbers != roles.numbers) enter(proposals_in(heat, {smooth_kernel(even)}));
  for (const ExpressionPointer& kernel : stretched_along_columns(roles, x))
    enter(proposals_in(heat, {kernel}));
  if (!heat.learner.data().slopes) return;
  const Roles logged = in_logarithms(roles, x);
  if (logged.numbers != roles.numbers) enter(proposals_in(heat, {smooth_kernel(logged)}));
}

}  // namespace kriga
