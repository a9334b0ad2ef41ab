#include "observed.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "arguments.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "model/model.hpp"
#include "model/response.hpp"

namespace kriga::cli {
namespace {

FactColumns fact_columns(Invocation& invocation, const table::Table& file, const Posterior& model,
                         FactColumns columns) {
  const FactColumns& usual = model.provenance().facts;
  if (!model.y_error_name().empty() && file.find(model.y_error_name()))
    columns.y_error = model.y_error_name();

  const auto if_present = [&](std::string FactColumns::*fact, std::string_view otherwise) {
    if (!(columns.*fact).empty() || (usual.*fact).empty()) return;
    if (file.find(usual.*fact)) {
      columns.*fact = usual.*fact;
    } else {
      invocation.note(fmt::format("{} has no column {}, so {}", file.name(),
                                  table::shown(usual.*fact), otherwise));
    }
  };
  if_present(&FactColumns::sample_weight, "each row has a weight of 1");
  if_present(&FactColumns::at_most, "no row is flagged as at most its value");
  if_present(&FactColumns::at_least, "no row is flagged as at least its value");
  return with_size_columns(std::move(columns), file, model);
}

/// Those of the fit that the table has.
std::map<std::string, std::string> slope_columns(Invocation& invocation, const table::Table& file,
                                                 const Posterior& model) {
  std::map<std::string, std::string> found;
  for (const auto& [input, column] : model.provenance().facts.y_gradient) {
    if (file.find(column)) {
      found[input] = column;
    } else {
      invocation.note(fmt::format("{} has no column {}, so its rows have no slope along {}",
                                  file.name(), table::shown(column), table::shown(input)));
    }
  }
  return found;
}

/// From the targets that the table has to all of the model's.
void widen(table::Observations& data, const Posterior& model) {
  const std::vector<std::string> targets = model.target_names();
  std::vector<Index> present;
  std::vector<std::vector<std::string>> classes;
  for (const std::string& name : targets) classes.push_back(model.target(name).classes());
  for (std::size_t k = 0; k < data.y.names.size(); ++k) {
    present.push_back(std::ranges::find(targets, data.y.names[k]) - targets.begin());
    classes[present.back()] = std::move(data.y.classes[k]);
  }
  const auto spread = [&](Matrix& values, double elsewhere) {
    if (values.size() == 0) return;
    Matrix all = Matrix::Constant(values.rows(), std::ssize(targets), elsewhere);
    all(Eigen::all, present) = values;
    values = std::move(all);
  };
  spread(data.y.values, std::numeric_limits<double>::quiet_NaN());
  spread(data.facts.at_most, 0);
  spread(data.facts.at_least, 0);
  data.y.names = targets;
  data.y.classes = std::move(classes);
}

}  // namespace

Option slopes_option(FactColumns& columns) {
  const auto set = [&columns](const std::string& list) {
    std::vector<std::string> pairs;
    names_into(pairs)(list);
    for (const std::string& pair : pairs) {
      const std::size_t sign = pair.rfind('=');
      if (sign == std::string::npos || sign == 0 || sign + 1 == pair.size())
        throw UsageError("write a column of slopes, =, and their input, as in dy_dx=x");
      const std::string input(table::trimmed(pair.substr(sign + 1)));
      if (!columns.y_gradient.emplace(input, table::trimmed(pair.substr(0, sign))).second)
        throw UsageError(fmt::format("slopes along {} are given twice", table::shown(input)));
    }
  };
  return {"--y-gradient", "COL=INPUT,...",
          "Columns of y's slopes along inputs; empty where unknown", set, Option::Use::repeated};
}

FactColumns with_size_columns(FactColumns columns, const table::Table& file,
                              const Posterior& model) {
  const FactColumns& usual = model.provenance().facts;
  const auto require = [&](std::string FactColumns::*fact, const Vector& trained,
                           std::string_view role) {
    if (!(columns.*fact).empty() || trained.size() == 0) return;
    columns.*fact = usual.*fact;
    if (!(usual.*fact).empty() && file.find(usual.*fact)) return;
    throw DataError(fmt::format(
        "the model needs each row's {0}{1}; name the column with --{0}", role,
        (usual.*fact).empty()
            ? ""
            : fmt::format(", and {} has no column {}", file.name(), table::shown(usual.*fact))));
  };
  const RowFacts trained = model.target(0).training_facts();
  require(&FactColumns::trials, trained.trials, "trials");
  require(&FactColumns::exposure, trained.exposure, "exposure");
  return columns;
}

std::string fault_in_counts(const table::Observations& data, const Posterior& model, Index target) {
  const Specification& fitted = model.models()[target]->specification();
  if (!fitted.likelihood().counts() || !fitted.response.classes.empty()) return "";
  Observations rows{
      fitted.rows.target,
      Matrix(data.x.rows(), 0),
      data.y.values.col(target).unaryExpr([](double y) { return std::isnan(y) ? 0 : y; }),
      {.trials = data.facts.trials, .exposure = data.facts.exposure}};
  rows.x.lines = data.x.lines;
  check_facts(rows.facts, rows.x, rows.size());
  return fault_in_rows(fitted.response, rows);
}

table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model, table::Purpose purpose,
                                      const FactColumns& named) {
  const auto file = invocation.open_table(path, model);
  const std::vector<std::string> targets = model.target_names();
  table::Selection selection{.inputs = model.columns(),
                             .optional = model.optional_columns(),
                             .purpose = purpose,
                             .floor = model.provenance().floor};
  for (const std::string& name : targets) {
    if (file->find(name)) selection.targets.push_back(name);
  }
  if (selection.targets.empty()) file->require(targets.front());
  selection.responses = table::responses_of(model, selection.targets);
  selection.facts = fact_columns(invocation, *file, model, named);
  if (purpose == table::Purpose::update && named.y_gradient.empty())
    selection.facts.y_gradient = slope_columns(invocation, *file, model);
  table::Observations data = table::read(*file, selection);
  table::keep_observed(data, *file, selection, &model);
  invocation.note_unseen_labels(model, data.x.columns);
  widen(data, model);
  return data;
}

}  // namespace kriga::cli
