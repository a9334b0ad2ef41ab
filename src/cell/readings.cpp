#include "cell/readings.hpp"

#include <fmt/format.h>

#include "cell/text.hpp"
#include "kriga/error.hpp"

namespace kriga::table {

std::string Place::row_of(const Witness& witness) const {
  return in_file ? fmt::format("line {}", witness.line) : fmt::format("row {}", witness.line - 1);
}

std::string Place::cell(const Witness& witness) const {
  return fmt::format("{}, {}: {}", column, row_of(witness), shown(witness.cell));
}

std::string_view Place::as_labels() const {
  return in_file ? "give --labels with the column's name" : "give the column a categorical type";
}

void refuse(const Place& place, const Witness& witness, std::string_view why) {
  throw DataError(fmt::format("{} {}", place.cell(witness), why));
}

void refuse_stray(const Place& place, const Witness& witness, std::string_view kind) {
  refuse(place, witness,
         fmt::format("is not a {}. Correct it, or {} if it means no value, or {} if its cells are "
                     "categories",
                     kind, place.in_file ? "give --missing " + shown(witness.cell) : "drop its row",
                     place.as_labels()));
}

void refuse_twin(const Place& place, const Witness& witness, std::string_view label) {
  refuse(place, witness,
         fmt::format("is nearly the label {}. Write them alike or, if they do differ, {}",
                     shown(label), place.as_labels()));
}

void refuse_mixture(const Place& place, const Witness& a, const Witness& b, std::string_view what) {
  const Witness& earlier = a.line < b.line ? a : b;
  refuse(place, a.line < b.line ? b : a,
         fmt::format("and {} on {} differ in {}. Write them alike", shown(earlier.cell),
                     place.row_of(earlier), what));
}

}  // namespace kriga::table
