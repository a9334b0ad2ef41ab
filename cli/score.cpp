#include <cmath>

#include "arguments.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "model/model.hpp"
#include "observed.hpp"
#include "points.hpp"
#include "scoring.hpp"

namespace kriga::cli {

class Score final : public Subcommand {
 public:
  Help help() const override {
    return {"score", "Compare a model's predictions with observations", R"(
  kriga score concrete.kriga test.csv
  kriga score concrete.kriga all.csv --where split=test --json)"};
  }

  std::vector<Option> options() override {
    return with_fact_options(
        {
            model_argument(model_),
            {"TEST", "", "A table with the model's inputs and targets", into(table_),
             Option::Use::required},
            level_option(level_),
        },
        columns_);
  }

  void run(Invocation& invocation) override {
    const Posterior model = invocation.load_model(model_);
    const table::Observations data =
        read_observations(invocation, table_, model, table::Purpose::score, columns_);
    std::vector<std::string> summaries;
    for (Index j = 0; j < data.y.values.cols(); ++j) {
      const std::string& name = data.y.names[j];
      std::vector<Index> rows;
      for (Index i = 0; i < data.x.rows(); ++i) {
        if (!std::isnan(data.y.values(i, j))) rows.push_back(i);
      }
      if (rows.empty()) {
        invocation.note(table::shown(name) + " has no values to score");
        continue;
      }
      check_counts(invocation, data, model, j);
      Inputs x(data.x.values(rows, Eigen::all), data.x.columns);
      for (const Index i : rows) x.lines.push_back(data.x.lines[i]);
      const RowFacts facts = facts_at(data.facts, rows, j);
      const Prediction p = model.target(j).predict(x, {.y_error = facts.y_error,
                                                       .level = level_,
                                                       .trials = facts.trials,
                                                       .exposure = facts.exposure});
      summaries.push_back(score_summary(invocation, name, "test table",
                                        p.score(data.y.values(rows, j), facts), level_));
    }
    invocation.print_summaries(summaries);
  }

 private:
  /// Where only the fit took the target for counts, another value is the model's fault.
  static void check_counts(Invocation& invocation, const table::Observations& data,
                           const Posterior& model, Index target) {
    const std::string fault = fault_in_counts(data, model, target);
    if (fault.empty()) return;
    if (sizes_of(data.facts).size() > 0 ||
        model.models()[target]->specification().recipe.options.likelihood != "auto")
      throw DataError(fault);
    invocation.note(fault + "; the fit took this target for counts");
  }

  std::string model_;
  std::string table_;
  FactColumns columns_;
  double level_ = PredictOptions{}.level;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Score>() {
  return std::make_unique<Score>();
}

}  // namespace kriga::cli
