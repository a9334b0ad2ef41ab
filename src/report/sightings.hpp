#pragma once

#include <vector>

#include "kriga/posterior.hpp"
#include "report/plot.hpp"

namespace kriga::report {

/// A model's training rows as its plots show them, and the predictions that go with them.
class Sightings {
 public:
  explicit Sightings(const Posterior& model);

  /// For each row; of a count, for one trial or one unit of exposure.
  const Vector& values() const { return values_; }
  /// The rows that the model uses, of all or of some.
  std::vector<Index> kept() const;
  std::vector<Index> kept(std::vector<Index> rows) const;

  /// Whether the model is of counts or classes, which have no noise that adds to a function.
  bool is_discrete() const { return is_discrete_; }
  /// Whether bands are of the expected value, since a new observation's would say nothing.
  bool shows_function() const { return shows_function_; }
  PredictOptions options() const;
  /// What the band is, such as "the 95% range of the estimate".
  std::string band_words() const;
  const Column& axis() const { return axis_; }

  /// Draws point k as what row `rows[k]` is. Those that were left out do not stretch the axes.
  void draw(Plot& plot, const std::vector<Index>& rows, const Vector& x, const Vector& y,
            const std::string& legend = "") const;
  /// For a map: rings for the dots of those `rows` that are limits, and marks for those left out.
  void ring(Plot& plot, const std::vector<Index>& rows, const Matrix& sites) const;

 private:
  enum class Kind { measured, at_most, at_least, left_out };

  Vector values_;
  std::vector<Kind> kinds_;
  Column axis_;
  bool is_discrete_;
  bool shows_function_;
};

/// So many colours can be told apart, on light and on dark paper.
constexpr std::size_t palette_size = 8;
Color palette_color(std::size_t position);

/// The classes that get a colour of their own: the commonest, if there are many.
class ClassColors {
 public:
  explicit ClassColors(const Posterior& model);

  const std::vector<Index>& shown() const { return shown_; }
  /// Grey for the others.
  Color operator()(Index position) const;
  /// Those of `rows` that are in this class.
  std::vector<Index> rows_of(Index position, std::vector<Index> rows) const;

 private:
  std::vector<Index> shown_;
  Vector observed_;
};

/// The means of x and of y in groups of neighbours in x, each of `size` points or more and at least
/// `width` wide.
std::pair<Vector, Vector> local_means(const Vector& x, const Vector& y, Index size,
                                      double width = 0);

}  // namespace kriga::report
