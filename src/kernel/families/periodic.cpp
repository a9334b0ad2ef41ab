// rbf's profile on a circle a column: u = (sin, cos) of 2πx/period, so that
// |u − u'|² = 4 sin²(π(x − x')/period). cosine is 1 less half of that.
#include <algorithm>

#include "kernel/families/table.hpp"

namespace kriga::families {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// The share of the variance that the harmonics left out of a state-space form may hold together.
constexpr double harmonic_tolerance = 1e-10;

/// 2πx/period less whole turns, which the fused step removes without rounding.
double angle_of(double x, double period) {
  return full_turn * std::fma(-std::round(x / period), period, x) / period;
}

struct Circles final : Embedding {
  void apply(const Leaf& leaf, const Vector& theta, const ConstView& x, Role,
             View u) const override {
    for (const Axis& axis : leaf.axes) {
      const double period = theta[axis.period];
      for (Index i = 0, c = axis.first; i < x.rows(); ++i) {
        const double angle = angle_of(x(i, axis.column), period);
        const double rate = (axis.center - x(i, axis.column)) * (full_turn / period);
        u(i, c) = std::sin(angle);
        u(i, c + 1) = std::cos(angle);
        u(i, leaf.count + c) = rate * u(i, c + 1);
        u(i, leaf.count + c + 1) = -rate * u(i, c);
      }
    }
  }

  void differentiate(const Leaf& leaf, const Vector& theta, const Matrix& x,
                     const Matrix& direction, View du) const override {
    for (const Axis& axis : leaf.axes) {
      for (Index i = 0; i < x.rows(); ++i) {
        const double angle = angle_of(x(i, axis.column), theta[axis.period]);
        const double rate = direction(i, axis.column) * full_turn / theta[axis.period];
        du(i, axis.first) = rate * std::cos(angle);
        du(i, axis.first + 1) = -rate * std::sin(angle);
      }
    }
  }
};

void embed_in_circles(Term&, Leaf& leaf, const Matrix& x, Binding) {
  leaf.embedding = std::make_shared<const Circles>();
  leaf.count = 2 * std::ssize(leaf.axes);
  for (Axis& axis : leaf.axes) {
    axis.first *= 2;
    axis.count = 2;
    // Turning all points alike changes no distance. So the tangents may hold still any point, and
    // one among the data keeps them small enough to subtract.
    axis.center = std::clamp(0.0, x.col(axis.column).minCoeff(), x.col(axis.column).maxCoeff());
    leaf.tangents.push_back({axis.period, axis.first, axis.count, leaf.count + axis.first});
  }
}

/// k = Σ_j (2 − δ_j0) e^−a I_j(a) cos 2πjτ/period, with a = 1/length². The ratios I_j/I_{j−1} are
/// stable from far above downwards, and the shares add up to 1.
void expand_harmonics(const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
  const Axis& axis = leaf.axes.front();
  const double length = theta[axis.length];
  const double a = 1 / (length * length);
  const auto far = static_cast<Index>(std::min(30 + 12 / length, 10.0 * most_states));
  std::vector<double> ratios(far + 2);
  for (Index j = far; j > 0; --j) ratios[j] = a / (2 * static_cast<double>(j) + a * ratios[j + 1]);
  std::vector<double> shares = {1};
  double total = 1;
  for (Index j = 1; j <= far; ++j) {
    total += shares.emplace_back(shares.back() * ratios[j] * (j == 1 ? 2 : 1));
  }
  for (double dropped = shares.back(); dropped < harmonic_tolerance * total;
       dropped += shares.back()) {
    shares.pop_back();
  }
  form.weights = form.sharpening = {};
  for (std::size_t j = 0; j < shares.size(); ++j) {
    form.weights.push_back(std::sqrt(shares[j] / total));
    form.sharpening.push_back(a * (1 - ratios[j + 1]) - static_cast<double>(j));
  }
  form.period = theta[axis.period];
  form.effects.insert(form.effects.end(), {{axis.length, by_sharpness}, {axis.period, by_period}});
}

void embed_in_one_circle(Term& term, Leaf& leaf, const Matrix& x, Binding binding) {
  only_axis(leaf);
  embed_in_circles(term, leaf, x, binding);
}

void keep_first_harmonic(const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
  form.weights = {0, 1};
  form.sharpening = {0, 0};
  form.period = theta[leaf.axes.front().period];
  form.effects.push_back({leaf.axes.front().period, by_period});
}

}  // namespace

Family cosine() {
  return {.name = "cosine",
          .keywords = {period_keyword, sd_keyword},
          .is_periodic = true,
          .embed = embed_in_one_circle,
          .profile = {.formula = Formula::cosine, .draw = linear().profile.draw},
          .state_space = keep_first_harmonic};
}

Family periodic() {
  return {.name = "periodic",
          .keywords = {period_keyword,
                       {"length", spans, Keyword::Role::length, Keyword::Size::one, {1, 2, 3}},
                       sd_keyword},
          .is_periodic = true,
          .embed = embed_in_circles,
          .profile = rbf().profile,
          .state_space = expand_harmonics};
}

}  // namespace kriga::families
