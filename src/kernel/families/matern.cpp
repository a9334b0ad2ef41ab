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
#include "kernel/matern_pieces.hpp"
#include "numeric/threads.hpp"

namespace kriga::families {
namespace {

constexpr double least_nu = 0.1;
constexpr double most_nu = 50;  ///< The rule's step resolves p up to here.
constexpr double node_spacing = std::numbers::ln2 / 8;

class MaternTable {
 public:
  explicit MaternTable(double nu) : nu_(nu), positions_(MaternPiece::count, -1) {
    double total = 0;
    double mean = 0;
    // From where p has vanished, to where it has again and no s is small enough for more.
    const double last = std::min(std::log(MaternPiece::least_s) - 5, -45 / nu);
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

  const MaternPiece& operator[](std::uint64_t which) {
    int& position = positions_[which];
    if (position < 0) {
      pieces_.push_back(expand(which));
      position = static_cast<int>(pieces_.size()) - 1;
    }
    return pieces_[position];
  }

  MaternPiece expand(std::uint64_t which) const {
    const auto start = [](std::uint64_t k) {
      return std::bit_cast<double>((MaternPiece::first + k) << MaternPiece::shift);
    };
    const double low = start(which);
    const double half = (start(which + 1) - low) / 2;
    MaternPiece piece{low + half, 1 / half};
    for (const Node& node : nodes_) {
      if (node.rate * low > 60) break;
      double term = node.weight * std::exp(-node.rate * piece.middle);
      for (int n = 0; n < MaternPiece::terms; ++n) {
        piece.value[n] += term;
        piece.by_log_nu[n] += term * node.by_log_nu;
        term *= -node.rate * half / (n + 1);
      }
    }
    return piece;
  }

 private:
  struct Node {
    double rate = 0;
    double weight = 0;
    double by_log_nu = 0;  ///< Of the weight's logarithm.
  };

  double nu_;
  std::vector<Node> nodes_;
  std::vector<int> positions_;
  std::vector<MaternPiece> pieces_;
};

MaternTable& table_for(double nu) {
  constexpr std::size_t remembered = 64;  // Each member of a model may have its own.
  thread_local std::deque<MaternTable> tables;
  const auto found = std::ranges::find(tables, nu, &MaternTable::nu);
  if (found != tables.end()) return *found;
  if (tables.size() == remembered) tables.pop_back();
  return tables.emplace_front(nu);
}

void matern_profile(const ProfileSettings& settings, const ProfileTile& tile) {
  MaternTable& table = table_for(std::clamp(settings.shape, least_nu, most_nu));
  const bool with_slopes = tile.slope != nullptr || tile.shape_slope != nullptr;
  for (Index i = 0; i < tile.size; ++i)
    tile.set(i, settings.variance, matern_entry(table.nu(), table, tile.value[i], with_slopes));
}

std::vector<MaternPiece> all_pieces(const ProfileSettings& settings) {
  const MaternTable table(std::clamp(settings.shape, least_nu, most_nu));
  std::vector<MaternPiece> pieces(MaternPiece::count);
  parallel_for(std::ssize(pieces), [&](Index k) { pieces[k] = table.expand(k); });
  return pieces;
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
  Family family = local("matern",
                        {.formula = Formula::matern,
                         .by_entry = matern_profile,
                         .tabulate = all_pieces,
                         .spectrum = spectrum},
                        {nu});
  family.smoothness = 0;
  family.embed = take_closed_form;
  return family;
}

}  // namespace kriga::families
