#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

struct Peak {
  double period = 0;
  double power = 0;
  /// Whether it stands out from the frequencies around it by more than noise of any colour would,
  /// somewhere in the spectrum, more often than not.
  bool prominent = false;
};

/// Peaks in the spectrum of y(t) that repeat at least twice, the prominent ones first and then by
/// power. Times may be uneven, unsorted and repeated. O(n log n).
std::vector<Peak> find_peaks(const Vector& t, const Vector& y, std::size_t most);

}  // namespace kriga
