#include "cell/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "likelihood/likelihood.hpp"

namespace kriga::table {
namespace {

using Labels = std::vector<std::string>;

/// As "no" does "yes", and "not detected" does "detected".
bool denies(const std::string& label, const std::string& other) {
  if (read_flag(label) == false && read_flag(other) == true) return true;
  const std::string key = folded(label);
  return std::ranges::any_of(std::array{"no ", "not ", "non ", "un"},
                             [&](const char* prefix) { return key == prefix + folded(other); });
}

bool is_numeral(const std::string& label) { return bool(read_number(label)); }

Labels in_order(Labels labels) {
  const auto number = [](const std::string& label) {
    return read_number(label, DecimalMark::point);
  };
  std::ranges::sort(labels);
  if (std::ranges::all_of(
          labels, [](double value) { return !std::isnan(value); }, number)) {
    std::ranges::stable_sort(labels, {}, number);
  }
  if (labels.size() == 2 && denies(labels[1], labels[0])) std::swap(labels[0], labels[1]);
  return labels;
}

/// The class with this very text, or else one for which it is another spelling: 1.0 for 1, Clay
/// for clay, or TRUE for yes.
std::size_t position_among(const Labels& classes, const std::string& label) {
  auto found = std::ranges::find(classes, label);
  if (found == classes.end()) {
    const bool has_flags =
        classes.size() == 2 && read_flag(classes[0]) == false && read_flag(classes[1]) == true;
    found = std::ranges::find_if(classes, [&](const std::string& known) {
      return same_cell(label, known) || folded(label) == folded(known) ||
             (has_flags && read_flag(label) == read_flag(known));
    });
  }
  return found - classes.begin();
}

/// Other spellings of yes or no, and a slip of the keys, would each be a class of their own.
void doubt_spellings(std::span<const double> values, const Labels& labels, const auto& witness,
                     const Place& place, const Note& note) {
  if (labels.size() <= 2) return;
  const bool all_flags = std::ranges::all_of(
      labels, [](const std::string& label) { return read_flag(label).has_value(); });
  for (std::size_t k = 0; all_flags && k < labels.size(); ++k) {
    const auto first = std::ranges::find(labels, read_flag(labels[k]), read_flag);
    if (*first == labels[k]) continue;
    refuse(place, witness(k),
           fmt::format("says the same as {}. Write them alike or, if they do differ, {}",
                       shown(*first), place.as_labels()));
  }
  std::vector<Index> counts(labels.size());
  for (const double value : values) {
    if (!std::isnan(value)) ++counts[static_cast<std::size_t>(value)];
  }
  if (const auto lone = std::ranges::find(counts, 1); lone != counts.end() && note) {
    const auto others = std::ranges::count(counts, 1) - 1;
    note(fmt::format("{} is taken for a class, and no other row has it{}",
                     place.cell(witness(lone - counts.begin())),
                     others > 0 ? fmt::format("; so with {} more", others) : ""));
  }
}

}  // namespace

bool check_target(const Survey& cells, const Place& place, const TargetRules& rules) {
  const std::string& likelihood = rules.response.likelihood;
  if (rules.purpose == Purpose::fit && (rules.declared_labels || cells.has_only_words()) &&
      (likelihood == "auto" || likelihood_named(likelihood).traits.link == Link::probit))
    return true;
  // A fit takes numbers that are all 0 or 1 for classes, and later ones may show that they are not.
  const bool may_be_numbers =
      rules.purpose == Purpose::update && rules.response.classes == Labels{"0", "1"};
  if (!rules.response.classes.empty() && (!may_be_numbers || cells.has_only_words())) return true;
  if (rules.purpose == Purpose::invert || cells.has_only_words()) {
    cells.check_cells(place, ColumnKind::number);
  } else {
    cells.check_measurements(place, rules.has_floor);
  }
  return false;
}

CellReader measurement_reader(CellReader read, const Response& response) {
  const bool counts =
      response.likelihood != "auto" && likelihood_named(response.likelihood).counts();
  return [read = std::move(read), counts](std::string_view cell) {
    const auto limit = read_limit(cell);
    const double value = read(limit ? limit->number : cell);
    if (!limit || !limit->strict || !counts) return value;
    return limit->at_most ? std::ceil(value) - 1 : std::floor(value) + 1;
  };
}

Labels settle_classes(std::span<double> values, const Labels& labels, const TargetRules& rules,
                      const Place& place, const Note& note, std::span<const Index> lines) {
  const auto witness = [&](std::size_t label) {
    const auto row = std::ranges::find(values, static_cast<double>(label)) - values.begin();
    return Witness{lines.empty() ? row + 1 : lines[row], labels[label]};
  };
  const bool learning = rules.purpose == Purpose::fit;
  const auto filled =
      std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
  if (learning && 2 * std::ssize(labels) > filled + 1) {
    refuse(
        place, witness(0),
        fmt::format("is not a number, and {} different cells in {} rows are too many for classes",
                    labels.size(), filled));
  }

  if (learning && !rules.declared_labels) doubt_spellings(values, labels, witness, place, note);

  Labels classes = learning ? in_order(labels) : rules.response.classes;
  std::vector<double> positions;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    // "None" is a grade like any other, and "-" is the opposite of "+".
    if (learning && !rules.declared_labels && labels.size() > 2 && is_placeholder(labels[k]) &&
        folded(labels[k]) != "none") {
      refuse(place, witness(k),
             fmt::format("may be a class or mean no value. If it is a class, {}; if not, {}",
                         place.as_labels(),
                         place.in_file ? "give --missing " + shown(labels[k]) : "drop its row"));
    }
    const std::size_t position = position_among(classes, labels[k]);
    if (position == classes.size()) {
      if (rules.purpose != Purpose::update || is_placeholder(labels[k])) {
        refuse(place, witness(k),
               "is none of the model's classes, " + shown(rules.response.classes));
      }
      if (!rules.declared_labels && is_numeral(labels[k]) &&
          std::ranges::none_of(rules.response.classes, is_numeral)) {
        refuse(place, witness(k),
               fmt::format("is a number, and the model's classes are {}. If it is a new class, {}",
                           shown(rules.response.classes), place.as_labels()));
      }
      classes.push_back(labels[k]);
    }
    positions.push_back(static_cast<double>(position));
  }
  for (double& value : values) {
    if (!std::isnan(value)) value = positions[static_cast<std::size_t>(value)];
  }
  return classes;
}

bool is_flagged(std::string_view cell, const Place& place, Index line) {
  if (is_missing(cell) || is_placeholder(cell)) return false;
  const auto flag = read_flag(cell);
  if (!flag)
    refuse(place, {line, std::string(cell)},
           "is no flag. Write 1 or 0, true or false, or yes or no");
  return *flag;
}

}  // namespace kriga::table
