#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace kriga {

struct Peak {
  double period = 0;
  /// Of a prominent one: the share of the detrended series' variance that it explains.
  double share = 0;
  /// Whether it stands out from the frequencies around it by more than noise of any colour would,
  /// somewhere in the spectrum, more often than not.
  bool prominent = false;
};

/// Peaks in the spectrum of y(t) that repeat at least twice, the prominent ones first and then by
/// power. Times may be unsorted and repeated; where they are uneven, a period may be far shorter
/// than their gaps. The rows may be several `series`, each with a size and a phase of its own.
std::vector<Peak> find_peaks(const Vector& t, const Vector& y, std::size_t most, Folds series = {});

}  // namespace kriga
