#include "kriga/report.hpp"

#include "record.hpp"

namespace kriga::python {
namespace {

nb::str report_html(const Report& report) {
  return nb::str("<pre style=\"white-space: pre-wrap\">{}</pre>")
      .format(nb::module_::import_("html").attr("escape")(report.text()));
}

}  // namespace

void bind_report(nb::module_& module) {
  record(module, "SolverReport", "Which solver ran, why, and how exact it is.",
         Field("name", &SolverReport::name), Field("reason", &SolverReport::reason),
         Field("exact", &SolverReport::exact), Field("jitter", &SolverReport::jitter),
         Field("neighbors", &SolverReport::neighbors),
         Field("likelihood_neighbors", &SolverReport::likelihood_neighbors),
         Field("knots", &SolverReport::knots), Field("passes", &SolverReport::passes),
         Field("accuracy", &SolverReport::accuracy), Field("device", &SolverReport::device),
         Field("shared_neighbors", &SolverReport::shared_neighbors),
         Field("blocks", &SolverReport::blocks));

  record(module, "OptimizerReport", "How the hyperparameters were learned, and why it stopped.",
         Field("objective", &OptimizerReport::objective), Field("starts", &OptimizerReport::starts),
         Field("evaluations", &OptimizerReport::evaluations),
         Field("converged", &OptimizerReport::converged), Field("stop", &OptimizerReport::stop));

  record(module, "Estimate", "A hyperparameter in the user's units; if learned, its 95% interval.",
         Field("name", &Estimate::name), Field("value", &Estimate::value),
         Field("learned", &Estimate::learned), Field("lower", &Estimate::lower),
         Field("upper", &Estimate::upper), Field("unit", &Estimate::unit));

  record(module, "Relevance", "An input's share of how far the mean moves when each is shuffled.",
         Field("input", &Relevance::input), Field("share", &Relevance::share),
         Field("idle", &Relevance::idle));

  record(module, "Trend",
         "The slope along one input, with its 95% interval: in the units of y, or in `percent`.",
         Field("input", &Trend::input), Field("per", &Trend::per), Field("slope", &Trend::slope),
         Field("lower", &Trend::lower), Field("upper", &Trend::upper),
         Field("percent", &Trend::percent))
      .def("__str__", &Trend::text);

  record(
      module, "Cycle",
      "A periodic term: steady, drifting or growing. Its `size` from trough to peak, with a 95%\n"
      "interval, is in the units of y or in `percent`. `peak` is the input at the last peak.",
      Field("input", &Cycle::input), Field("period", &Cycle::period), Field("unit", &Cycle::unit),
      Field("kind", &Cycle::kind), Field("size", &Cycle::size), Field("lower", &Cycle::lower),
      Field("upper", &Cycle::upper), Field("percent", &Cycle::percent), Field("peak", &Cycle::peak),
      Field("highest", &Cycle::highest), Field("where", &Cycle::where))
      .def("__str__", &Cycle::text);

  using Structure = VariogramStructure;
  record(
      module, "VariogramStructure",
      "One of a variogram's nested parts. `range` is where its correlation has fallen to 5%, or\n"
      "a spherical one's to 0, along the `azimuth`: degrees clockwise from north, None if round.",
      Field("model", &Structure::model), Field("partial_sill", &Structure::partial_sill),
      Field("range", &Structure::range), Field("length", &Structure::length),
      Field("ratio", &Structure::ratio), Field("azimuth", &Structure::azimuth),
      Field("vertical_ratio", &Structure::vertical_ratio), Field("dip", &Structure::dip),
      Field("roll", &Structure::roll));

  record(module, "Variogram",
         "How the heaviest member varies over a place, on the scale that y is modelled on.",
         Field("coordinates", &Variogram::coordinates), Field("unit", &Variogram::unit),
         Field("nugget", &Variogram::nugget), Field("sill", &Variogram::sill),
         Field("range", &Variogram::range), Field("ratio", &Variogram::ratio),
         Field("azimuth", &Variogram::azimuth), Field("structures", &Variogram::structures))
      .def("__str__", &Variogram::text);

  record(
      module, "Step",
      "A change of level. Where the fit found it, `at` is the input of the first row at the new\n"
      "level, from `earliest` to `latest`; if `dated`, in days from 1970. Its `size`, with a 95%\n"
      "interval, is in the units of y or in `percent`.",
      Field("input", &Step::input), Field("dated", &Step::dated), Field("at", &Step::at),
      Field("earliest", &Step::earliest), Field("latest", &Step::latest),
      Field("size", &Step::size), Field("lower", &Step::lower), Field("upper", &Step::upper),
      Field("percent", &Step::percent))
      .def("__str__", &Step::text);

  record(
      module, "Misfit",
      "A training row that the others predict badly. For a class, `label` names it and\n"
      "`predicted` is its probability. `limit` is \"at most\" or \"at least\" for a censored row.",
      Field("row", &Misfit::row), Field("observed", &Misfit::observed),
      Field("predicted", &Misfit::predicted), Field("z", &Misfit::z),
      Field("label", &Misfit::label), Field("limit", &Misfit::limit));

  record(module, "Validation",
         "Held-out scores, beside the error of the plain mean. Classes, counts and censored rows\n"
         "also have `baseline_nll`, the log loss of one distribution for all rows. If\n"
         "`relearned`, the rows had no say in the hyperparameters that predicted them.",
         Field("method", &Validation::method), Field("scores", &Validation::scores),
         Field("baseline_rmse", &Validation::baseline_rmse),
         Field("beats_baseline", &Validation::beats_baseline),
         Field("baseline_nll", &Validation::baseline_nll),
         Field("relearned", &Validation::relearned));

  record(module, "Report", "What was done for one target, and what came of it.",
         Field("target", &Report::target), Field("rows", &Report::rows),
         Field("inputs", &Report::inputs), Field("kernel", &Report::kernel),
         Field("mean", &Report::mean), Field("transform", &Report::transform),
         Field("noise", &Report::noise),
         Field("log_marginal_likelihood", &Report::log_marginal_likelihood),
         Field("solver", &Report::solver), Field("optimizer", &Report::optimizer),
         Field("parameters", &Report::parameters), Field("coefficients", &Report::coefficients),
         Field("trends", &Report::trends), Field("cycles", &Report::cycles),
         Field("relevance", &Report::relevance), Field("validation", &Report::validation),
         Field("worst_rows", &Report::worst_rows), Field("notes", &Report::notes),
         Field("joint", &Report::joint), Field("likelihood", &Report::likelihood),
         Field("observation", &Report::observation), Field("discounted", &Report::discounted),
         Field("steps", &Report::steps), Field("place_validation", &Report::place_validation),
         Field("variogram", &Report::variogram))
      .def_prop_ro("is_logarithmic", &Report::is_logarithmic,
                   "Whether the function is the logarithm of y, or of its expected value.")
      .def("text", &Report::text, "The summary in plain words.")
      .def("json", &Report::json, "All of the report, as JSON text.")
      .def("__str__", &Report::text)
      .def("_repr_html_", &report_html);
}

}  // namespace kriga::python
