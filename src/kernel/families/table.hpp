// The families, so that one may borrow another's profile, and all that they are written with.
#pragma once

#include <cmath>
#include <numbers>

#include "kernel/finite_features.hpp"
#include "kernel/random_function.hpp"
#include "kernel/state_space_form.hpp"
#include "numeric/random.hpp"

namespace kriga::families {

Family rbf(), matern12(), matern32(), matern52(), rq(), periodic(), linear(), polynomial(), bias(),
    white(), category(), features();

}  // namespace kriga::families
