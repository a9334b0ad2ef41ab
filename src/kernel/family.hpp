// Every base kernel has one shape:
//
//     k(x, x') = sd² · profile(s),    s = Σ_c pair(u_c, u'_c) / length_c²,    u = embedding(x)
//
// where pair is a squared difference or a product. A walk has no finite variance, only finite
// steps, so it is *anchored*: the same less its values for (u, 0) and for (0, u'), which makes it 0
// where u is. A family, in its file under families/, declares those three and whatever follows from
// them. No other code asks which family a term is of.
#pragma once

#include <limits>
#include <vector>

#include "kernel/keyword.hpp"
#include "kernel/tile_operations.hpp"
#include "numeric/blas.hpp"

namespace kriga {

enum class Binding;
struct Column;
struct Feature;
struct Leaf;
struct MaternPiece;
class Random;
struct StateSpaceForm;
struct Term;

using Samples = Eigen::ArrayXd;

/// k as a function of s. What a profile lacks is null.
struct Profile {
  Metric metric = Metric::distance;
  Formula formula = Formula::line;
  /// For a formula that goes an entry at a time; and any table that a GPU needs for it.
  void (*by_entry)(const ProfileSettings& settings, const ProfileTile& tile) = nullptr;
  std::vector<MaternPiece> (*tabulate)(const ProfileSettings& settings) = nullptr;
  /// ∂²k/∂s², where s is a product.
  double (*bend)(const ProfileSettings& settings, double s) = nullptr;
  /// A frequency of a stationary profile is a standard normal vector times this draw.
  double (*spectrum)(double shape, Random& random) = nullptr;
  /// For any other, a random feature of the coordinates over their lengths: see
  /// random_function.hpp.
  Samples (*draw)(const ProfileSettings& settings, const ConstView& u, Random& random) = nullptr;
  /// See finite_features.hpp. They are counted first, since they may be too many to list.
  double (*count_features)(const Leaf& leaf) = nullptr;
  std::vector<Feature> (*features)(const Leaf& leaf) = nullptr;
  bool is_exponential = false;  ///< It is exp(−s/2), so that all its derivatives are known.

  void evaluate(const ProfileSettings& settings, const ProfileTile& tile) const {
    by_entry != nullptr ? by_entry(settings, tile) : evaluate_formula(formula, settings, tile);
  }
};

struct Family {
  std::string_view name;
  std::vector<Keyword> keywords;  ///< In the order of a printed formula, and of θ.

  bool is_white = false;   ///< A row's own variance, and no part of f.
  bool is_shared = false;  ///< A white term that is the same in rows which agree in its columns.
  bool is_constant = false;
  bool is_local = false;  ///< Correlation fades with distance, which on the Earth is the chord's.
  bool is_periodic = false;
  bool is_trend = false;  ///< A polynomial in its columns, whose lengths trade against its sd.
  bool is_line = false;
  bool is_anchored = false;
  bool is_scale_free = false;  ///< It looks alike at any length, which so trades against its sd.
  bool compares_labels = false;
  bool mixes_labels = false;  ///< Its labels may be different quantities, each with its own level.
  bool has_feature_map = false;
  bool is_step = false;
  /// Matérn's ν: the functions have every derivative of a lower order. 0 where it is the shape.
  double smoothness = std::numeric_limits<double>::infinity();

  /// Gives each `of_labels` keyword its numbers, before they become parameters, and returns the
  /// names of the labels in their order. `values` are those of the term's first column.
  std::vector<std::string> (*list_labels)(Term& term, const Column& column, const Vector& values,
                                          Binding binding) = nullptr;
  /// Completes a leaf that has its axes and parameters, unless those axes are its coordinates as
  /// they are. Writes into the term what the kernel takes from the expanded inputs x.
  void (*embed)(Term& term, Leaf& leaf, const Matrix& x, Binding binding) = nullptr;
  Profile profile;
  /// Multiplies a form by the term at unit sd, on one column. Null if no such form exists.
  void (*state_space)(const Leaf& leaf, const Vector& theta, StateSpaceForm& form) = nullptr;

  bool takes_columns() const { return (!is_white || is_shared) && !is_constant; }
};

/// Such as `&Family::is_periodic`.
using Trait = bool Family::*;

std::span<const Family> all_families();
/// By its name, or by another that it goes by.
const Family* find_family(std::string_view name);

}  // namespace kriga
