#include "kernel/mixing.hpp"

#include <algorithm>
#include <cmath>

#include "data/inputs.hpp"

namespace kriga {
namespace {

using Kind = Expression::Kind;

std::vector<ColumnReference> site_of(const std::vector<Column>& columns, Index label) {
  std::vector<ColumnReference> site(columns.size() - 1);
  for (Index j = 0; j < std::ssize(site); ++j) site[j] = columns[j < label ? j : j + 1].name;
  return site;
}

ExpressionPointer scaled(const std::string& label, const Vector& scale, ExpressionPointer kernel) {
  Term factor{.family = find_family("coregion"), .columns = {label}};
  factor.settings = {
      {"scale", setting_of(scale)}, {"covariance", setting_of(1)}, {"sd", setting_of(1, true)}};
  return combine(Kind::product, {make_term(std::move(factor)), std::move(kernel)});
}

const Term* term_in(const Expression& expression, Trait trait) {
  return expression.kind == Kind::term && expression.term.family->*trait ? &expression.term
                                                                         : nullptr;
}

/// Of a summand that `scaled` made for this label; otherwise empty.
Vector scale_in(const Expression& summand, const Column& label) {
  if (summand.kind != Kind::product || summand.children.size() != 2) return {};
  const Term* factor = term_in(*summand.children.front(), &Family::mixes_labels);
  if (factor == nullptr || factor->columns != std::vector<ColumnReference>{label.name}) return {};
  const Setting* covariance = factor->find("covariance");
  const Setting* scale = factor->find("scale");
  if (covariance == nullptr || covariance->list || scale == nullptr || !scale->list) return {};
  return scale->matrix() * factor->number("sd", 1) * std::sqrt(factor->number("covariance", 1));
}

bool may_use(const Expression& kernel, const Column& label) {
  bool uses = false;
  for_each_term(kernel, [&](const Term& term) {
    const auto is_other = [&](const ColumnReference& one) {
      const std::string* name = std::get_if<std::string>(&one.column);
      return name != nullptr && *name != label.name;
    };
    uses = uses || !term.maps.empty() || term.family->is_shared ||
           (term.family->takes_columns() &&
            (term.columns.empty() || !std::ranges::all_of(term.columns, is_other)));
  });
  return uses;
}

bool is_orthogonal(const Mixing& mixing) {
  const Matrix directions =
      (mixing.own.cwiseInverse().asDiagonal() * mixing.loadings).colwise().normalized();
  return inner_product(directions, directions).isIdentity(1e-9);
}

std::optional<Mixing> mixing_by(const Expression& kernel, const std::vector<Column>& columns,
                                Index label) {
  const Expression& last = *kernel.children.back();
  Mixing mixing{label, {}, scale_in(last, columns[label]), {}, {}};
  if (mixing.own.size() == 0) return {};
  const Term* white = term_in(*last.children.back(), &Family::is_white);
  const bool has_own = white != nullptr && !white->family->is_shared;
  const Index count = std::ssize(kernel.children) - (has_own ? 1 : 0);
  if (has_own ? count >= mixing.own.size() : count != mixing.own.size()) return {};
  mixing.own = mixing.own.cwiseAbs() * (has_own ? white->number("sd", 1) : 0);
  mixing.loadings.resize(mixing.own.size(), count);
  mixing.shared.resize(count);
  for (Index k = 0; k < count; ++k) {
    const Vector scale = scale_in(*kernel.children[k], columns[label]);
    if (scale.size() != mixing.own.size()) return {};
    std::vector<ExpressionPointer> parts = outer_terms(kernel.children[k]->children.back());
    const Term* shared = term_in(*parts.back(), &Family::is_shared);
    if (parts.size() < 2 || shared == nullptr || shared->columns != site_of(columns, label))
      return {};
    mixing.loadings.col(k) = scale;
    mixing.shared[k] = shared->number("sd", 1);
    parts.pop_back();
    mixing.kernels.push_back(combine(Kind::sum, parts));
    if (may_use(*mixing.kernels.back(), columns[label])) return {};
  }
  return !has_own || is_orthogonal(mixing) ? std::optional(std::move(mixing)) : std::nullopt;
}

}  // namespace

ExpressionPointer formula_of(const Mixing& mixing, const std::vector<Column>& columns) {
  const std::string& label = columns[mixing.label].name;
  std::vector<ExpressionPointer> summands;
  for (Index k = 0; k < mixing.processes(); ++k) {
    Term shared{.family = find_family("shared"), .columns = site_of(columns, mixing.label)};
    shared.settings["sd"] = setting_of(mixing.shared[k]);
    summands.push_back(scaled(label, mixing.loadings.col(k),
                              combine(Kind::sum, {mixing.kernels[k], make_term(shared)})));
  }
  const Term white{.family = find_family("white"), .settings = {{"sd", setting_of(1, true)}}};
  if (mixing.processes() < mixing.quantities())
    summands.push_back(scaled(label, mixing.own, make_term(white)));
  return combine(Kind::sum, summands);
}

std::optional<Mixing> mixing_in(const Expression& kernel, const std::vector<Column>& columns) {
  for (Index j = 0; kernel.kind == Kind::sum && j < std::ssize(columns); ++j) {
    if (columns[j].kind != ColumnKind::label) continue;
    if (std::optional<Mixing> mixing = mixing_by(kernel, columns, j)) return mixing;
  }
  return {};
}

}  // namespace kriga
