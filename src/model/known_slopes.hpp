// The slopes that some rows have beside their values, from the user's arrays to a solver's.
#pragma once

#include "model/specification.hpp"

namespace kriga {

/// With the name of an input for each column, and without the columns that are all NaN. `x` is
/// checked. Throws `DataError` for a wrong shape, an unknown input, a label or an infinite slope.
KnownSlopes checked_slopes(KnownSlopes slopes, const Inputs& x);
/// After some of the rows or the inputs were left out.
void keep_slopes_of_inputs(Observations& rows);
/// For rows that join a model: unnamed columns are matched as the inputs were.
KnownSlopes named_like(KnownSlopes slopes, const Schema& schema, const Inputs& given);
/// Those of `rows` rows and then of `added` more, either of which may have none.
KnownSlopes stacked_slopes(const KnownSlopes& first, Index rows, const KnownSlopes& more,
                           Index added);

/// How the expanded inputs, the basis and the known mean change with one input column.
struct Direction {
  Rows rows;
  Vector known_mean;
};
Direction direction_along(const Specification& specification, const MeanModel& mean,
                          const Matrix& x, Index column);

/// On the modelled scale, for the rows of `data`; null where there are none. Throws `UsageError`
/// unless the rows are plain measurements.
std::shared_ptr<const ObservedSlopes> observe_slopes(const Specification& specification,
                                                     const MeanModel& mean, const Dataset& data,
                                                     const Merging& merging);

}  // namespace kriga
