#pragma once

#include "kriga/error.hpp"
#include "kriga/execution.hpp"
#include "kriga/gp.hpp"
