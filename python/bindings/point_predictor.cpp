#include "kriga/point_predictor.hpp"

#include "record.hpp"

namespace kriga::python {

void bind_point_predictor(nb::module_& module) {
  record(module, "PointPrediction", "The mean, the function's sd and a new observation's.",
         Field("mean", &PointPrediction::mean), Field("sd_f", &PointPrediction::sd_f),
         Field("sd_y", &PointPrediction::sd_y));

  // These calls keep the GIL: they are short, and it guards the predictor's working memory.
  nb::class_<PointPredictor>(module, "PointPredictor")
      .def(nb::init<const Posterior&>(), works)
      .def("mean", [](PointPredictor& self, const std::vector<double>& x) { return self.mean(x); })
      .def("predict_row", &PointPredictor::predict_row)
      .def("predict",
           [](PointPredictor& self, const std::vector<double>& x) { return self.predict(x); });
}

}  // namespace kriga::python
