#include "assess/changes.hpp"

#include <algorithm>
#include <cmath>

#include "model/labels.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// The lightest members, of so little weight together, move no interval.
constexpr double negligible_weight = 0.01;
constexpr Index level_rows = 1000;

}  // namespace

Changes::Changes(const Model& model)
    : model_(model), columns_(columns_as_taken(model)), contrasts_(model.members().size()) {}

const Contrasts& Changes::contrasts(std::size_t member) const {
  std::optional<Contrasts>& kept = contrasts_[member];
  if (kept) return *kept;
  return kept.emplace(*model_.members()[member], time());
}

Normal Changes::mixed(const std::function<std::optional<Normal>(const Contrasts&)>& of) const {
  std::vector<std::pair<double, Normal>> parts;
  double total = 0;
  double passed = 0;
  for (std::size_t k = 0; k < contrasts_.size() && passed < 1 - negligible_weight; ++k) {
    const double weight = model_.members()[k]->at().weight;
    passed += weight;
    if (const std::optional<Normal> said = of(contrasts(k))) {
      parts.emplace_back(weight, *said);
      total += weight;
    }
  }
  Normal result;
  for (const auto& [weight, part] : parts) result.mean += weight / total * part.mean;
  for (const auto& [weight, part] : parts)
    result.variance += weight / total * (part.variance + std::pow(part.mean - result.mean, 2));
  return result;
}

bool Changes::in_percent() const {
  const Specification& specification = model_.specification();
  const Response& response = specification.response;
  return (response.transform == Transform::log && !response.mirrored) ||
         specification.likelihood().traits.link == Link::log;
}

bool Changes::is_bounded() const {
  const Specification& specification = model_.specification();
  return specification.response.transform == Transform::logit ||
         specification.likelihood().traits.link == Link::probit;
}

double Changes::level() const {
  if (level_) return *level_;
  std::vector<Index> rows = Random(0).permutation(model_.data().size());
  rows.resize(std::min(model_.data().size(), level_rows));
  const Query query =
      model_.query_within({take_rows(inputs(), rows), model_.specification().schema.columns});
  return level_.emplace(
      average(model_.conditioned().predict(query.rows, false).mean + query.known_mean));
}

std::array<double, 3> Changes::in_units_of_y(Normal rate, double span, double offset) const {
  const Scale& scale = model_.scale();
  const auto told = [&](double value) {
    if (in_percent()) return 100 * std::expm1(value);
    if (scale.is_identity()) return value;
    const double middle = level() + offset;
    const double half = value * span / 2;
    return (scale.inverse(middle + half) - scale.inverse(middle - half)) / span;
  };
  const double reach = normal_quantile(0.975) * std::sqrt(rate.variance);
  return {told(rate.mean), told(rate.mean - reach), told(rate.mean + reach)};
}

}  // namespace kriga
