#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "bindings.hpp"
#include "cell/codes.hpp"
#include "kriga/gp.hpp"

namespace kriga::python {
namespace {

/// A class of its own, where a bare `std::function` would be called with the GIL held.
struct Functions {
  SampledFunctions values_at;
};

PredictOptions predict_options(const RowFacts* facts, double level, std::string_view interval) {
  PredictOptions options{.level = level, .interval = parse_interval(interval)};
  if (facts != nullptr) {
    options.y_error = facts->y_error;
    options.trials = facts->trials;
    options.exposure = facts->exposure;
  }
  return options;
}

void bind_options(nb::module_& module) {
  nb::class_<ConditionOptions>(module, "ConditionOptions")
      .def(
          "__init__",
          [](ConditionOptions* self, const RowFacts& facts, const std::string& y_error_name,
             const std::string& solver, std::optional<int> neighbors, std::string_view transform,
             const std::string& likelihood, std::optional<double> shape, const Range& y_range,
             const std::vector<std::string>& increasing,
             const std::vector<std::string>& decreasing) {
            new (self) ConditionOptions{.y_error = facts.y_error,
                                        .y_error_name = y_error_name,
                                        .solver = solver,
                                        .neighbors = neighbors,
                                        .transform = parse_transform(transform),
                                        .likelihood = likelihood,
                                        .shape = shape,
                                        .y_range = y_range,
                                        .sample_weight = facts.sample_weight,
                                        .trials = facts.trials,
                                        .exposure = facts.exposure,
                                        .at_most = facts.at_most,
                                        .at_least = facts.at_least,
                                        .y_gradient = facts.y_gradient,
                                        .increasing = increasing,
                                        .decreasing = decreasing};
          },
          "facts"_a, "y_error_name"_a, "solver"_a, "neighbors"_a, "transform"_a, "likelihood"_a,
          "shape"_a, "y_range"_a, "increasing"_a, "decreasing"_a);

  nb::class_<FitOptions>(module, "FitOptions")
      .def(
          "__init__",
          [](FitOptions* self, const ConditionOptions& common, std::string_view objective,
             std::optional<int> starts, int folds, const decltype(FitOptions::bounds)& bounds,
             bool plug_in, bool keep_inputs, std::string_view joint) {
            new (self) FitOptions{.y_error = common.y_error,
                                  .y_error_name = common.y_error_name,
                                  .solver = common.solver,
                                  .neighbors = common.neighbors,
                                  .transform = common.transform,
                                  .objective = parse_objective(objective),
                                  .starts = starts,
                                  .folds = folds,
                                  .bounds = bounds,
                                  .plug_in = plug_in,
                                  .keep_inputs = keep_inputs,
                                  .likelihood = common.likelihood,
                                  .shape = common.shape,
                                  .y_range = common.y_range,
                                  .sample_weight = common.sample_weight,
                                  .trials = common.trials,
                                  .exposure = common.exposure,
                                  .at_most = common.at_most,
                                  .at_least = common.at_least,
                                  .joint = parse_joining(joint),
                                  .y_gradient = common.y_gradient,
                                  .increasing = common.increasing,
                                  .decreasing = common.decreasing};
          },
          "common"_a, "objective"_a, "starts"_a, "folds"_a, "bounds"_a, "plug_in"_a,
          "keep_inputs"_a, "joint"_a);

  nb::class_<SampleOptions>(module, "SampleOptions")
      .def(nb::init<Index, std::uint64_t, bool>())
      .def(nb::init<Index, std::uint64_t, bool, Vector, Vector>());
  nb::class_<Block>(module, "Block")
      .def(
          "__init__",
          [](Block* self, std::string_view size, std::vector<std::string> columns) {
            new (self) Block(parse_block(size));
            self->columns = std::move(columns);
          },
          "size"_a, "columns"_a);

  nb::class_<CvOptions>(module, "CvOptions")
      .def(nb::init<std::optional<int>, std::vector<Index>, bool, std::uint64_t, double,
                    std::optional<Block>, bool>(),
           "folds"_a, "groups"_a, "forward"_a, "seed"_a, "level"_a, "block"_a.none(), "refit"_a);
}

void bind_posterior(nb::module_& module) {
  // Copies: a view would let NumPy write into a posterior that other threads share.
  constexpr auto copy = nb::rv_policy::copy;
  nb::class_<Posterior>(module, "Posterior")
      .def("target_names", &Posterior::target_names)
      .def("target", nb::overload_cast<Index>(&Posterior::target, nb::const_))
      .def("target", nb::overload_cast<std::string_view>(&Posterior::target, nb::const_))
      .def("columns", &Posterior::columns, copy)
      .def("optional_columns", &Posterior::optional_columns)
      .def("warnings", &Posterior::warnings)
      .def("y_error_name", &Posterior::y_error_name)
      .def(
          "predict",
          [](const Posterior& self, const Inputs& x, const RowFacts* facts, double level,
             std::string_view interval, bool mean_only) {
            PredictOptions options = predict_options(facts, level, interval);
            options.mean_only = mean_only;
            return self.predict(x, options);
          },
          "x"_a, "facts"_a.none(), "level"_a, "interval"_a, "mean_only"_a = false, works)
      .def(
          "add_up",
          [](const Posterior& self, const Inputs& x, const std::vector<Index>& by, bool total,
             const RowFacts* facts, double level, std::string_view interval) {
            const PredictOptions options = predict_options(facts, level, interval);
            return total ? self.total(x, by, options) : self.average(x, by, options);
          },
          "x"_a, "by"_a, "total"_a, "facts"_a.none(), "level"_a, "interval"_a, works)
      .def("covariance", &Posterior::covariance, works)
      .def("components", &Posterior::components, works)
      .def("gradient", &Posterior::gradient, works)
      .def("sd_gradient", &Posterior::sd_gradient, works)
      .def(
          "sampled_gradients",
          [](const Posterior& self, const Functions& functions, const Inputs& x) {
            return self.sampled_gradients(functions.values_at, x);
          },
          works)
      .def("forget", &Posterior::forget, works)
      .def("window", &Posterior::window, works)
      .def("refit", &Posterior::refit, works)
      .def("influence", &Posterior::influence, works)
      .def("sample_targets", &Posterior::sample_targets, works)
      .def("summary", &Posterior::summary, works)
      .def("sample", &Posterior::sample, works)
      .def(
          "sample_functions",
          [](const Posterior& self, Index n, std::uint64_t seed) {
            return Functions{self.sample_functions(n, seed)};
          },
          works)
      .def("loo", &Posterior::loo, works)
      .def("cv", &Posterior::cv, works)
      .def("update",
           nb::overload_cast<const Inputs&, const Targets&, const RowFacts&>(&Posterior::update,
                                                                             nb::const_),
           works)
      .def(
          "members",
          [](const Posterior& self) {
            std::vector<std::pair<double, Posterior>> all;
            for (const auto& [weight, posterior] : self.members())
              all.emplace_back(weight, posterior);
            return all;
          },
          works)
      .def("alpha", &Posterior::alpha, works)
      .def("mean_coefficients", &Posterior::mean_coefficients)
      .def("weights", &Posterior::weights, works)
      .def("log_marginal_likelihood", &Posterior::log_marginal_likelihood, works)
      .def("kernel", &Posterior::kernel, copy)
      .def("mean", &Posterior::mean, copy)
      .def("noise", &Posterior::noise)
      .def("transform", [](const Posterior& self) { return name_of(self.transform()); })
      .def("response", &Posterior::response, copy)
      .def("report", &Posterior::report, copy, works)
      .def("ahead", &Posterior::ahead, works)
      .def("training_inputs", &Posterior::training_inputs, copy)
      .def("training_targets", &Posterior::training_targets, copy)
      .def("training_errors", &Posterior::training_errors, copy)
      .def("training_facts", &Posterior::training_facts)
      .def("provenance", &Posterior::provenance, copy)
      .def("with_provenance", &Posterior::with_provenance)
      .def("save", &Posterior::save, works)
      .def("serialize", [](const Posterior& self) {
        const std::string bytes = self.serialize();
        return nb::bytes(bytes.data(), bytes.size());
      });

  module.def(
      "refuse_missing_codes",
      [](const Inputs& x, const Targets& y, const RowFacts& facts, const std::vector<double>& real,
         const Posterior* model) { table::refuse_missing_codes(x, y, facts, real, model, ""); },
      "x"_a, "y"_a, "facts"_a, "real"_a, "model"_a.none());
  module.def("load", &load, works);
  module.def("deserialize", [](const nb::bytes& bytes) {
    const std::string_view view(bytes.c_str(), bytes.size());
    const Work work;
    return deserialize(view);
  });
}

void bind_prior(nb::module_& module) {
  nb::class_<GP>(module, "GP")
      .def(
          "__init__",
          [](GP* self, const std::optional<Kernel>& kernel, const Mean& mean,
             std::optional<double> noise, std::string_view noise_form) {
            new (self) GP{kernel, mean, noise, parse_noise_form(noise_form)};
          },
          "kernel"_a, "mean"_a, "noise"_a, "noise_form"_a)
      .def("condition", &GP::condition, works)
      .def("fit", &GP::fit, works)
      .def("log_marginal_likelihood", &GP::log_marginal_likelihood, works)
      .def(
          "log_marginal_likelihood_gradient",
          [](const GP& self, const Inputs& x, Vector y, const ConditionOptions& options) {
            auto result = self.log_marginal_likelihood_gradient(x, std::move(y), options);
            return std::pair(result.value, std::move(result.gradient));
          },
          works)
      .def("sample", &GP::sample, works)
      .def(
          "sample_functions",
          [](const GP& self, Index n, std::uint64_t seed) {
            return Functions{self.sample_functions(n, seed)};
          },
          works);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<Functions>(module, "Functions")
      .def(
          "values_at", [](const Functions& self, const Inputs& x) { return self.values_at(x); },
          works);
  bind_options(module);
  bind_posterior(module);
  bind_prior(module);
}

}  // namespace kriga::python
