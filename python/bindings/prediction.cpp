#include "kriga/prediction.hpp"

#include "record.hpp"

namespace kriga::python {

void bind_prediction(nb::module_& module) {
  record(
      module, "Scores",
      "Means over the rows scored, in the units of y: root mean square and absolute error,\n"
      "negative log predictive density, continuous ranked probability score, and the share of\n"
      "rows inside the interval. For classes `nll` is the log loss and `crps` Brier's score, and\n"
      "`accuracy` is the share of rows that are in their likeliest class. Each `baseline_`\n"
      "is the same score of the training rows' plain mean, or of the classes' plain shares.",
      Field("rows", &Scores::rows), Field("rmse", &Scores::rmse), Field("mae", &Scores::mae),
      Field("nll", &Scores::nll), Field("crps", &Scores::crps),
      Field("coverage", &Scores::coverage), Field("accuracy", &Scores::accuracy),
      Field("baseline_rmse", &Scores::baseline_rmse), Field("baseline_mae", &Scores::baseline_mae),
      Field("baseline_nll", &Scores::baseline_nll),
      Field("baseline_accuracy", &Scores::baseline_accuracy));

  nb::enum_<Transform>(module, "Transform")
      .value("none", Transform::none)
      .value("log", Transform::log)
      .value("sqrt", Transform::sqrt)
      .value("logit", Transform::logit);

  record(module, "Range", "The values from `low` to `high`.", Field("low", &Range::low),
         Field("high", &Range::high));

  record(module, "Response",
         "How y comes of the modelled function. The `transform` is of -y if `mirrored`, and a "
         "straight\n"
         "line beyond `curved`. A value at an end of `range` is censored there.",
         Field("likelihood", &Response::likelihood), Field("transform", &Response::transform),
         Field("mirrored", &Response::mirrored), Field("range", &Response::range),
         Field("curved", &Response::curved), Field("classes", &Response::classes));

  record(module, "KnownSlopes", "Observed slopes, and the input that each column is along.",
         Field("values", &KnownSlopes::values), Field("inputs", &KnownSlopes::inputs));
  record(module, "RowFacts",
         "What is known of rows beside their values: each is empty, or has an entry a row.",
         Field("y_error", &RowFacts::y_error), Field("sample_weight", &RowFacts::sample_weight),
         Field("trials", &RowFacts::trials), Field("exposure", &RowFacts::exposure),
         Field("at_most", &RowFacts::at_most), Field("at_least", &RowFacts::at_least),
         Field("y_gradient", &RowFacts::y_gradient));

  record(module, "Prediction", "One target's part of a `kriga.Prediction`.",
         Field("mean", &Prediction::mean), Field("median", &Prediction::median),
         Field("sd_f", &Prediction::sd_f), Field("sd_y", &Prediction::sd_y),
         Field("lower", &Prediction::lower), Field("upper", &Prediction::upper),
         Field("outside", &Prediction::outside), Field("location", &Prediction::location),
         Field("scale", &Prediction::scale), Field("response", &Prediction::response),
         Field("probability", &Prediction::probability), Field("label", &Prediction::label),
         Field("logarithmic", &Prediction::logarithmic), Field("weights", &Prediction::weights),
         Field("locations", &Prediction::locations), Field("scales", &Prediction::scales),
         Field("shape", &Prediction::shape), Field("noises", &Prediction::noises),
         Field("sizes", &Prediction::sizes), Field("outlines", &Prediction::outlines),
         Field("plain", &Prediction::plain), Field("parts", &Prediction::parts),
         Field("part_of", &Prediction::part_of), Field("sums", &Prediction::sums))
      .def("is_mean_only", &Prediction::is_mean_only)
      .def("above", &Prediction::above, works)
      .def("quantile", &Prediction::quantile, works)
      .def("score", &Prediction::score, works);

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
