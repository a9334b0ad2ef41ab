#include "assess/joint_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "assess/diagnosis.hpp"
#include "data/names.hpp"
#include "kernel/mixing.hpp"
#include "model/joint.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr std::size_t most_whole_summaries = 6;
constexpr std::size_t most_listed_targets = 16;

std::string form_of(const Model& whole) {
  const auto mixing = mixing_in(*whole.kernel().root(), whole.specification().schema.columns);
  if (!mixing) return "with one kernel for all";
  const Index count = mixing->processes();
  return fmt::format("as {} of {} independent function{}", count > 1 ? "mixtures" : "multiples",
                     count, count > 1 ? "s" : "");
}

double error_share(const Report* report) {
  const auto& held_out = report->validation;
  return held_out && held_out->baseline_rmse > 0 ? held_out->scores.rmse / held_out->baseline_rmse
                                                 : 0;
}

std::string table_of(const std::vector<const Report*>& reports) {
  std::size_t width = 6;
  for (const Report* one : reports) width = std::max(width, one->target.size());
  std::string text = fmt::format("  {:{}}  {:>7}  {:>10}  {:>10}  {:>5}\n", "target", width, "rows",
                                 "RMSE", "plain mean", "cover");
  for (const Report* one : reports) {
    text += fmt::format("  {:{}}  {:>7}", one->target, width, one->rows);
    if (const auto& held_out = one->validation) {
      text += fmt::format("  {:>10}  {:>10}  {:>4.0f}%", print_value(held_out->scores.rmse, 4),
                          print_value(held_out->baseline_rmse, 4), 100 * held_out->scores.coverage);
    }
    text += '\n';
  }
  return text;
}

std::string describe_errors(std::vector<const Report*> reports) {
  if (reports.size() <= most_listed_targets) {
    std::vector<std::string> methods;
    for (const Report* one : reports) {
      if (one->validation && std::ranges::count(methods, one->validation->method) == 0)
        methods.push_back(one->validation->method);
    }
    return fmt::format("Held out ({}):\n{}", fmt::join(methods, "; "), table_of(reports));
  }
  std::ranges::stable_sort(reports, {}, error_share);
  std::vector<double> covered;
  for (const Report* one : reports) {
    if (one->validation) covered.push_back(one->validation->scores.coverage);
  }
  const Report* middle = reports[reports.size() / 2];
  if (covered.empty()) return {};
  return fmt::format(
             "Held out, the middle target has {:.2g} of the plain mean's error, and 95% intervals "
             "cover {:.0f}%.\nThe best, the middle and the three worst:\n",
             error_share(middle), 100 * Vector::Map(covered.data(), std::ssize(covered)).mean()) +
         table_of({reports.front(), middle, reports.end()[-3], reports.end()[-2], reports.back()});
}

/// Each once; and with its target, unless it is of them all.
std::string describe_notes(const std::vector<const Report*>& reports) {
  std::vector<std::pair<std::string, std::vector<std::string>>> notes;
  for (const Report* one : reports) {
    std::vector<std::string> own = one->notes;
    if (!one->discounted.empty()) own.emplace_back("some rows were discounted as mistakes");
    for (const std::string& note : own) {
      auto found = std::ranges::find(notes, note, [](const auto& entry) { return entry.first; });
      if (found == notes.end()) found = notes.insert(found, {note, {}});
      found->second.push_back(one->target);
    }
  }
  std::ranges::stable_sort(notes, std::greater(),
                           [](const auto& entry) { return entry.second.size(); });
  std::string text;
  notes.resize(std::min(notes.size(), most_whole_summaries));
  for (const auto& [note, targets] : notes) {
    text +=
        fmt::format("Note{}: {}.\n",
                    targets.size() < reports.size() ? " on " + list_some(targets, 3) : "", note);
  }
  return text;
}

}  // namespace

std::string describe_joint(const Model& model) {
  const Specification& specification = model.specification();
  const auto& [joint, position] = specification.part;
  if (!joint) {
    const auto mixing = mixing_in(*model.kernel().root(), specification.schema.columns);
    return mixing ? fmt::format("the labels of '{}', {}",
                                specification.schema.columns[mixing->label].name, form_of(model))
                  : "";
  }
  std::vector<std::string> others;
  for (const Source& source : joint->sources()) {
    if (source.name != specification.rows.target) others.push_back(source.name);
  }
  std::vector<std::string> known;
  for (const Index other : joint->companions(position))
    known.push_back(joint->sources()[other].name);
  return fmt::format("beside {}, {}{}", list_some(others, 4), form_of(joint->whole()),
                     known.empty() ? "" : "; a row that is held out keeps " + list_some(known, 4));
}

std::string summary_of(const std::vector<std::shared_ptr<const Model>>& models) {
  std::vector<const Report*> reports;
  std::vector<std::string> joined;
  const Joint* joint = nullptr;
  for (const auto& model : models) {
    reports.push_back(&model->report(diagnose));
    if (!model->specification().part.joint) continue;
    joint = model->specification().part.joint.get();
    joined.push_back(reports.back()->target);
  }
  std::string text;
  if (models.size() <= most_whole_summaries) {
    for (const Report* one : reports) text += (text.empty() ? "" : "\n") + one->text();
    return text;
  }
  text = fmt::format("{} targets, {} to {}, from {}\n\n", models.size(), reports.front()->target,
                     reports.back()->target, list_some(reports.front()->inputs, 20));
  text += joint == nullptr ? "Each has a model of its own.\n"
                           : fmt::format("{} share one model, {}.\n",
                                         joined.size() == models.size() ? "All" : list_some(joined),
                                         form_of(joint->whole()));
  return text + describe_errors(reports) + describe_notes(reports) +
         "Each target's own summary is in --json, or in target(name).report.\n";
}

}  // namespace kriga
