#include "arguments.hpp"
#include "kriga/kriga.hpp"
#include "points.hpp"

namespace kriga::cli {

class Sample final : public Subcommand {
 public:
  Help help() const override {
    return {"sample", "Draw random functions from a model, or from a prior", R"(
  kriga sample co2.kriga --ahead 120 -n 20
  kriga sample --kernel "rbf(length=0.5) + bias" --grid x=-3:3:200 -n 5 --seed 7

Each row is repeated, with one column a draw: sample_1, sample_2 and so on.)"};
  }

  std::vector<Option> options() override {
    const auto to_mean = [this](const std::string& name) {
      prior_.mean = name;
      has_mean_ = true;
    };
    return with_size_options(
        {
            {"MODEL", "", "A file that `kriga fit -o` wrote; left out with --kernel", into(model_)},
            {"NEW", "", "A table of points; - is standard input", into(table_)},
            grid_option(grid_),
            ahead_option(ahead_),
            {"-n", "COUNT", "How many functions (1)", count_into(options_.n, 1, most_draws)},
            seed_option(options_.seed),
            {"--noisy", "", "Draw observations, with their noise", into(options_.noisy)},
            {"--gradient", "", "Add each function's slope along each input", into(gradient_)},
            {"--kernel", "FORMULA", "Draw from this prior",
             [this](const std::string& formula) { prior_.kernel = formula; }},
            {"--mean", "NUMBER", "The prior's mean (0)", to_mean},
            {"--noise", "SD", "The prior's noise, for --noisy", into(prior_.noise)},
            output_option(output_),
        },
        sizes_);
  }

  void run(Invocation& invocation) override {
    check_outputs({{output_, invocation.table_content()}}, {model_, table_});
    if (gradient_ && (prior_.kernel || options_.noisy || sizes_ != FactColumns())) {
      throw UsageError(
          "--gradient is of a model's functions, with no --kernel, --noisy, --trials or "
          "--exposure");
    }
    if (prior_.kernel) {
      if (!table_.empty() || (!model_.empty() && !grid_.empty())) {
        throw UsageError("give a model or --kernel, not both");
      }
      if (ahead_ > 0) throw UsageError("--ahead goes with a model");
      if (sizes_ != FactColumns()) throw UsageError("--trials and --exposure go with a model");
      sample_prior(invocation, /*table=*/model_);
    } else {
      if (model_.empty()) throw UsageError("give a model, or --kernel for a prior");
      if (has_mean_ || prior_.noise) throw UsageError("--mean and --noise go with --kernel");
      sample_posterior(invocation);
    }
  }

 private:
  static constexpr Index most_draws = 100'000;

  static void add_draws(std::vector<ResultColumn>& columns, const Matrix& draws,
                        const std::string& prefix, const std::vector<std::string>& labels = {}) {
    for (Index k = 0; k < draws.rows(); ++k) {
      columns.push_back(
          {prefix + "sample_" + std::to_string(k + 1), draws.row(k).transpose(), labels});
    }
  }

  void sample_prior(Invocation& invocation, const std::string& table) const {
    Points points(invocation, table, grid_, prior_.kernel->named_columns());
    points.write(output_, points.rows(), [&](const Inputs& x, const RowFacts&) {
      std::vector<ResultColumn> columns;
      add_draws(columns, prior_.sample(x, options_), "");
      return columns;
    });
  }

  /// Several targets are drawn apart.
  std::vector<ResultColumn> functions_with_slopes(const Posterior& model, const Inputs& x) const {
    std::vector<ResultColumn> columns;
    for (std::uint64_t j = 0; const std::string& name : model.target_names()) {
      const Posterior target = model.target(name);
      const std::string prefix = prefix_of(model, name);
      const SampledFunctions functions =
          target.sample_functions(options_.n, options_.seed + (j++ << 40U));
      add_draws(columns, functions(x), prefix);
      for (int k = 0; const Matrix& slopes : target.sampled_gradients(functions, x))
        add_slopes(columns, prefix + "sample_" + std::to_string(++k) + "_gradient_", model, slopes);
    }
    return columns;
  }

  void sample_posterior(Invocation& invocation) const {
    const Posterior model = invocation.load_model(model_);
    Points points(invocation, table_, grid_, model, sizes_, ahead_);
    points.write(output_, points.rows(), [&](const Inputs& x, const RowFacts& facts) {
      if (gradient_) return functions_with_slopes(model, x);
      std::vector<ResultColumn> columns;
      SampleOptions options = options_;
      options.trials = facts.trials;
      options.exposure = facts.exposure;
      const std::vector<Matrix> draws = model.sample_targets(x, options);
      for (std::size_t j = 0; const std::string& name : model.target_names()) {
        const Posterior target = model.target(name);
        // Of two classes, the function is the probability of the second.
        const bool draws_classes = options.noisy || target.classes().size() > 2;
        add_draws(columns, draws[j++], prefix_of(model, name),
                  draws_classes ? target.classes() : std::vector<std::string>());
      }
      return columns;
    });
  }

  std::string model_;
  std::string table_;
  std::vector<std::string> grid_;
  Index ahead_ = 0;
  SampleOptions options_;
  FactColumns sizes_;
  GP prior_;
  bool has_mean_ = false;
  bool gradient_ = false;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Sample>() {
  return std::make_unique<Sample>();
}

}  // namespace kriga::cli
