// The maps ψ of a `features` term, of z = (x − center) / length:
//
//   identity   z
//   taylor     z^a / √a! for each multi-index with |a| ≤ degree; ψᵀψ' tends to exp(z·z')
//   bumps      exp(−|x − c|² / (2 length²)) for each of `centers`
//   fourier    √(2/count) cos(ω·z + b), ω from the spectrum of rbf or a Matérn, which ψᵀψ' tends to
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/families/table.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga::families {
namespace {

constexpr std::array<std::string_view, 4> maps = {"identity", "taylor", "bumps", "fourier"};
constexpr std::array<std::string_view, 4> spectra = {"rbf", "matern12", "matern32", "matern52"};

void require_few_features(double count) {
  if (count <= most_features) return;
  throw LimitError(fmt::format("a feature map may have at most {} features, and this has {:.4g}",
                               most_features, count));
}

/// `count` points a side, evenly over the ranges of x.
Matrix grid_over(const Matrix& x, Index count) {
  const double total = std::pow(static_cast<double>(count), static_cast<double>(x.cols()));
  require_few_features(total);
  Matrix grid(static_cast<Index>(total), x.cols());
  for (Index j = 0, run = 1; j < x.cols(); ++j, run *= count) {
    const Vector side = Vector::LinSpaced(count, x.col(j).minCoeff(), x.col(j).maxCoeff());
    for (Index i = 0; i < grid.rows(); ++i) grid(i, j) = side[i / run % count];
  }
  return grid;
}

Matrix columns_of(const Leaf& leaf, const ConstView& x) {
  Matrix chosen(x.rows(), std::ssize(leaf.axes));
  for (Index a = 0; a < chosen.cols(); ++a) chosen.col(a) = x.col(leaf.axes[a].column);
  return chosen;
}

/// uᵀ = ψ(x)ᵀS, with S Sᵀ = Σp.
class FeatureMap final : public Embedding {
 public:
  /// Writes into `term` whatever the map takes from `x`, so that the formula alone rebuilds it.
  /// With `from_data`, a length left out suits the columns' ranges; otherwise it is 1.
  FeatureMap(Term& term, const Matrix& x, bool from_data) {
    const std::string map = term.find("map") != nullptr ? term.find("map")->word : "identity";
    kind_ = static_cast<Kind>(std::ranges::find(maps, map) - maps.begin());
    const auto only_for = [&](std::string_view keyword, bool applies) {
      if (applies || term.find(keyword) == nullptr) return;
      throw FormulaError(fmt::format("the {} feature map has no keyword '{}'", map, keyword));
    };
    only_for("degree", kind_ == Kind::taylor);
    only_for("centers", kind_ == Kind::bumps);
    only_for("count", kind_ == Kind::fourier || kind_ == Kind::bumps);
    only_for("spectrum", kind_ == Kind::fourier);
    only_for("seed", kind_ == Kind::fourier);

    const Index dimensions = x.cols();
    if (kind_ == Kind::bumps) read_centers(term, x);
    if (from_data && term.find("length") == nullptr && kind_ >= Kind::bumps) {
      // Bumps as wide as their spacing overlap enough to make smooth functions.
      Vector lengths(dimensions);
      for (Index j = 0; j < dimensions; ++j) {
        const std::vector<double> places = distinct((kind_ == Kind::bumps ? vectors_ : x).col(j));
        const double spacing =
            (places.back() - places.front()) / static_cast<double>(places.size() - 1);
        lengths[j] = places.size() == 1 ? 1 : kind_ == Kind::bumps ? spacing : spread(x.col(j));
      }
      term.settings["length"] = setting_of(lengths);
    }
    center_ = term.per_column("center", dimensions, 0);
    length_ = term.per_column("length", dimensions, 1);

    switch (kind_) {
      case Kind::identity: size_ = dimensions; break;
      case Kind::taylor: {
        const int degree = static_cast<int>(term.number("degree", 2));
        require_few_features(count_multi_indices(dimensions, degree));
        powers_ = multi_indices(dimensions, degree);
        size_ = std::ssize(powers_);
        break;
      }
      case Kind::bumps:
        vectors_ = standardize(vectors_);
        size_ = vectors_.rows();
        break;
      case Kind::fourier: draw_frequencies(term); break;
    }
    read_covariance(term);
  }

  Index size() const { return size_; }

  void apply(const Leaf& leaf, const Vector&, const ConstView& x, Role, View u) const override {
    apply_standard(standardize(columns_of(leaf, x)), u);
  }

  void differentiate(const Leaf& leaf, const Vector&, const Matrix& x, const Matrix& direction,
                     View out) const override {
    // Features vary on the scale of 1 in z, so this central difference is good to about 1e-10.
    Matrix along = columns_of(leaf, direction);
    for (Index j = 0; j < along.cols(); ++j) along.col(j) /= length_[j];
    const double step = 1e-5 / std::max(along.cwiseAbs().maxCoeff(), 1e-300);
    const Matrix z = standardize(columns_of(leaf, x));
    Matrix behind(out.rows(), out.cols());
    apply_standard(z + step * along, out);
    apply_standard(z - step * along, behind);
    out = (out - behind) / (2 * step);
  }

  std::vector<std::string> names(const Leaf& leaf) const override {
    if (kind_ == Kind::identity) return Embedding::names(leaf);
    std::vector<std::string> names(size_, "1");
    for (Index i = 0; i < size_; ++i) {
      if (kind_ != Kind::taylor) {
        names[i] = fmt::format("{}{}", kind_ == Kind::bumps ? "bump" : "wave", i);
      } else if (i > 0) {
        const MultiIndex& index = powers_[i];
        names[i] =
            (index.parent > 0 ? names[index.parent] + "*" : "") + leaf.axes[index.raised].name;
      }
    }
    return names;
  }

  Matrix mixing(Index) const override {
    return root_.cols() == 1 ? Matrix(root_.col(0).asDiagonal()) : root_;
  }

 private:
  enum class Kind { identity, taylor, bumps, fourier };

  void read_centers(Term& term, const Matrix& x) {
    if (term.find("centers") == nullptr) {
      term.settings["centers"] =
          setting_of(grid_over(x, static_cast<Index>(term.number("count", 10))));
    }
    term.settings.erase("count");
    vectors_ = term.find("centers")->matrix();
    require_few_features(static_cast<double>(vectors_.rows()));
    if (vectors_.cols() != x.cols()) {
      throw FormulaError(fmt::format("the bumps are on {} columns, and their centers have {}",
                                     x.cols(), vectors_.cols()));
    }
  }

  void draw_frequencies(const Term& term) {
    const Setting* spectrum = term.find("spectrum");
    const Profile& profile = find_family(spectrum != nullptr ? spectrum->word : "rbf")->profile;
    Random random(static_cast<std::uint64_t>(term.number("seed", 0)));
    size_ = static_cast<Index>(term.number("count", 100));
    vectors_.resize(size_, center_.size());
    phases_.resize(size_);
    for (Index i = 0; i < size_; ++i) {
      const double scale = profile.spectrum(0, random) / (2 * std::numbers::pi);
      vectors_.row(i) = scale * random.normals(1, vectors_.cols());
      phases_[i] = random.uniform();
    }
  }

  void read_covariance(const Term& term) {
    const Setting* setting = term.find("covariance");
    Matrix covariance = setting != nullptr ? setting->matrix() : Matrix::Ones(1, 1);
    if (covariance.size() == 1) covariance = Vector::Constant(size_, covariance(0));
    if (covariance.rows() != size_ || (covariance.cols() != 1 && covariance.cols() != size_)) {
      throw FormulaError(fmt::format("the map has {} features, and its covariance is {} × {}",
                                     size_, covariance.rows(), covariance.cols()));
    }
    if (covariance.cols() == 1 ? covariance.minCoeff() < 0
                               : !check_gram(covariance).positive_semidefinite) {
      throw FormulaError("the features' covariance must be symmetric and positive semi-definite");
    }
    if (covariance.cols() == 1) {
      root_ = covariance.cwiseSqrt();
    } else {
      const Matrix root = semidefinite_root(covariance, 0);
      root_ = Matrix::Zero(size_, size_);
      root_.leftCols(root.cols()) = root;
    }
  }

  Matrix standardize(const ConstView& x) const {
    Matrix z(x.rows(), x.cols());
    for (Index j = 0; j < x.cols(); ++j) z.col(j) = (x.col(j).array() - center_[j]) / length_[j];
    return z;
  }

  void apply_standard(const Matrix& z, View out) const {
    if (kind_ == Kind::identity) out = z;
    if (kind_ == Kind::fourier) out = outer_product(z, vectors_);
    for (Index i = 0; i < size_; ++i) {
      auto feature = out.col(i).array();
      if (kind_ == Kind::taylor) {
        const MultiIndex& index = powers_[i];
        if (i == 0) feature = 1;
        if (i > 0) {
          feature =
              out.col(index.parent).array() * z.col(index.raised).array() / std::sqrt(index.power);
        }
      } else if (kind_ == Kind::bumps) {
        feature = 0;
        for (Index j = 0; j < z.cols(); ++j)
          feature += (z.col(j).array() - vectors_(i, j)).square();
        tile_operations().gaussian(out.rows(), out.col(i).data());
      } else if (kind_ == Kind::fourier) {
        feature += phases_[i];
        tile_operations().cosine(out.rows(), out.col(i).data());
        feature *= std::sqrt(2 / static_cast<double>(size_));
      }
    }
    if (root_.cols() > 1) {
      out = product(out, root_);
    } else {
      for (Index i = 0; i < size_; ++i) out.col(i) *= root_(i);
    }
  }

  Kind kind_;
  Vector center_;
  Vector length_;
  Index size_ = 0;
  std::vector<MultiIndex> powers_;
  Matrix vectors_;  ///< One a row: the bumps' centres as z, or the frequencies in turns.
  Vector phases_;
  Matrix root_;  ///< S, or one column for its diagonal.
};

void embed_by_map(Term& term, Leaf& leaf, const Matrix& x, Binding binding) {
  const auto map =
      std::make_shared<const FeatureMap>(term, columns_of(leaf, x), binding == Binding::fitted);
  leaf.embedding = map;
  leaf.count = map->size();
}

}  // namespace

Family features() {
  using enum Domain::Extent;
  return {
      .name = "features",
      .keywords = {{"map", {.words = maps}},
                   degree_keyword,
                   {"count", {"a whole number from 1 to 20000", 1, most_features, number, true}},
                   {"spectrum", {.words = spectra}},
                   {"seed", {"a whole number from 0 to 1e15", 0, 1e15, number, true}},
                   center_keyword,
                   {"centers", {.description = "a list of points", .extent = rows}},
                   {"length", spans},
                   {"covariance",
                    {.description = "a number, a diagonal or a matrix", .extent = rows}},
                   sd_keyword},
      .has_feature_map = true,
      .embed = embed_by_map,
      .profile = linear().profile};
}

}  // namespace kriga::families
