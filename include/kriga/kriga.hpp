#pragma once

#include "kriga/error.hpp"
#include "kriga/execution.hpp"
#include "kriga/gp.hpp"
#include "kriga/invert.hpp"
#include "kriga/point_predictor.hpp"
#include "kriga/sensitivity.hpp"
#include "kriga/suggest.hpp"
