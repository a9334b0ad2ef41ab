#include "suggested_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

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
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> cells;
};

TypedRows typed_rows(table::Table& table, const std::vector<Index>& rows) {
  TypedRows typed{{}, std::vector<std::vector<std::string>>(rows.size())};
  const std::vector<std::size_t> columns = repeated_columns(table);
  for (const std::size_t j : columns) typed.header.push_back(table.column_name(j));
  Index row = 0;
  table.for_each_row([&](const table::Record& record) {
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (rows[k] != row) continue;
      for (const std::size_t j : columns) typed.cells[k].emplace_back(record.cells[j]);
    }
    ++row;
  });
  return typed;
}

void write_setting(table::Writer& writer, const Column& column, double value) {
  if (column.kind == ColumnKind::label) return writer.text(column.labels[std::lround(value)]);
  if (column.kind != ColumnKind::time) return writer.number(value);
  writer.text(
      time_text(Provenance(), column.name, std::round(value * seconds_per_day) / seconds_per_day));
}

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
                      table::Table* candidates, bool has_fidelity) {
  std::vector<Prediction> predictions;
  for (const std::string& name : result.finished_y.names) {
    if (model) predictions.push_back(model->target(name).predict(result.x));
  }
  const Inputs& x = result.x;
  TypedRows typed{{}, std::vector<std::vector<std::string>>(x.rows())};
  if (candidates != nullptr) typed = typed_rows(*candidates, result.rows);
  const Index first = candidates == nullptr ? 0 : x.values.cols() - (has_fidelity ? 1 : 0);
  for (Index j = first; j < x.values.cols(); ++j) typed.header.push_back(x.columns[j].name);
  std::vector<std::string> added;
  for (std::size_t k = 0; k < predictions.size(); ++k) {
    const std::string prefix = predictions.size() > 1 ? result.finished_y.names[k] + "_" : "";
    for (const auto& field : suggested_fields) added.push_back(prefix + field.first);
  }
  invocation.write_table(path, joined_header(typed.header, added), [&](table::Writer& writer) {
    for (Index i = 0; i < x.rows(); ++i) {
      for (const std::string& cell : typed.cells[i]) writer.text(cell);
      for (Index j = first; j < x.values.cols(); ++j)
        write_setting(writer, x.columns[j], x.values(i, j));
      for (const Prediction& prediction : predictions) {
        for (const auto& field : suggested_fields) writer.number((prediction.*field.second)[i]);
      }
    }
  });
}

void write_typed_rows(const Invocation& invocation, const std::string& path, table::Table& table,
                      const std::vector<Index>& rows) {
  const TypedRows typed = typed_rows(table, rows);
  invocation.write_table(path, typed.header, [&](table::Writer& writer) {
    for (const auto& row : typed.cells) {
      for (const std::string& cell : row) writer.text(cell);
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
