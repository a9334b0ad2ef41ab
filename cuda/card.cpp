// A card through CUDA: the first that CUDA_VISIBLE_DEVICES allows, with one stream for all work.
#include "card/card.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>

#include "kernels.hpp"
#include "kriga/error.hpp"

namespace kriga::card {
namespace {

[[noreturn]] void fail(const std::string& cause) { throw FitError("the GPU failed: " + cause); }

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail(std::string("cuBLAS: ") + cublasGetStatusString(status));
}
void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) fail("cuSOLVER's status is " + std::to_string(status));
}

constexpr int ordinal = 0;
constexpr cublasFillMode_t triangle = CUBLAS_FILL_MODE_LOWER;
constexpr cublasDiagType_t any_diagonal = CUBLAS_DIAG_NON_UNIT;
constexpr double one = 1;
/// Up to so many columns are quicker one at a time.
constexpr Size few_columns = 2;

cublasOperation_t as_cublas(Form form) { return form == Form::plain ? CUBLAS_OP_N : CUBLAS_OP_T; }
cublasSideMode_t as_cublas(From side) {
  return side == From::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
int as_int(Size size) { return static_cast<int>(size); }

double attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal));
  return value;
}

/// Another library may have given this thread another card, which it gets back.
class Selection {
 public:
  Selection() {
    cudaGetDevice(&outer_);
    cudaSetDevice(ordinal);
  }
  ~Selection() {
    if (outer_ != ordinal) cudaSetDevice(outer_);
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

 private:
  int outer_ = ordinal;
};

class CudaCard final : public Card {
 public:
  CudaCard() {
    const Selection selection;
    cudaDeviceProp facts{};
    check(cudaGetDeviceProperties(&facts, ordinal));
    constexpr double single_flops_a_cycle = 256;  // Of one multiprocessor.
    properties_ = {.name = facts.name,
                   .flops = facts.multiProcessorCount * single_flops_a_cycle * 1e3 *
                            attribute(cudaDevAttrClockRate) /
                            attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
                   .stored_side = 6144,
                   .inverted_side = 768,
                   .slab_width = 4096};
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location = {cudaMemLocationTypeDevice, ordinal};
    check(cudaMemPoolCreate(&pool_, &pool));
    kept_bytes_ = facts.totalGlobalMem / 8;
    std::uint64_t never = UINT64_MAX;  // It is `release` that trims the pool.
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &never));
    check(cublasCreate(&blas_));
    check(cublasSetStream(blas_, stream_));
    check(cusolverDnCreate(&solver_));
    check(cusolverDnSetStream(solver_, stream_));
    set(0, {workspace(1).get(), 1, 1, 1});  // A card that is too old for the kernels fails here.
  }

  const Properties& properties() const override { return properties_; }

  double room() override {
    const Turn turn(*this);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return static_cast<double>(free + reserved_bytes() - used_bytes_);
  }

  double* allocate(Size count) override {
    const Turn turn(*this);
    void* data = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&data, 8 * count, pool_, stream_);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Forgets it.
      return nullptr;
    }
    check(status);
    used_bytes_ += 8 * count;
    return static_cast<double*>(data);
  }

  void release(double* data, Size count) noexcept override {
    if (getpid() != process_) return;
    const Turn turn(*this);
    cudaFreeAsync(data, stream_);
    used_bytes_ -= 8 * count;
    if (reserved_bytes() <= used_bytes_ + kept_bytes_) return;
    cudaStreamSynchronize(stream_);
    cudaMemPoolTrimTo(pool_, used_bytes_ + kept_bytes_);
  }

  void upload(Block host, Block to) override { transfer(host, to, cudaMemcpyHostToDevice); }
  void download(Block from, Block host) override { transfer(from, host, cudaMemcpyDeviceToHost); }

  void wait() override {
    const Turn turn(*this);
    check(cudaStreamSynchronize(stream_));
  }

  void set(double value, Block to) override {
    launch([&] { launch_assign(stream_, {}, value, to); });
  }
  void copy(Block from, Block to) override {
    launch([&] { launch_assign(stream_, from, 0, to); });
  }
  void squared_norms(Block from, Block to) override {
    launch([&] { launch_squared_norms(stream_, from, to); });
  }
  void run(const Sweep& sweep) override {
    const auto work = workspace(sweep_workspace(sweep));
    launch([&] { launch_sweep(stream_, sweep, work.get()); });
  }

  void gemm(double alpha, Block a, Form of_a, Block b, Form of_b, Block c) override {
    const Turn turn(*this);
    check(cublasDgemm(blas_, as_cublas(of_a), as_cublas(of_b), as_int(c.rows), as_int(c.columns),
                      as_int(of_a == Form::plain ? a.columns : a.rows), &alpha, a.data,
                      as_int(a.stride), b.data, as_int(b.stride), &one, c.data, as_int(c.stride)));
  }

  void syrk(double alpha, Block a, Form form, Block c) override {
    const Turn turn(*this);
    check(cublasDsyrk(blas_, triangle, as_cublas(form), as_int(c.rows),
                      as_int(form == Form::plain ? a.columns : a.rows), &alpha, a.data,
                      as_int(a.stride), &one, c.data, as_int(c.stride)));
  }

  void symm(Block a, Block b, Block c) override {
    const Turn turn(*this);
    check(cublasDsymm(blas_, CUBLAS_SIDE_LEFT, triangle, as_int(c.rows), as_int(c.columns), &one,
                      a.data, as_int(a.stride), b.data, as_int(b.stride), &one, c.data,
                      as_int(c.stride)));
  }

  void trsm(From side, Block lower, Form form, Block b) override {
    const Turn turn(*this);
    if (side == From::right || b.columns > few_columns) {
      return check(cublasDtrsm(blas_, as_cublas(side), triangle, as_cublas(form), any_diagonal,
                               as_int(b.rows), as_int(b.columns), &one, lower.data,
                               as_int(lower.stride), b.data, as_int(b.stride)));
    }
    for (Size j = 0; j < b.columns; ++j) {
      check(cublasDtrsv(blas_, triangle, as_cublas(form), any_diagonal, as_int(b.rows), lower.data,
                        as_int(lower.stride), &b(0, j), 1));
    }
  }

  void trmm(From side, double alpha, Block lower, Form form, Block b) override {
    const Turn turn(*this);
    check(cublasDtrmm(blas_, as_cublas(side), triangle, as_cublas(form), any_diagonal,
                      as_int(b.rows), as_int(b.columns), &alpha, lower.data, as_int(lower.stride),
                      b.data, as_int(b.stride), b.data, as_int(b.stride)));
  }

  bool potrf(Block a) override {
    const Turn turn(*this);
    int count = 0;
    check(cusolverDnDpotrf_bufferSize(solver_, triangle, as_int(a.rows), a.data, as_int(a.stride),
                                      &count));
    const auto work = workspace(count);
    const auto verdict = workspace(1);
    check(cusolverDnDpotrf(solver_, triangle, as_int(a.rows), a.data, as_int(a.stride), work.get(),
                           count, reinterpret_cast<int*>(verdict.get())));
    int failed_row = 0;
    check(cudaMemcpyAsync(&failed_row, verdict.get(), sizeof failed_row, cudaMemcpyDeviceToHost,
                          stream_));
    wait();
    return failed_row == 0;
  }

 private:
  /// The libraries' handles serve one thread at a time.
  class Turn {
   public:
    explicit Turn(CudaCard& card) : lock_(card.usable_mutex()) {}

   private:
    std::lock_guard<std::recursive_mutex> lock_;
    Selection selection_;
  };

  std::recursive_mutex& usable_mutex() {
    if (getpid() == process_) return mutex_;
    throw UnsupportedError(
        "this model is on the GPU, which a fork cannot use: spawn the process, or load the model "
        "in it");
  }

  std::shared_ptr<double> workspace(Size count) {
    if (count == 0) return nullptr;
    double* data = allocate(count);
    if (data == nullptr) throw LimitError("the GPU has no room left to work in");
    return {data, [this, count](double* memory) { release(memory, count); }};
  }

  template <typename Launch>
  void launch(const Launch& work) {
    const Turn turn(*this);
    work();
    check(cudaGetLastError());
  }

  void transfer(Block from, Block to, cudaMemcpyKind kind) {
    const Turn turn(*this);
    check(to.columns == 1 ? cudaMemcpyAsync(to.data, from.data, 8 * to.rows, kind, stream_)
                          : cudaMemcpy2DAsync(to.data, 8 * to.stride, from.data, 8 * from.stride,
                                              8 * to.rows, to.columns, kind, stream_));
    wait();
  }

  std::uint64_t reserved_bytes() const noexcept {
    std::uint64_t bytes = used_bytes_;
    cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &bytes);
    return bytes;
  }

  int process_ = getpid();
  std::recursive_mutex mutex_;
  Properties properties_;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t kept_bytes_ = 0;  ///< Of released memory, so that the next job need not map it.
  cudaStream_t stream_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;
};

}  // namespace
}  // namespace kriga::card

kriga::card::Card* kriga_open_card(const char* version) {
  if (version != std::string_view(KRIGA_VERSION))
    throw kriga::UnsupportedError("the CUDA module is of another version of kriga, " KRIGA_VERSION);
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw kriga::UnsupportedError(
        std::string("there is no NVIDIA GPU with a driver for this CUDA (") +
        cudaGetErrorString(status) + ")");
  }
  return new kriga::card::CudaCard();
}
