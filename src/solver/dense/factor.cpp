#include "solver/dense/factor.hpp"

#include <algorithm>
#include <cmath>

#include "card/choice.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/threads.hpp"
#include "solver/dense/card_factor.hpp"
#include "solver/dense/dense.hpp"
#include "solver/dense/single_factor.hpp"
#include "solver/dense/tiled_factor.hpp"

namespace kriga {

Matrix DenseFactor::block(Index row, Index column, Index rows, Index columns) const {
  Matrix result(rows, columns);
  read(row, column, result);
  return result;
}

double DenseFactor::log_determinant() const {
  double sum = 0;
  for (const double pivot : diagonal()) sum += 2 * std::log(pivot);
  return sum;
}

void DenseFactor::for_slabs(Index total, const std::function<void(Index, Index)>& body) const {
  const Index width = slab_width();
  for_each((total + width - 1) / width,
           [&](Index k) { body(k * width, std::min(width, total - k * width)); });
}

Matrix DenseFactor::cross_times(const Factorization& at, const Points& points,
                                const ConstView& weights) const {
  return cross(at, points, -1)->against(weights).transpose();
}

std::shared_ptr<DenseFactor> make_factor(Index size, bool repeated, bool single) {
  if (card::Card* card = card::card_for({size, repeated})) {
    try {
      return make_card_factor(*card, size);
    } catch (const LimitError&) {  // Another thread or program has just taken the room.
      if (device_wanted() == Device::cuda) throw;
    }
  }
  require_memory(dense_bytes(size, {}), "the dense solver");
  return single ? make_single_factor(size) : make_tiled_factor(size);
}

}  // namespace kriga
