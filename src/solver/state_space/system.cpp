#include "solver/state_space/system.hpp"

#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga::state_space {
namespace {

static_assert(most_states < longest_stride);

template <int order>
void set_chains(const Block& block, const Dynamics::Steps& steps, Index count, Index stride,
                double* out) {
  const Index spacing = step_columns * stride;
  const auto set = [&](Index i, double* head) {
    if (order == 2) head[below_diagonal * stride] = steps.transition[1][0][i];
#pragma GCC unroll 3
    for (int band = 0; band < order; ++band) {
#pragma GCC unroll 3
      for (int k = 0; k < order - band; ++k) {
        head[(transition + band) * stride + k] = steps.transition[k][k + band][i];
        head[(process_noise + band) * stride + k] = steps.noise[k][k + band][i];
      }
    }
  };
  out += block.first;
  const Index chains = block.chains;
  if (order == 1 && chains > 1) {
    for (Index i = 0; i < count; ++i, out += spacing) {
      Vector::Map(out, chains).setConstant(steps.transition[0][0][i]);
      Vector::Map(out + process_noise * stride, chains).setConstant(steps.noise[0][0][i]);
    }
    return;
  }
  for (Index chain = 0; chain < chains; ++chain) {
    for (Index i = 0; i < count; ++i) set(i, out + i * spacing + chain * order);
  }
}

}  // namespace

Series::Series(const Process& process)
    : program(process.program),
      products(multiply_out(process)),
      data(process.rows),
      clock(products.times(data->x)) {
  if (std::is_sorted(times(), times() + size())) return;
  order = sorted_order(clock);
  clock = sorted(clock);
  data = std::make_shared<const Rows>(Rows{sorted(data->x), sorted(data->basis)});
}

Matrix Series::sorted(Matrix rows) const {
  if (!order.empty()) rows = take_rows(rows, order);
  return rows;
}

Matrix Series::unsorted(Matrix rows) const {
  if (order.empty()) return rows;
  Matrix result(rows.rows(), rows.cols());
  for (Index j = 0; j < rows.cols(); ++j) {
    for (Index i = 0; i < size(); ++i) result(order[i], j) = rows(i, j);
  }
  return result;
}

std::vector<const double*> Series::basis_and(const ConstView& more) const {
  std::vector<const double*> both = columns_of(data->basis);
  std::ranges::copy(columns_of(more), std::back_inserter(both));
  return both;
}

std::vector<const double*> columns_of(const ConstView& matrix) {
  std::vector<const double*> columns(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) columns[j] = matrix.col(j).data();
  return columns;
}

Index segment_length_for(Index rows, Index states) {
  return std::max<Index>(std::min(states * (1 + rows / 250'000), std::lround(std::sqrt(rows))), 64);
}

System::System(std::shared_ptr<const Series> of, const Vector& at, Measurements sorted,
               double relative_jitter)
    : series(std::move(of)), theta(at), measurements(std::move(sorted)), jitter(relative_jitter) {
  for (Index p = theta.size(); const PerRow& slope : measurements.slopes) {
    row_slopes.emplace_back(p++, slope);
  }
  const double middle = series->times()[series->size() / 2];
  for (const Product& product : series->products.terms) {
    if (product.count(&Family::is_white) > 0) {
      const double variance = std::pow(Block(product, theta, middle, 0).scale, 2);
      white_variance += variance;
      for (const Leaf* leaf : product.leaves)
        row_slopes.emplace_back(leaf->sd, PerRow{2 * variance});
    } else {
      blocks.emplace_back(product, theta, middle, 0);
    }
  }
  for (const bool chained : {true, false}) {
    for (Block& block : blocks) {
      if ((block.order > 1) != chained) continue;
      block.first = std::exchange(states, states + block.states());
      oscillates = oscillates || block.dynamics->drift[1][0] != 0;
    }
    if (chained) coupled = states;
  }
  stride = states > 0 && states < 4 ? 4 : states / widest * widest + widest;
  segment_length = segment_length_for(series->size(), states);
}

void System::set_transitions(const double* clock, Index count, double* out,
                             Matrix* distances) const {
  Batch x{};
  Dynamics::Steps steps;
  for (Index b = 0; b < std::ssize(blocks); ++b) {
    const Block& block = blocks[b];
    const auto set = block.order == 1   ? set_chains<1>
                     : block.order == 2 ? set_chains<2>
                                        : set_chains<3>;
    for (Index start = 0; start < count; start += batch_size) {
      const Index size = std::min(batch_size, count - start);
      block.distances(clock + start, size, x);
      if (distances != nullptr) std::copy_n(x.begin(), size, &(*distances)(start, b));
      block.dynamics->steps(size, x, steps);
      set(block, steps, size, stride, out + start * step_columns * stride);
    }
    for (Index i = 0; i < count && block.width > 0; ++i) {
      double* step = out + i * step_columns * stride + block.first;
      block.for_each_renewed(clock[i], clock[i + 1], [&](Index chain) {
        step[chain] = 0;
        step[process_noise * stride + chain] = 1;
      });
    }
  }
}

void System::set_loadings(Index first, Index count, double* out) const {
  const ConstView x = series->data->x;
  for (const Block& block : blocks) {
    block.features(std::span(series->times() + first, count), x, first,
                   {out + loading * stride + block.first, block.order, step_columns * stride});
  }
}

void System::set_row_variances(Index first, const Eigen::Ref<const Vector>& priors,
                               double* out) const {
  const PerRow& variance = measurements.variance;
  auto all = Vector::Map(out, priors.size());
  all = (jitter * priors).array() + (1 + jitter) * (white_variance + variance.common);
  if (variance.own) all += (1 + jitter) * variance.own->segment(first, priors.size());
}

Panel System::initial() const {
  Panel p(stride, states);
  for (const Block& block : blocks) {
    const Eigen::Matrix3d chain = block.covariance(series->times()[0], series->times()[0]);
    for (Index head = block.first; head < block.first + block.states(); head += block.order) {
      for (int j = 0; j < block.order; ++j) {
        for (int k = j; k < block.order; ++k) {
          p[head + j][head + k] = p[head + k][head + j] = chain(j, k);
        }
      }
    }
  }
  return p;
}

}  // namespace kriga::state_space
