#include "points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kriga/error.hpp"
#include "table/text.hpp"

namespace kriga::cli {
namespace {

void check_one_source(const std::string& path, const std::vector<std::string>& grid) {
  if (path.empty() == grid.empty()) {
    throw UsageError("give either a table of points (- for standard input) or --grid");
  }
}

}  // namespace

Points::Points(Invocation& invocation, const std::string& path,
               const std::vector<std::string>& grid, const Posterior& model)
    : invocation_(invocation) {
  check_one_source(path, grid);
  if (path.empty()) {
    make_grid(grid, model.columns(), known_columns(model));
  } else {
    table_ = invocation.open_table(path, model);
    read_table({.inputs = model.columns(),
                .optional = model.optional_columns(),
                .y_error = model.y_error_name()});
  }
  invocation.note_unseen_labels(model, x_.columns);
}

Points::Points(Invocation& invocation, const std::string& path,
               const std::vector<std::string>& grid, const std::vector<std::string>& names)
    : invocation_(invocation) {
  check_one_source(path, grid);
  if (path.empty()) {
    make_grid(grid, {}, {});
    return;
  }
  table_ = invocation.open_table(path, names);
  std::vector<Column> columns;
  for (const std::string& name : names)
    columns.push_back({name, table_->kind(table_->require(name))});
  for (std::size_t j = 0; names.empty() && j < table_->width(); ++j) {
    if (!table_->is_unnamed(j)) columns.push_back({table_->column_name(j), table_->kind(j)});
  }
  read_table({.inputs = columns});
}

void Points::make_grid(const std::vector<std::string>& axes, const std::vector<Column>& needed,
                       const std::vector<Column>& known) {
  grid_.emplace(axes, known, invocation_.reading);
  const std::vector<Column> given = grid_->columns();
  std::vector<std::string> lacking;
  for (const Column& column : needed) {
    if (std::ranges::count(given, column.name, &Column::name) == 0) lacking.push_back(column.name);
  }
  if (!lacking.empty()) {
    throw UsageError(fmt::format("the model also needs {}: add --grid COL=FROM:TO:N or COL=VALUE",
                                 table::shown(lacking)));
  }
  for (const auto& [date, clock] : invocation_.reading.known.clocks) {
    const auto is_clock = [key = table::folded(clock)](const Column& axis) {
      return table::folded(axis.name) == key;
    };
    if (clock.empty() || std::ranges::none_of(given, is_clock) ||
        std::ranges::any_of(known, is_clock))
      continue;
    throw UsageError(fmt::format(
        "the model's {0} includes its {1}: write --grid {0}=2024-01-31T18:00", date, clock));
  }
  for (const Column& column : given) {
    if (!known.empty() && std::ranges::count(known, column.name, &Column::name) == 0) {
      invocation_.note(table::shown(column.name) + " is not an input of the model");
    }
  }
  x_ = grid_->points();
  incomplete_.resize(rows());
}

void Points::read_table(table::Selection selection) {
  if (!selection.y_error.empty() && !table_->find(selection.y_error)) selection.y_error.clear();
  table::Observations data = table::read(*table_, selection);
  for (Index i = 0; i < data.x.rows(); ++i) incomplete_.push_back(data.lacks_input(i));
  x_ = std::move(data.x);
  y_error_ = std::move(data.y_error);

  std::vector<Index> lines;
  Eigen::RowVectorXd stand_in = Eigen::RowVectorXd::Zero(x_.values.cols());
  for (Index i = 0; i < rows(); ++i) {
    if (incomplete_[i]) lines.push_back(x_.lines[i]);
  }
  if (lines.empty()) return;
  invocation_.note(fmt::format("{}: no results for {}, where an input is missing", table_->name(),
                               table::line_list(lines)));
  // Such rows borrow a whole row's inputs, which keeps results and rows in step.
  const Index whole =
      std::find(incomplete_.begin(), incomplete_.end(), false) - incomplete_.begin();
  if (whole < rows()) stand_in = x_.values.row(whole);
  for (Index i = 0; i < rows(); ++i) {
    if (incomplete_[i]) x_.values.row(i) = stand_in;
  }
}

std::vector<std::string> Points::header(const std::vector<ResultColumn>& results) const {
  std::vector<std::string> names;
  if (grid_) {
    for (const Column& column : x_.columns) names.push_back(column.name);
  } else {
    for (const std::size_t j : repeated_columns(*table_)) names.push_back(table_->column_name(j));
  }
  std::vector<std::string> added;
  for (const ResultColumn& result : results) added.push_back(result.name);
  return joined_header(std::move(names), added);
}

std::vector<std::string> joined_header(std::vector<std::string> names,
                                       const std::vector<std::string>& results) {
  names.insert(names.end(), results.begin(), results.end());
  for (auto name = names.begin(); name != names.end() - std::ssize(results); ++name) {
    if (std::ranges::count(results, *name) == 0) continue;
    std::string renamed = *name;
    while (std::ranges::count(names, renamed) > 0) renamed.insert(0, "input_");
    *name = renamed;
  }
  return names;
}

void Points::write(const std::string& path, Index block, const Compute& compute) {
  const auto results_from = [&](Index first) {
    if (first > 0) {
      invocation_.progress(
          {"predicting", static_cast<double>(first) / static_cast<double>(rows())});
    }
    const Index count = std::min(block, rows() - first);
    Inputs x(x_.values.middleRows(first, count), x_.columns);
    if (table_) x.lines.assign(x_.lines.begin() + first, x_.lines.begin() + first + count);
    return compute(x, y_error_.size() > 0 ? Vector(y_error_.segment(first, count)) : Vector());
  };

  std::vector<ResultColumn> results = results_from(0);
  invocation_.write_table(path, header(results), [&](table::Writer& writer) {
    Index row = 0;
    const auto finish_row = [&] {
      if (row > 0 && row % block == 0) results = results_from(row);
      for (const ResultColumn& result : results) {
        writer.number(incomplete_[row] ? std::numeric_limits<double>::quiet_NaN()
                                       : result.values[row % block]);
      }
      ++row;
    };
    if (table_) {
      table_->for_each_row([&, repeated = repeated_columns(*table_)](const table::Record& record) {
        for (const std::size_t j : repeated) writer.text(record.cells[j]);
        finish_row();
      });
    }
    while (grid_ && row < rows()) {
      for (const std::string& cell : grid_->cells(row)) writer.text(cell);
      finish_row();
    }
  });
}

std::vector<std::size_t> repeated_columns(const table::Table& table) {
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < table.width(); ++j) {
    if (!table.is_unnamed(j) || table.filled(j) > 0) columns.push_back(j);
  }
  return columns;
}

std::string time_text(const Provenance& provenance, const std::string& column, double days) {
  const auto found = provenance.times.find(column);
  if (found == provenance.times.end() || found->second == TimeSpelling::plain)
    return format_time(days);
  if (found->second == TimeSpelling::clock) return format_clock(days);
  return format_time(days) + (days == std::floor(days) ? "T00:00Z" : "Z");
}

std::string prefix_of(const Posterior& model, const std::string& target) {
  return model.models().size() > 1 ? target + "_" : "";
}

std::vector<ResultColumn> prediction_columns(const Prediction& p, const std::string& prefix) {
  return {{prefix + "mean", p.mean}, {prefix + "median", p.median}, {prefix + "sd_f", p.sd_f},
          {prefix + "sd_y", p.sd_y}, {prefix + "lower", p.lower},   {prefix + "upper", p.upper}};
}

}  // namespace kriga::cli
