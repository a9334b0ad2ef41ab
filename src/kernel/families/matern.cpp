// The Matérn profile of any smoothness ν, as a mixture of Gaussians over a gamma variable e^w:
//
//     k(s) = ∫ p(w) exp(−s e^−w / 2) dw,    p(w) ∝ exp(ν (w − e^w)).
//
// The trapezoid rule gives that to rounding, with its derivative by ν, which no library of Bessel
// functions has. Each ν keeps Taylor's polynomials for the eighths of s's octaves that it has met,
// so an entry costs a dozen multiplications.
#include <algorithm>
#include <array>
#include <bit>
#include <deque>

#include "kernel/families/table.hpp"

namespace kriga::families {
namespace {

constexpr double least_nu = 0.1;
constexpr double most_nu = 50;  ///< The rule's step resolves p up to here.
constexpr double node_spacing = std::numbers::ln2 / 8;
/// Below the first s is as good as 0, and from the second k is.
constexpr double least_s = 0x1p-120;
constexpr double most_s = 0x1p16;
/// Each term is at most a 17th of the one before.
constexpr int terms = 12;

/// A double's exponent and the first three bits of its fraction.
constexpr int piece_shift = 49;
constexpr std::uint64_t piece_of(double s) {
  return std::bit_cast<std::uint64_t>(s) >> piece_shift;
}

class MaternTable {
 public:
  /// In powers of (s − middle) · scale, which is within ±1.
  struct Piece {
    double middle = 0;
    double scale = 0;
    std::array<double, terms> value = {};
    std::array<double, terms> by_log_nu = {};
  };

  explicit MaternTable(double nu) : nu_(nu), positions_(piece_of(most_s) - piece_of(least_s), -1) {
    double total = 0;
    double mean = 0;
    // From where p has vanished, to where it has again and no s is small enough for more.
    const double last = std::min(std::log(least_s) - 5, -45 / nu);
    for (int k = 80; k * node_spacing > last; --k) {
      const double w = k * node_spacing;
      const double log_weight = nu * (w - std::expm1(w));
      if (log_weight < -200) continue;
      nodes_.push_back({std::exp(-w) / 2, std::exp(log_weight), log_weight});
      total += nodes_.back().weight;
      mean += nodes_.back().weight * log_weight;
    }
    for (Node& node : nodes_) {
      node.weight /= total;
      node.by_log_nu -= mean / total;
    }
  }

  double nu() const { return nu_; }

  const Piece& at(double s) {
    int& position = positions_[piece_of(s) - piece_of(least_s)];
    if (position < 0) {
      pieces_.push_back(expand(piece_of(s)));
      position = static_cast<int>(pieces_.size()) - 1;
    }
    return pieces_[position];
  }

 private:
  struct Node {
    double rate = 0;
    double weight = 0;
    double by_log_nu = 0;  ///< Of the weight's logarithm.
  };

  Piece expand(std::uint64_t which) const {
    const auto low = std::bit_cast<double>(which << piece_shift);
    const double half = (std::bit_cast<double>((which + 1) << piece_shift) - low) / 2;
    Piece piece{low + half, 1 / half};
    for (const Node& node : nodes_) {
      if (node.rate * low > 60) break;
      double term = node.weight * std::exp(-node.rate * piece.middle);
      for (int n = 0; n < terms; ++n) {
        piece.value[n] += term;
        piece.by_log_nu[n] += term * node.by_log_nu;
        term *= -node.rate * half / (n + 1);
      }
    }
    return piece;
  }

  double nu_;
  std::vector<Node> nodes_;
  std::vector<int> positions_;
  std::vector<Piece> pieces_;
};

MaternTable& table_for(double nu) {
  constexpr std::size_t remembered = 64;  // Each member of a model may have its own.
  thread_local std::deque<MaternTable> tables;
  const auto found = std::ranges::find(tables, nu, &MaternTable::nu);
  if (found != tables.end()) return *found;
  if (tables.size() == remembered) tables.pop_back();
  return tables.emplace_front(nu);
}

/// Its even and odd terms apart, so that the two chains overlap.
double polynomial_at(const std::array<double, terms>& coefficients, double t) {
  double even = coefficients[terms - 2];
  double odd = coefficients[terms - 1];
  for (int n = terms - 4; n >= 0; n -= 2) {
    even = even * (t * t) + coefficients[n];
    odd = odd * (t * t) + coefficients[n + 1];
  }
  return even + odd * t;
}

double derivative_at(const std::array<double, terms>& coefficients, double t) {
  std::array<double, terms> lowered = {};
  for (int n = 1; n < terms; ++n) lowered[n - 1] = n * coefficients[n];
  return polynomial_at(lowered, t);
}

void matern_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  const double nu = std::clamp(settings.shape, least_nu, most_nu);
  const double variance = settings.variance;
  MaternTable& table = table_for(nu);
  for (Index i = 0; i < tile.size; ++i) {
    const double s = tile.value[i];
    if (!(s >= least_s && s < most_s)) {
      tile.value[i] = s < least_s ? variance : 0;
      // Up to ν = 1 the slope is infinite at 0, where all that it multiplies vanishes faster.
      if (tile.slope != nullptr) tile.slope[i] = nu > 1 ? tile.value[i] * nu / (nu - 1) : 0;
      if (tile.shape_slope != nullptr) tile.shape_slope[i] = 0;
      continue;
    }
    const MaternTable::Piece& piece = table.at(s);
    const double t = (s - piece.middle) * piece.scale;
    tile.value[i] = variance * polynomial_at(piece.value, t);
    if (tile.slope != nullptr)
      tile.slope[i] = -2 * variance * (piece.scale * derivative_at(piece.value, t));
    if (tile.shape_slope != nullptr)
      tile.shape_slope[i] = variance * polynomial_at(piece.by_log_nu, t);
  }
}

/// One that is held at a half-integer takes that closed form, and its state-space form.
void take_closed_form(Term& term, Leaf& leaf, const Matrix&, Binding) {
  static const std::array closed_forms = [] {
    std::array forms = {matern12(), matern32(), matern52()};
    for (Family& form : forms) {
      form.name = "matern";
      form.keywords = matern().keywords;
    }
    return forms;
  }();
  const Setting* nu = term.find("nu");
  for (const Family& form : closed_forms) {
    if (nu != nullptr && nu->numbers[0].fixed && nu->numbers[0].value == form.smoothness)
      leaf.family = &form;
  }
}

}  // namespace

Family matern() {
  const auto spectrum = [](double nu, Random& random) { return std::sqrt(nu / random.gamma(nu)); };
  constexpr Keyword nu{"nu",
                       {"a number from 0.1 to 50", least_nu, most_nu},
                       Keyword::Role::shape,
                       Keyword::Size::one,
                       {1, 0.9, 1.6}};
  Family family = local("matern", {.evaluate = matern_profile, .spectrum = spectrum}, {nu});
  family.smoothness = 0;
  family.embed = take_closed_form;
  return family;
}

}  // namespace kriga::families
