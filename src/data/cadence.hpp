#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// The steady step of a series: whole months on the calendar, or a fixed length. The record may
/// have gaps. Steps that it has always left out, such as weekends or nights, are left out again.
class Cadence {
 public:
  /// For ascending, distinct times. Nothing where they have no such step.
  static std::optional<Cadence> of(const std::vector<double>& times, bool dates);

  double step() const { return lattice_.step; }
  /// The times that follow one of the record's.
  std::vector<double> after(double last, Index count) const;

  /// Places are counted in steps from the record's last time.
  struct Lattice {
    std::function<double(Index place)> time_at;
    double step = 0;                ///< On average.
    std::vector<Index> turns = {};  ///< The steps in a year, or in a week and in a day.
    bool is_sure = false;           ///< No chance puts times on it, so that any gaps may part them.
  };

 private:
  Cadence(Lattice lattice, std::vector<bool> open);
  static std::optional<Cadence> on(Lattice lattice, const std::vector<double>& times);
  Index next(Index place) const;

  Lattice lattice_;
  std::vector<bool> open_;  ///< By place, modulo its size.
};

}  // namespace kriga
