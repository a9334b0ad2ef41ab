#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kriga/data.hpp"

namespace kriga {

struct Expression;

/// A covariance function: an immutable tree of terms, built from a formula or with operators.
///
///     Kernel k = "rbf(t, length=90) * periodic(t, period=fixed(1)) + linear(t)";
///     Kernel wider = 2 * k + Kernel("bias(sd=3)");
class Kernel {
 public:
  /// Throws `FormulaError`, which points at the place and suggests the nearest name.
  Kernel(std::string_view formula);
  Kernel(const char* formula) : Kernel(std::string_view(formula)) {}
  Kernel(const std::string& formula) : Kernel(std::string_view(formula)) {}
  explicit Kernel(std::shared_ptr<const Expression> root);

  /// Parses back to the same kernel, bit for bit, unless it holds a user's function.
  std::string formula() const;

  /// The columns that the terms name, in order of first use; empty if a term takes all inputs or
  /// gives a column by its number.
  std::vector<std::string> named_columns() const;

  /// K(x, x), n × n, with `white` terms on the diagonal.
  Matrix operator()(const Inputs& x) const;
  /// K(a, b) between distinct observations.
  Matrix operator()(const Inputs& a, const Inputs& b) const;

  const std::shared_ptr<const Expression>& root() const { return root_; }

 private:
  std::shared_ptr<const Expression> root_;
};

Kernel operator+(const Kernel& a, const Kernel& b);
Kernel operator*(const Kernel& a, const Kernel& b);
/// factor · k(x, x'), for a factor that is not negative. It is never learned.
Kernel operator*(double factor, const Kernel& kernel);
Kernel operator*(const Kernel& kernel, double factor);

/// sd² ψ(x)ᵀ Σp ψ(x') for the user's feature map ψ. `covariance` is Σp: 1 × 1 for a multiple of the
/// identity, D × 1 for a diagonal, or D × D; empty means the identity. Only `sd` is learned.
Kernel features(BatchFunction map, const Matrix& covariance = {});

/// g(x) · g(x'), to multiply another kernel by. `g` returns one column.
Kernel modulation(BatchFunction g);

/// k(ψ(x), ψ(x')). The columns that `kernel` refers to are those that `map` returns.
Kernel mapped(const Kernel& kernel, BatchFunction map);

struct GramCheck {
  bool symmetric = false;
  bool positive_semidefinite = false;  ///< Up to rounding; false for an asymmetric matrix.
  double asymmetry = 0;                ///< The largest |K(i,j) − K(j,i)|.
  double smallest_eigenvalue = 0;
};

/// Whether a square matrix can be a covariance.
GramCheck check_gram(const Matrix& gram);

}  // namespace kriga
