// Several targets on one screen.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "assess/validation.hpp"
#include "numeric/statistics.hpp"
#include "report/figures.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

/// The targets as points of one curve: their names differ only in a number, which rises.
struct CurveAxis {
  std::string name;
  Vector x;
};

std::optional<CurveAxis> as_one_curve(const std::vector<std::string>& names) {
  constexpr std::size_t least_points = 7;
  if (names.size() < least_points) return {};
  CurveAxis axis{"", Vector(std::ssize(names))};
  for (Index k = 0; k < axis.x.size(); ++k) {
    const std::string& name = names[k];
    const std::size_t first = name.find_first_of("0123456789");
    if (first == std::string::npos) return {};
    const std::size_t end = std::min(name.find_first_not_of("0123456789.", first), name.size());
    const std::string pattern = name.substr(0, first) + "…" + name.substr(end);
    axis.x[k] = std::strtod(name.substr(first, end - first).c_str(), nullptr);
    if (k > 0 && (pattern != axis.name || !(axis.x[k] > axis.x[k - 1]))) return {};
    axis.name = pattern;
  }
  axis.name = names.front() + " to " + names.back();
  return axis;
}

std::string curve_figures(const std::vector<Posterior>& targets, const CurveAxis& axis) {
  constexpr Index most_curves = 20;
  const Index count = axis.x.size();
  const Inputs& rows = targets.front().training_inputs();
  const Index shown = std::min(rows.rows(), most_curves);
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  Matrix curves = Matrix::Constant(count, shown, unknown);
  Matrix figures = Matrix::Constant(count, 3, unknown);
  for (Index k = 0; k < count; ++k) {
    const Vector& y = targets[k].training_targets();
    if (y.size() == rows.rows() && targets[k].training_inputs().lines == rows.lines) {
      for (Index i = 0; i < shown; ++i) curves(k, i) = y[i * y.size() / shown];
    }
    figures(k, 0) = y.mean();
    if (const auto& held_out = targets[k].report().validation)
      figures.row(k).tail(2) << held_out->scores.rmse, held_out->baseline_rmse;
  }
  Plot observed({axis.name}, {"value"}, Plot::Shape::half);
  for (Index i = 0; i < shown; ++i)
    observed.line(axis.x, curves.col(i),
                  i == 0 ? fmt::format("{} of the observed curves", shown) : "", "sample");
  observed.line(axis.x, figures.col(0), "the average of all");
  Plot errors({axis.name}, {"typical error"}, Plot::Shape::half);
  errors.line(axis.x, figures.col(2), "of the plain average", "guide")
      .line(axis.x, figures.col(1), "of the model")
      .fix_y({0, 1.08 * Range{0, 0}.cover(figures.rightCols(2).reshaped()).high});
  return in_pairs(observed.html("The curves") + errors.html("The error along them"));
}

std::string score_table(const std::vector<Posterior>& targets) {
  std::vector<std::vector<std::string>> rows = {
      {"", "observations", "typical error", "variation explained", "inside 95% range"}};
  for (const Posterior& target : targets) {
    const Report& report = target.report();
    std::vector<std::string>& row = rows.emplace_back(
        std::vector<std::string>{report.target, counted(report.rows), "–", "–", "–"});
    if (!report.validation) continue;
    const Scores& scores = report.validation->scores;
    row[2] = scores.accuracy ? percent(1 - *scores.accuracy) + " in the wrong class"
                             : amount_text(target, scores.rmse);
    if (scores.accuracy) continue;
    row[3] = percent(explained_share(*report.validation));
    if (tells_coverage(scores)) row[4] = percent(scores.coverage);
  }
  return text_table(rows);
}

std::string overall_words(const std::vector<Posterior>& targets) {
  std::vector<double> shares;
  std::map<std::string, std::vector<std::string>> poor;
  for (const Posterior& target : targets) {
    const auto& held_out = target.report().validation;
    if (!held_out) continue;
    if (!held_out->scores.accuracy) shares.push_back(explained_share(*held_out));
    if (!held_out->beats_baseline)
      poor[shortfall_words(*held_out)].push_back(target.report().target);
  }
  std::string words = fmt::format("This page estimates {} quantities.", targets.size());
  if (shares.size() > 1) {
    const std::string least = percent(std::ranges::min(shares));
    const std::string most = percent(std::ranges::max(shares));
    words += fmt::format(
        " On observations that were hidden as a test, the estimates explain {} of the variation in "
        "each.",
        least == most ? least : least + " to " + most);
  }
  for (const auto& [shortfall, names] : poor)
    words += fmt::format(" For {} they {}.", listed(names), shortfall);
  return words;
}

}  // namespace

std::string overview(const Posterior& model, const std::vector<Index>& detailed) {
  constexpr std::size_t most_open_rows = 30;
  const std::vector<std::string> names = model.target_names();
  std::vector<Posterior> targets;
  for (Index k = 0; k < std::ssize(names); ++k) targets.push_back(model.target(k));
  const std::optional<CurveAxis> curve = as_one_curve(names);
  const std::string table = score_table(targets);
  std::string links;
  for (const Index k : detailed)
    links += fmt::format("<a href=\"#target-{}\">{}</a>\n", k, escaped(names[k]));
  return paragraph(overall_words(targets)) + (curve ? curve_figures(targets, *curve) : "") +
         (curve || names.size() > most_open_rows ? folded_away("The figures for each", table)
                                                 : table) +
         fmt::format("<nav><span>{} in detail:</span>\n{}</nav>\n",
                     detailed.size() < names.size() ? "Some of them" : "Each", links);
}

}  // namespace kriga::report
