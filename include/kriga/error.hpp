#pragma once

#include <stdexcept>

namespace kriga {

/// The base of all that kriga throws. The message names the cause.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An option or argument that makes no sense, whatever the data.
struct UsageError : Error {
  using Error::Error;
};

/// A kernel formula that cannot be read. The message points at the place.
struct FormulaError : UsageError {
  using UsageError::UsageError;
};

/// Data that cannot be used: NaN, mismatched shapes, no rows, a missing column.
struct DataError : Error {
  using Error::Error;
};

/// A covariance that cannot be factorised, or a fit that found no model.
struct FitError : Error {
  using Error::Error;
};

/// An operation that this kernel, solver or model does not have.
struct UnsupportedError : Error {
  using Error::Error;
};

/// A job past a stated limit or too large for memory, refused before it allocates.
struct LimitError : Error {
  using Error::Error;
};

/// A file that cannot be read or written, or a damaged model file.
struct FileError : Error {
  using Error::Error;
};

/// `Execution::interrupted` asked for the work to stop.
struct Interrupted : Error {
  Interrupted() : Error("interrupted") {}
};

}  // namespace kriga
