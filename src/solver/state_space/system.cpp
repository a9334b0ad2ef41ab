#include "solver/state_space/system.hpp"

#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga::state_space {
namespace {

template <int order>
void set_chains(const Block& block, const double* clock, Index count, Index stride, double* out) {
  Dynamics::Step step;
  double last = -1;
  for (Index i = 0; i < count; ++i, out += step_columns * stride) {
    const double x = block.distance(clock[i], clock[i + 1]);
    if (x != std::exchange(last, x)) step = block.dynamics->step(x);
    for (Index chain = 0; chain < block.chains; ++chain) {
      double* head = out + block.first + chain * order;
      if (order == 2) head[below_diagonal * stride + 1] = step.transition[1][0];
#pragma GCC unroll 3
      for (int band = 0; band < order; ++band) {
#pragma GCC unroll 3
        for (int k = 0; k < order - band; ++k) {
          head[(transition + band) * stride + k] = step.transition[k][k + band];
          head[(process_noise + band) * stride + k] = step.noise[k][k + band];
        }
      }
    }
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

Matrix Series::basis_and(const ConstView& more) const {
  Matrix both(size(), data->basis.cols() + more.cols());
  both.leftCols(data->basis.cols()) = data->basis;
  both.rightCols(more.cols()) = more;
  return both;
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
      states += blocks.emplace_back(product, theta, middle, states).states();
      oscillates = oscillates || blocks.back().dynamics->drift[1][0] != 0;
    }
  }
  stride = states / 4 * 4 + 4;
  segment_length = segment_length_for(series->size(), states);
}

void System::set_transitions(const double* clock, Index count, double* out) const {
  for (const Block& block : blocks) {
    const auto set = block.order == 1   ? set_chains<1>
                     : block.order == 2 ? set_chains<2>
                                        : set_chains<3>;
    set(block, clock, count, stride, out);
  }
}

void System::set_loadings(Index first, Index count, double* out, double* variances) const {
  const double* times = series->times() + first;
  const ConstView x = series->data->x;
  for (const Block& block : blocks) {
    double* h = out + loading * stride + block.first;
    for (Index i = 0; i < count; ++i, h += step_columns * stride) {
      const double amplitude = block.amplitude(times[i]);
      variances[i] += amplitude * amplitude * block.variance(times[i]);
      *h = amplitude;
      if (block.chains > 1) block.features(times[i], x, first + i, amplitude, h, block.order);
    }
  }
}

void System::add_process_noise(const double* step, double* p) const {
  const double* q = step + process_noise * stride;
  for (Index j = 0; j < states; ++j) {
    p[j * stride + j] += q[j];
    for (Index band = 1; band < 3 && q[band * stride + j] != 0; ++band) {
      p[j * stride + j + band] += q[band * stride + j];
      p[(j + band) * stride + j] += q[band * stride + j];
    }
  }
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
