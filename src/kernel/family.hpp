// Every base kernel has one shape:
//
//     k(x, x') = sd² · profile(s),    s = Σ_c pair(u_c, u'_c) / length_c²,    u = embedding(x)
//
// where pair is a squared difference or a product. A family is a choice of those three.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kriga {

enum class Embedding {
  none,      ///< No coordinates.
  space,     ///< The columns; a latitude and longitude become a point on the Earth.
  circle,    ///< (sin, cos) of 2πx/period a column: |u − u'|² = 4 sin²(π(x − x')/period).
  centered,  ///< The columns less `center`.
  labels,    ///< The columns, to be compared for equality.
  observation,  ///< The row's number, or NaN for a value of the function, which equals nothing.
  features,     ///< ψ(x) times a square root of Σp.
};

enum class Metric { distance, product };

enum class Profile {
  gaussian,
  matern12,
  matern32,
  matern52,
  rational,  ///< (1 + s/(2·shape))^−shape
  identity,
  power,  ///< (shape² + s)^degree
  constant,
  equality,  ///< 1 where s = 0, otherwise the shape.
};

struct Family {
  std::string_view name;
  Embedding embedding;
  Metric metric;
  Profile profile;
  /// The keyword of the profile's own parameter, if it has one.
  std::string_view shape;
  std::vector<std::string> keywords;

  bool is_white = embedding == Embedding::observation;  ///< A row's own variance, no part of f.
  bool is_local = embedding == Embedding::space;        ///< Correlation fades with distance.
  bool is_periodic = embedding == Embedding::circle;
  bool is_trend = embedding == Embedding::centered;  ///< A polynomial in its columns.
  bool is_line = is_trend && profile == Profile::identity;
  bool compares_labels = embedding == Embedding::labels;
  bool has_feature_map = embedding == Embedding::features;
  /// Matérn's ν: the functions have every derivative of a lower order.
  double smoothness = profile == Profile::matern12   ? 0.5
                      : profile == Profile::matern32 ? 1.5
                      : profile == Profile::matern52 ? 2.5
                                                     : std::numeric_limits<double>::infinity();

  bool takes(std::string_view keyword) const;
  bool takes_columns() const {
    return embedding != Embedding::none && embedding != Embedding::observation;
  }
};

/// Such as `&Family::is_periodic`.
using Trait = bool Family::*;

std::span<const Family> families();
const Family* find_family(std::string_view name);

class Random;

/// A draw from the spectrum of a stationary profile is a standard normal vector times this.
double draw_spectral_scale(Profile profile, double shape, Random& random);

}  // namespace kriga
