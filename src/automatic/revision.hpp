// What the rows say of the model's noise, once each is set against its prediction from the others:
// how it varies, which rows are mistakes, whether its tails are heavy, and whether y has a floor.
#pragma once

#include "automatic/heat.hpp"

namespace kriga {

/// A row as the summary names it.
using RowNamer = std::function<std::string(Index row)>;

/// Makes a heat whose best trial is near its optimum, from a specification that lacks its response.
using Search = std::function<Heat(Specification)>;

/// The search's heat, revised. It searches again if mistakes have misled it.
Heat search_and_revise(Specification specification, const Search& search,
                       const RowNamer& name_of_row);

}  // namespace kriga
