// The recursions of filter.hpp over a segment, and the matrix operations of one step, for the best
// instruction set of this processor.
//
// A column has `stride` entries, with at least one zero after the states. Operations with A read up
// to two entries beyond either end of a matrix, which must be finite.
#pragma once

#include <cstddef>

namespace kriga::state_space {

using Size = std::ptrdiff_t;

/// The most numbers that are worked on at once.
constexpr Size widest = 8;
/// So few states stay in registers.
constexpr Size most_narrow_states = 5;
constexpr Size longest_stride = 512;

/// The columns of one step: the three upper diagonals of A and the one below, the upper ones of Q,
/// and h. Entry j of a diagonal is in the row or the column j, whichever comes first.
enum StepColumn : Size {
  transition = 0,
  below_diagonal = 3,
  process_noise = 4,
  loading = 7,
  step_columns = 8
};

struct Shape {
  Size states = 0;
  Size coupled = 0;         ///< Beyond the first so many states, A and Q are diagonal.
  bool oscillates = false;  ///< Some A has an entry below its diagonal.
  Size stride = 0;

  bool is_narrow() const { return states > 0 && states <= (oscillates ? 3 : most_narrow_states); }
  /// From one row's P h to the next's.
  Size spread_spacing() const {
    return is_narrow() ? states : (states + widest - 1) / widest * widest;
  }
};

/// Consecutive rows, and what the covariance's recursion finds at each.
struct Stretch {
  Shape shape;
  Size count = 0;
  const double* steps = nullptr;      ///< To each row, and from the last.
  const double* spreads = nullptr;    ///< P h
  const double* variances = nullptr;  ///< S
};

/// Several columns of data at those rows.
struct Columns {
  Size count = 0;
  double* states = nullptr;  ///< m or r for each, which the recursion carries on.
  const double* const* from = nullptr;
  Size first = 0;  ///< Of the stretch's rows, in each of `from`.
  double* to = nullptr;
  Size spacing = 0;  ///< Of the columns of `to`.
};

/// What `filter` needs beyond a stretch's steps, and where it writes the rest of the stretch.
struct Filtering {
  const double* noises = nullptr;  ///< R
  const double* priors = nullptr;  ///< The prior variance of f.
  double* spreads = nullptr;
  double* variances = nullptr;
};

/// What `replay` writes of each row, from before its update.
struct Recording {
  double* means = nullptr;
  double* covariances = nullptr;  ///< Of the first `rows` rows.
  Size rows = 0;
  double* probes = nullptr;  ///< Each row's column is multiplied by P; or null.
};

/// What `smooth` writes of each row where it has an N. Any may be null.
struct Findings {
  double* precisions = nullptr;  ///< C⁻¹_ii
  double* probes = nullptr;      ///< α r + N k − h C⁻¹_ii, for the first column.
  double* excesses = nullptr;    ///< The three upper diagonals of r rᵀ − N, along with those.
  double* adjoints = nullptr;    ///< r of the first column, and then N.
};

struct Algebra {
  /// Takes P and m over the stretch, whitens the columns, and returns Σ log S, or NaN.
  double (*filter)(const Stretch&, const Filtering&, double* p, const Columns&);
  /// The same for m alone.
  void (*whiten)(const Stretch&, const Columns&);
  /// The same from whitened columns, again for both.
  void (*replay)(const Stretch&, double* p, const Columns&, const Recording&);
  /// Takes r, and N unless it is null, back over the stretch. Whitened columns become α.
  void (*smooth)(const Stretch&, double* n, const Columns&, const Findings&);

  /// m ← A m
  void (*advance)(Size stride, Size columns, const double* a, double* m);
  /// m ← Aᵀ m
  void (*retreat)(Size stride, Size columns, const double* a, double* m);
  /// out_j ← m_j · v_j for columns m_j, and v_j = v + j · step.
  void (*dots)(Size stride, Size columns, const double* m, const double* v, Size step, double* out);
  /// m ← m − u vᵀ
  void (*subtract_outer)(Size stride, Size columns, const double* u, const double* v, double* m);
};

const Algebra& algebra_for(const Shape& shape);

}  // namespace kriga::state_space
