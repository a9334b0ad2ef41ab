#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "assess/cross_validation.hpp"
#include "model/law.hpp"
#include "model/response.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace kriga::report {
namespace {

Vector ends(double first, double last) { return Eigen::Vector2d(first, last); }

/// `predicted` is of `rows`, and `observed` of all.
std::string agreement_figure(const Sightings& seen, const std::vector<Index>& rows,
                             const std::pair<Column, Column>& axes, const Vector& predicted,
                             const Vector& observed) {
  const Range range = Range().cover(observed(seen.kept(rows))).cover(predicted).padded(0.04);
  const Vector diagonal = ends(range.low, range.high);
  Plot plot(axes.first, axes.second, Plot::Shape::square);
  seen.draw(plot.fix_x(range).fix_y(range), rows, predicted, observed(rows));
  return plot.line(diagonal, diagonal, "", "guide")
      .html("Observed against estimated", "The closer to the diagonal, the better.");
}

std::string residual_figure(const Column& axis, const Vector& x, const Vector& z) {
  constexpr double z95 = 1.96;
  const Range across = Range().cover(x).padded(0.04);
  const Range spread = Range().cover(z);
  const double reach = 1.05 * std::max({3.0, -spread.low, spread.high});
  return Plot(axis, {"error, over its expected size"}, Plot::Shape::square)
      .fix_x(across)
      .fix_y({-reach, reach})
      .band(ends(across.low, across.high), ends(-z95, -z95), ends(z95, z95))
      .points(x, z)
      .html("The errors", "They should show no pattern, and 95% should lie in the band.");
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
  return Plot({"stated range (%)"}, {"observations inside it (%)"}, Plot::Shape::square)
      .fix_x({0, 100})
      .fix_y({0, 100})
      .line(ends(0, 100), ends(0, 100), "", "guide")
      .line(claimed, held)
      .html("Do the ranges hold?", "Above the diagonal they are too wide; below it, too narrow.");
}

int side_at(const CrossValidation& loo, const RowFacts& facts, Index k) {
  return side_within(loo.prediction.response.range, loo.observed[k], side_of(facts, loo.rows[k]));
}

/// Φ⁻¹ of each row's place in its predictive distribution. A count or a limit takes up a range of
/// places, and one drawn from it is still uniform if the model is right (Dunn and Smyth 1996).
Vector randomized_scores(const CrossValidation& loo, const RowFacts& facts, bool counts) {
  Vector z = Vector::Constant(loo.observed.size(), std::numeric_limits<double>::quiet_NaN());
  const Vector shares = Random(0).normals(z.size(), 1).unaryExpr(&normal_cdf);
  for_each_law(loo.prediction, [&](Index k, const Law& law) {
    const double y = loo.observed[k];
    const int side = side_at(loo, facts, k);
    if (side == 0 && !counts) {
      z[k] = law.surprise(y, 0);
      return;
    }
    const double part = shares[k] * std::exp(law.log_mass(y, side));
    const double above = side < 0 ? 1 - part : side > 0 ? part : law.above(y) + part;
    z[k] = -normal_quantile(std::clamp(above, 1e-15, 1 - 1e-15));
  });
  return z;
}

std::string number_checks(const Posterior& model, const CrossValidation& loo) {
  const Sightings seen(model);
  const Prediction& p = loo.prediction;
  const Inputs& x = model.training_inputs();
  const RowFacts facts = model.training_facts();
  Vector observed = seen.values();
  Vector predicted = p.sizes.size() > 0 ? Vector(p.mean.cwiseQuotient(p.sizes)) : p.mean;
  // Values over several powers of ten would lie in one corner.
  const Vector sound = observed(seen.kept());
  const bool in_powers = p.response.transform == Transform::log && sound.minCoeff() > 0 &&
                         sound.maxCoeff() > 100 * sound.minCoeff();
  if (in_powers) {
    observed = observed.cwiseMax(std::numeric_limits<double>::min()).array().log10();
    predicted = p.median.cwiseMax(sound.minCoeff() / 10).array().log10();  // It may be 0.
  }
  const Column across = {in_powers ? "estimated, in powers of ten" : "estimated"};
  const Column up = {in_powers            ? "observed, in powers of ten"
                     : p.sizes.size() > 0 ? seen.axis().name
                                          : "observed"};
  const std::string agreement = agreement_figure(seen, loo.rows, {across, up}, predicted, observed);

  const Vector all_z = randomized_scores(loo, facts, seen.is_discrete());
  std::vector<Index> kept;
  for (Index k = 0; k < all_z.size(); ++k) {
    if (facts.sample_weight.size() == 0 || facts.sample_weight[loo.rows[k]] > 0) kept.push_back(k);
  }
  const Vector z = all_z(kept);
  const bool along_input = x.values.cols() == 1 && x.columns.front().kind != ColumnKind::label;
  const std::string residuals =
      along_input ? residual_figure(x.columns.front(), x.values(seen.kept(loo.rows), 0), z)
                  : residual_figure(across, predicted(kept), z);
  const bool has_ties = seen.is_discrete() || std::ranges::any_of(kept, [&](Index k) {
                          return side_at(loo, facts, k) != 0;
                        });
  return side_by_side(agreement + residuals + calibration_figure(z), 14) +
         (has_ties ? paragraph("A count or a limit stands for a range of errors, of which one is "
                               "drawn at random.")
                   : "");
}

/// Of two classes the second stands for both. More are pooled.
std::string reliability_figure(const CrossValidation& loo) {
  const Matrix& probability = loo.prediction.probability;
  Matrix truth = Matrix::Zero(probability.rows(), probability.cols());
  for (Index i = 0; i < truth.rows(); ++i) truth(i, static_cast<Index>(loo.observed[i])) = 1;
  const Index used = truth.cols() == 2 ? 1 : truth.cols();
  const Vector claimed = 100 * probability.rightCols(used).reshaped();
  const auto [middles, shares] = local_means(claimed, 100 * truth.rightCols(used).reshaped(),
                                             std::max<Index>(20, truth.rows() / 50), /*width=*/8);
  return Plot({"estimated chance (%)"}, {"how often it came true (%)"}, Plot::Shape::square)
      .fix_x({-2, 102})
      .fix_y({-2, 102})
      .line(ends(0, 100), ends(0, 100), "", "guide")
      .points(middles, shares, "", "mark")
      .rug(claimed)
      .html("Do the chances hold?",
            "Each dot is a group of like estimates. They should lie near the diagonal.");
}

std::string confusion_table(const Posterior& model, const CrossValidation& loo) {
  const std::vector<std::string>& classes = model.classes();
  std::map<std::pair<Index, std::string_view>, Index> counts;
  for (Index i = 0; i < loo.observed.size(); ++i)
    ++counts[{static_cast<Index>(loo.observed[i]), loo.prediction.label[i]}];
  const std::vector<Index> shown = ClassColors(model).shown();
  // Many names across the top would not fit beside the figure.
  const bool numbered = shown.size() > 3;
  std::vector<std::vector<std::string>> rows = {{"observed"}};
  for (const Index observed : shown) {
    const std::string number = fmt::format("({})", rows.size());
    rows.front().push_back(numbered ? number : classes[observed]);
    rows.push_back({numbered ? number + " " + classes[observed] : classes[observed]});
    for (const Index predicted : shown)
      rows.back().push_back(counted(counts[{observed, classes[predicted]}]));
  }
  return fmt::format(
      "<div class=\"beside\"><h3>Observed class against the likeliest{}</h3>\n{}</div>\n",
      shown.size() < classes.size() ? ", among the commonest" : "", text_table(rows));
}

}  // namespace

std::string checks_section(const Posterior& model, const Layout& layout) {
  const Model& only = *model.models().front();
  const CrossValidation loo = cross_validate(only, {}, affordable_rows(only));
  const std::string figures = model.classes().empty()
                                  ? number_checks(model, loo)
                                  : in_pairs(reliability_figure(loo) + confusion_table(model, loo));
  return section(
      "Checks",
      paragraph("Each observation is estimated here from all the others. That tests filling in "
                "between the data, which is easier than reaching beyond them.") +
          figures + misfit_tables(model, layout));
}

}  // namespace kriga::report
