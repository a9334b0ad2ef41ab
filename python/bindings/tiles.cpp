// What kriga.dask is built on.
#include "automatic/tiled_fit.hpp"
#include "data/tiling.hpp"
#include "record.hpp"

namespace kriga::python {

void bind_tiles(nb::module_& module) {
  record(module, "Shares", "Pairs of a row and a tile, each with a weight.",
         Field("row", &Shares::row), Field("tile", &Shares::tile),
         Field("weight", &Shares::weight));
  record(module, "Tiling", "The boxes into which a map or a series is cut.",
         Field("columns", &Tiling::columns), Field("units", &Tiling::units),
         Field("lows", &Tiling::lows), Field("highs", &Tiling::highs),
         Field("margins", &Tiling::margins))
      .def("__len__", &Tiling::size)
      .def("of_rows", &Tiling::of_rows, works)
      .def("of_points", &Tiling::of_points, works);
  module.def("cut_into_tiles", &cut_into_tiles, works);

  record(module, "Findings", "What the pilot's model makes of each of a tile's rows.",
         Field("levels", &Findings::levels), Field("is_a_mistake", &Findings::is_a_mistake));
  record(module, "Term", "One tile's log likelihood, with its derivatives.",
         Field("value", &Evaluation::value), Field("gradient", &Evaluation::gradient),
         Field("curvature", &Evaluation::curvature));
  nb::class_<Observations>(module, "TileRows").def("__len__", &Observations::size);

  nb::class_<TiledFit>(module, "TiledFit")
      .def("__init__", [](TiledFit* self,
                          const Posterior& pilot) { new (self) TiledFit(*pilot.models().front()); })
      .def_ro_static("answer_width", &TiledFit::answer_width)
      .def("rows_of", &TiledFit::rows_of, works)
      .def("examine", &TiledFit::examine, works)
      .def("evaluate", &TiledFit::evaluate, works)
      .def("learn", &TiledFit::learn, works)
      .def("kernel", &TiledFit::kernel)
      .def("noise", &TiledFit::noise)
      .def("predict", &TiledFit::predict, works)
      .def(
          "blend",
          [](const TiledFit& self, const Inputs& points, const Shares& shares,
             const Matrix& answers, const Vector& theta, const RowFacts& facts, double level,
             std::string_view interval) {
            return self.blend(points, shares.row, shares.weight, answers, theta,
                              {.level = level,
                               .interval = parse_interval(interval),
                               .trials = facts.trials,
                               .exposure = facts.exposure});
          },
          works);
}

}  // namespace kriga::python
