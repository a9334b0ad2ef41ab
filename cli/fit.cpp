#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "arguments.hpp"
#include "kriga/kriga.hpp"
#include "model/given.hpp"
#include "numeric/memory.hpp"
#include "observed.hpp"
#include "page_request.hpp"
#include "roles/observations.hpp"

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
    const auto to_noise = [this](const std::string& text) {
      if (text.empty() || std::isalpha(static_cast<unsigned char>(text[0])) == 0)
        return into(gp_.noise)(text);
      gp_.noise_form = parse_noise_form(text);
    };
    return page_.after(with_fact_options(
        {
            {"DATA", "", "A table; - is standard input", into(data_), required},
            {"--y", "COL,...", "The targets (required)", names_into(roles_.targets), repeated},
            {"--joint", "auto|yes|no", "Several targets as one model (where that predicts better)",
             [this](const std::string& name) { options_.joint = parse_joining(name); }},
            {"--x", "COL,...", "The inputs (the kernel's columns, or else all others)",
             names_into(roles_.inputs), repeated},
            {"--exclude", "COL,...", "Columns to leave out", names_into(roles_.excluded), repeated},
            {"--keep-date-parts", "", "Keep a year, a month and so on apart, not as one time",
             into(keeps_date_parts_)},
            {"--id", "COL", "What the report calls the rows by (one such as sample_id)",
             into(identifier_)},
            {"--y-error", "COL", "Each row's known error bar, one sd", into(roles_.facts.y_error)},
            slopes_option(roles_.facts),
            {"--increasing", "COL,...", "Inputs with which y only rises",
             names_into(options_.increasing), repeated},
            {"--decreasing", "COL,...", "Inputs with which y only falls",
             names_into(options_.decreasing), repeated},
            {"--floor", "V", "The value of a target too weak to be measured (ND, or else empty)",
             into(roles_.floor)},
            {"--lat-lon", "LAT,LON", "A place in degrees; lengths are then in km",
             names_into(roles_.lat_lon)},
            {"--coords", "EAST,NORTH[,DEPTH]",
             "A place on a plane, in one unit (by names such as x and y)",
             names_into(roles_.coords)},
            {"--kernel", "FORMULA", "Such as \"matern52(x, y) + linear(t)\" (chosen from the data)",
             [this](const std::string& formula) { gp_.kernel = formula; }},
            {"--likelihood", "L",
             "auto, gaussian, student, binomial, categorical, poisson or\nnegative_binomial (auto)",
             into(options_.likelihood)},
            {"--shape", "V", "Student's degrees of freedom, or the negative binomial's r (learned)",
             into(options_.shape)},
            {"--range", "LOW:HIGH", "The values that y can take; one at an end is censored there",
             [this](const std::string& text) { options_.y_range = range_from(text); }},
            {"--transform", "T",
             "The scale on which y is modelled: auto, none, log, sqrt or logit (auto)",
             [this](const std::string& name) { options_.transform = parse_transform(name); }},
            {"--mean", "M", "constant, linear, quadratic, zero or a number (constant)",
             [this](const std::string& name) { gp_.mean = name; }},
            {"--noise", "SD|varying|constant",
             "Hold the noise at an sd (0 interpolates), or learn it in this form", to_noise},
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
        },
        roles_.facts));
  }

  void run(Invocation& invocation) override {
    check_usage();
    check_outputs({{output_, Content::model}, {page_.path(), Content::page}}, {data_});
    page_.check(roles_.targets);
    const auto file = open(invocation);
    Provenance provenance;
    const Posterior learned = learn(read(invocation, *file, provenance));
    const Posterior model = invocation.with_notes(learned, std::move(provenance));
    const Posterior named = output_.empty() && page_.path().empty()
                                ? model
                                : with_row_names(model, *file, roles_, identifier_);
    // What was excluded may be private, and nobody looks inside a model file before sharing it.
    const bool is_withheld =
        identifier_.empty() && std::ranges::any_of(roles_.excluded, [&](const std::string& name) {
          return file->column_name(file->require(name)) == named.provenance().identifier;
        });
    if (!output_.empty()) write_file(output_, (is_withheld ? model : named).serialize());
    page_.write(invocation, named);
    invocation.print_summary(named);
  }

 private:
  static constexpr int most_starts = 1000;

  /// Either end may be left out, or be infinite.
  static Range range_from(const std::string& text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos)
      throw UsageError("write LOW:HIGH, as in 0:100, or 0: for one end");
    const std::string low = text.substr(0, colon);
    const std::string high = text.substr(colon + 1);
    Range range;
    if (!low.empty() && low != "-inf") range.low = number_from(low);
    if (!high.empty() && high != "inf") range.high = number_from(high);
    if (range.low >= range.high) throw UsageError("LOW must be below HIGH");
    return range;
  }

  void check_usage() const {
    if (roles_.targets.empty()) throw UsageError("name the column to predict with --y COL");
    if (!roles_.lat_lon.empty() && roles_.lat_lon.size() != 2) {
      throw UsageError("--lat-lon takes two columns, as in --lat-lon lat,lon");
    }
    if (roles_.coords.size() == 1 || roles_.coords.size() > 3)
      throw UsageError("--coords takes two or three columns, as in --coords east,north");
    check_noise(gp_.noise);
    check_neighbors(options_.neighbors, options_.solver);
    refuse_by_size(options_.solver, 0);  // An unknown name.
    if (no_learning_ && (sets_learning_ || options_.starts)) {
      throw UsageError("--objective and --starts say how to learn, which --no-learn rules out");
    }
    if (no_learning_ && options_.joint == Joining::yes) {
      throw UsageError(
          "a joint model is learned; with --no-learn, give a long table and a coregion");
    }
    if (folds_ && options_.objective != Objective::kfold) {
      throw UsageError("--folds goes with --objective kfold");
    }
  }

  std::unique_ptr<table::Table> open(Invocation& invocation) {
    roles_.likelihood = options_.likelihood;
    options_.keep_inputs = !roles_.inputs.empty();
    if (roles_.inputs.empty() && gp_.kernel) roles_.inputs = gp_.kernel->named_columns();
    std::vector<std::string> expected = roles_.targets;
    expected.insert(expected.end(), roles_.inputs.begin(), roles_.inputs.end());
    // It is no input, unless it is named as one.
    if (!identifier_.empty() && std::ranges::count(expected, identifier_) == 0 &&
        std::ranges::count(roles_.excluded, identifier_) == 0)
      roles_.excluded.push_back(identifier_);
    invocation.reading.excluded = roles_.excluded;
    allow_joining(invocation.reading);
    for (const double end : {options_.y_range.low, options_.y_range.high}) {
      if (std::isfinite(end)) invocation.reading.real.push_back(end);
    }
    invocation.reading.counted = [this](Index rows) {
      constexpr double least_bytes_a_row = 300;  // Of a model and its summary, with any solver.
      refuse_by_size(options_.solver, rows);
      require_memory(least_bytes_a_row * static_cast<double>(rows),
                     fmt::format("a model of {} rows or more", rows), "give fewer rows");
    };
    return invocation.open_table(data_, expected);
  }

  /// The parts of a date must be inputs that nothing else refers to.
  void allow_joining(table::Options& reading) const {
    if (keeps_date_parts_) return;
    const bool names_whole =
        std::ranges::count(roles_.inputs, table::joined_name, table::folded) > 0;
    reading.joinable = names_whole ? std::vector<std::string>() : roles_.inputs;
    const FactColumns& facts = roles_.facts;
    for (const std::vector<std::string>& names :
         {gp_.kernel ? gp_.kernel->named_columns() : std::vector<std::string>(),
          options_.increasing,
          options_.decreasing,
          roles_.lat_lon,
          roles_.coords,
          {facts.y_error, facts.sample_weight, facts.trials, facts.exposure}}) {
      reading.unjoinable.insert(reading.unjoinable.end(), names.begin(), names.end());
    }
  }

  table::Observations read(Invocation& invocation, table::Table& file, Provenance& provenance) {
    table::Observations data = table::read_training(file, roles_);
    provenance = table::provenance_of(file, data, roles_);
    if (roles_.floor && data.floored == Gap::limit &&
        !(data.y.values.array() == *roles_.floor).any()) {
      invocation.note("--floor stands for no cell, since those such as <0.8 state their own limit");
    }
    return data;
  }

  Posterior learn(const table::Observations& data) {
    if (no_learning_) {
      return gp_.condition(data.x, data.y,
                           with_facts(ConditionOptions{.solver = options_.solver,
                                                       .neighbors = options_.neighbors,
                                                       .transform = options_.transform,
                                                       .likelihood = options_.likelihood,
                                                       .shape = options_.shape,
                                                       .y_range = options_.y_range},
                                      data.facts));
    }
    options_.folds = folds_.value_or(options_.folds);
    return gp_.fit(data.x, data.y, with_facts(options_, data.facts));
  }

  template <typename Options>
  Options with_facts(Options options, const RowFacts& facts) const {
    options.y_error = facts.y_error;
    options.y_error_name = roles_.facts.y_error;
    options.sample_weight = facts.sample_weight;
    options.trials = facts.trials;
    options.exposure = facts.exposure;
    options.at_most = facts.at_most;
    options.at_least = facts.at_least;
    options.y_gradient = facts.y_gradient;
    options.increasing = options_.increasing;
    options.decreasing = options_.decreasing;
    return options;
  }

  std::string data_;
  table::Roles roles_;
  GP gp_;
  FitOptions options_;
  std::optional<int> folds_;
  bool sets_learning_ = false;
  bool no_learning_ = false;
  bool keeps_date_parts_ = false;
  std::string output_;
  std::string identifier_;
  PageRequest page_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Fit>() {
  return std::make_unique<Fit>();
}

}  // namespace kriga::cli
