"""What kriga raises. Each is also the built-in exception that Python code would expect."""


class Error(Exception):
    """The base of all of them. The message names the cause."""


class UsageError(Error, ValueError):
    """An option or argument that makes no sense, whatever the data."""


class FormulaError(UsageError):
    """A kernel formula that cannot be read. The message points at the place."""


class DataError(Error, ValueError):
    """Data that cannot be used: NaN, mismatched shapes, no rows, a missing column."""


class FitError(Error, RuntimeError):
    """A covariance that cannot be factorised, or a fit that found no model."""


class UnsupportedError(Error, NotImplementedError):
    """An operation that this kernel, solver or model does not have."""


class LimitError(Error, MemoryError):
    """A job past a stated limit or too large for memory, refused before it allocates."""


class FileError(Error, OSError):
    """A file that cannot be read or written, or a damaged model file."""


class Interrupted(Error):
    """`Execution.interrupted` stopped the work. Ctrl-C raises KeyboardInterrupt, as always."""


class KrigaWarning(UserWarning):
    """Something was assumed that changes the model: how text is read, or a column left out."""
