// Eigen 5 keeps these names only in `placeholders`, where 3.4 deprecates them. With it, this is put
// before each of kriga's own sources.
#pragma once

#include <Eigen/Core>

namespace Eigen {
using placeholders::all;
using placeholders::last;
}  // namespace Eigen
