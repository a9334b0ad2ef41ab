#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "arguments.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "model/model.hpp"
#include "points.hpp"
#include "roles/observations.hpp"
#include "scoring.hpp"

namespace kriga::cli {

class Cv final : public Subcommand {
 public:
  Help help() const override {
    return {"cv", "Cross-validate a model on its training rows", R"(
  kriga cv concrete.kriga
  kriga cv concrete.kriga --folds 10 -o held_out.csv
  kriga cv zinc.kriga --group farm --data survey.csv
  kriga cv co2.kriga --forward
  kriga cv zinc.kriga --block 500
  kriga cv co2.kriga --block 2y --forward --refit

With no option, each row is left out by itself. Without --refit, the hyperparameters stay as they
were learned from all rows, which flatters the scores where they are many.)"};
  }

  std::vector<Option> options() override {
    return {
        model_argument(model_),
        {"--folds", "K", "Random folds, or with --forward blocks of time",
         count_into(options_.folds, 2)},
        {"--group", "COL", "Leave out together the rows that share a value", into(group_)},
        {"--data", "TABLE", "The training table, if --group is no input", into(data_)},
        {"--forward", "", "Predict later rows from earlier ones", into(options_.forward)},
        {"--block", "SIZE", "Leave out blocks of space or time, such as 500 or 30d", into(block_)},
        {"--block-by", "COL,...", "The inputs that are cut into blocks", names_into(block_by_)},
        {"--refit", "", "Make the whole fit again in each fold", into(options_.refit)},
        seed_option(options_.seed),
        level_option(options_.level),
        {"-o,--output", "FILE", "Also write each row's held-out prediction", into(output_)},
    };
  }

  void run(Invocation& invocation) override {
    if (!group_.empty() && (options_.folds || options_.forward)) {
      throw UsageError("--group goes with neither --folds nor --forward");
    }
    if (!block_.empty()) {
      if (!group_.empty()) throw UsageError("--group does not go with --block");
      options_.block = parse_block(block_);
      options_.block->columns = block_by_;
    } else if (!block_by_.empty()) {
      throw UsageError("--block-by goes with --block");
    }
    if (!data_.empty() && group_.empty()) throw UsageError("--data goes with --group");
    check_outputs({{output_, invocation.table_content()}}, {model_, data_});
    const Posterior model = invocation.load_model(model_);
    const auto file = data_.empty() ? nullptr : invocation.open_table(data_, model);

    std::vector<CrossValidation> results;
    std::vector<std::string> summaries;
    for (const std::string& name : model.target_names()) {
      const Posterior target = model.target(name);
      if (!group_.empty()) options_.groups = file ? groups_in(*file, target) : groups_in(target);
      results.push_back(target.cv(options_));
      summaries.push_back(score_summary(invocation, name, method(results.back()),
                                        results.back().scores, options_.level));
    }
    if (!output_.empty()) write_rows(invocation, model, results);
    if (output_ != "-") invocation.print_summaries(summaries);
  }

 private:
  std::string method(const CrossValidation& result) const {
    const std::string folds = fmt::format("{} folds", std::ranges::max(result.fold) + 1);
    const std::string way = options_.forward  ? "forward in time"
                            : !group_.empty() ? "left out by " + group_
                            : options_.block || options_.folds || options_.refit ? folds
                                                                                 : "leave-one-out";
    return way + (options_.block ? ", in blocks of " + block_ : "") +
           (options_.refit ? ", refitted" : "");
  }

  static bool lacks(const Posterior& target, Index row, const std::string& name) {
    const auto& cells = target.models().front()->specification().rows.gaps.cells;
    return cells.contains(name) && cells.at(name)[row];
  }

  std::vector<Index> groups_in(const Posterior& target) const {
    const Inputs& x = target.training_inputs();
    const auto column = std::ranges::find(x.columns, table::folded(group_),
                                          [](const Column& c) { return table::folded(c.name); });
    if (column == x.columns.end()) {
      throw DataError(fmt::format("the model holds no column {}; name its table with --data",
                                  table::shown(group_)));
    }
    std::map<double, Index> numbers;
    std::vector<Index> groups;
    for (const double value : x.values.col(column - x.columns.begin())) {
      if (lacks(target, std::ssize(groups), column->name)) {
        throw DataError(fmt::format("{}: column {} has no value", row_name(x, std::ssize(groups)),
                                    table::shown(group_)));
      }
      groups.push_back(numbers.emplace(value, numbers.size()).first->second);
    }
    return groups;
  }

  /// The model knows each training row's line; the target shows that it is still the same row.
  std::vector<Index> groups_in(table::Table& file, const Posterior& target) const {
    const table::Observations data = table::read(file, {.inputs = {{group_, ColumnKind::label}},
                                                        .targets = target.target_names(),
                                                        .responses = {target.response()},
                                                        .purpose = table::Purpose::score,
                                                        .floor = target.provenance().floor});
    const std::vector<Index>& lines = target.training_inputs().lines;
    std::vector<Index> groups;
    for (Index i = 0; i < target.training_targets().size(); ++i) {
      const Index line = lines.empty() ? 0 : lines[i];
      const Index row = std::ranges::lower_bound(data.x.lines, line) - data.x.lines.begin();
      if (row == data.x.rows() || data.x.lines[row] != line ||
          data.y.values(row, 0) != target.training_targets()[i]) {
        throw DataError(file.name() + " is not, line for line, the table that the model came from");
      }
      if (std::isnan(data.x.values(row, 0))) {
        throw DataError(fmt::format("{}, line {}: column {} has no value", file.name(), line,
                                    table::shown(group_)));
      }
      groups.push_back(static_cast<Index>(data.x.values(row, 0)));
    }
    return groups;
  }

  static void write_input(table::Writer& writer, const Posterior& target, Index row,
                          const std::string& name) {
    const Inputs& x = target.training_inputs();
    const auto column = std::ranges::find(x.columns, name, &Column::name);
    if (column == x.columns.end() || lacks(target, row, name)) return writer.text("");
    const double value = x.values(row, column - x.columns.begin());
    if (column->kind == ColumnKind::time)
      return writer.value(time_text(target.provenance(), name, value));
    if (column->kind != ColumnKind::label) return writer.number(value);
    writer.text(column->labels[static_cast<std::size_t>(value)]);
  }

  /// The row's fold, what was observed, and the prediction.
  static std::vector<ResultColumn> held_out_columns(const Posterior& target,
                                                    const CrossValidation& result) {
    const auto folds =
        Eigen::Map<const Eigen::VectorX<Index>>(result.fold.data(), std::ssize(result.fold));
    std::vector<ResultColumn> columns = {{"fold", folds.cast<double>()},
                                         {"observed", result.observed, target.classes()}};
    const RowFacts facts = facts_at(target.training_facts(), result.rows);
    const auto add = [&](const char* name, const Matrix& values) {
      if (values.size() > 0) columns.push_back({name, values});
    };
    add("at_most", facts.at_most);
    add("at_least", facts.at_least);
    add("trials", facts.trials);
    add("exposure", facts.exposure);
    add("weight", facts.sample_weight);
    std::ranges::move(prediction_columns(result.prediction, ""), std::back_inserter(columns));
    return columns;
  }

  /// Targets have different rows, so theirs come one after another, each with gaps in the columns
  /// that only others have.
  void write_rows(const Invocation& invocation, const Posterior& model,
                  const std::vector<CrossValidation>& results) const {
    std::vector<std::vector<ResultColumn>> columns;
    std::vector<std::string> added = {"target"};
    for (Index t = 0; t < std::ssize(results); ++t) {
      for (const ResultColumn& column :
           columns.emplace_back(held_out_columns(model.target(t), results[t]))) {
        if (std::ranges::count(added, column.name) == 0) added.push_back(column.name);
      }
    }
    std::vector<std::string> inputs;
    for (const Column& column : model.columns()) inputs.push_back(column.name);

    invocation.write_table(output_, joined_header(inputs, added), [&](table::Writer& writer) {
      for (Index t = 0; t < std::ssize(results); ++t) {
        const Posterior target = model.target(t);
        const std::string name = target.target_names().front();
        for (Index i = 0; i < std::ssize(results[t].rows); ++i) {
          for (const std::string& input : inputs)
            write_input(writer, target, results[t].rows[i], input);
          writer.text(name);
          for (const std::string& heading : std::span(added).subspan(1)) {
            const auto column = std::ranges::find(columns[t], heading, &ResultColumn::name);
            column == columns[t].end() ? writer.blank() : column->write(writer, i);
          }
        }
      }
    });
  }

  std::string model_;
  CvOptions options_;
  std::string group_;
  std::string block_;
  std::vector<std::string> block_by_;
  std::string data_;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Cv>() {
  return std::make_unique<Cv>();
}

}  // namespace kriga::cli
