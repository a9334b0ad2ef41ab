#include "solver/solver.hpp"

#include <fmt/format.h>

#include "kriga/error.hpp"

namespace kriga {

void Conditioned::lacks(std::string_view operation) const {
  throw UnsupportedError(
      fmt::format("the {} solver has no {}; the dense solver has", report().name, operation));
}

Matrix Conditioned::covariance(const Rows& /*rows*/) const { lacks("joint covariance"); }
Matrix Conditioned::influence(const Rows& /*rows*/) const { lacks("influence"); }
std::vector<Moments> Conditioned::components(const Rows& /*rows*/) const { lacks("components"); }
Moments Conditioned::slope(const Rows& /*rows*/, const Rows& /*direction*/) const {
  lacks("gradient");
}
Conditioned::Smoother Conditioned::smoother(const Matrix& /*y*/) const {
  lacks("samples of whole functions");
}

Matrix Conditioned::solve(const Matrix& /*y*/) const { lacks("inverse"); }

void refuse_singular() {
  throw FitError(
      "the covariance matrix cannot be factorised: some row has no variance at all, or the "
      "kernel's values overflow; give a noise above 0, or check the kernel's scales");
}

}  // namespace kriga
