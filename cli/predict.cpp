#include <fmt/format.h>

#include "arguments.hpp"
#include "data/ahead.hpp"
#include "kriga/error.hpp"
#include "points.hpp"

namespace kriga::cli {

class Predict final : public Subcommand {
 public:
  Help help() const override {
    return {"predict", "Predict at the rows of a table, on a grid or ahead", R"(
  kriga predict concrete.kriga new.csv -o predicted.csv
  kriga predict co2.kriga --ahead 24
  kriga predict co2.kriga --grid month=2002-01:2010-12:1mo --components
  kriga predict zinc.kriga --grid east=0:3000:100 north=0:4000:120 --above 500

Each row is repeated, with mean, median, sd_f (of the function), sd_y (of a new observation),
lower and upper (the interval for a new observation) and outside (1 where the data say little).
Classes add label (the likeliest) and p_LABEL for each.)"};
  }

  std::vector<Option> options() override {
    const auto to_quantiles = [this](const std::string& list) {
      into(quantiles_)(list);
      for (const double q : quantiles_) {
        if (q <= 0 || q >= 1) throw UsageError("each lies between 0 and 1, as in 0.1,0.9");
        if (std::ranges::count(quantiles_, q) > 1)
          throw UsageError(fmt::format("{} is given twice", q));
      }
    };
    return with_size_options(
        {
            model_argument(model_),
            {"NEW", "", "A table with the model's inputs; - is standard input", into(table_)},
            grid_option(grid_),
            {"--ahead", "N", "Continue the series for N of its own steps",
             count_into(ahead_, 1, most_steps_ahead)},
            level_option(options_.level, "interval"),
            {"--interval", "observation|function", "What lower and upper are of (observation)",
             [this](const std::string& name) { options_.interval = parse_interval(name); }},
            {"--quantiles", "P,...", "Add these quantiles of a new observation", to_quantiles,
             Option::Use::repeated},
            {"--above", "V", "Add the probability that a new observation exceeds V", into(above_)},
            {"--components", "", "Add each additive term's mean and sd", into(components_)},
            {"--gradient", "", "Add the slope along each input, and its sd", into(gradient_)},
            output_option(output_),
        },
        sizes_);
  }

  void run(Invocation& invocation) override {
    // Enough to share out a solver's fixed cost, and few enough that results take little memory.
    constexpr Index block = 250'000;
    if (ahead_ > 0 && !(table_.empty() && grid_.empty()))
      throw UsageError("--ahead makes its own points: give no table or --grid with it");
    if (ahead_ == 0 && table_.empty() && grid_.empty())
      throw UsageError("give either a table of points (- for standard input), --grid or --ahead");
    check_outputs({{output_, invocation.table_content()}}, {model_, table_});
    const Posterior model = invocation.load_model(model_);
    Points(invocation, table_, grid_, model, sizes_, ahead_)
        .write(output_, block,
               [&](const Inputs& x, const RowFacts& facts) { return results(model, x, facts); });
  }

 private:
  std::vector<ResultColumn> results(const Posterior& model, const Inputs& x,
                                    const RowFacts& facts) const {
    PredictOptions options = options_;
    options.y_error = facts.y_error;
    options.trials = facts.trials;
    options.exposure = facts.exposure;
    std::vector<ResultColumn> columns;
    std::vector<ResultColumn> extras;
    Eigen::VectorXi outside = Eigen::VectorXi::Zero(x.rows());
    for (const std::string& name : model.target_names()) {
      const Posterior target = model.target(name);
      const std::string prefix = prefix_of(model, name);
      const Prediction p = target.predict(x, options);
      for (ResultColumn& column : prediction_columns(p, prefix))
        columns.push_back(std::move(column));
      outside = outside.cwiseMax(p.outside);

      const auto add = [&](const std::string& part, const Vector& mean, const Vector& sd) {
        extras.push_back({prefix + part, mean});
        extras.push_back({prefix + part + "_sd", sd});
      };
      for (const double q : quantiles_)
        extras.push_back({fmt::format("{}quantile_{}", prefix, q), p.quantile(q)});
      if (above_ && std::ranges::count(target.classes(), "above") > 0) {
        throw UsageError(
            "p_above is already the probability of the class 'above'; leave out --above");
      }
      if (above_) extras.push_back({prefix + "p_above", p.above(*above_)});
      if (components_) {
        for (const Component& c : target.components(x)) add("component_" + c.name, c.mean, c.sd);
      }
      if (gradient_) {
        const Gradient slope = target.gradient(x);
        for (Index j = 0; j < slope.mean.cols(); ++j) {
          add("gradient_" + slope.inputs[j], slope.mean.col(j), slope.sd.col(j));
        }
      }
    }
    columns.push_back({"outside", outside.cast<double>()});
    for (ResultColumn& column : extras) columns.push_back(std::move(column));
    return columns;
  }

  std::string model_;
  std::string table_;
  std::vector<std::string> grid_;
  Index ahead_ = 0;
  PredictOptions options_;
  FactColumns sizes_;
  std::vector<double> quantiles_;
  std::optional<double> above_;
  bool components_ = false;
  bool gradient_ = false;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Predict>() {
  return std::make_unique<Predict>();
}

}  // namespace kriga::cli
