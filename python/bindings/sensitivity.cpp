#include "kriga/sensitivity.hpp"

#include "bindings.hpp"
#include "model/model.hpp"

namespace kriga::python {

void bind_sensitivity(nb::module_& module) {
  nb::class_<Sensitivity>(module, "Sensitivity", "What `kriga.Sensitivity` is made from.")
      .def_ro("inputs", &Sensitivity::inputs)
      .def_ro("first", &Sensitivity::first)
      .def_ro("first_lower", &Sensitivity::first_lower)
      .def_ro("first_upper", &Sensitivity::first_upper)
      .def_ro("total", &Sensitivity::total)
      .def_ro("total_lower", &Sensitivity::total_lower)
      .def_ro("total_upper", &Sensitivity::total_upper)
      .def_ro("noise", &Sensitivity::noise)
      .def_ro("warnings", &Sensitivity::warnings);
  // For each column of the table that was fitted; empty for those that were set aside.
  module.def("names_as_given", [](const Posterior& model) {
    const Schema& schema = model.models().front()->specification().schema;
    std::vector<std::string> names(schema.given_width);
    for (std::size_t j = 0; j < schema.columns.size(); ++j)
      names.at(schema.positions[j]) = schema.columns[j].name;
    return names;
  });
  module.def(
      "sobol",
      [](const Posterior& model, const std::vector<Factor>& bounds, double level,
         std::uint64_t seed) {
        return model.sobol({bounds, level, seed});
      },
      works);
}

}  // namespace kriga::python
