#include "kriga/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/inputs.hpp"
#include "kernel/blocks.hpp"
#include "kriga/error.hpp"
#include "kriga/execution.hpp"
#include "numeric/memory.hpp"

namespace kriga {
namespace {

/// K(a, a), or with b K(a, b).
Matrix prior_covariance(const Kernel& kernel, const Inputs& a, const Inputs* b) {
  const Index columns = (b != nullptr ? *b : a).rows();
  require_memory(8 * static_cast<double>(a.rows()) * static_cast<double>(columns),
                 "the covariance matrix");
  const Inputs x = checked(a);
  Matrix covariance(a.rows(), columns);
  if (covariance.size() == 0) return covariance;
  const BoundKernel bound = bind_kernel(*kernel.root(), x, Binding::prior);
  const TileProgram tiles(bound.program, bound.program->given_values());
  const Points points = tiles.embed(bound.x, Role::observation);
  if (b == nullptr) return gram_of(tiles, points);
  const Matrix other = bound.program->expansion.apply(schema_of(a).match(*b).values);
  fill_block(tiles, points, tiles.embed(other, Role::function), covariance);
  return covariance;
}

}  // namespace

Kernel::Kernel(std::string_view formula) : root_(parse_formula(formula)) {}

Kernel::Kernel(std::shared_ptr<const Expression> root) : root_(std::move(root)) {}

std::string Kernel::formula() const { return print_formula(*root_); }

std::vector<std::string> Kernel::named_columns() const {
  std::vector<std::string> names;
  bool all_named = true;
  for_each_term(*root_, [&](const Term& term) {
    if (!term.maps.empty() || (term.family->takes_columns() && term.columns.empty())) {
      all_named = false;
    }
    for (const ColumnReference& column : term.columns) {
      const std::string* name = std::get_if<std::string>(&column.column);
      if (name == nullptr) all_named = false;
      if (name != nullptr && std::ranges::count(names, *name) == 0) names.push_back(*name);
    }
  });
  return all_named ? names : std::vector<std::string>();
}

Matrix Kernel::operator()(const Inputs& x) const { return prior_covariance(*this, x, nullptr); }

Matrix Kernel::operator()(const Inputs& a, const Inputs& b) const {
  return prior_covariance(*this, a, &b);
}

Kernel operator+(const Kernel& a, const Kernel& b) {
  return Kernel(combine(Expression::Kind::sum, {a.root(), b.root()}));
}

Kernel operator*(const Kernel& a, const Kernel& b) {
  return Kernel(combine(Expression::Kind::product, {a.root(), b.root()}));
}

Kernel operator*(double factor, const Kernel& kernel) {
  return Kernel(make_factor(factor)) * kernel;
}

Kernel operator*(const Kernel& kernel, double factor) { return factor * kernel; }

Kernel features(BatchFunction map, const Matrix& covariance) {
  if (!covariance.allFinite()) throw UsageError("the features' covariance holds NaN or infinity");
  Term term{.family = find_family("features")};
  if (covariance.size() > 0) term.settings["covariance"] = setting_of(covariance);
  return mapped(Kernel(make_term(std::move(term))), std::move(map));
}

Kernel modulation(BatchFunction g) {
  return mapped("features(sd=fixed(1))", [g = std::move(g)](const Matrix& x) {
    Matrix values = g(x);
    if (values.cols() == 1) return values;
    throw DataError(fmt::format("a modulation must return one column, not {}", values.cols()));
  });
}

Kernel mapped(const Kernel& kernel, BatchFunction map) {
  if (!map) throw UsageError("the kernel's function is empty");
  const UserMap shared = std::make_shared<const BatchFunction>(std::move(map));
  return Kernel(rewrite_terms(*kernel.root(), [&](Term term) {
    if (term.family->takes_columns()) term.maps.insert(term.maps.begin(), shared);
    return term;
  }));
}

GramCheck check_gram(const Matrix& gram) {
  if (gram.rows() != gram.cols() || gram.size() == 0) {
    throw DataError(
        fmt::format("a Gram matrix is square, and this is {} × {}", gram.rows(), gram.cols()));
  }
  if (!gram.allFinite()) throw DataError("the Gram matrix holds NaN or infinity");
  const Matrix transposed = gram.transpose();
  const Vector eigenvalues = symmetric_eigensystem((gram + transposed) / 2).values;
  const double rounding = 16 * Eigen::NumTraits<double>::epsilon();
  GramCheck check{.asymmetry = (gram - transposed).cwiseAbs().maxCoeff(),
                  .smallest_eigenvalue = eigenvalues[0]};
  check.symmetric = check.asymmetry <= 64 * rounding * gram.cwiseAbs().maxCoeff();
  check.positive_semidefinite =
      check.symmetric && eigenvalues[0] >= -rounding * static_cast<double>(gram.rows()) *
                                               eigenvalues.cwiseAbs().maxCoeff();
  return check;
}

BuildInfo build_info() {
  return {.version = KRIGA_VERSION, .blas = blas_description(), .simd = tile_operations().target};
}

}  // namespace kriga
