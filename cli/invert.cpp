#include "kriga/invert.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>

#include "arguments.hpp"
#include "cell/text.hpp"
#include "data/time.hpp"
#include "kriga/error.hpp"
#include "observed.hpp"
#include "page_request.hpp"
#include "points.hpp"
#include "report/densities.hpp"
#include "roles/observations.hpp"

namespace kriga::cli {

class Invert final : public Subcommand {
 public:
  Help help() const override {
    return {"invert", "Find the inputs at which values were observed", R"(
  kriga invert sensor.kriga readings.csv
  kriga invert wifi.kriga scans.csv --floor -95 --range x=0:40 --report where.html
  kriga invert intcal20.csv dates.csv --curve cal_age_bp,c14_age_bp,c14_age_sd --level 0.954

Each row is repeated, with COL_mean, COL_median, COL_mode and COL_sd for each input; region (for
one input, the highest-density intervals) and region_size; misfit (1 where the row fits nowhere)
and edge (1 where it lies at the edge of the range).)"};
  }

  std::vector<Option> options() override {
    using enum Option::Use;
    return {
        model_argument(model_),
        {"OBSERVED", "", "A table with the model's targets; - is standard input", into(table_),
         required},
        {"--curve", "X,MEAN,SD", "MODEL is a table of a published curve, with these columns",
         names_into(curve_)},
        {"--y-error", "COL", "Each row's own error bar (the column of the fit, or of the curve)",
         into(columns_.y_error)},
        {"--trials", "COL", "Of a binomial (the column of the fit)", into(columns_.trials)},
        {"--exposure", "COL", "Of a count (the column of the fit)", into(columns_.exposure)},
        {"--range", "COL=FROM:TO", "Where an input may lie (the training range)", into(ranges_),
         several},
        {"--candidates", "TABLE", "The only points at which the inputs may lie", into(candidates_)},
        {"--floor", "V", "Read a cell too weak to be measured as V (the fit's)", into(floor_)},
        {"--no-noise", "", "A row has its own error bar but not the model's noise",
         into(no_noise_)},
        {"--no-calibrate", "", "Take errors as Gaussian and independent", into(no_calibrating_)},
        level_option(options_.level, "region"),
        {"--density", "FILE", "Write each row's whole density as a table", into(density_)},
        output_option(output_),
        report_option(report_),
        title_option(title_),
    };
  }

  void run(Invocation& invocation) override {
    if (!title_.empty() && report_.empty())
      throw UsageError("--title goes with --report PAGE.html");
    if (!curve_.empty() && curve_.size() != 3) throw UsageError("--curve takes X,MEAN,SD");
    if (!curve_.empty() && !(columns_.trials.empty() && columns_.exposure.empty()))
      throw UsageError("--trials and --exposure go with a model");
    check_outputs({{output_, invocation.table_content()},
                   {density_, invocation.table_content()},
                   {report_, Content::page}},
                  {model_, table_, candidates_});
    options_.noise = !no_noise_;
    options_.calibrate = !no_calibrating_;
    const Inversion result = curve_.empty() ? invert_model(invocation) : invert_curve(invocation);
    if (!density_.empty()) write_densities(invocation, result);
    if (!report_.empty()) write_report(result);
    write_rows(invocation, result);
  }

 private:
  Inversion invert_model(Invocation& invocation) {
    const Posterior model = invocation.load_model(model_);
    provenance_ = model.provenance();
    if (!floor_) floor_ = provenance_.floor;
    responses_ = table::responses_of(model, model.target_names());
    observed_ = invocation.open_table(table_, model.target_names());
    columns_ = with_size_columns(std::move(columns_), *observed_, model);
    for (const auto flag : {&FactColumns::at_most, &FactColumns::at_least}) {
      const std::string& name = provenance_.facts.*flag;
      if (!name.empty() && observed_->find(name)) columns_.*flag = name;
    }
    const table::Observations data =
        read(invocation, model.columns(), model.target_names(), model.y_error_name());
    const Targets& y = data.y;
    for (Index j = 0; j < y.values.cols(); ++j) {
      if (const std::string fault = fault_in_counts(data, model, j); !fault.empty())
        throw DataError(fault);
    }
    if (!floor_ && y.values.cols() > 1 && y.values.hasNaN()) {
      invocation.note("empty cells count as not measured; for \"not heard\", see --floor");
    }
    Inversion result = model.invert(y, options_);
    invocation.note(report::errors_in_words(result.errors, responses_));
    return result;
  }

  Inversion invert_curve(Invocation& invocation) {
    const auto file = invocation.open_whole_table(model_, curve_);
    const table::Observations knots =
        table::read(*file, {.inputs = {{curve_[0], file->kind(file->require(curve_[0]))}},
                            .targets = {curve_[1], curve_[2]}});
    observed_ = invocation.open_table(table_, {curve_[1]});
    const Targets y = read(invocation, knots.x.columns, {curve_[1]}, curve_[2]).y;
    return Curve{knots.x, knots.y.values.col(0), knots.y.values.col(1)}.invert(y.values, options_);
  }

  /// The observations; also completes the options.
  table::Observations read(Invocation& invocation, const std::vector<Column>& inputs,
                           const std::vector<std::string>& targets,
                           const std::string& usual_error) {
    for (const std::string& range : ranges_) {
      if (range.find(':') == std::string::npos) throw UsageError("--range takes COL=FROM:TO");
      const Inputs ends = table::Grid({range + ":2"}, inputs, invocation.reading).points();
      options_.range[ends.columns[0].name] = {ends.values(0, 0), ends.values(1, 0)};
    }
    if (!candidates_.empty()) {
      options_.candidates =
          table::read(*invocation.open_whole_table(candidates_, {}), {.inputs = inputs}).x;
    }
    if (columns_.y_error.empty() && !usual_error.empty()) {
      columns_.y_error = observed_->find(usual_error) ? usual_error : "";
      if (columns_.y_error.empty()) {
        invocation.note(fmt::format("{} has no column {}; --y-error names one with its error bars",
                                    observed_->name(), table::shown(usual_error)));
      }
    }
    table::Observations data = table::read(
        *observed_,
        {.targets = targets, .responses = responses_, .facts = columns_, .floor = floor_});
    // The library checks that the training rows have it too, where it stands for every gap.
    if (data.floored.value_or(Gap::blank) == Gap::blank && !data.y.values.hasNaN())
      options_.floor = floor_;
    leave_out_unreadable(invocation, data);
    lines_ = data.x.lines;
    options_.trials = data.facts.trials;
    options_.exposure = data.facts.exposure;
    options_.y_error = data.facts.y_error;
    options_.densities = !density_.empty()  ? observed_->rows()
                         : !report_.empty() ? report::most_densities
                                            : 0;
    return data;
  }

  /// A count without its trials or exposure, and a value that is flagged as only a limit.
  void leave_out_unreadable(Invocation& invocation, table::Observations& data) {
    const auto leave_out = [&](std::string_view why, const auto& applies) {
      std::vector<Index> lines;
      for (Index i = 0; i < data.y.values.rows(); ++i) {
        if (!applies(i)) continue;
        lines.push_back(data.x.lines[i]);
        data.y.values.row(i).setConstant(std::numeric_limits<double>::quiet_NaN());
      }
      if (lines.empty()) return;
      options_.floor.reset();
      invocation.note(fmt::format("{}: no results for {}, where {}", observed_->name(),
                                  table::line_list(lines), why));
    };
    leave_out("the count lacks its trials or exposure",
              [&](Index i) { return data.lacks_fact(i); });
    leave_out("the value is flagged as only a limit", [&](Index i) {
      const auto is_set = [i](const Matrix& flags) {
        return flags.size() > 0 && flags.row(i).any();
      };
      return is_set(data.facts.at_most) || is_set(data.facts.at_least);
    });
    for (Vector* sizes : {&data.facts.trials, &data.facts.exposure})
      *sizes = sizes->array().isNaN().select(1, *sizes);
  }

  void write_value(table::Writer& writer, const Column& input, double value) const {
    if (input.kind != ColumnKind::time || std::isnan(value)) return writer.number(value);
    writer.value(to_the_second(input, value));
  }

  std::string to_the_second(const Column& input, double days) const {
    return time_text(provenance_, input.name, std::round(days * seconds_per_day) / seconds_per_day);
  }

  /// "[6401, 6562] 93.1%; [6589, 6600] 2.3%", with the digits that the grid resolves.
  std::string region_text(const Inversion& result, Index row) const {
    const double cell = result.points(1, 0) - result.points(0, 0);
    const int decimals = std::max(static_cast<int>(std::ceil(-std::log10(2 * cell))), 0);
    const auto shown = [&](double end) {
      return result.inputs[0].kind == ColumnKind::time ? to_the_second(result.inputs[0], end)
                                                       : fmt::format("{:.{}f}", end, decimals);
    };
    std::vector<std::string> parts;
    for (const Interval& part : result.intervals[row]) {
      parts.push_back(fmt::format("[{}, {}] {:.1f}%", shown(part.lower), shown(part.upper),
                                  100 * part.probability));
    }
    return fmt::to_string(fmt::join(parts, "; "));
  }

  void write_rows(Invocation& invocation, const Inversion& result) const {
    const bool has_intervals = result.shape.size() == 1;
    std::vector<std::string> added;
    for (const Column& input : result.inputs) {
      for (const char* summary : {"_mean", "_median", "_mode", "_sd"}) {
        added.push_back(input.name + summary);
      }
    }
    if (has_intervals) added.emplace_back("region");
    added.insert(added.end(), {"region_size", "misfit", "edge"});
    const Echo echo(*observed_);

    invocation.write_table(output_, joined_header(echo.names(), added), [&](table::Writer& writer) {
      Index row = 0;
      observed_->for_each_row([&](const table::Record& record) {
        echo.write(writer, record);
        for (Index axis = 0; axis < result.mean.cols(); ++axis) {
          for (const Matrix* summary : {&result.mean, &result.median, &result.mode}) {
            write_value(writer, result.inputs[axis], (*summary)(row, axis));
          }
          writer.number(result.sd(row, axis));
        }
        if (has_intervals) writer.text(region_text(result, row));
        const double size = result.size[row];
        writer.number(size);
        writer.number(std::isnan(size) ? size : result.misfit[row]);
        writer.number(std::isnan(size) ? size : result.edge[row]);
        ++row;
      });
    });
    if (const int misfits = result.misfit.sum(); misfits > 0) {
      invocation.note(fmt::format("{} of {} rows fit nowhere in the range; see the column misfit",
                                  misfits, result.misfit.size()));
    }
  }

  /// Each panel is titled with its line and that line's first cells.
  void write_report(const Inversion& result) const {
    std::vector<report::DensityCaption> captions;
    observed_->for_each_row([&](const table::Record& record) {
      const Index row = std::ssize(captions);
      if (row == report::most_densities) return;
      const std::vector<std::string> cells(
          record.cells.begin(),
          record.cells.begin() + std::min<Index>(std::ssize(record.cells), 3));
      captions.push_back({fmt::format("Line {}: {}", record.line, table::shown(cells)),
                          result.shape.size() == 1 ? region_text(result, row) : ""});
    });
    write_file(report_, report::inversion_page(result, captions, options_.level, responses_,
                                               provenance_, title_));
  }

  void write_densities(const Invocation& invocation, const Inversion& result) const {
    std::vector<std::string> inputs;
    for (const Column& input : result.inputs) inputs.push_back(input.name);
    invocation.write_table(
        density_, joined_header(inputs, {"line", "density"}), [&](table::Writer& writer) {
          for (Index row = 0; row < result.density.rows(); ++row) {
            for (Index k = 0; k < result.points.rows() && !std::isnan(result.size[row]); ++k) {
              for (Index axis = 0; axis < result.points.cols(); ++axis) {
                write_value(writer, result.inputs[axis], result.points(k, axis));
              }
              writer.number(static_cast<double>(lines_[row]));
              writer.number(result.density(row, k));
            }
          }
        });
  }

  std::string model_;
  std::string table_;
  std::vector<std::string> curve_;
  FactColumns columns_;
  std::vector<std::string> ranges_;
  std::string candidates_;
  std::optional<double> floor_;
  bool no_noise_ = false;
  bool no_calibrating_ = false;
  InvertOptions options_;
  std::string density_;
  std::string output_;
  std::string report_;
  std::string title_;
  std::unique_ptr<table::Table> observed_;
  std::vector<Index> lines_;
  std::vector<Response> responses_;
  Provenance provenance_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Invert>() {
  return std::make_unique<Invert>();
}

}  // namespace kriga::cli
