#include "kriga/suggest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "arguments.hpp"
#include "cell/cell.hpp"
#include "cell/codes.hpp"
#include "cell/text.hpp"
#include "data/inputs.hpp"
#include "data/names.hpp"
#include "design/relations.hpp"
#include "factors.hpp"
#include "kriga/error.hpp"
#include "page_request.hpp"
#include "report/experiment.hpp"
#include "roles/observations.hpp"
#include "suggested_rows.hpp"

namespace kriga::cli {

class Suggest final : public Subcommand {
 public:
  Help help() const override {
    return {"suggest", "Choose the next runs of an experiment", R"(
  kriga suggest runs.csv --y yield --goal max --space temp=20:80 rate=0.001:1:log solvent=water,thf
  kriga suggest runs.csv --y cost --goal min --candidates stock.csv -n 5 --require 'purity>=0.9'
  kriga suggest survey.csv --y zinc --goal explore --candidates grid.csv --x east,north -n 10

A run with an empty target is still running, and one whose target says `failed` has failed. Each row
to run is printed with the mean, sd_f, lower and upper that `kriga fit` would predict for it.)"};
  }

  std::vector<Option> options() override {
    using enum Option::Use;
    const auto add_goals = [this](const std::string& list) {
      std::vector<std::string> words;
      names_into(words)(list);
      for (const std::string& word : words)
        goals_.push_back(static_cast<Goal>(choose("goal", word, {"min", "max", "explore"})));
    };
    const auto add_costs = [this](const std::string& list) {
      std::vector<std::string> pairs;
      names_into(pairs)(list);
      for (const std::string& pair : pairs) {
        const std::size_t equals = pair.rfind('=');
        if (equals == std::string::npos) throw UsageError("write LEVEL=COST,LEVEL=COST");
        options_.costs[pair.substr(0, equals)] = number_from(pair.substr(equals + 1));
      }
    };
    return {
        {"DATA", "", "The runs so far; - is standard input. With none yet, leave it out",
         into(data_)},
        {"--y", "COL,...", "The targets to which the goals apply", names_into(targets_), repeated},
        {"--goal", "min|max|explore", "One for all targets, or one for each", add_goals, repeated},
        {"--range,--space", "COL=FROM:TO",
         "An input's range, and then perhaps :log, :int or :STEP;\nCOL=A,B,C lists labels or "
         "values (those of the runs)",
         [this](const std::string& text) { options_.space.push_back(parse_factor(text)); },
         several},
        {"--candidates", "TABLE", "The only rows that may be run", into(candidates_)},
        {"--x", "COL,...", "The inputs (the space's, or else all other columns)",
         names_into(inputs_), repeated},
        {"--exclude", "COL,...", "Columns that are no inputs", names_into(excluded_), repeated},
        {"-n", "N", "The runs to suggest, to be made together (1)", count_into(options_.n, 1)},
        {"--require", "LIMIT", "On a target, as 'purity>=0.9', or on inputs, as 'a+2*b<=10'",
         into(options_.require), repeated},
        {"--mixture", "COL,...", "Inputs that add up to 1", names_into(options_.mixture)},
        {"--fidelity", "COL", "Says at which of two fidelities a run is made",
         into(options_.fidelity)},
        {"--candidates-sheet", "NAME", "Their sheet, where --sheet is that of the runs",
         into(candidates_sheet_)},
        {"--costs", "LEVEL=COST,...", "Of a run at each; the goal is about the costlier", add_costs,
         repeated},
        {"--budget", "N", "The runs there will be in all; the last take no risks",
         count_into(options_.budget, 1)},
        {"--front", "FILE", "Write the best runs so far as a table", file_into(front_)},
        {"--no-predict", "", "Print the rows alone, without the fit that predicts them",
         into(no_predictions_)},
        seed_option(options_.seed),
        output_option(output_),
        report_option(report_),
        title_option(title_),
    };
  }

  void run(Invocation& invocation) override {
    if (targets_.empty() && !data_.empty())
      throw UsageError("--y is required; see `kriga suggest --help`");
    if (goals_.empty() && !data_.empty())
      throw UsageError("--goal is required: min, max or explore");
    if (!options_.space.empty() && !(inputs_.empty() && excluded_.empty()))
      throw UsageError("--space names the inputs, so --x and --exclude are not needed");
    if (!title_.empty() && report_.empty())
      throw UsageError("--title goes with --report PAGE.html");
    check_outputs({{output_, invocation.table_content()},
                   {front_, invocation.table_content()},
                   {report_, Content::page}},
                  {data_, candidates_});
    open(invocation);
    if (!front_.empty() && !runs_) throw UsageError("--front needs a table of runs");
    const std::vector<Column> inputs = input_columns();
    const bool has_targets = !targets_.empty();
    assign_goals(invocation, inputs);
    if (candidate_table_)
      options_.candidates = table::read(*candidate_table_, {.inputs = inputs}).x;
    const table::Observations runs = read_runs(inputs);
    if (runs_ && candidate_table_) check_units(inputs);
    const Suggestion result = suggest(runs.x, runs.y, options_);
    if (result.x.rows() == 0) throw DataError(result.notes.back());
    for (const std::string& note : result.notes) invocation.note(note);
    note_progress(invocation, runs, result);
    if (!front_.empty()) write_typed_rows(invocation, front_, *runs_, result.front);
    const std::optional<Posterior> model =
        no_predictions_ && report_.empty() ? std::nullopt : fit_finished(invocation, result);
    if (!report_.empty()) {
      invocation.progress({"drawing the report", {}});
      const design::Campaign campaign = design::campaign_of(runs.x, runs.y, options_);
      write_file(report_,
                 report::experiment_page({campaign, options_.space, result, model}, title_));
    }
    write_suggestion(
        invocation, output_, result, no_predictions_ ? std::nullopt : model,
        {runs_.get(), candidate_table_.get(), has_targets ? targets_ : std::vector<std::string>(),
         !options_.fidelity.empty()});
  }

 private:
  void open(Invocation& invocation) {
    table::Options& reading = invocation.reading;
    for (Factor& factor : options_.space) {
      if (std::ranges::count(reading.labels, factor.name) > 0) factor.values.clear();
      if (!factor.values.empty()) factor.labels.clear();
      reading.known_labels.insert(reading.known_labels.end(), factor.labels.begin(),
                                  factor.labels.end());
    }
    if (!candidates_.empty()) {
      std::swap(reading.sheet, candidates_sheet_);
      candidate_table_ = invocation.open_whole_table(candidates_, {});
      std::swap(reading.sheet, candidates_sheet_);
    }
    if (data_.empty()) return;
    std::error_code error;
    if (std::filesystem::file_size(data_, error) == 0) return;
    if (data_ != "-" && error == std::errc::no_such_file_or_directory)
      throw FileError(fmt::format("cannot read {}; with no runs yet, leave it out", data_));
    std::ranges::move(table::failure_words(), std::back_inserter(reading.missing));
    reading.may_be_empty = true;
    runs_ = invocation.open_table(data_, targets_);
    for (std::string& target : targets_) target = runs_->column_name(runs_->require(target));
  }

  static std::vector<std::string> header_of(const table::Table& table) {
    std::vector<std::string> names;
    for (std::size_t j = 0; j < table.width(); ++j) {
      if (!table.is_unnamed(j)) names.push_back(table.column_name(j));
    }
    return names;
  }

  /// The columns that the requirements name, of these.
  std::vector<std::string> required_among(const std::vector<std::string>& names) const {
    std::vector<std::string> found;
    for (const std::string& text : options_.require) {
      for (const design::Relation& relation : design::parse_relations(text, names)) {
        for (const Index j : where(relation.weights.array() != 0)) found.push_back(names[j]);
      }
    }
    return found;
  }

  /// A column that a requirement names alone is a target if the candidates lack it.
  std::vector<Column> input_columns() const {
    std::vector<Column> columns;
    for (const Factor& factor : options_.space) {
      columns.push_back({factor.name,
                         factor.labels.empty() ? ColumnKind::number : ColumnKind::label,
                         factor.labels});
    }
    const table::Table* source = runs_ ? runs_.get() : candidate_table_.get();
    if (!columns.empty() || source == nullptr) return columns;
    std::vector<std::string> names = inputs_;
    if (names.empty()) {
      names = header_of(*source);
      std::vector<std::string> others = targets_;
      for (const std::string& name : excluded_)
        others.push_back(source->column_name(source->require(name)));
      others.push_back(options_.fidelity);
      for (const std::string& text : runs_ ? options_.require : std::vector<std::string>()) {
        const std::vector<Index> used =
            where(design::parse_relations(text, names).front().weights.array() != 0);
        if (used.size() > 1 || std::ranges::count(others, names[used[0]]) > 0) continue;
        if (!candidate_table_) {
          throw UsageError(fmt::format(
              "'{}' may limit an input or a result; name the inputs with --x or --space", text));
        }
        if (!candidate_table_->find(names[used[0]])) others.push_back(names[used[0]]);
      }
      // Our own predictions come back with the rows that were pasted.
      std::erase_if(names, [&](const std::string& name) {
        return std::ranges::count(others, name) > 0 || is_prediction_column(name, others);
      });
    }
    const table::Table& typical = candidate_table_ ? *candidate_table_ : *source;
    for (const std::string& name : names) {
      if (candidate_table_ && !typical.find(name)) {
        throw DataError(fmt::format(
            "{} lacks the column {} of the runs; if that is no input, give --exclude or --x",
            typical.name(), table::shown(name)));
      }
      columns.push_back({name, typical.kind(typical.require(name))});
    }
    return columns;
  }

  /// Adds the targets that only a requirement names.
  void assign_goals(Invocation& invocation, const std::vector<Column>& inputs) {
    if (targets_.empty()) targets_ = {"the target"};
    if (goals_.size() <= 1) goals_.assign(targets_.size(), goals_.empty() ? Goal::min : goals_[0]);
    if (goals_.size() != targets_.size())
      throw UsageError(
          fmt::format("--goal has {} entries, and --y has {}", goals_.size(), targets_.size()));
    options_.goals = goals_;
    std::vector<std::string> names = names_of(inputs);
    names.insert(names.end(), targets_.begin(), targets_.end());
    if (runs_) {
      std::ranges::copy(header_of(*runs_), std::back_inserter(names));
    } else {
      // With no table, a limit on an unknown column is one on a target yet to be measured.
      std::erase_if(options_.require, [&](const std::string& text) {
        if (!design::is_about_another(text, names)) return false;
        invocation.note(fmt::format("'{}' names no input, so it is taken to limit a result", text));
        return true;
      });
    }
    for (const std::string& name : required_among(names)) {
      if (position_of(inputs, name) < std::ssize(inputs) || std::ranges::count(targets_, name) > 0)
        continue;
      targets_.push_back(name);
      options_.goals.push_back(Goal::none);
    }
  }

  table::Observations read_runs(std::vector<Column> inputs) {
    if (!runs_ || runs_->rows() == 0) {
      table::Observations none;
      none.y = {Matrix(0, std::ssize(targets_)), targets_};
      return none;
    }
    if (const std::string& name = options_.fidelity; !name.empty())
      inputs.push_back({name, runs_->kind(runs_->require(name))});
    table::Observations data = table::read(*runs_, {.inputs = inputs, .targets = targets_});
    table::refuse_missing_codes(data.x, data.y, data.facts, runs_->options().real, nullptr,
                                runs_->name());
    const std::vector<std::string> failure_words = table::failure_words();
    Index row = 0;
    std::vector<std::size_t> columns;
    for (const std::string& target : targets_) columns.push_back(runs_->require(target));
    runs_->for_each_row([&](const table::Record& record) {
      for (Index k = 0; k < std::ssize(columns); ++k) {
        if (std::ranges::count(failure_words, record.cells[columns[k]]) > 0)
          data.y.values(row, k) = std::numeric_limits<double>::infinity();
      }
      ++row;
    });
    return data;
  }

  void check_units(const std::vector<Column>& inputs) const {
    for (const Column& input : inputs) {
      const std::size_t column = candidate_table_->require(input.name);
      const auto same = runs_->find(input.name);
      const std::string own = candidate_table_->unit(column);
      const std::string theirs = same ? runs_->unit(*same) : "";
      if (own.empty() || theirs.empty() || own == theirs) continue;
      throw DataError(fmt::format("{} is in {}, and that of the runs in {}. Write them in one unit",
                                  candidate_table_->place(column).column, table::shown(own),
                                  table::shown(theirs)));
    }
  }

  static void note_progress(Invocation& invocation, const table::Observations& runs,
                            const Suggestion& result) {
    const Index failed = runs.y.values.array().isInf().rowwise().any().count();
    const Index running = runs.x.rows() - failed - result.finished_x.rows();
    if (runs.x.rows() == 0) return;
    std::string text = fmt::format("{} runs finished, {} running, {} failed",
                                   result.finished_x.rows(), running, failed);
    std::vector<Index> lines;
    for (const Index row : result.front) lines.push_back(runs.x.lines[row]);
    std::ranges::sort(lines);
    if (!lines.empty()) text += fmt::format("; the best so far: {}", table::line_list(lines));
    invocation.note(text);
  }

  std::string data_;
  std::vector<std::string> targets_;
  std::vector<Goal> goals_;
  std::string candidates_;
  std::string candidates_sheet_;
  std::vector<std::string> inputs_;
  std::vector<std::string> excluded_;
  SuggestOptions options_;
  bool no_predictions_ = false;
  std::string front_;
  std::string output_;
  std::string report_;
  std::string title_;
  std::unique_ptr<table::Table> runs_;
  std::unique_ptr<table::Table> candidate_table_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Suggest>() {
  return std::make_unique<Suggest>();
}

}  // namespace kriga::cli
