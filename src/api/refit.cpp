#include "api/refit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "assess/cross_validation.hpp"
#include "kriga/error.hpp"
#include "model/joint.hpp"

namespace kriga {
namespace {

std::vector<Index> user_rows(const Model& model, const std::vector<Index>& data_rows) {
  std::vector<bool> wanted(model.data().size());
  for (const Index row : data_rows) wanted[row] = true;
  std::vector<Index> rows;
  for (Index row = 0; row < model.specification().rows.size(); ++row) {
    if (wanted[model.data_row(row)]) rows.push_back(row);
  }
  return rows;
}

Prediction fit_and_predict(const Recipe& recipe, const Observations& known,
                           const Observations& held, double level) {
  FitOptions options = recipe.options;
  for_each_fact([](const char* /*name*/, auto& own, const auto& given) { own = given; }, options,
                known.facts);
  options.y_gradient = known.facts.y_gradient;
  Targets y(known.y, {known.target});
  if (!known.classes.empty()) y.classes = {known.classes};
  return recipe.gp.fit(known.given_inputs(), y, options)
      .predict(held.given_inputs(), {.y_error = held.facts.y_error,
                                     .level = level,
                                     .trials = held.facts.trials,
                                     .exposure = held.facts.exposure});
}

/// The same for a target that shares its model, which is fitted again with the others.
Prediction fit_jointly_and_predict(const Specification& fitted, const std::vector<Index>& held,
                                   const std::vector<Index>* known, double level) {
  const auto [x, y] = fitted.part.joint->table_without(fitted.part.position, held, known);
  return fitted.recipe.gp.fit(x, y, fitted.recipe.options)
      .target(fitted.rows.target)
      .predict(select_rows(fitted.rows.x, held), {.level = level});
}

/// Of all the classes. One that a fit never saw counts as half a row in all that it did.
Matrix shares_of(const Prediction& part, const std::vector<std::string>& classes, Index rows) {
  Matrix shares =
      Matrix::Constant(part.mean.size(), std::ssize(classes), 0.5 / static_cast<double>(rows));
  if (part.response.classes.empty()) throw DataError("all the other rows are of one class");
  for (Index k = 0; const std::string& name : part.response.classes)
    shares.col(std::ranges::find(classes, name) - classes.begin()) = part.probability.col(k++);
  return shares;
}

/// Puts a fold's prediction at these points of the whole.
void place(Prediction part, const std::vector<Index>& points, Prediction& whole) {
  for (const auto values :
       {&Prediction::mean, &Prediction::median, &Prediction::sd_f, &Prediction::sd_y,
        &Prediction::lower, &Prediction::upper, &Prediction::location, &Prediction::scale}) {
    (whole.*values).conservativeResize(whole.outside.size());
    (whole.*values)(points) = part.*values;
  }
  for (const Index point : points) whole.part_of[point] = std::ssize(whole.parts);
  whole.parts.push_back(std::move(part));
}

}  // namespace

CrossValidation cross_validate_refitting(const Model& model, const CvOptions& options) {
  const Specification& specification = model.specification();
  const std::vector<std::string>& classes = specification.response.classes;
  const Split split = split_rows(model, options);
  HeldOut result = rows_held_out(model, split);
  const Index count = std::ssize(result.rows);
  Prediction whole;
  whole.response = specification.response;
  whole.sizes = sizes_of(result.facts);
  whole.outside.setZero(count);
  whole.part_of.resize(count);
  Matrix shares(count, std::ssize(classes));
  for (Index k = 0; k < std::ssize(split.folds); ++k) {
    const std::vector<Index> known = user_rows(model, split.known(k, model.data().size()));
    const std::vector<Index> held = user_rows(model, split.folds[k]);
    std::vector<Index> points;
    for (const Index row : held)
      points.push_back(std::ranges::lower_bound(result.rows, row) - result.rows.begin());
    try {
      Prediction part =
          specification.part.joint
              ? fit_jointly_and_predict(specification, held, split.is_forward() ? &known : nullptr,
                                        options.level)
              : fit_and_predict(specification.recipe, specification.rows.subset(known),
                                specification.rows.subset(held), options.level);
      if (!classes.empty())
        shares(points, Eigen::all) = shares_of(part, classes, std::ssize(known));
      whole.outside(points) = part.outside;
      place(std::move(part), points, whole);
    } catch (const DataError& error) {
      throw DataError(fmt::format("without the rows of fold {}: {}", k, error.what()));
    }
  }
  if (!classes.empty()) {
    Prediction of_classes = to_class_prediction(std::move(shares), specification.response);
    if (classes.size() > 2) {
      of_classes.outside = std::move(whole.outside);
      whole = std::move(of_classes);
    } else {
      whole.probability = std::move(of_classes.probability);
      whole.label = std::move(of_classes.label);
    }
  }
  score_held_out(model, split, std::move(whole), result);
  return result;
}

}  // namespace kriga
