#include "kernel/dynamics.hpp"

namespace kriga {

void Dynamics::steps(std::ptrdiff_t count, const Batch& x, Steps& out) const {
  Step one;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    if (i == 0 || x[i] != x[i - 1]) one = step(x[i]);
    for (int j = 0; j < order; ++j) {
      for (int k = 0; k < order; ++k) {
        out.transition[j][k][i] = one.transition[j][k];
        out.noise[j][k][i] = one.noise[j][k];
      }
    }
  }
}

void Dynamics::all_lags(std::ptrdiff_t count, const Batch& x, std::array<Batch, 4>& out) const {
  Lags one{};
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    if (i == 0 || x[i] != x[i - 1]) one = lags(x[i]);
    for (std::size_t k = 0; k < one.size(); ++k) out[k][i] = one[k];
  }
}

}  // namespace kriga
