#include "kernel/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"

namespace kriga {
namespace {

struct TreeSize {
  int depth = 1;
  Index terms = 0;
};

TreeSize measure_tree(const Expression& root) {
  TreeSize size{.terms = root.children.empty() ? 1 : 0};
  for (const ExpressionPointer& child : root.children) {
    const TreeSize part = measure_tree(*child);
    size = {.depth = std::max(size.depth, part.depth + 1), .terms = size.terms + part.terms};
  }
  return size;
}

}  // namespace

Matrix Setting::matrix() const {
  const Index width = std::max<Index>(row_length, 1);
  Matrix values(std::ssize(numbers) / width, width);
  for (Index i = 0; i < values.size(); ++i) values(i / width, i % width) = numbers[i].value;
  return values;
}

Setting setting_of(double value, bool fixed) {
  return {.numbers = {{.value = value, .fixed = fixed}}};
}

Setting setting_of(const Matrix& values) {
  Setting setting{.list = true, .row_length = values.cols() > 1 ? values.cols() : 0};
  for (Index i = 0; i < values.size(); ++i) {
    setting.numbers.push_back({.value = values(i / values.cols(), i % values.cols())});
  }
  return setting;
}

const Setting* Term::find(std::string_view keyword) const {
  const auto found = settings.find(keyword);
  return found == settings.end() ? nullptr : &found->second;
}

double Term::number(std::string_view keyword, double otherwise) const {
  const Setting* setting = find(keyword);
  return setting == nullptr ? otherwise : setting->numbers.front().value;
}

Vector Term::per_column(std::string_view keyword, Index count, double otherwise) const {
  const Setting* setting = find(keyword);
  if (setting == nullptr || !setting->list) {
    return Vector::Constant(count, number(keyword, otherwise));
  }
  if (std::ssize(setting->numbers) != count) {
    throw FormulaError(fmt::format("{} is on {} column{}, and its {} lists {}", family->name, count,
                                   count == 1 ? "" : "s", keyword, setting->numbers.size()));
  }
  return setting->matrix();
}

ExpressionPointer make_term(Term term) {
  return std::make_shared<const Expression>(Expression{.term = std::move(term)});
}

ExpressionPointer make_factor(double factor) {
  if (!(factor >= 0) || std::isinf(factor)) {
    throw FormulaError(
        fmt::format("a kernel's factor must be finite and not negative, and is {}", factor));
  }
  return std::make_shared<const Expression>(
      Expression{.kind = Expression::Kind::factor, .factor = factor});
}

ExpressionPointer combine(Expression::Kind kind, const std::vector<ExpressionPointer>& parts) {
  if (parts.size() == 1) return parts.front();
  Expression whole{.kind = kind};
  for (const ExpressionPointer& part : parts) {
    if (part->kind == kind) {
      whole.children.insert(whole.children.end(), part->children.begin(), part->children.end());
    } else {
      whole.children.push_back(part);
    }
  }
  const TreeSize size = measure_tree(whole);
  if (size.depth > most_formula_depth || size.terms > most_formula_terms) {
    throw FormulaError(fmt::format("a kernel may have at most {} terms, nested {} deep",
                                   most_formula_terms, most_formula_depth));
  }
  return std::make_shared<const Expression>(std::move(whole));
}

std::vector<ExpressionPointer> outer_terms(const ExpressionPointer& root) {
  return root->kind == Expression::Kind::sum ? root->children : std::vector{root};
}

void for_each_term(const Expression& root, const std::function<void(const Term&)>& visit) {
  if (root.kind == Expression::Kind::term) visit(root.term);
  for (const ExpressionPointer& child : root.children) for_each_term(*child, visit);
}

ExpressionPointer rewrite_terms(const Expression& root, const std::function<Term(Term)>& rewrite) {
  if (root.kind == Expression::Kind::term) return make_term(rewrite(root.term));
  Expression copy = root;
  for (ExpressionPointer& child : copy.children) child = rewrite_terms(*child, rewrite);
  return std::make_shared<const Expression>(std::move(copy));
}

}  // namespace kriga
