#include "kriga/options.hpp"

#include "data/names.hpp"

namespace kriga {
namespace {

const std::vector<std::string>& objective_names() {
  static const std::vector<std::string> names = {"map", "ml", "loo", "kfold"};
  return names;
}

const std::vector<std::string>& transform_names() {
  static const std::vector<std::string> names = {"auto", "none", "log"};
  return names;
}

}  // namespace

Objective parse_objective(std::string_view name) {
  return static_cast<Objective>(choose("objective", name, objective_names()));
}

Transform parse_transform(std::string_view name) {
  return static_cast<Transform>(choose("transform", name, transform_names()));
}

std::string_view name_of(Objective objective) {
  return objective_names().at(static_cast<std::size_t>(objective));
}

std::string_view name_of(Transform transform) {
  return transform_names().at(static_cast<std::size_t>(transform));
}

}  // namespace kriga
