// A tile program on a card. The steps of kernel/tile_pass.hpp are listed, and each thread runs the
// list along its own row of a block, on a tile of one row and `strip` columns at a time. So no sum
// passes between threads, and each is added in one order.
#pragma once

#include "card/block.hpp"
#include "card/entry.hpp"

namespace kriga::card {

/// Enough columns to share the cost of reading a step. Points have so many rows to spare.
constexpr int strip = 4;
static_assert(strip <= lane_padding);

/// Most are as in `TileOperations`, with the weight in `a`.
struct Step {
  enum class Kind {
    fill,              ///< out = factor
    add,               ///< out = a + b
    multiply,          ///< out = a ∘ b
    measure,           ///< Over `count` coordinates from `first`.
    drift,             ///< Likewise, with their speeds `stored` further on.
    profile,           ///< Of `out`, in place, with its slopes in a and b.
    anchor,            ///< out −= a ∘ the profile between each point and 0, along `first`.
    anchor_by_length,  ///< The same for its derivative by log length.
    store,             ///< The block's values = a
    sum,               ///< The row's sum number `first` += factor · Σ W ∘ a
  };

  Kind kind = Kind::fill;
  int a = -1;  ///< Buffers, or −1 for none.
  int b = -1;
  int out = -1;
  Metric metric = Metric::distance;
  int term = 0;
  int first = 0;
  int count = 0;
  int stored = 0;
  double factor = 1;
};

/// W = factor · matrix + left rightᵀ, where either part may be empty.
struct Weighting {
  Block matrix = {};
  double factor = 0;
  Block left = {};
  Block right = {};
  double on_diagonal = 1;  ///< Multiplies W where the row is the column.
};

struct Sweep {
  const Step* steps = nullptr;
  int step_count = 0;
  int buffers = 0;
  const Term* terms = nullptr;
  const double* scales = nullptr;  ///< 1/length for each coordinate.
  Block a = {};                    ///< The points of the rows and of the columns, a row each.
  Block b = {};
  bool lower = false;  ///< Only the triangle counts.
  Block values = {};
  Weighting weights = {};
  Block sums = {};  ///< What each row's sums are added to; or empty.

  /// Numbers that a thread works in: its buffers, and then its sums.
  KRIGA_PORTABLE Size slots() const { return buffers * strip + sums.columns; }
};

/// One thread's part of a sweep.
class RowMachine {
 public:
  /// Its slots are `spacing` apart, so that those of neighbouring threads are neighbours.
  KRIGA_PORTABLE RowMachine(const Sweep& sweep, Size row, double* slots, int spacing)
      : sweep_(sweep), row_(row), slots_(slots), spacing_(spacing) {}

  KRIGA_PORTABLE double& sum(int which) const { return slot(sweep_.buffers, which); }

  /// Leaves its sums over these columns.
  KRIGA_PORTABLE void run(Size first, Size end) {
    end_ = sweep_.lower && row_ < end ? row_ + 1 : end;
    for (int p = 0; p < sweep_.sums.columns; ++p) sum(p) = 0;
    for (column_ = first; column_ < end_; column_ += strip) {
      if (sweep_.sums.columns > 0) weigh();
      for (int k = 0; k < sweep_.step_count; ++k) take(sweep_.steps[k]);
    }
  }

 private:
  KRIGA_PORTABLE double& slot(int buffer, int j) const {
    return slots_[(buffer * strip + j) * spacing_];
  }
  KRIGA_PORTABLE double weighted(int weight, int j, double value) const {
    return weight < 0 ? value : slot(weight, j) * value;
  }

  KRIGA_PORTABLE void weigh() {
    const Weighting& w = sweep_.weights;
    for (int j = 0; j < strip; ++j) {
      const Size column = column_ + j;
      weights_[j] = 0;
      if (column >= end_) continue;
      if (w.matrix.data != nullptr) weights_[j] = w.factor * w.matrix(row_, column);
      for (Size t = 0; t < w.left.columns; ++t) weights_[j] += w.left(row_, t) * w.right(column, t);
      if (column == row_) weights_[j] *= w.on_diagonal;
    }
  }

  /// out = weight ∘ Σ_c part(coordinate c of the row's point and of the column's, scale_c)
  template <typename Part>
  KRIGA_PORTABLE void add_coordinates(const Step& step, Part part) const {
    double totals[strip] = {};
    for (int c = step.first; c < step.first + step.count; ++c) {
      const double* a = &sweep_.a(row_, c);
      const double* b = &sweep_.b(column_, c);
      for (int j = 0; j < strip; ++j) totals[j] += part(a, b + j, sweep_.scales[c]);
    }
    for (int j = 0; j < strip; ++j) slot(step.out, j) = weighted(step.a, j, totals[j]);
  }

  KRIGA_PORTABLE void measure(const Step& step) const {
    if (step.metric == Metric::product) {
      return add_coordinates(step, [](const double* a, const double* b, double scale) {
        return (*a * scale) * (*b * scale);
      });
    }
    add_coordinates(step, [](const double* a, const double* b, double scale) {
      const double difference = (*a - *b) * scale;
      return difference * difference;
    });
  }

  KRIGA_PORTABLE void drift(const Step& step) const {
    add_coordinates(step, [&](const double* a, const double* b, double scale) {
      const double a_speed = a[step.stored * sweep_.a.stride];
      const double b_speed = b[step.stored * sweep_.b.stride];
      return step.metric == Metric::product ? ((*a * b_speed + a_speed * *b) * scale) * (scale / 2)
                                            : ((*a - *b) * scale) * ((a_speed - b_speed) * scale);
    });
  }

  KRIGA_PORTABLE void profile(const Step& step) const {
    for (int j = 0; j < strip; ++j) {
      const ProfileEntry at = profile_at(sweep_.terms[step.term], slot(step.out, j));
      slot(step.out, j) = at.value;
      if (step.a >= 0) slot(step.a, j) = at.slope;
      if (step.b >= 0) slot(step.b, j) = at.shape_slope;
    }
  }

  KRIGA_PORTABLE void anchor(const Step& step) const {
    const auto from_zero = [&](double u) {
      const double scaled = u * sweep_.scales[step.first];
      const ProfileEntry at = profile_at(sweep_.terms[step.term], scaled * scaled);
      return step.kind == Step::Kind::anchor ? at.value : at.slope * (scaled * scaled);
    };
    const double own = from_zero(sweep_.a(row_, step.first));
    for (int j = 0; j < strip; ++j)
      slot(step.out, j) -= weighted(step.a, j, own + from_zero(sweep_.b(column_ + j, step.first)));
  }

  KRIGA_PORTABLE void take(const Step step) {
    double total = 0;
    switch (step.kind) {
      case Step::Kind::fill:
        for (int j = 0; j < strip; ++j) slot(step.out, j) = step.factor;
        return;
      case Step::Kind::add:
        for (int j = 0; j < strip; ++j) slot(step.out, j) = slot(step.a, j) + slot(step.b, j);
        return;
      case Step::Kind::multiply:
        for (int j = 0; j < strip; ++j) slot(step.out, j) = slot(step.a, j) * slot(step.b, j);
        return;
      case Step::Kind::measure: return measure(step);
      case Step::Kind::drift: return drift(step);
      case Step::Kind::profile: return profile(step);
      case Step::Kind::anchor:
      case Step::Kind::anchor_by_length: return anchor(step);
      case Step::Kind::store:
        for (int j = 0; j < strip && column_ + j < end_; ++j)
          sweep_.values(row_, column_ + j) = slot(step.a, j);
        return;
      case Step::Kind::sum:
        for (int j = 0; j < strip; ++j) total += weights_[j] * slot(step.a, j);
        sum(step.first) += step.factor * total;
        return;
    }
  }

  const Sweep& sweep_;
  Size row_;
  double* slots_;
  int spacing_;
  Size column_ = 0;
  Size end_ = 0;
  double weights_[strip] = {};
};

}  // namespace kriga::card
