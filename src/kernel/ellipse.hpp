// A term whose first two or three columns, taken as east, north and up, are turned before each is
// divided by its length. The angles are GSLIB's and gstat's: the azimuth of the first axis,
// clockwise from north; its dip towards the third column; and the roll of the others about it.
#pragma once

#include <array>
#include <numbers>

#include "kernel/points.hpp"

namespace kriga {

constexpr double radians_a_degree = std::numbers::pi / 180;

/// Its prior is flat, and an sd only bounds the steps of a climb.
constexpr Keyword angle_keyword{
    "angle",
    {"degrees from -3600 to 3600: an azimuth, or a list of azimuth, dip and roll", -3600, 3600,
     Domain::Extent::list},
    Keyword::Role::angle,
    Keyword::Size::one,
    {2, 25, 25},
    radians_a_degree};
/// Divides the columns before they are turned, where they are not in one unit.
constexpr Keyword unit_keyword{
    "unit", {"positive: one number for each turned column", 1e-300, 1e300, Domain::Extent::list}};
constexpr std::array<std::string_view, 3> angle_names = {"azimuth", "dip", "roll"};
constexpr std::array<std::string_view, 3> turned_axis_names = {"along", "across", "up"};

/// How many axes so many angles turn.
constexpr Index turned_by(Index angles) { return angles == 0 ? 0 : angles == 1 ? 2 : 3; }

/// Gives a leaf that has its angles the embedding and the tangents.
void turn_axes(const Term& term, Leaf& leaf);
/// Of the turned columns.
const Vector& units_of(const Leaf& leaf);

/// The points at a distance of 1 from 0, in two or three dimensions.
struct Ellipse {
  Vector lengths;
  Eigen::Vector3d angles = Eigen::Vector3d::Zero();  ///< In degrees.

  /// One row an axis.
  Matrix directions() const;
  /// The symmetric matrix with the axes as eigenvectors, and their log lengths as eigenvalues. It
  /// is smooth where the angles are not: at a circle.
  Matrix logarithm() const;
  /// The longest axis comes first, and the steeper of the others last. The azimuth is in [0, 180).
  static Ellipse from_logarithm(const Matrix& logarithm);
};

/// What a leaf's lengths and angles say, of its turned axes.
Ellipse turned_ellipse(const Leaf& leaf, const Vector& theta);
/// Of any leaf, in the columns of these of its axes, which are east, north and perhaps up.
Ellipse ellipse_of(const Leaf& leaf, const Vector& theta, const std::vector<Index>& axes);

}  // namespace kriga
