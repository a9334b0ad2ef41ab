// What the binding files share. They convert arguments and nothing else; the classes that users
// see, with their documentation, are in python/kriga.
#pragma once

#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "kriga/execution.hpp"

namespace kriga::python {

namespace nb = nanobind;
using namespace nb::literals;

/// While it lives the GIL is released, Ctrl-C is heard, and `kriga.Execution` applies.
class Work {
 public:
  Work();

 private:
  ExecutionScope scope_;
  nb::gil_scoped_release released_;
};

/// Marks a bound function that computes.
inline const nb::call_guard<Work> works;

void bind_execution(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_table(nb::module_& module);
void bind_prediction(nb::module_& module);
void bind_report(nb::module_& module);
void bind_model(nb::module_& module);
void bind_point_predictor(nb::module_& module);
void bind_invert(nb::module_& module);
void bind_suggest(nb::module_& module);
void bind_sensitivity(nb::module_& module);
void bind_shared_kernel(nb::module_& module);
void bind_tiles(nb::module_& module);

}  // namespace kriga::python
