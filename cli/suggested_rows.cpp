#include "suggested_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/inputs.hpp"
#include "data/time.hpp"
#include "kriga/error.hpp"
#include "kriga/gp.hpp"
#include "points.hpp"

namespace kriga::cli {
namespace {

constexpr std::array<std::pair<const char*, Vector Prediction::*>, 4> suggested_fields = {
    {{"mean", &Prediction::mean},
     {"sd_f", &Prediction::sd_f},
     {"lower", &Prediction::lower},
     {"upper", &Prediction::upper}}};

struct TypedRows {
  Echo echo;
  std::vector<std::vector<std::string>> cells;

  TypedRows(table::Table& table, const std::vector<Index>& rows) : echo(table), cells(rows.size()) {
    table.for_each_row([&, row = Index{0}](const table::Record& record) mutable {
      for (std::size_t k = 0; k < rows.size(); ++k) {
        for (std::size_t j = 0; rows[k] == row && j < echo.names().size(); ++j)
          cells[k].emplace_back(echo.cell(record, j));
      }
      ++row;
    });
  }
  void write(table::Writer& writer, std::size_t row, std::size_t j) const {
    echo.write(writer, j, cells[row][j]);
  }
};

using CellWriter = std::function<void(table::Writer& writer, Index row)>;

/// With the unit that the runs' cells carry, so that the row can be pasted below them.
CellWriter settings_of(const Inputs& x, Index j, const table::Table* runs) {
  const auto same = runs != nullptr ? runs->find(x.columns[j].name) : std::nullopt;
  return [&x, j, unit = same ? runs->cells(*same).unit() : ""](table::Writer& writer, Index row) {
    const Column& column = x.columns[j];
    const double value = x.values(row, j);
    if (column.kind == ColumnKind::label) return writer.text(column.labels[std::lround(value)]);
    if (!unit.empty())
      return writer.value(fmt::format("{}{}{}", value, unit == "%" ? "" : " ", unit));
    if (column.kind != ColumnKind::time) return writer.number(value);
    writer.value(time_text(Provenance(), column.name,
                           std::round(value * seconds_per_day) / seconds_per_day));
  };
}

/// Columns in the order in which they are first named. A later one of a name takes its place.
struct NamedColumns {
  std::vector<std::string> names;
  std::vector<CellWriter> cells;

  void set(const std::string& name, CellWriter write) {
    const auto same = std::ranges::find(names, name);
    if (same != names.end()) {
      cells[same - names.begin()] = std::move(write);
      return;
    }
    names.push_back(name);
    cells.push_back(std::move(write));
  }
  void blank(const std::string& name) {
    set(name, [](table::Writer& writer, Index) { writer.blank(); });
  }
};

}  // namespace

std::optional<Posterior> fit_finished(Invocation& invocation, const Suggestion& result) {
  if (result.finished_x.rows() < 2) return std::nullopt;
  try {
    return fit(result.finished_x, result.finished_y);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    invocation.note(fmt::format("there are no predictions: {}", error.what()));
    return std::nullopt;
  }
}

void write_suggestion(const Invocation& invocation, const std::string& path,
                      const Suggestion& result, const std::optional<Posterior>& model,
                      const SuggestedFrom& from) {
  NamedColumns columns;
  for (std::size_t j = 0; from.runs != nullptr && j < from.runs->width(); ++j)
    columns.blank(from.runs->column_name(j));
  const auto as_in_runs = [&](const std::string& name) {
    const auto found = from.runs != nullptr ? from.runs->find(name) : std::nullopt;
    return found ? from.runs->column_name(*found) : name;
  };
  const Inputs& x = result.x;
  std::optional<TypedRows> typed;
  if (from.candidates != nullptr) typed.emplace(*from.candidates, result.rows);
  for (std::size_t j = 0; typed && j < typed->echo.names().size(); ++j) {
    columns.set(as_in_runs(typed->echo.names()[j]),
                [&, j](table::Writer& writer, Index row) { typed->write(writer, row, j); });
  }
  const Index first =
      from.candidates == nullptr ? 0 : x.values.cols() - (from.has_fidelity ? 1 : 0);
  for (Index j = first; j < x.values.cols(); ++j)
    columns.set(as_in_runs(x.columns[j].name), settings_of(x, j, from.runs));
  for (const std::string& target : from.targets) columns.blank(target);

  const std::vector<std::string>& predicted = result.finished_y.names;
  for (std::size_t k = 0; model && k < predicted.size(); ++k) {
    const Prediction prediction = model->target(predicted[k]).predict(x);
    for (const auto& field : suggested_fields) {
      std::string name = predicted.size() > 1 ? predicted[k] + "_" + field.first : field.first;
      if (std::ranges::count(from.targets, name) > 0 ||
          position_of(x.columns, name) < x.values.cols())
        name = predicted[k] + "_" + name;
      columns.set(name, [values = prediction.*field.second](table::Writer& writer, Index row) {
        writer.number(values[row]);
      });
    }
  }
  invocation.write_table(path, columns.names, [&](table::Writer& writer) {
    for (Index row = 0; row < x.rows(); ++row) {
      for (const CellWriter& write : columns.cells) write(writer, row);
    }
  });
}

void write_typed_rows(const Invocation& invocation, const std::string& path, table::Table& table,
                      const std::vector<Index>& rows) {
  const TypedRows typed(table, rows);
  invocation.write_table(path, typed.echo.names(), [&](table::Writer& writer) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t j = 0; j < typed.echo.names().size(); ++j) typed.write(writer, row, j);
    }
  });
}

bool is_prediction_column(const std::string& name, const std::vector<std::string>& targets) {
  return std::ranges::any_of(suggested_fields, [&](const auto& field) {
    return name == field.first || std::ranges::any_of(targets, [&](const std::string& target) {
             return name == target + "_" + field.first;
           });
  });
}

}  // namespace kriga::cli
