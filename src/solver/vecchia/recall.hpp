// A predictor without the work of conditioning. Its memo has the start of the maximin order, from
// which predictions draw their coarser samples, the coefficients, and any correction. The knots'
// precision is there only if it takes little room.
#pragma once

#include "solver/plan.hpp"
#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

Memo memo_of(const Predictor& predictor);

/// Throws `FileError` for a memo that does not fit the sites. Where they have gained rows since,
/// `amend` brings each trend up to date.
Predictor recall_predictor(const Memo& memo, std::shared_ptr<const Sites> sites,
                           Covariance covariance, const Effort& effort,
                           const std::function<Trend(Trend, const Field&)>& amend = nullptr);

/// Whether it has the knots' precision, without which it has only means; and their table.
bool has_precision(const Predictor& predictor);
bool has_table(const Predictor& predictor);
/// With both. `links` are the likelihood's neighbours.
Predictor completed(Predictor predictor, Index links);

}  // namespace kriga::vecchia
