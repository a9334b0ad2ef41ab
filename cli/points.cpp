#include "points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "data/inputs.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"

namespace kriga::cli {
namespace {

void check_one_source(const std::string& path, const std::vector<std::string>& grid) {
  if (path.empty() == grid.empty()) {
    throw UsageError("give either a table of points (- for standard input) or --grid");
  }
}

}  // namespace

void ResultColumn::write(table::Writer& writer, Index row) const {
  if (labels.empty()) return writer.number(values[row]);
  const auto position = static_cast<std::size_t>(values[row]);
  position < labels.size() ? writer.text(labels[position]) : writer.blank();
}

Points::Points(Invocation& invocation, const std::string& path,
               const std::vector<std::string>& grid, const Posterior& model,
               const FactColumns& sizes, Index ahead, const Inputs& cells)
    : invocation_(invocation) {
  if (ahead == 0 && cells.rows() == 0) check_one_source(path, grid);
  const std::vector<Column> known = known_columns(model);
  if (ahead > 0) {
    if (!path.empty() || !grid.empty())
      throw UsageError("--ahead makes its own points: give no table or --grid with it");
    x_ = model.ahead(ahead);
    incomplete_.resize(rows());
    for (Index j = 0; j < x_.values.cols(); ++j)
      listed_.push_back(
          table::Grid::Axis::like(x_.columns[j], x_.values.col(j), model.provenance()));
  } else if (cells.rows() > 0) {
    make_map(cells, grid, model);
  } else if (path.empty()) {
    make_grid(grid, model.columns(), known);
  } else {
    table_ = invocation.open_table(path, model);
  }
  const FactColumns& usual = model.provenance().facts;
  const RowFacts trained = model.target(0).training_facts();
  FactColumns columns{
      .trials = find_size(sizes.trials, usual.trials, trained.trials, "trials", facts_.trials),
      .exposure =
          find_size(sizes.exposure, usual.exposure, trained.exposure, "exposure", facts_.exposure)};
  for (const Column& axis : x_.columns) {
    const auto is_axis = [&](const std::string& name) {
      return table::folded(name) == table::folded(axis.name);
    };
    if (std::ranges::none_of(known, is_axis, &Column::name) &&
        std::ranges::none_of(std::array{sizes.trials, sizes.exposure, usual.trials, usual.exposure},
                             is_axis)) {
      invocation.note(table::shown(axis.name) + " is not an input of the model");
    }
  }
  if (table_) {
    if (!model.y_error_name().empty() && table_->find(model.y_error_name()))
      columns.y_error = model.y_error_name();
    read_table({.inputs = model.columns(), .optional = model.optional_columns(), .facts = columns});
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
  x_ = grid_->points();
  incomplete_.resize(rows());
}

void Points::make_map(const Inputs& cells, const std::vector<std::string>& axes,
                      const Posterior& model) {
  const auto is_place = [&](const Column& column) {
    return position_of(cells.columns, column.name) < 2;
  };
  std::vector<Column> needed = model.columns();
  std::erase_if(needed, is_place);
  make_grid(axes, needed, known_columns(model));
  if (std::ranges::any_of(x_.columns, is_place))
    throw UsageError("--cell makes the place's own axes: give only the other inputs with --grid");
  for (Index j = 0; j < cells.values.cols(); ++j)
    listed_.push_back(table::Grid::Axis::like(cells.columns[j], cells.values.col(j), {}));
  const Index run = rows();
  require_memory(
      32 * static_cast<double>(cells.rows() * run) * static_cast<double>(x_.values.cols() + 2),
      "the map");
  Matrix all(cells.rows() * run, 2 + x_.values.cols());
  for (Index i = 0; i < all.rows(); ++i) {
    all.row(i).head(2) = cells.values.row(i / run).head(2);
    all.row(i).tail(x_.values.cols()) = x_.values.row(i % run);
  }
  x_.values = std::move(all);
  x_.columns.insert(x_.columns.begin(), cells.columns.begin(), cells.columns.begin() + 2);
  incomplete_.resize(rows());
}

std::string Points::find_size(const std::string& given, const std::string& usual,
                              const Vector& trained, std::string_view role, Vector& values) {
  const std::string& name = given.empty() ? usual : given;
  if (table_ && !name.empty() && table_->find(name)) return name;
  const auto axis = std::ranges::find(x_.columns, table::folded(name),
                                      [](const Column& c) { return table::folded(c.name); });
  const double number = table::read_number(given, table::DecimalMark::point);
  if (axis != x_.columns.end()) {
    if (axis->kind != ColumnKind::number)
      throw UsageError(fmt::format("the {} must be numbers", role));
    values = x_.values.col(axis - x_.columns.begin());
  } else if (!std::isnan(number) && given.find(',') == std::string::npos) {
    values.setConstant(table_ ? table_->rows() : rows(), number);
  } else if (!given.empty()) {
    throw UsageError(fmt::format("--{}: {} is neither a column of the points nor a number", role,
                                 table::shown(given)));
  } else if (trained.size() > 0) {
    invocation_.note(
        fmt::format("with no {}, the results are for {} of 1",
                    usual.empty() ? fmt::format("--{}", role) : "column " + table::shown(usual),
                    role == "trials" ? "a number of trials" : "an exposure"));
  }
  return "";
}

void Points::read_table(const table::Selection& selection) {
  table::Observations data = table::read(*table_, selection);
  echo_.emplace(*table_);
  for (Index i = 0; i < data.x.rows(); ++i) incomplete_.push_back(data.lacks_fact(i));
  x_ = std::move(data.x);
  facts_.y_error = std::move(data.facts.y_error);
  if (!selection.facts.trials.empty()) facts_.trials = std::move(data.facts.trials);
  if (!selection.facts.exposure.empty()) facts_.exposure = std::move(data.facts.exposure);
  for (Vector* sizes : {&facts_.trials, &facts_.exposure})
    *sizes = sizes->array().isNaN().select(1, *sizes);

  std::vector<Index> lines;
  for (Index i = 0; i < rows(); ++i) {
    if (incomplete_[i]) lines.push_back(x_.lines[i]);
  }
  if (lines.empty()) return;
  invocation_.note(fmt::format("{}: no results for {}, where a value is missing", table_->name(),
                               table::line_list(lines)));
}

std::vector<std::string> Points::names() const {
  if (echo_) return echo_->names();
  std::vector<std::string> all;
  for (const table::Grid::Axis& axis : listed_) all.push_back(axis.column.name);
  if (grid_) std::ranges::copy(names_of(grid_->columns()), std::back_inserter(all));
  return all;
}

std::optional<std::size_t> Points::find(const std::string& name) const {
  const std::vector<std::string> all = names();
  auto found = std::ranges::find(all, name);
  if (found == all.end()) found = std::ranges::find(all, table::folded(name), table::folded);
  if (found == all.end()) return {};
  return found - all.begin();
}

std::vector<std::string> Points::cells_of(Index row) const {
  const Index run = grid_ ? grid_->rows() : 1;
  std::vector<std::string> texts;
  for (const table::Grid::Axis& axis : listed_) texts.push_back(axis.text(axis.values[row / run]));
  if (grid_) std::ranges::move(grid_->cells(row % run), std::back_inserter(texts));
  return texts;
}

std::vector<std::string> Points::cells(std::size_t column) {
  std::vector<std::string> texts;
  if (table_) {
    table_->for_each_row(
        [&](const table::Record& record) { texts.emplace_back(echo_->cell(record, column)); });
  }
  for (Index row = 0; !table_ && row < rows(); ++row) texts.push_back(cells_of(row)[column]);
  return texts;
}

Inputs Points::values(std::size_t column) {
  const std::string name = names()[column];
  const Index input = position_of(x_.columns, name);
  if (input < x_.values.cols()) return select_columns(x_, {input});
  if (!table_) return {Matrix(0, 1), {listed_[column].column}};
  return table::read(*table_, {.inputs = {{name, table_->kind(table_->require(name))}}}).x;
}

void Points::write_cell(table::Writer& writer, std::size_t column, std::string_view cell) const {
  if (echo_) return echo_->write(writer, column, cell);
  const table::Grid::Axis& axis =
      column < listed_.size() ? listed_[column] : grid_->axes()[column - listed_.size()];
  axis.column.kind == ColumnKind::label ? writer.text(cell) : writer.value(cell);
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

std::vector<ResultColumn> Points::results(Index first, Index block, const Compute& compute) const {
  if (first > 0)
    invocation_.progress({"predicting", static_cast<double>(first) / static_cast<double>(rows())});
  const Index count = std::min(block, rows() - first);
  Inputs x(x_.values.middleRows(first, count), x_.columns);
  if (table_) x.lines.assign(x_.lines.begin() + first, x_.lines.begin() + first + count);
  std::vector<Index> some(count);
  std::iota(some.begin(), some.end(), first);
  return compute(x, facts_at(facts_, some));
}

void Points::write(const std::string& path, Index block, const Compute& compute) {
  if (names_workbook(path)) {
    workbook::check_sheet_size(rows(), 0);
    for (table::Grid::Axis& axis : listed_) axis.pattern.clear();
  }
  std::vector<ResultColumn> columns = results(0, block, compute);
  std::vector<std::string> added;
  for (const ResultColumn& column : columns) added.push_back(column.name);
  invocation_.write_table(path, joined_header(names(), added), [&](table::Writer& writer) {
    Index row = 0;
    const auto finish_row = [&] {
      if (row > 0 && row % block == 0) columns = results(row, block, compute);
      for (const ResultColumn& result : columns) {
        incomplete_[row] ? writer.blank() : result.write(writer, row % block);
      }
      ++row;
    };
    if (table_) {
      table_->for_each_row([&](const table::Record& record) {
        echo_->write(writer, record);
        finish_row();
      });
    }
    while (!table_ && row < rows()) {
      for (std::size_t j = 0; const std::string& cell : cells_of(row))
        write_cell(writer, j++, cell);
      finish_row();
    }
  });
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

RowFacts facts_at(const RowFacts& facts, const std::vector<Index>& rows, Index target) {
  const auto some = [&](const auto& values, Index column = 0) {
    return values.size() == 0 ? Vector() : Vector(values(rows, column));
  };
  const auto flags = [&](const Matrix& values) {
    return values.size() == 0 ? Matrix() : Matrix(some(values, target));
  };
  return {.y_error = some(facts.y_error),
          .sample_weight = some(facts.sample_weight),
          .trials = some(facts.trials),
          .exposure = some(facts.exposure),
          .at_most = flags(facts.at_most),
          .at_least = flags(facts.at_least)};
}

void add_slopes(std::vector<ResultColumn>& columns, const std::string& prefix,
                const Posterior& model, const Matrix& slopes) {
  for (Index j = 0; const Column& input : model.columns()) {
    if (input.kind != ColumnKind::label) columns.push_back({prefix + input.name, slopes.col(j++)});
  }
}

std::vector<ResultColumn> prediction_columns(const Prediction& p, const std::string& prefix) {
  const std::vector<std::string>& classes = p.response.classes;
  std::vector<ResultColumn> columns;
  if (classes.size() <= 2) {
    columns = {{prefix + "mean", p.mean},   {prefix + "median", p.median},
               {prefix + "sd_f", p.sd_f},   {prefix + "sd_y", p.sd_y},
               {prefix + "lower", p.lower}, {prefix + "upper", p.upper}};
    if (p.is_mean_only()) columns.resize(1);
  }
  if (classes.empty()) return columns;
  Vector likeliest(std::ssize(p.label));
  std::ranges::transform(p.label, likeliest.data(), [&](const std::string& label) {
    return std::ranges::find(classes, label) - classes.begin();
  });
  columns.push_back({prefix + "label", likeliest, classes});
  for (Index k = 0; k < std::ssize(classes); ++k)
    columns.push_back({prefix + "p_" + classes[k], p.probability.col(k)});
  return columns;
}

}  // namespace kriga::cli
