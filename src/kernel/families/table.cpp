#include "kernel/families/table.hpp"

#include <algorithm>

namespace kriga {

std::span<const Family> all_families() {
  using namespace families;
  static const std::vector<Family> table = {rbf(),  matern12(), matern32(), matern52(),
                                            rq(),   periodic(), linear(),   polynomial(),
                                            bias(), white(),    category(), features()};
  return table;
}

const Family* find_family(std::string_view name) {
  const auto found = std::ranges::find(all_families(), name, &Family::name);
  return found == all_families().end() ? nullptr : &*found;
}

}  // namespace kriga
