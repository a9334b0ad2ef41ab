#include "kriga/invert.hpp"

#include <nanobind/stl/map.h>

#include "record.hpp"

namespace kriga::python {

void bind_invert(nb::module_& module) {
  nb::class_<InvertOptions>(module, "InvertOptions")
      .def(nb::init<Vector, double, decltype(InvertOptions::range), std::optional<Inputs>,
                    std::optional<double>, bool, bool, Index, Vector, Vector>(),
           "y_error"_a, "level"_a, "range"_a, "candidates"_a, "floor"_a, "noise"_a, "calibrate"_a,
           "densities"_a, "trials"_a, "exposure"_a);

  record(module, "Interval", "One part of a highest-density region.",
         Field("lower", &Interval::lower), Field("upper", &Interval::upper),
         Field("probability", &Interval::probability));

  record(
      module, "ErrorModel",
      "How observations stray from predictions: Student-t `degrees` of freedom or None, further\n"
      "`scatter` in held-out RMS errors, and the `sharing` between targets. They were learned\n"
      "on so many held-out `sites`, of which the 95% regions held the share `coverage`.",
      Field("degrees", &ErrorModel::degrees), Field("scatter", &ErrorModel::scatter),
      Field("sharing", &ErrorModel::sharing), Field("sites", &ErrorModel::sites),
      Field("coverage", &ErrorModel::coverage));

  nb::class_<Inversion>(module, "Inversion", "What `kriga.Inversion` is made from.")
      .def_ro("inputs", &Inversion::inputs)
      .def_ro("mean", &Inversion::mean)
      .def_ro("median", &Inversion::median)
      .def_ro("mode", &Inversion::mode)
      .def_ro("sd", &Inversion::sd)
      .def_ro("threshold", &Inversion::threshold)
      .def_ro("size", &Inversion::size)
      .def_ro("intervals", &Inversion::intervals, nb::rv_policy::copy)
      .def_ro("misfit", &Inversion::misfit)
      .def_ro("edge", &Inversion::edge)
      .def_ro("points", &Inversion::points)
      .def_ro("shape", &Inversion::shape)
      .def_ro("density", &Inversion::density)
      .def_ro("errors", &Inversion::errors, nb::rv_policy::copy);

  module.def(
      "invert",
      [](const Posterior& model, const Targets& observed, const InvertOptions& options) {
        return model.invert(observed, options);
      },
      works);
  module.def(
      "invert_curve",
      [](const Inputs& x, const Vector& mean, const Vector& sd, const Vector& observed,
         const InvertOptions& options) {
        return Curve{x, mean, sd}.invert(observed, options);
      },
      works);
}

}  // namespace kriga::python
