#include <fmt/format.h>

#include "arguments.hpp"
#include "kriga/kriga.hpp"
#include "model/given.hpp"
#include "numeric/memory.hpp"
#include "table/observations.hpp"

namespace kriga::cli {

class Fit final : public Subcommand {
 public:
  Help help() const override {
    return {"fit", "Learn a model from a table, and say how well it does", R"(
  kriga fit concrete.csv --y strength -o concrete.kriga
  kriga fit co2.csv --y co2_ppm --x month -o co2.kriga --report co2.html
  kriga fit survey.csv --y zinc,lead --lat-lon lat,lon --exclude remarks
  kriga fit lab.csv --y rate --kernel 'rbf(temp) + linear(dose)' --y-error rate_sd)"};
  }

  std::vector<Option> options() override {
    using enum Option::Use;
    const auto to_objective = [this](const std::string& name) {
      options_.objective = parse_objective(name);
      sets_learning_ = true;
    };
    return {
        {"DATA", "", "A table; - is standard input", into(data_), required},
        {"--y", "COL,...", "The targets, each fitted by itself (required)",
         names_into(roles_.targets), repeated},
        {"--x", "COL,...", "The inputs (the kernel's columns, or else all others)",
         names_into(roles_.inputs), repeated},
        {"--exclude", "COL,...", "Columns to leave out", names_into(roles_.excluded), repeated},
        {"--y-error", "COL", "Each row's known error bar, one sd", into(roles_.y_error)},
        {"--floor", "V", "Read a target too weak to be measured (<0.8, or else empty) as V",
         into(roles_.floor)},
        {"--lat-lon", "LAT,LON", "A place in degrees; lengths are then in km",
         names_into(roles_.lat_lon)},
        {"--kernel", "FORMULA", "Such as \"matern52(x, y) + linear(t)\" (chosen from the data)",
         [this](const std::string& formula) { gp_.kernel = formula; }},
        {"--transform", "auto|none|log", "The scale on which y is modelled (auto)",
         [this](const std::string& name) { options_.transform = parse_transform(name); }},
        {"--mean", "M", "constant, linear, quadratic, zero or a number (constant)",
         [this](const std::string& name) { gp_.mean = name; }},
        {"--noise", "SD", "Hold the noise at this sd; 0 interpolates (learned)", into(gp_.noise)},
        {"--objective", "map|ml|loo|kfold", "What learning maximises (map)", to_objective},
        {"--folds", "K", "For --objective kfold (10)", count_into(folds_, 2)},
        {"--starts", "N", "Starting points; 1 trusts the formula's values",
         count_into(options_.starts, 1, most_starts)},
        {"--plug-in", "", "Take the learned hyperparameters as exact", into(options_.plug_in)},
        {"--no-learn", "", "Use the formula's values as they are", into(no_learning_)},
        {"--solver", "S", "auto, dense, weight_space, state_space or vecchia (auto)",
         into(options_.solver)},
        {"--neighbors", "M", "For the vecchia solver (chosen from the data)",
         count_into(options_.neighbors, 1, most_neighbors)},
        {"-o,--output", "MODEL", "Save the model, which holds the training data",
         file_into(output_)},
        report_option(report_),
    };
  }

  void run(Invocation& invocation) override {
    check_usage();
    check_outputs({{output_, Content::model}, {report_, Content::page}}, {data_});
    Provenance provenance;
    const Posterior learned = learn(read(invocation, provenance));
    const Posterior model = invocation.with_notes(learned, std::move(provenance));
    if (!output_.empty()) write_file(output_, model.serialize());
    invocation.write_report(model, report_);
    invocation.print_summary(model);
  }

 private:
  static constexpr int most_starts = 1000;

  void check_usage() const {
    if (roles_.targets.empty()) throw UsageError("name the column to predict with --y COL");
    if (!roles_.lat_lon.empty() && roles_.lat_lon.size() != 2) {
      throw UsageError("--lat-lon takes two columns, as in --lat-lon lat,lon");
    }
    check_noise(gp_.noise);
    check_neighbors(options_.neighbors, options_.solver);
    refuse_by_size(options_.solver, 0);  // An unknown name.
    if (no_learning_ && (sets_learning_ || options_.starts)) {
      throw UsageError("--objective and --starts say how to learn, which --no-learn rules out");
    }
    if (folds_ && options_.objective != Objective::kfold) {
      throw UsageError("--folds goes with --objective kfold");
    }
  }

  table::Observations read(Invocation& invocation, Provenance& provenance) {
    options_.keep_inputs = !roles_.inputs.empty();
    if (roles_.inputs.empty() && gp_.kernel) roles_.inputs = gp_.kernel->named_columns();
    std::vector<std::string> expected = roles_.targets;
    expected.insert(expected.end(), roles_.inputs.begin(), roles_.inputs.end());
    invocation.reading.excluded = roles_.excluded;
    invocation.reading.counted = [this](Index rows) {
      constexpr double least_bytes_a_row = 300;  // Of a model and its summary, with any solver.
      refuse_by_size(options_.solver, rows);
      require_memory(least_bytes_a_row * static_cast<double>(rows),
                     fmt::format("a model of {} rows or more", rows), "give fewer rows");
    };
    const auto file = invocation.open_table(data_, expected);
    table::Observations data = table::read_training(*file, roles_);
    provenance = table::provenance_of(*file, data);
    provenance.floor = roles_.floor;
    return data;
  }

  Posterior learn(table::Observations data) {
    if (no_learning_) {
      return gp_.condition(data.x, data.y,
                           {.y_error = std::move(data.y_error),
                            .y_error_name = roles_.y_error,
                            .solver = options_.solver,
                            .neighbors = options_.neighbors,
                            .transform = options_.transform});
    }
    options_.y_error = std::move(data.y_error);
    options_.y_error_name = roles_.y_error;
    options_.folds = folds_.value_or(options_.folds);
    return gp_.fit(data.x, data.y, options_);
  }

  std::string data_;
  table::Roles roles_;
  GP gp_;
  FitOptions options_;
  std::optional<int> folds_;
  bool sets_learning_ = false;
  bool no_learning_ = false;
  std::string output_;
  std::string report_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Fit>() {
  return std::make_unique<Fit>();
}

}  // namespace kriga::cli
