// What kriga.sklearn is built on.
#include "api/shared_kernel.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>

#include <limits>

#include "bindings.hpp"
#include "model/model.hpp"
#include "model/repeats.hpp"

namespace kriga::python {
namespace {

double value_of(const Evaluation& at) {
  return at.ok ? at.value : -std::numeric_limits<double>::infinity();
}

/// `Prediction::location` of the first target, without the cost of its sds.
Vector location_at(const Posterior& posterior, const Inputs& x) {
  const Model& model = *posterior.models().front();
  return mixed_mean(model.weights(), model.means(model.query(x)));
}

/// The first target's kernel parameters as θ holds them, which is positive even for an angle.
std::map<std::string, double> theta_by_name(const Posterior& posterior) {
  const Specification& specification = posterior.models().front()->specification();
  std::map<std::string, double> theta;
  for (Index p = 0; const Parameter& parameter : specification.program()->parameters)
    theta[parameter.name] = specification.theta()[p++];
  return theta;
}

}  // namespace

void bind_shared_kernel(nb::module_& module) {
  nb::class_<Tie>(module, "Tie")
      .def(nb::init<Index, double>(), "source"_a, "power"_a)
      .def_ro("source", &Tie::source)
      .def_ro("power", &Tie::power);
  module.def("kernel_at", &kernel_at);
  module.def("theta_by_name", &theta_by_name);
  module.def("has_copied_rows", &has_copied_rows, works);
  module.def("location_at", &location_at, works);

  nb::class_<SharedPosterior>(module, "SharedPosterior")
      .def("log_likelihood", &SharedPosterior::log_likelihood)
      .def("alpha", &SharedPosterior::alpha, nb::rv_policy::copy)
      .def("factor", &SharedPosterior::factor, works)
      .def("mean", &SharedPosterior::mean, works)
      .def("sd", &SharedPosterior::sd, works)
      .def("covariance", &SharedPosterior::covariance, works);

  nb::class_<SharedKernel>(module, "SharedKernel")
      .def(nb::init<const Kernel&, const Matrix&, Matrix, const Vector&, Ties>())
      .def(
          "evaluate",
          [](const SharedKernel& self, const Vector& z, bool with_gradient) {
            const Evaluation at = self.evaluate(z, with_gradient);
            return std::pair(value_of(at), at.ok ? at.gradient : Vector::Zero(z.size()).eval());
          },
          works)
      .def(
          "maximize",
          [](const SharedKernel& self, const Vector& start, const Vector& lower,
             const Vector& upper) {
            const Ascent ascent = self.maximize(start, lower, upper);
            return std::tuple(ascent.z, value_of(ascent.at), ascent.converged, ascent.stop);
          },
          works)
      .def("condition", &SharedKernel::condition, works);
}

}  // namespace kriga::python
