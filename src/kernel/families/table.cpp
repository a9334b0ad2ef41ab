#include "kernel/families/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kriga/error.hpp"

namespace kriga {

std::span<const Family> all_families() {
  using namespace families;
  static const std::vector<Family> table = {
      rbf(),      matern12(), matern32(),   matern52(), matern(), spherical(), rq(),
      periodic(), linear(),   polynomial(), bias(),     white(),  category(),  features(),
      wiener(),   trend(),    sho(),        cosine(),   step(),   coregion(),  shared()};
  return table;
}

const Family* find_family(std::string_view name) {
  if (name == "exponential") name = "matern12";
  if (name == "gaussian") name = "rbf";
  const auto found = std::ranges::find(all_families(), name, &Family::name);
  return found == all_families().end() ? nullptr : &*found;
}

Axis& families::only_axis(Leaf& leaf) {
  if (leaf.count == 1) return leaf.axes.front();
  throw FormulaError(
      fmt::format("{0} works on one column, and has several; name one, as in {0}({1})",
                  leaf.family->name, leaf.axes.front().name));
}

}  // namespace kriga
