// A kernel as its formula says it, before it meets any data.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "kernel/family.hpp"
#include "kernel/warp.hpp"
#include "kriga/kernel.hpp"

namespace kriga {

struct Number {
  double value = 0;
  bool fixed = false;
  bool duration = false;  ///< Written with a unit of time; the value is in days.
  bool date = false;      ///< The value is in days from 1970.
};

/// What follows `keyword=`: a word, a number, a list, or a list of equal rows.
struct Setting {
  std::vector<Number> numbers = {};
  bool list = false;
  Index row_length = 0;  ///< Of a list of rows.
  std::string word = {};

  /// A number is 1 × 1 and a list one column.
  Matrix matrix() const;
};

Setting setting_of(double value, bool fixed = false);
/// One column becomes a list, and more a list of rows.
Setting setting_of(const Matrix& values);

/// By name or by number.
struct ColumnReference {
  ColumnReference() = default;
  ColumnReference(std::string name, Warp by = {}) : column(std::move(name)), warp(by) {}
  ColumnReference(Index position) : column(position) {}

  bool operator==(const ColumnReference&) const = default;

  std::variant<std::string, Index> column;
  Warp warp;
};

using UserMap = std::shared_ptr<const BatchFunction>;

struct Term {
  const Family* family = nullptr;
  std::vector<ColumnReference> columns = {};
  std::map<std::string, Setting, std::less<>> settings = {};
  /// Applied to the inputs in turn; `columns` refers to what the last returns.
  std::vector<UserMap> maps = {};

  const Setting* find(std::string_view keyword) const;
  double number(std::string_view keyword, double otherwise) const;
  /// One value a column from a keyword that gives one, a list of them, or nothing.
  Vector per_column(std::string_view keyword, Index count, double otherwise) const;
};

using ExpressionPointer = std::shared_ptr<const Expression>;

struct Expression {
  enum class Kind { term, factor, sum, product };

  Kind kind = Kind::term;
  Term term = {};
  double factor = 1;
  std::vector<ExpressionPointer> children = {};
};

/// Well above real use, and low enough that recursion and memory stay small.
constexpr int most_formula_depth = 200;
constexpr Index most_formula_terms = 1000;

ExpressionPointer make_term(Term term);
ExpressionPointer make_factor(double factor);
/// A sum or a product, with parts of the same kind merged into it. Throws `FormulaError` past the
/// limits above.
ExpressionPointer combine(Expression::Kind kind, const std::vector<ExpressionPointer>& parts);

/// What the outermost sum adds; the root alone, if it is no sum.
std::vector<ExpressionPointer> outer_terms(const ExpressionPointer& root);

/// Both visit the terms from left to right.
void for_each_term(const Expression& root, const std::function<void(const Term&)>& visit);
ExpressionPointer rewrite_terms(const Expression& root, const std::function<Term(Term)>& rewrite);

/// Letters of any script, and after the first also digits and dots, need no quotes.
inline bool is_name_start(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}
inline bool is_name_part(char c) { return is_name_start(c) || (c >= '0' && c <= '9') || c == '.'; }

ExpressionPointer parse_formula(std::string_view formula);
/// With `digits` significant digits, or for 0 as many as parse back to the same bits.
std::string print_formula(const Expression& root, int digits = 0);
std::string print_value(double value, int digits);
/// A number of days in the unit that suits it, such as "1y" or "36h".
std::string print_duration(double days, int digits);

}  // namespace kriga
