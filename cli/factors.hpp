#pragma once

#include <string>

#include "kriga/suggest.hpp"

namespace kriga::cli {

/// COL=FROM:TO, and then perhaps :log, :int or :STEP; or COL=A,B,C.
Factor parse_factor(const std::string& text);

}  // namespace kriga::cli
