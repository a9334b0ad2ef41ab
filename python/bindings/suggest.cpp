#include "kriga/suggest.hpp"

#include <nanobind/stl/map.h>

#include "bindings.hpp"
#include "cell/cell.hpp"
#include "design/relations.hpp"
#include "kriga/gp.hpp"

namespace kriga::python {

void bind_suggest(nb::module_& module) {
  nb::class_<Factor>(module, "Factor")
      .def(nb::init<std::string, double, double, bool, double, std::vector<double>,
                    std::vector<std::string>>(),
           "name"_a, "low"_a = 0.0, "high"_a = 1.0, "log"_a = false, "step"_a = 0.0,
           "values"_a = std::vector<double>(), "labels"_a = std::vector<std::string>());

  nb::enum_<Goal>(module, "Goal")
      .value("min", Goal::min)
      .value("max", Goal::max)
      .value("explore", Goal::explore)
      .value("none", Goal::none);

  nb::class_<SuggestMemory>(module, "SuggestMemory").def(nb::init());

  nb::class_<Suggestion>(module, "Suggestion", "What `kriga.Suggestion` is made from.")
      .def_ro("x", &Suggestion::x)
      .def_ro("rows", &Suggestion::rows)
      .def_ro("front", &Suggestion::front)
      .def_ro("notes", &Suggestion::notes)
      .def_prop_ro("finished", [](const Suggestion& self) { return self.finished_x.rows(); })
      .def(
          "model", [](const Suggestion& self) { return fit(self.finished_x, self.finished_y); },
          works);

  module.def("failure_words", &table::failure_words);
  module.def("is_about_another", &design::is_about_another);
  module.def(
      "suggest",
      [](const Inputs& x, const Targets& y, const std::vector<Goal>& goals,
         const std::vector<Factor>& space, const std::optional<Inputs>& candidates, Index n,
         std::uint64_t seed, const std::vector<std::string>& require,
         const std::vector<std::string>& mixture, const std::string& fidelity,
         const std::map<std::string, double>& costs, Index budget, SuggestMemory* memory) {
        return suggest(
            x, y,
            {goals, space, candidates, n, seed, require, mixture, fidelity, costs, budget, memory});
      },
      "x"_a, "y"_a, "goals"_a, "space"_a, "candidates"_a = nb::none(), "n"_a = 1, "seed"_a = 0,
      "require"_a = std::vector<std::string>(), "mixture"_a = std::vector<std::string>(),
      "fidelity"_a = "", "costs"_a = std::map<std::string, double>(), "budget"_a = 0,
      "memory"_a = nb::none(), works);
}

}  // namespace kriga::python
