#pragma once

#include <memory>
#include <vector>

#include "card/card.hpp"
#include "numeric/blas.hpp"

namespace kriga::card {

/// A matrix in a card's memory, which its copies share. Throws `LimitError` if there is no room.
class Array : public Block {
 public:
  Array() = default;
  /// Of any values.
  Array(Card& card, Size height, Size width);
  Array(Card& card, const ConstView& values);
  static Array zeros(Card& card, Size height, Size width);

  /// The bytes of plain records.
  template <typename Record>
  static Array of_records(Card& card, const std::vector<Record>& records) {
    static_assert(std::is_trivially_copyable_v<Record> && sizeof(Record) % sizeof(double) == 0);
    return {card, Vector::Map(reinterpret_cast<const double*>(records.data()),
                              records.size() * sizeof(Record) / sizeof(double))};
  }
  template <typename Record>
  const Record* records() const {
    return reinterpret_cast<const Record*>(data);
  }

 private:
  std::shared_ptr<double> owned_;
};

/// Columns are so far apart that each starts where a card reads fastest.
constexpr Size stride_for(Size rows) { return (rows + 15) / 16 * 16; }

void upload(Card& card, const ConstView& values, Block to);
void download(Card& card, Block from, View values);
Matrix download(Card& card, Block from);

}  // namespace kriga::card
