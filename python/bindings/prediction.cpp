#include "kriga/prediction.hpp"

#include "record.hpp"

namespace kriga::python {

void bind_prediction(nb::module_& module) {
  record(module, "Scores",
         "Means over the rows scored, in the units of y: root mean square and absolute error,\n"
         "negative log predictive density, continuous ranked probability score, and the share of\n"
         "rows inside the interval.",
         Field("rows", &Scores::rows), Field("rmse", &Scores::rmse), Field("mae", &Scores::mae),
         Field("nll", &Scores::nll), Field("crps", &Scores::crps),
         Field("coverage", &Scores::coverage));

  nb::enum_<Transform>(module, "Transform")
      .value("none", Transform::none)
      .value("log", Transform::log);

  record(module, "Prediction", "One target's part of a `kriga.Prediction`.",
         Field("mean", &Prediction::mean), Field("median", &Prediction::median),
         Field("sd_f", &Prediction::sd_f), Field("sd_y", &Prediction::sd_y),
         Field("lower", &Prediction::lower), Field("upper", &Prediction::upper),
         Field("outside", &Prediction::outside), Field("location", &Prediction::location),
         Field("scale", &Prediction::scale), Field("transform", &Prediction::transform),
         Field("logarithmic", &Prediction::logarithmic), Field("weights", &Prediction::weights),
         Field("locations", &Prediction::locations), Field("scales", &Prediction::scales))
      .def("above", &Prediction::above)
      .def("score", &Prediction::score);

  record(module, "CrossValidation", "What `kriga.CrossValidation` is made from.",
         Field("rows", &CrossValidation::rows), Field("fold", &CrossValidation::fold),
         Field("observed", &CrossValidation::observed),
         Field("prediction", &CrossValidation::prediction),
         Field("scores", &CrossValidation::scores));

  record(module, "Component",
         "One additive part of the function, on the modelled scale: `mean` and `sd` are (m,).",
         Field("name", &Component::name), Field("mean", &Component::mean),
         Field("sd", &Component::sd));

  record(module, "Gradient",
         "∂f/∂x in the units of y over those of x: `mean` and `sd` are (m, len(inputs)).",
         Field("inputs", &Gradient::inputs), Field("mean", &Gradient::mean),
         Field("sd", &Gradient::sd));

  record(module, "Weights",
         "The posterior N(mean, covariance) of the D weights of f(x) = ψ(x)ᵀw, and their\n"
         "maximum-likelihood estimate `ml`.",
         Field("names", &Weights::names), Field("mean", &Weights::mean),
         Field("covariance", &Weights::covariance), Field("ml", &Weights::ml))
      .def_prop_ro("map", &Weights::map, "The MAP estimate, which is the mean.")
      .def("sample", &Weights::sample, "n"_a = 1, "seed"_a = 0, works,
           "Draws from the posterior, (n, D).");
}

}  // namespace kriga::python
