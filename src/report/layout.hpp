// What a model's inputs are to a reader, and so which figures its page has.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "data/sites.hpp"
#include "kriga/posterior.hpp"

namespace kriga::report {

struct Group {
  std::string name;
  std::vector<Index> rows;
};

struct Grouping {
  std::string name;
  Index column = -1;  ///< Or −1 for the sites.
  std::vector<Group> groups = {};
};

struct Layout {
  /// Of a model of one target.
  explicit Layout(const Posterior& model);

  /// Sites few enough to name, and measured again and again.
  bool has_stations() const;
  bool is_mapped(Index column) const {
    return plane && (column == (*plane)[0] || column == (*plane)[1]);
  }

  std::vector<Column> columns;  ///< As the model takes them.
  bool is_series = false;       ///< One input, which is no label.
  Index time = -1;
  /// The columns across and up a map: a place's, or else the only two inputs.
  std::optional<std::array<Index, 2>> plane;

  std::optional<Place> place;
  std::optional<Sites> sites;
  std::vector<Index> strays;  ///< Rows too far from the others to be mapped, ascending.
  /// The inputs beside the place. Those that are held, such as a date, take one value on a map.
  /// The others are properties of the ground, and known only at the sites.
  std::vector<Index> held;
  std::vector<Index> surveyed;
  Index site_label = -1;                ///< The input that names the sites, if any.
  std::vector<std::string> site_names;  ///< Of stations; or empty.

  Index along = -1;                 ///< The input that groups' curves follow.
  std::vector<Grouping> groupings;  ///< The fewest groups first.
};

/// `count` copies of the row made of each input's median, or commonest label.
Inputs typical_points(const Inputs& training, Index count);
/// The values that a column has, commonest first.
std::vector<double> labels_by_frequency(const Inputs& x, Index column);

}  // namespace kriga::report
