#include <nanobind/stl/map.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/tuple.h>

#include "cell/cell.hpp"
#include "cell/codes.hpp"
#include "cell/text_column.hpp"
#include "cell/time_survey.hpp"
#include "data/missing_code.hpp"
#include "record.hpp"

namespace kriga::python {

void bind_table(nb::module_& module) {
  nb::enum_<TimeSpelling>(module, "TimeSpelling")
      .value("plain", TimeSpelling::plain)
      .value("utc", TimeSpelling::utc)
      .value("offset", TimeSpelling::offset)
      .value("clock", TimeSpelling::clock);
  nb::enum_<table::Purpose>(module, "Purpose")
      .value("fit", table::Purpose::fit)
      .value("update", table::Purpose::update)
      .value("score", table::Purpose::score)
      .value("invert", table::Purpose::invert);
  record(module, "FactColumns", "The columns that hold a table's `RowFacts`.",
         Field("y_error", &FactColumns::y_error),
         Field("sample_weight", &FactColumns::sample_weight), Field("trials", &FactColumns::trials),
         Field("exposure", &FactColumns::exposure), Field("at_most", &FactColumns::at_most),
         Field("at_least", &FactColumns::at_least), Field("y_gradient", &FactColumns::y_gradient));
  nb::class_<Provenance>(module, "Provenance")
      .def(nb::init<>())
      .def_rw("units", &Provenance::units)
      .def_rw("times", &Provenance::times)
      .def_rw("clocks", &Provenance::clocks)
      .def_rw("facts", &Provenance::facts)
      .def_rw("text_classes", &Provenance::text_classes)
      .def("spelling_conflict", &table::spelling_conflict);

  module.def("refuse_missing_code", [](const std::string& name, const Vector& values,
                                       const Vector& known, const std::vector<double>& real) {
    table::refuse_missing_code(name, std::span(values.data(), values.size()),
                               std::span(known.data(), known.size()), real);
  });
  module.def("find_missing_code", [](const Vector& values, const std::vector<double>& real) {
    return find_missing_code(std::span(values.data(), values.size()), {}, real);
  });
  module.def("check_same_unit",
             [](const std::string& place, std::string_view own, std::string_view known) {
               std::vector<std::string> notes;
               table::check_same_unit({place, /*in_file=*/false}, own, known,
                                      [&](const std::string& note) { notes.push_back(note); });
               return notes;
             });
  module.def("unreadable", &table::unreadable);
  module.def("is_missing", &table::is_missing);
  module.def("unguarded", &table::unguarded);
  module.def(
      "read_text",
      [](const std::vector<std::optional<std::string_view>>& cells, const std::string& place,
         const Column& column, bool kind_is_known, bool optional) {
        std::vector<std::string> notes;
        table::TextColumn read =
            table::read_text(cells, {place, column, kind_is_known, optional},
                             [&](const std::string& note) { notes.push_back(note); });
        return std::tuple(std::move(read.values), std::move(read.column), read.spelling,
                          std::move(read.unit), std::move(notes));
      },
      "cells"_a, "place"_a, "column"_a, "kind_is_known"_a, "optional"_a);
  module.def(
      "read_text_target",
      [](const std::vector<std::optional<std::string_view>>& cells, const std::string& place,
         table::Purpose purpose, const std::string& likelihood,
         const std::vector<std::string>& classes, bool declared_labels) {
        std::vector<std::string> notes;
        table::TextTarget read = table::read_text_target(
            cells, place,
            {purpose, {.likelihood = likelihood, .classes = classes}, declared_labels},
            [&](const std::string& note) { notes.push_back(note); });
        return std::tuple(std::move(read.values), std::move(read.classes), std::move(read.at_most),
                          std::move(read.at_least), std::move(notes));
      },
      "cells"_a, "place"_a, "purpose"_a, "likelihood"_a, "classes"_a, "declared_labels"_a);
  module.def("read_text_flags",
             [](const std::vector<std::optional<std::string_view>>& cells,
                const std::string& place) { return table::read_text_flags(cells, place); });
}

}  // namespace kriga::python
