#include "table/readings.hpp"

#include <fmt/format.h>

#include "kriga/error.hpp"
#include "table/text.hpp"

namespace kriga::table {

void refuse(const std::string& place, const Witness& witness, std::string_view why) {
  throw DataError(fmt::format("{}, line {}: {} {}", place, witness.line, shown(witness.cell), why));
}

void refuse_stray(const std::string& place, const Witness& witness, std::string_view kind) {
  refuse(place, witness,
         fmt::format("is not a {}. Correct it, or give --missing {} if it means no value, or "
                     "--labels with the column's name if its cells are categories",
                     kind, shown(witness.cell)));
}

void refuse_twin(const std::string& place, const Witness& witness, std::string_view label) {
  refuse(place, witness,
         fmt::format("is nearly the label {}. Write them alike or, if they do differ, give "
                     "--labels with the column's name",
                     shown(label)));
}

void refuse_mixture(const std::string& place, const Witness& a, const Witness& b,
                    std::string_view what) {
  const Witness& earlier = a.line < b.line ? a : b;
  refuse(place, a.line < b.line ? b : a,
         fmt::format("and {} on line {} differ in {}. Write them alike", shown(earlier.cell),
                     earlier.line, what));
}

}  // namespace kriga::table
