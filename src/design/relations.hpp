// Linear relations as users write them, such as "purity >= 0.9" and "1 <= a + 2*b <= 10".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kriga/observation.hpp"

namespace kriga::design {

/// range.low ≤ weights · columns ≤ range.high
struct Relation {
  Vector weights;
  Range range;
  std::string text = {};
};

/// One for each comparison in the text, with a weight for each of `names`, which need no quotes
/// whatever they hold. Throws `UsageError`.
std::vector<Relation> parse_relations(std::string_view text, const std::vector<std::string>& names);

/// Whether the text would be a limit on one column alone, were one name added to these.
bool is_about_another(std::string_view text, const std::vector<std::string>& names);

}  // namespace kriga::design
