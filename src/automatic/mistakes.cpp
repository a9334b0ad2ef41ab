#include "automatic/mistakes.hpp"

#include <algorithm>

#include "automatic/policy.hpp"
#include "automatic/responses.hpp"
#include "model/response.hpp"

namespace kriga {
namespace {

Testimony testimony_of(const Heat& heat, const LeftOutRows& rows) {
  const Observations& all = heat.specification.rows;
  const Dataset& data = *heat.prepared.data;
  const Scale scale(heat.specification.response);
  const Vector sizes = or_ones(sizes_of(all.facts), all.size());
  Testimony testimony{Vector(data.size()), Vector(data.size()), {}};
  for (Index i = 0; i < data.size(); ++i) {
    testimony.value[i] = all.y[rows.user_row(i)] / sizes[rows.user_row(i)];
    testimony.gap[i] = testimony.value[i] - scale.inverse(rows.levels()[i]);
    if (data.weight_of(i) == 0) testimony.discounted.push_back(i);
  }
  return testimony;
}

/// Those of the `strays` that no other row bears out.
std::vector<Index> unsupported(std::vector<Index> strays, const Heat& heat, const LeftOutRows& rows,
                               Witnesses& witnesses) {
  return witnesses.blunders(std::move(strays), testimony_of(heat, rows),
                            std::bind_front(&LeftOutRows::nearest, &rows));
}

/// The strays among the rows that count, if they hold this share of the squared errors.
std::vector<Index> misleading(const Misses& misses, double spread, double share, const Heat& heat,
                              const LeftOutRows& rows) {
  const Dataset& data = *heat.prepared.data;
  std::vector<Index> strays = find_strays(misses, fit_tails(misses.standardised), spread);
  std::erase_if(strays, [&](Index row) {
    return data.weight_of(row) == 0 ||
           std::abs(misses.gap[row]) < policy::least_misleading_size * spread;
  });
  const Vector squares =
      (or_ones(data.weight, data.size()).array() > 0).select(misses.standardised.cwiseAbs2(), 0);
  const auto mislead = [&] { return squares(strays).sum() > share * squares.sum(); };
  Witnesses witnesses;
  if (mislead()) strays = unsupported(std::move(strays), heat, rows, witnesses);
  return mislead() ? strays : std::vector<Index>();
}

/// The user's rows that these rows of the data stand for, and the discounted ones that `stay`.
std::vector<Index> user_rows(const std::vector<Index>& found, const Heat& heat,
                             const std::vector<Index>& stay = {}) {
  std::vector<Index> all;
  for (Index row = 0; row < heat.specification.rows.size() && found.size() + stay.size() > 0;
       ++row) {
    if (std::ranges::binary_search(found, heat.prepared.merging.data_row(row)) ||
        std::ranges::binary_search(stay, row))
      all.push_back(row);
  }
  return all;
}

}  // namespace

bool looks_for_blunders(const Specification& specification) {
  const bool single_trials = !specification.response.classes.empty();
  return chooses_likelihood(specification.recipe) && !single_trials &&
         specification.rows.size() >= policy::fewest_rows_for_blunders;
}

std::vector<Index> gross_suspects(const Heat& heat, const LeftOutRows& rows) {
  std::vector<Index> found = misleading(rows.plain_misses(), robust_spread(heat.prepared.data->y),
                                        policy::misleading_share, heat, rows);
  // A scale may have won just because it shrinks them.
  if (found.empty() && heat.specification.response.transform != Transform::none &&
      heat.specification.recipe.options.transform == Transform::automatic) {
    const Testimony own = testimony_of(heat, rows);
    const Misses misses{own.gap, own.gap, Vector::Ones(own.gap.size()),
                        Vector::Zero(own.gap.size())};
    found =
        misleading(misses, robust_spread(own.value), policy::misleading_share_unscaled, heat, rows);
    if (found.size() > policy::most_unscaled_suspects) found.clear();
  }
  return user_rows(found, heat);
}

Verdict judge_rows(const Heat& heat, const LeftOutRows& rows, const Vector& noise,
                   Witnesses& witnesses) {
  const Specification& specification = heat.specification;
  const Dataset& data = *heat.prepared.data;
  std::vector<Index> ruled_out = specification.discounted_rows();
  std::erase_if(ruled_out, [&](Index row) {
    return fault_in_rows(specification.response, specification.rows.subset({row})).empty();
  });
  if (!looks_for_blunders(specification)) return {ruled_out};
  if (specification.likelihood().counts())
    return {user_rows(rows.impossible_counts(policy::blunder_count_chance), heat, ruled_out)};
  const Misses misses = rows.misses(noise);
  Tails tails = fit_tails(misses.standardised);
  if (!specification.noise_shape.effects.empty())
    tails.scale = std::max(tails.scale, policy::least_fitted_error_scale);
  return {user_rows(
              unsupported(find_strays(misses, tails, robust_spread(data.y)), heat, rows, witnesses),
              heat, ruled_out),
          tails.degrees <= policy::heavy_degrees && misses.noise_share.mean() > 0.5 &&
              data.size() >= policy::fewest_rows_for_tails};
}

}  // namespace kriga
