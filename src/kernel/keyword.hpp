// What a keyword of a formula may hold, and what learning needs to know if it is a parameter.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kriga {

struct Setting;

struct Domain {
  enum class Extent { number, list, rows };

  std::string_view description = {};
  double lowest = -1e300;
  double highest = 1e300;
  Extent extent = Extent::number;
  bool whole = false;
  bool may_be_time = false;
  bool may_be_date = false;
  std::span<const std::string_view> words = {};  ///< If any, in place of numbers.
};

constexpr Domain amplitudes{"a number from 0 to 1e100", 0, 1e100};
constexpr Domain spans{.description = "positive: one number, or one a column",
                       .lowest = 1e-300,
                       .extent = Domain::Extent::list,
                       .may_be_time = true};

struct Keyword {
  /// A setting is no part of θ. A length or a period may have a value for each column, and
  /// `of_labels` has one or more for each label.
  enum class Role { setting, sd, length, period, shape, angle, of_labels };
  /// What in the data a parameter starts from: nothing, the sd of the signal or of the noise, or
  /// the spread of its columns, within clusters or in all.
  enum class Size { one, signal, noise, neighborhood, spread };
  /// Of the logarithm: its sd, and the decades from the start to each bound. The bounds of what
  /// follows a neighborhood are set by its columns' spacing and range instead.
  struct Prior {
    double sd = 2;
    double below = 4;
    double above = 4;
  };

  std::string_view name;
  Domain domain;
  Role role = Role::setting;
  Size size = Size::one;
  Prior prior = {};
  /// Above 0 for a signed parameter, which takes any real value: θ holds exp(value · this). So θ
  /// is positive as ever, and derivatives by log θ, the prior and its bounds are by value · this.
  double log_unit = 0;

  bool is_signed() const { return log_unit > 0; }
  /// From what a user writes and reads, to its entry of θ; and back. A signed value keeps 12
  /// decimals, so that each undoes the other exactly.
  double to_theta(double value) const;
  double to_value(double theta) const;
  /// Such a parameter is learned by its logit, from ½.
  bool is_fraction() const { return domain.highest < 1; }
  /// As an entry of θ, and so 0 for a signed parameter.
  double usual_value() const { return is_fraction() ? 0.5 : 1; }
  /// What is wrong with giving it this value, or nothing.
  std::string fault_in(const Setting& setting) const;
};

constexpr Keyword sd_keyword{"sd", amplitudes, Keyword::Role::sd, Keyword::Size::signal, {2, 7, 5}};
constexpr Keyword noise_keyword{
    "sd", amplitudes, Keyword::Role::sd, Keyword::Size::noise, {5, 8, 3}};
constexpr Keyword center_keyword{
    "center", {.description = "one number, or one a column", .extent = Domain::Extent::list}};
constexpr Keyword degree_keyword{
    "degree", {"a whole number from 0 to 100", 0, 100, Domain::Extent::number, true}};

}  // namespace kriga
