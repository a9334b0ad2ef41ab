#include "kriga/kernel.hpp"

#include "kernel/expression.hpp"
#include "kriga/mean.hpp"
#include "numeric/threads.hpp"
#include "record.hpp"

namespace kriga::python {
namespace {

using RowMajor = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// NumPy's usual layout, transposed in one copy and in strips that stay in cache.
Inputs inputs_from_rows(const RowMajor& points) {
  const Eigen::Map<const Matrix> transposed(points.data(), static_cast<Index>(points.shape(1)),
                                            static_cast<Index>(points.shape(0)));
  Inputs inputs;
  inputs.values.resize(transposed.cols(), transposed.rows());
  constexpr Index strip = 128;
  // A thread takes whole huge pages of each column, so that no two wait for the same one.
  parallel_blocks(inputs.rows(), 1 << 18, [&](Index start, Index rows) {
    for (Index first = start; first < start + rows; first += strip) {
      const Index count = std::min(strip, start + rows - first);
      inputs.values.middleRows(first, count) = transposed.middleCols(first, count).transpose();
    }
  });
  return inputs;
}

void bind_data(nb::module_& module) {
  nb::enum_<ColumnKind>(module, "ColumnKind", "What a column's numbers stand for.")
      .value("number", ColumnKind::number)
      .value("time", ColumnKind::time, "Days since 1970-01-01 00:00 UTC.")
      .value("label", ColumnKind::label, "Positions in `Column.labels`.")
      .value("latitude", ColumnKind::latitude)
      .value("longitude", ColumnKind::longitude);
  nb::enum_<Coordinate>(module, "Coordinate", "A number's part in a place on a plane.")
      .value("none", Coordinate::none)
      .value("east", Coordinate::east)
      .value("north", Coordinate::north)
      .value("depth", Coordinate::depth);
  record(module, "Column", "An input column.", Field("name", &Column::name),
         Field("kind", &Column::kind), Field("labels", &Column::labels),
         Field("coordinate", &Column::coordinate))
      .def(nb::init<std::string, ColumnKind, std::vector<std::string>>(), nb::arg("name"),
           nb::arg("kind"), nb::arg("labels"));
  record(module, "Inputs", "Points, one a row, and their columns.",
         Field("values", &Inputs::values), Field("columns", &Inputs::columns))
      .def_prop_ro("rows", &Inputs::rows);
  module.def("inputs_from_rows", &inputs_from_rows);
  record(module, "Targets", "Observed values, one column a target.",
         Field("values", &Targets::values), Field("names", &Targets::names),
         Field("classes", &Targets::classes));
}

void bind_mean(nb::module_& module) {
  nb::class_<Mean>(module, "Mean")
      .def(nb::init<std::string_view>())
      .def(nb::init<double>())
      .def_static("function", &Mean::function)
      .def_static("basis", &Mean::basis)
      .def_prop_ro("name", &Mean::name)
      .def_prop_ro("holds_function", [](const Mean& mean) { return bool(mean.callable()); });
}

}  // namespace

void bind_kernel(nb::module_& module) {
  bind_data(module);
  bind_mean(module);

  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<std::string_view>())
      .def("formula", &Kernel::formula)
      .def("rounded", [](const Kernel& kernel) { return print_formula(*kernel.root(), 4); })
      .def("named_columns", &Kernel::named_columns)
      .def("plus", [](const Kernel& a, const Kernel& b) { return a + b; })
      .def("times", [](const Kernel& a, const Kernel& b) { return a * b; })
      .def("scaled", [](const Kernel& kernel, double factor) { return factor * kernel; })
      .def("gram", nb::overload_cast<const Inputs&>(&Kernel::operator(), nb::const_), works)
      .def("cross",
           nb::overload_cast<const Inputs&, const Inputs&>(&Kernel::operator(), nb::const_), works);
  module.def("features", &features);
  module.def("modulation", &modulation);
  module.def("mapped", &mapped);

  record(module, "GramCheck", "Whether a matrix can be a covariance, up to rounding.",
         Field("symmetric", &GramCheck::symmetric),
         Field("positive_semidefinite", &GramCheck::positive_semidefinite),
         Field("asymmetry", &GramCheck::asymmetry),
         Field("smallest_eigenvalue", &GramCheck::smallest_eigenvalue));
  module.def("check_gram", &check_gram, works);
}

}  // namespace kriga::python
