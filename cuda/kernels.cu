#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "kernels.hpp"

namespace kriga::card {
namespace {

constexpr int team = 128;  ///< Threads in a block.

constexpr unsigned parts(Size total, Size each) {
  return static_cast<unsigned>((total + each - 1) / each);
}

__device__ Size thread_number() { return Size{blockIdx.x} * team + threadIdx.x; }

__global__ void assign(Block from, double value, Block to) {
  const Size i = thread_number() % to.rows;
  const Size j = thread_number() / to.rows;
  if (j < to.columns) to(i, j) = from.data != nullptr ? from(i, j) : value;
}

__global__ void squared_norms(Block from, Block to) {
  using Reduction = cub::BlockReduce<double, team>;
  __shared__ Reduction::TempStorage storage;
  double sum = 0;
  for (Size i = threadIdx.x; i < from.rows; i += team)
    sum += from(i, blockIdx.x) * from(i, blockIdx.x);
  sum = Reduction(storage).Sum(sum);
  if (threadIdx.x == 0) to(blockIdx.x, 0) = sum;
}

/// A sweep's columns are cut into chunks, so that few rows still fill the card. The cuts depend on
/// sizes alone, and so the sums have the same bits on every run.
struct Cuts {
  explicit Cuts(const Sweep& sweep)
      : teams(parts(sweep.a.rows, team)), is_shared(8 * team * sweep.slots() <= most_shared_bytes) {
    const Size threads = std::min(most_threads, most_numbers / sweep.slots());
    const Size wanted = std::max<Size>(threads / (Size{teams} * team), 1);
    width = strip * Size{parts(sweep.b.rows, strip * wanted)};
    chunks = parts(sweep.b.rows, width);
    sums = sweep.a.rows * sweep.sums.columns * chunks;
    slots = is_shared ? 0 : Size{teams} * chunks * team * sweep.slots();
  }

  static constexpr Size most_threads = 1 << 20;
  static constexpr Size most_numbers = 1 << 25;
  static constexpr Size most_shared_bytes = 48 << 10;

  unsigned teams;
  bool is_shared;  ///< The threads' slots fit in their processor's own memory.
  Size width;
  unsigned chunks;
  Size sums;  ///< Numbers of the workspace: each chunk's sums, and any slots.
  Size slots;
};

template <bool is_shared>
__global__ void __launch_bounds__(team)
    sweep_chunks(const __grid_constant__ Sweep sweep, Size width, double* sums, double* slots) {
  extern __shared__ double shared[];
  const Size row = thread_number();
  if (row >= sweep.a.rows) return;
  const Size own = (Size{blockIdx.y} * gridDim.x + blockIdx.x) * team * sweep.slots();
  RowMachine machine(sweep, row, (is_shared ? shared : slots + own) + threadIdx.x, team);
  const Size first = blockIdx.y * width;
  machine.run(first, std::min(first + width, sweep.b.rows));
  for (int p = 0; p < sweep.sums.columns; ++p)
    sums[(blockIdx.y * sweep.sums.columns + p) * sweep.a.rows + row] = machine.sum(p);
}

__global__ void add_chunks(const double* sums, unsigned chunks, Block to) {
  const Size at = thread_number();
  const Size count = to.rows * to.columns;
  if (at >= count) return;
  double total = 0;
  for (Size chunk = 0; chunk < chunks; ++chunk) total += sums[chunk * count + at];
  to(at % to.rows, at / to.rows) += total;
}

}  // namespace

void launch_assign(cudaStream_t stream, Block from, double value, Block to) {
  assign<<<parts(to.rows * to.columns, team), team, 0, stream>>>(from, value, to);
}

void launch_squared_norms(cudaStream_t stream, Block from, Block to) {
  squared_norms<<<from.columns, team, 0, stream>>>(from, to);
}

Size sweep_workspace(const Sweep& sweep) {
  const Cuts cuts(sweep);
  return cuts.sums + cuts.slots;
}

void launch_sweep(cudaStream_t stream, const Sweep& sweep, double* workspace) {
  const Cuts cuts(sweep);
  const auto kernel = cuts.is_shared ? sweep_chunks<true> : sweep_chunks<false>;
  const Size shared_bytes = cuts.is_shared ? 8 * team * sweep.slots() : 0;
  kernel<<<dim3(cuts.teams, cuts.chunks), team, shared_bytes, stream>>>(
      sweep, cuts.width, workspace, workspace + cuts.sums);
  if (sweep.sums.empty()) return;
  add_chunks<<<parts(sweep.sums.rows * sweep.sums.columns, team), team, 0, stream>>>(
      workspace, cuts.chunks, sweep.sums);
}

}  // namespace kriga::card
