#include <vector>

#include "record.hpp"

namespace kriga::python {
namespace {

/// This thread's open `with kriga.Execution(...)` blocks, innermost last.
thread_local std::vector<Execution> open_blocks;

bool signal_raised() {
  const nb::gil_scoped_acquire held;
  return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
}

Execution current_execution() {
  return open_blocks.empty() ? Execution{.interrupted = signal_raised} : open_blocks.back();
}

/// With "auto", a block keeps the device of the block around it.
Device device_named(std::string_view name) {
  const Device device = parse_device(name);
  return device == Device::automatic ? current_execution().device : device;
}

using Listener = std::function<void(std::string_view stage, std::optional<double> fraction)>;

void enter_block(int threads, std::string_view device, const std::optional<Listener>& tell,
                 const std::optional<std::function<bool()>>& interrupted) {
  Execution execution{
      .threads = threads, .interrupted = signal_raised, .device = device_named(device)};
  if (tell) execution.progress = [tell](const Progress& at) { (*tell)(at.stage, at.fraction); };
  if (interrupted) {
    execution.interrupted = [interrupted] { return signal_raised() || (*interrupted)(); };
  }
  open_blocks.push_back(std::move(execution));
}

}  // namespace

Work::Work() : scope_(current_execution()) {}

void bind_execution(nb::module_& module) {
  module.def("enter_execution", &enter_block, "threads"_a, "device"_a, "progress"_a,
             "interrupted"_a);
  module.def("enter_device", [](std::string_view device) {
    Execution execution = current_execution();
    execution.device = device_named(device);
    open_blocks.push_back(std::move(execution));
  });
  module.def("device_in_force", [] {
    const Device device = current_execution().device;
    return device == Device::cpu ? "cpu" : device == Device::cuda ? "cuda" : "auto";
  });
  module.def("exit_execution", [] {
    if (!open_blocks.empty()) open_blocks.pop_back();
  });

  record(module, "BuildInfo", "The version, and the BLAS kernel and instruction set in use.",
         Field("version", &BuildInfo::version), Field("blas", &BuildInfo::blas),
         Field("simd", &BuildInfo::simd));
  module.def("build_info", &build_info, "What this build is and what it runs on here.");
  module.attr("version") = KRIGA_VERSION;
}

}  // namespace kriga::python
