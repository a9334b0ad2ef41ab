#include "card/array.hpp"

#include <fmt/format.h>

#include "kriga/error.hpp"

namespace kriga::card {
namespace {

Block on_host(const ConstView& values) {
  return {const_cast<double*>(values.data()), values.rows(), values.cols(),
          std::max(values.outerStride(), values.rows())};
}

}  // namespace

Array::Array(Card& card, Size height, Size width)
    : Block{nullptr, height, width, stride_for(height)} {
  if (empty()) return;
  const Size count = stride * width;
  data = card.allocate(count);
  if (data == nullptr) {
    throw LimitError(fmt::format("the GPU ({}) has no room for another {:.3g} GB; the CPU may have",
                                 card.properties().name, 8e-9 * static_cast<double>(count)));
  }
  owned_.reset(data, [&card, count](double* memory) { card.release(memory, count); });
}

Array::Array(Card& card, const ConstView& values) : Array(card, values.rows(), values.cols()) {
  upload(card, values, *this);
}

Array Array::zeros(Card& card, Size height, Size width) {
  Array array(card, height, width);
  if (!array.empty()) card.set(0, array);
  return array;
}

void upload(Card& card, const ConstView& values, Block to) {
  if (!to.empty()) card.upload(on_host(values), to);
}

void download(Card& card, Block from, View values) {
  if (!from.empty()) card.download(from, on_host(values));
}

Matrix download(Card& card, Block from) {
  Matrix values(from.rows, from.columns);
  download(card, from, values);
  return values;
}

}  // namespace kriga::card
