// Whether a dense matrix goes to a card. It goes by counts of flops and bytes, never the clock.
#pragma once

#include <functional>

#include "card/card.hpp"

namespace kriga::card {

struct Job {
  Size rows = 0;
  bool repeated = false;  ///< Many evaluations, and not one conditioning.
  Size copies = 1;        ///< Matrices of this size that share the card.
  bool insists = false;   ///< Where a card was asked for, lack of room is a `LimitError`.
};

/// This process's card, which the first call loads the module for. Null if there is none, unless
/// the caller's `Execution::device` asks for one: then it throws `UnsupportedError`.
Card* open_card();

/// Null for the CPU.
Card* card_for(const Job& job, const std::function<Card*()>& open = open_card);

/// Whatever the job.
void refuse_missing_card();

}  // namespace kriga::card
