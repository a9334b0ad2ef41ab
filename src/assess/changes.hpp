#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "assess/contrasts.hpp"
#include "data/inputs.hpp"

namespace kriga {

/// How much a model's function changes, by all its members together and in the user's units.
class Changes {
 public:
  explicit Changes(const Model& model);

  const Model& model() const { return model_; }
  /// The inputs as they are solved, without what the kernel adds to them.
  auto inputs() const {
    return model_.data().x.leftCols(std::ssize(model_.specification().schema.columns));
  }
  /// As the model takes them, and the one among them that a series runs along, or −1.
  const std::vector<Column>& columns() const { return columns_; }
  Index time() const { return find_time_column(columns_); }
  const Contrasts& heaviest() const { return contrasts(0); }
  /// The mixture of what each member says. One that says nothing is left out.
  Normal mixed(const std::function<std::optional<Normal>(const Contrasts&)>& of) const;

  /// Whether the function is a logarithm, whose changes are told in per cent.
  bool in_percent() const;
  /// Whether y is a chance or a share, whose curve flattens at both ends.
  bool is_bounded() const;
  /// A rate on the modelled scale, with the ends of its 95% interval. On a curved scale it is the
  /// average over `span` units, about a level that is `offset` above that of the rows.
  std::array<double, 3> in_units_of_y(Normal rate, double span = 1, double offset = 0) const;

 private:
  const Contrasts& contrasts(std::size_t member) const;
  double level() const;

  const Model& model_;
  std::vector<Column> columns_;
  mutable std::vector<std::optional<Contrasts>> contrasts_;
  mutable std::optional<double> level_;
};

}  // namespace kriga
