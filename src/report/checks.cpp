#include <algorithm>
#include <cmath>
#include <numbers>

#include "assess/cross_validation.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace kriga::report {
namespace {

Vector ends(double first, double last) { return Eigen::Vector2d(first, last); }

std::string agreement_figure(const Vector& observed, const Vector& predicted) {
  const Range range = Range().cover(observed).cover(predicted).padded(0.04);
  const Vector diagonal = ends(range.low, range.high);
  return Plot({"observed"}, {"predicted"}, Plot::Shape::square)
      .fix_x(range)
      .fix_y(range)
      .points(observed, predicted)
      .line(diagonal, diagonal, "", "guide")
      .html("Predicted against observed", "The closer to the diagonal, the better.");
}

std::string residual_figure(const Column& axis, const Vector& x, const Vector& z) {
  constexpr double z95 = 1.96;
  const Range across = Range().cover(x).padded(0.04);
  const Range spread = Range().cover(z);
  const double reach = 1.05 * std::max({3.0, -spread.low, spread.high});
  return Plot(axis, {"error, in sds"}, Plot::Shape::square)
      .fix_x(across)
      .fix_y({-reach, reach})
      .band(ends(across.low, across.high), ends(-z95, -z95), ends(z95, z95))
      .points(x, z)
      .html("Residuals", "They should show no pattern, and 95% should lie in the band.");
}

std::string calibration_figure(const Vector& z) {
  // The level of the narrowest central interval that holds each row.
  std::vector<double> levels;
  for (const double score : z) {
    levels.push_back(std::isnan(score) ? 0 : 100 * std::erf(std::abs(score) / std::numbers::sqrt2));
  }
  std::ranges::sort(levels);
  const Vector claimed = Vector::LinSpaced(201, 0, 100);
  const Vector held = claimed.unaryExpr([&](double level) {
    const auto inside = std::ranges::upper_bound(levels, level) - levels.begin();
    return 100 * static_cast<double>(inside) / static_cast<double>(levels.size());
  });
  return Plot({"level of the interval (%)"}, {"rows inside it (%)"}, Plot::Shape::square)
      .fix_x({0, 100})
      .fix_y({0, 100})
      .line(ends(0, 100), ends(0, 100), "", "guide")
      .line(claimed, held)
      .html("Calibration", "Above the diagonal the intervals are too wide; below it, too narrow.");
}

std::string worst_rows_table(const std::vector<Misfit>& misfits) {
  if (misfits.empty()) return "";
  std::vector<std::vector<std::string>> rows = {{"", "observed", "predicted", "sds off"}};
  for (const Misfit& m : misfits) {
    rows.push_back({m.row, rounded(m.observed, 5), rounded(m.predicted, 5), rounded(m.z, 2)});
  }
  return "<h3>The rows that fit worst</h3>\n" + text_table(rows);
}

}  // namespace

std::string checks_section(const Posterior& model) {
  const Model& only = *model.models().front();
  const CrossValidation loo = cross_validate(only, {}, affordable_rows(only));
  const Prediction& p = loo.prediction;
  const Inputs& x = model.training_inputs();
  const Vector& observed = loo.observed;
  const Vector modelled = observed.unaryExpr([&](double y) { return only.scale().forward(y); });
  const Vector z = (modelled - p.location).cwiseQuotient(p.scale);

  const bool along_input = x.values.cols() == 1 && x.columns.front().kind != ColumnKind::label;
  const std::string residuals = along_input
                                    ? residual_figure(x.columns.front(), x.values(loo.rows, 0), z)
                                    : residual_figure({"predicted"}, p.mean, z);
  return section(
      "Checks",
      paragraph("Each row is predicted from all the others. That tests filling in between "
                "the data, which is easier than reaching beyond them.") +
          side_by_side(agreement_figure(observed, p.mean) + residuals + calibration_figure(z)) +
          worst_rows_table(model.report().worst_rows));
}

}  // namespace kriga::report
