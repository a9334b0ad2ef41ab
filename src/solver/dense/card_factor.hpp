#pragma once

#include "card/card.hpp"
#include "solver/dense/factor.hpp"

namespace kriga {

/// The card computes the kernel's entries itself, so that C is never on the host. Only the rows of
/// observed slopes are sent to it.
std::shared_ptr<DenseFactor> make_card_factor(card::Card& card, Index size);

}  // namespace kriga
