// 1 where no place of `at` parts two points, and otherwise 0: each stretch between those places has
// a level of its own. The coordinates tell a point's stretch. One that is on a place is after it.
#include "kernel/families/step.hpp"

#include <algorithm>

#include "kernel/families/table.hpp"
#include "kriga/error.hpp"

namespace kriga::families {
namespace {

struct Stretches final : Embedding {
  void apply(const Leaf& leaf, const Vector&, const ConstView& x, Role, View u) const override {
    u.setZero();
    for (Index i = 0; i < x.rows(); ++i)
      u(i, std::ranges::upper_bound(warped, x(i, leaf.axes.front().column)) - warped.begin()) = 1;
  }
  void differentiate(const Leaf&, const Vector&, const Matrix&, const Matrix&,
                     View du) const override {
    du.setZero();
  }
  std::vector<std::string> names(const Leaf& leaf) const override {
    std::vector<std::string> names;
    for (Index k = 0; k < leaf.count; ++k) names.push_back("level" + std::to_string(k));
    return names;
  }

  std::vector<double> places;
  std::vector<double> warped;
};

const Stretches& stretches_of(const Leaf& leaf) {
  return dynamic_cast<const Stretches&>(*leaf.embedding);
}

/// With no place it is a constant, until a fit has found some.
void cut_into_stretches(Term& term, Leaf& leaf, const Matrix&, Binding binding) {
  const Axis& axis = only_axis(leaf);
  auto stretches = std::make_shared<Stretches>();
  if (const Setting* at = term.find("at")) {
    const Vector places = at->matrix();
    if (places.size() > most_step_places)
      throw LimitError("a step may have at most " + std::to_string(most_step_places) + " places");
    const Vector warped = axis.warp.apply(places, axis.name);
    stretches->places.assign(places.begin(), places.end());
    stretches->warped.assign(warped.begin(), warped.end());
    if (std::ranges::adjacent_find(stretches->places, std::greater_equal()) !=
        stretches->places.end())
      throw FormulaError("the places of a step must be in rising order");
  } else if (binding == Binding::conditioned) {
    throw FormulaError("step needs its place, as in at=5, unless a fit is to find it");
  }
  leaf.count = std::ssize(stretches->places) + 1;
  leaf.embedding = std::move(stretches);
}

void break_at_places(const Leaf& leaf, const Vector&, StateSpaceForm& form) {
  std::ranges::copy(stretches_of(leaf).warped, std::back_inserter(form.breaks));
  std::ranges::sort(form.breaks);
}

}  // namespace

Family step() {
  constexpr Domain places{.description = "a number or a date, or a list of them",
                          .extent = Domain::Extent::list,
                          .may_be_time = true,
                          .may_be_date = true};
  return {.name = "step",
          .keywords = {{"at", places}, sd_keyword},
          .has_feature_map = true,
          .is_step = true,
          .embed = cut_into_stretches,
          .profile = linear().profile,
          .state_space = break_at_places};
}

}  // namespace kriga::families

namespace kriga {

const std::vector<double>& places_of(const Leaf& step) {
  return families::stretches_of(step).places;
}

std::vector<Index> added_steps(const Program& program) {
  std::vector<Index> leaves;
  for (const Index node : program.outer_terms()) {
    const Index leaf = program.nodes[node].leaf;
    if (leaf >= 0 && program.leaves[leaf].family->is_step) leaves.push_back(leaf);
  }
  return leaves;
}

Term with_places(Term step, const std::vector<double>& places, bool are_dates) {
  Setting& at = step.settings["at"] = {.list = places.size() > 1};
  for (const double place : places) at.numbers.push_back({.value = place, .date = are_dates});
  return step;
}

}  // namespace kriga
