// All that the dense solver does with n² numbers, and so its one seam to the hardware. What crosses
// it has n rows and few columns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/slope_blocks.hpp"

namespace kriga {

struct Factorization;

/// V, with n rows, kept where the factor is and valid while that is.
class Slab {
 public:
  virtual ~Slab() = default;

  /// V ← L⁻¹ V, where the rows before `first` are zero.
  virtual void solve(Index first = 0) = 0;
  /// V ← V − a b
  virtual void subtract(const ConstView& a, const ConstView& b) = 0;
  /// aᵀ V
  virtual Matrix against(const ConstView& a) const = 0;
  virtual Vector squared_norms() const = 0;
  /// The lower triangle of Vᵀ V, for some columns.
  virtual Matrix gram(Index first, Index count) const = 0;
};

/// A symmetric W, with which to sum the derivatives of C. It is `whole`; or, once the factor is
/// inverted, ∂ log p/∂C = ½ (AAᵀ − t C⁻¹) for the `alpha` A = C⁻¹Y of t targets; or none.
struct DerivativeWeights {
  const Matrix* alpha = nullptr;
  const Matrix* whole = nullptr;

  explicit operator bool() const { return alpha != nullptr || whole != nullptr; }
  /// Of C⁻¹ in W.
  double share() const { return -0.5 * static_cast<double>(alpha->cols()); }
};

struct CovarianceDerivatives {
  Vector pulled_back;  ///< Σ W ∘ ∂C/∂ log θ_p
  Matrix applied;      ///< Column p is (∂C/∂ log θ_p) v.
};

/// L with L Lᵀ = C; or after `invert`, C⁻¹. Its const operations may be used from several threads.
class DenseFactor {
 public:
  virtual ~DenseFactor() = default;

  virtual Index size() const = 0;
  /// The GPU's name, or empty.
  virtual std::string device() const { return {}; }
  /// Whether it holds floats. See rounding.hpp for what that costs.
  virtual bool is_single() const { return false; }

  /// n³/3 flops. False if C is not positive definite beyond rounding.
  [[nodiscard]] virtual bool factorize(const Factorization& at) = 0;
  /// For a larger C that has this one at its top left. Null where that fails, or is no quicker than
  /// starting anew.
  virtual std::shared_ptr<DenseFactor> extended(const Factorization& /*grown*/) const {
    return nullptr;
  }
  /// For C without these rows and columns, which ascend; or null, to start anew.
  virtual std::shared_ptr<DenseFactor> without(const std::vector<Index>& /*gone*/) const {
    return nullptr;
  }
  /// 2n³/3 flops.
  virtual void invert() = 0;
  /// c ← c + C⁻¹ b, once inverted.
  virtual void multiply_add(const ConstView& b, View c) const = 0;

  /// b ← L⁻¹ b
  virtual void solve(View b) const = 0;
  /// The same, where the first rows of the result are known from before it was `extended`.
  virtual void continue_solve(const Matrix& /*known*/, View b) const { solve(b); }
  /// b ← L⁻ᵀ b
  virtual void solve_transposed(View b) const = 0;

  virtual Vector diagonal() const = 0;
  /// The part of the lower triangle in a rectangle, with zeros above the diagonal.
  virtual void read(Index row, Index column, View block) const = 0;
  Matrix block(Index row, Index column, Index rows, Index columns) const;
  /// log |L Lᵀ|
  double log_determinant() const;

  /// The columns that are best solved together.
  virtual Index slab_width() const = 0;
  /// body(0) … body(count − 1), each with a slab: side by side, where that is quicker.
  virtual void for_each(Index count, const std::function<void(Index)>& body) const = 0;
  /// body(first, count) over `total` columns.
  void for_slabs(Index total, const std::function<void(Index, Index)>& body) const;
  virtual std::unique_ptr<Slab> slab(Matrix values) const = 0;
  /// The unit vectors of these rows.
  virtual std::unique_ptr<Slab> units(const std::vector<Index>& rows) const = 0;
  /// See `Factorization::fill_cross`.
  virtual std::unique_ptr<Slab> cross(const Factorization& at, Probes with, Index node) const = 0;

  /// Its transpose times `weights`, for values of f.
  virtual Matrix cross_times(const Factorization& at, const Points& points,
                             const ConstView& weights) const;

  /// The part of `differentiate_covariance` that is the kernel's between the rows.
  virtual CovarianceDerivatives differentiate(const Factorization& at, const Wanted& wanted,
                                              const DerivativeWeights& weights,
                                              const Vector& v) const = 0;
  /// Column p is (∂K(points, rows)/∂ log θ_p) v.
  virtual Matrix differentiate_cross(const Factorization& at, const Wanted& wanted,
                                     const Points& points, const Vector& v) const = 0;
};

/// On a GPU or the host, as card/choice.hpp decides. `repeated` is for many factorisations, and
/// `single` lets the host use floats.
std::shared_ptr<DenseFactor> make_factor(Index size, bool repeated = false, bool single = false);

}  // namespace kriga
