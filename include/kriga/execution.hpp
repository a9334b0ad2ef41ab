#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kriga {

struct Progress {
  std::string_view stage;          ///< Such as "choosing the kernel".
  std::optional<double> fraction;  ///< Of this stage, where it can be told.
};

/// Where the dense solver works. With `automatic` that is an NVIDIA GPU, if there is one and the
/// job is large enough to gain and small enough to fit. With `cuda`, lacking either is an error.
enum class Device { automatic, cpu, cuda };

/// From "auto", "cpu" or "cuda".
Device parse_device(std::string_view name);

/// How work is run. Every thread count gives the same bits. A GPU agrees with the CPU to rounding,
/// but is exact at sizes where the CPU would approximate.
struct Execution {
  /// 0 means `OMP_NUM_THREADS` where that is set, and otherwise every core that is allowed, up to
  /// a container's CPU quota.
  int threads = 0;
  /// Told of each step of long work, on the calling thread.
  std::function<void(const Progress&)> progress = {};
  /// Polled on the calling thread some ten times a second; true makes the work throw `Interrupted`.
  std::function<bool()> interrupted = {};
  Device device = Device::automatic;
};

/// Applies an `Execution` to the kriga calls that this thread makes while the scope lives.
class ExecutionScope {
 public:
  explicit ExecutionScope(Execution execution);
  ~ExecutionScope();
  ExecutionScope(const ExecutionScope&) = delete;
  ExecutionScope& operator=(const ExecutionScope&) = delete;

 private:
  Execution execution_;
  const Execution* outer_;
};

struct BuildInfo {
  std::string version;
  std::string blas;  ///< The library and the processor kernel that it chose.
  std::string simd;  ///< The instruction set that the kernels run on.
};

BuildInfo build_info();

}  // namespace kriga
