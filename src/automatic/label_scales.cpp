#include "automatic/label_scales.hpp"

#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga {

ExpressionPointer with_label_scales(const Expression& kernel, const Specification& specification) {
  const Inputs& x = specification.rows.x;
  return rewrite_terms(kernel, [&](Term term) {
    const auto is_given = [&](const char* keyword) { return term.find(keyword) != nullptr; };
    if (!term.family->mixes_labels || !term.maps.empty() || is_given("scale") ||
        is_given("covariance") || is_given("weights") || is_given("codes"))
      return term;
    const auto program = bind_kernel(*make_term(term), x, Binding::fitted).program;
    const Index column = program->leaves.front().axes.front().column;
    const bool has_codes = x.columns[column].kind != ColumnKind::label;
    const std::vector<double> labels = distinct(x.values.col(column));
    if (has_codes) term.settings["codes"] = *program->expression->term.find("codes");
    if (specification.likelihood().counts()) return term;
    const Scale scale(specification.response);
    const Vector y =
        specification.sound_values().unaryExpr([&](double v) { return scale.forward(v); });
    const Index count = has_codes ? std::ssize(labels) : std::ssize(x.columns[column].labels);
    Eigen::ArrayXd logs = Eigen::ArrayXd::Zero(count);
    Eigen::ArrayXd freedom = logs;
    for (Index l = 0; l < count; ++l) {
      const Vector own = y(
          where(x.values.col(column).array() == (has_codes ? labels[l] : static_cast<double>(l))));
      if (own.size() < 2 || !own.allFinite() || !(spread(own) > 0)) continue;
      logs[l] = std::log(spread(own));
      freedom[l] = static_cast<double>(own.size() - 1);
    }
    if (freedom.sum() == 0) return term;
    // As if each label had one more row, of the usual size.
    const double usual = (freedom * logs).sum() / freedom.sum();
    term.settings["scale"] = setting_of(Matrix(((logs - usual) * freedom / (freedom + 1)).exp()));
    return term;
  });
}

}  // namespace kriga
