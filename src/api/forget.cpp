#include "api/forget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "api/update.hpp"
#include "kriga/error.hpp"
#include "model/gaps.hpp"
#include "model/known_slopes.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Whether each of a target's rows stays.
using Staying = Eigen::ArrayX<bool>;

/// Facts that only the other rows had go with them.
Observations remaining(const Observations& all, const std::vector<Index>& kept) {
  Observations rows = all.subset(kept);
  if (rows.facts.at_most.isZero(0)) rows.facts.at_most = {};
  if (rows.facts.at_least.isZero(0)) rows.facts.at_least = {};
  if (rows.gaps.cells.empty()) rows.gaps = {};
  keep_slopes_of_inputs(rows);
  return rows;
}

/// What a specification says row by row, for the rows that are kept.
Specification of_rows(Specification next, const std::vector<Index>& kept) {
  const Observations all = std::move(next.rows);
  next.rows = remaining(all, kept);
  if (next.levels.size() > 0) next.levels = take_rows(next.levels, kept);
  std::erase_if(next.discounted,
                [&](const Discounted& one) { return !std::ranges::binary_search(kept, one.row); });
  for (Discounted& one : next.discounted) {
    const bool by_position = one.name == row_name(all.x, one.row);
    one.row = std::ranges::lower_bound(kept, one.row) - kept.begin();
    if (by_position) one.name = row_name(next.rows.x, one.row);
  }
  if (std::ssize(next.discounted) == next.rows.size())
    throw DataError("only rows that the fit took for mistakes would be left");
  note_gaps(next);
  for (Hyperparameters& member : next.members) {
    if (!has_slopes(all.facts) || has_slopes(next.rows.facts)) break;
    // The slopes' noise goes with the last of them.
    const Index size = noise_position(*member.program) + 1;
    member.theta.conservativeResize(size);
    if (member.root.size() > 0) member.root.conservativeResize(size, Eigen::NoChange);
  }
  return next;
}

std::shared_ptr<const Model> function_of_rows(const Model& model, const std::vector<Index>& kept) {
  Specification next = of_rows(model.specification(), kept);
  if (model.data().basis.cols() > 0) require_information(next.response, next.rows);
  Prepared prepared = prepare(next, next.program()->expansion.apply(next.rows.x.values));
  const Dataset& data = *prepared.data;
  std::vector<Index> was(data.readings.size());
  for (Index i = 0; i < std::ssize(was); ++i)
    was[i] = model.data_row(kept[prepared.merging.user_row(i)]);
  for (Hyperparameters& member : next.members) {
    member.settled = false;
    const std::shared_ptr<const StandIns> all = std::exchange(member.stand_ins, nullptr);
    if (!all || was.empty()) continue;
    member.stand_ins = std::make_shared<const StandIns>(
        StandIns{.values = take_rows(all->values, was),
                 .variances = take_rows(all->variances, was),
                 .noise = all->noise,
                 .known = model.data().readings[was.front()].known});
  }
  return conditioned_after(model, std::move(next), std::move(prepared));
}

std::shared_ptr<const Model> target_of_rows(const Model& model, const std::vector<Index>& kept) {
  if (model.classes().empty()) return function_of_rows(model, kept);
  const Observations& rows = model.specification().rows;
  Models classes;
  for (const auto& one : model.classes()) {
    if (one->specification().rows.y(kept).isZero(0)) {
      throw DataError(fmt::format("no row of the class '{}' would be left; keep one, or fit again",
                                  rows.classes[classes.size()]));
    }
    classes.push_back(function_of_rows(*one, kept));
  }
  return std::make_shared<const Model>(std::move(classes), rows.classes);
}

/// The whole, less the rows that these targets lose. Null if none of them has a joint model.
std::shared_ptr<const Joint> joint_of_rows(const Models& models, const std::vector<Staying>& stay) {
  std::shared_ptr<const Joint> joint;
  Staying whole;
  for (std::size_t j = 0; j < models.size(); ++j) {
    const JointPart& part = models[j]->specification().part;
    if (!part.joint) continue;
    const auto labels = part.joint->whole().data().x.col(part.joint->label()).array();
    if (!std::exchange(joint, part.joint)) whole.setConstant(labels.size(), true);
    whole(where(labels == static_cast<double>(part.position))) = stay[j];
  }
  if (!joint) return nullptr;
  return std::make_shared<const Joint>(function_of_rows(joint->whole(), where(whole)),
                                       joint->sources(), joint->label());
}

Models models_of_rows(const Models& models, const std::vector<Staying>& stay) {
  if (std::ranges::all_of(stay, [](const Staying& own) { return own.all(); })) return models;
  const std::shared_ptr<const Joint> joint = joint_of_rows(models, stay);
  Models result;
  for (std::size_t j = 0; j < models.size(); ++j) {
    const Specification& fitted = models[j]->specification();
    result.push_back(fitted.part.joint
                         ? linked(of_rows(fitted, where(stay[j])), joint, fitted.part.position)
                     : stay[j].all() ? models[j]
                                     : target_of_rows(*models[j], where(stay[j])));
  }
  return result;
}

/// Latest first.
std::vector<Index> by_age(const Inputs& x) {
  const Index date =
      std::ranges::find(x.columns, ColumnKind::time, &Column::kind) - x.columns.begin();
  std::vector<Index> order(x.rows());
  std::iota(order.begin(), order.end(), 0);
  if (date < x.values.cols()) order = sorted_order(x.values.col(date));
  std::ranges::reverse(order);
  return order;
}

/// A rare kind of row keeps its latest one, without which the level would be unknown: each class,
/// an event, a success and a failure, and a value that is no mere limit.
Staying latest_rows(const Specification& fitted, Index count) {
  const Observations& rows = fitted.rows;
  const auto kind_of = [&](Index row) -> int {
    const double y = rows.y[row];
    if (!fitted.response.classes.empty()) return static_cast<int>(y);
    if (side_within(fitted.response.range, y, side_of(rows.facts, row)) != 0) return -1;
    if (!fitted.likelihood().counts()) return 0;
    const Vector& trials = rows.facts.trials;
    if (fitted.likelihood().traits.link == Link::log) return y > 0 ? 0 : -1;
    return y == 0 ? 0 : y == (trials.size() > 0 ? trials[row] : 1) ? 1 : 2;
  };
  Staying stay = Staying::Constant(rows.size(), false);
  const std::vector<Index> order = by_age(rows.x);
  std::set<int> seen{-1};
  Index left = count;
  for (const Index row : order) {
    // Rows with some successes and some failures stand for both.
    if (fitted.response.classes.empty() && seen.contains(2)) break;
    stay[row] = left > 0 && seen.insert(kind_of(row)).second;
    if (stay[row]) --left;
  }
  for (const Index row : order) {
    if (left > 0 && !std::exchange(stay[row], true)) --left;
  }
  return stay;
}

}  // namespace

Models forget_rows(const Models& models, const std::vector<Index>& rows) {
  const Observations& first = models.front()->specification().rows;
  for (const auto& model : models) {
    const Observations& own = model->specification().rows;
    if (own.size() == first.size() && own.x.values == first.x.values) continue;
    throw UsageError(fmt::format(
        "'{}' and '{}' were observed in different rows, so a position names no one row; pick a "
        "target, or keep a window",
        first.target, own.target));
  }
  Staying stay = Staying::Constant(first.size(), true);
  for (const Index row : rows) {
    if (row < 0 || row >= first.size())
      throw UsageError(fmt::format("there is no row {}: the model has {}", row, first.size()));
    stay[row] = false;
  }
  if (!stay.any()) throw UsageError("a model cannot forget all its rows");
  return models_of_rows(models, std::vector(models.size(), stay));
}

Models keep_latest(const Models& models, Index count) {
  if (count < 1) throw UsageError(fmt::format("a window holds 1 row or more, not {}", count));
  std::vector<Staying> stay;
  for (const auto& model : models) stay.push_back(latest_rows(model->specification(), count));
  return models_of_rows(models, stay);
}

}  // namespace kriga
