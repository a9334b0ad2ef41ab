// Missing inputs. A row with a gap is placed at the centre c of what its inputs may be, and
//
//     f(x) ≈ f(c) + shift + N(0, variance),    shift = E f(x) − f(c),    variance = Var f(x),
//
// over the likely x (data/input_law.hpp). In a fit the shift is a known mean and the variance an
// error bar, both taken from an earlier pass. A prediction gains both.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "data/input_law.hpp"
#include "model/model.hpp"

namespace kriga {

/// A function's moments at some points, on the modelled scale. The variances only if asked for.
using MomentsAt = std::function<Moments(const Matrix& x, bool with_variance)>;

/// Zeros for a whole row.
struct GapEffects {
  Vector shift;
  Vector variance;
  Matrix outlines;  ///< As in `Prediction`.
};

/// Of each row of `given`, which lies at that row of `placed`. Only those `to_predict` have
/// outlines, and gain the variance by which the function is less known there than at the centre.
GapEffects over_gaps(const InputLaw& law, const Matrix& given, const Matrix& placed,
                     const MomentsAt& moments_at, bool to_predict);

/// The same for rows that are to be fitted, by a posterior whose inputs `program` expands. Their
/// variance also has its doubt about f(x) − f(c), which is most of it for a label of many values.
GapEffects over_fitted_gaps(const InputLaw& law, const Matrix& given, const Matrix& placed,
                            const Conditioned& posterior, const Program& program,
                            const MeanModel& mean);

/// Places the inputs that are NaN, and records them as gaps.
void fill_gaps(Observations& rows);

/// Leaves out the rows that have none of these columns, and says which.
std::optional<Note> leave_out_unplaced(Observations& rows, const std::vector<Index>& columns);
/// Says which rows a single target lacks.
std::optional<Note> note_on_unobserved(const Inputs& x, const Targets& y);
/// Says which inputs the rows lack, in place of any earlier such note.
void note_gaps(Specification& specification);

/// The model, after passes that find what its rows' gaps do at these hyperparameters.
std::shared_ptr<const Model> condition_over_gaps(Specification specification, Prepared prepared);

}  // namespace kriga
