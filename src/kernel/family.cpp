#include "kernel/family.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/random.hpp"

namespace kriga {

bool Family::takes(std::string_view keyword) const {
  return std::ranges::find(keywords, keyword) != keywords.end();
}

std::span<const Family> families() {
  using enum Embedding;
  using enum Metric;
  using enum Profile;
  // clang-format off
  static const std::vector<Family> table = {
      {"rbf",        space,       distance, gaussian, "",       {"length", "sd"}},
      {"matern12",   space,       distance, matern12, "",       {"length", "sd"}},
      {"matern32",   space,       distance, matern32, "",       {"length", "sd"}},
      {"matern52",   space,       distance, matern52, "",       {"length", "sd"}},
      {"rq",         space,       distance, rational, "alpha",  {"length", "alpha", "sd"}},
      {"periodic",   circle,      distance, gaussian, "",       {"period", "length", "sd"}},
      {"linear",     centered,    product,  identity, "",       {"center", "length", "sd"}},
      {"polynomial", centered,    product,  power,    "offset", {"degree", "center", "length", "offset", "sd"}},
      {"bias",       none,        distance, constant, "",       {"sd"}},
      {"white",      observation, distance, equality, "",       {"sd"}},
      {"category",   labels,      distance, equality, "correlation", {"correlation", "sd"}},
      {"features",   features,    product,  identity, "",
       {"map", "degree", "count", "spectrum", "seed", "center", "centers", "length", "covariance", "sd"}},
  };
  // clang-format on
  return table;
}

const Family* find_family(std::string_view name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  return found == families().end() ? nullptr : &*found;
}

double draw_spectral_scale(Profile profile, double shape, Random& random) {
  // Each is a mixture of Gaussians: Matérn ν over gamma variances, rq over gamma precisions.
  const auto matern = [&](double smoothness) {
    return std::sqrt(smoothness / random.gamma(smoothness));
  };
  switch (profile) {
    case Profile::matern12: return matern(0.5);
    case Profile::matern32: return matern(1.5);
    case Profile::matern52: return matern(2.5);
    case Profile::rational: return std::sqrt(random.gamma(shape) / shape);
    default: return 1;
  }
}

}  // namespace kriga
