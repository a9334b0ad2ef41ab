#include "kernel/random_function.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "numeric/random.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

constexpr Index features_a_function = 1024;
constexpr Index points_a_block = 4096;

using Samples = Eigen::ArrayXd;

/// Draws random features on a block of points. It takes the same random numbers for any block.
class FeatureDraw {
 public:
  FeatureDraw(const TileProgram& kernel, const Matrix& coordinates, Random random)
      : kernel_(kernel), coordinates_(coordinates), random_(random) {}

  Samples of_node(Index index) {
    const Node& node = kernel_.program().nodes[index];
    if (node.leaf >= 0) return of_term(node.leaf);
    const bool is_sum = node.kind == Expression::Kind::sum;
    Samples values = constant(is_sum ? 0 : std::sqrt(node.factor));
    for (const Index child : node.children) {
      if (is_sum) values += of_node(child);
      if (!is_sum) values *= of_node(child);
    }
    return values;
  }

 private:
  Samples constant(double value) const { return Samples::Constant(coordinates_.rows(), value); }

  /// offset + size · z·u for a standard normal vector z.
  Samples projection(const Leaf& leaf, double offset, double size) {
    Samples values = constant(offset);
    for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) {
      values += size * random_.normal() * coordinates_.col(c).array();
    }
    return values;
  }

  Samples of_labels(const Leaf& leaf, double correlation) {
    Samples values = constant(std::sqrt(correlation) * random_.sign());
    const std::uint64_t key = random_.bits();
    for (Index i = 0; i < values.size(); ++i) {
      std::uint64_t label = key;
      for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) {
        label = scramble(label ^ std::bit_cast<std::uint64_t>(coordinates_(i, c) + 0.0));
      }
      values[i] += std::sqrt(1 - correlation) * ((label & 1U) != 0 ? 1 : -1);
    }
    return values;
  }

  Samples of_term(Index index) {
    const Leaf& leaf = kernel_.program().leaves[index];
    const ProfileSettings& settings = kernel_.profile(index);
    const double sd = std::sqrt(settings.variance);
    if (leaf.family->embedding == Embedding::observation) return constant(0);
    switch (settings.profile) {
      case Profile::constant: return constant(sd * random_.sign());
      case Profile::equality: return sd * of_labels(leaf, settings.shape);
      case Profile::identity: return projection(leaf, 0, sd);
      case Profile::power: {
        Samples values = constant(sd * random_.sign());
        for (int k = 0; k < settings.degree; ++k) {
          values *= projection(leaf, settings.shape * random_.sign(), 1);
        }
        return values;
      }
      default: {
        const double scale = draw_spectral_scale(settings.profile, settings.shape, random_);
        Samples values = projection(leaf, random_.uniform(), scale / (2 * std::numbers::pi));
        tile_operations().cosine(values.size(), values.data());
        values *= std::numbers::sqrt2 * sd;
        return values;
      }
    }
  }

  const TileProgram& kernel_;
  const Matrix& coordinates_;
  Random random_;
};

/// Coordinates over their lengths, those of stationary terms measured from the origin.
Matrix scaled_coordinates(const TileProgram& kernel, const ConstView& x, const Points& origin) {
  Matrix coordinates = kernel.embed(x, Role::function).values();
  for (const Leaf& leaf : kernel.program().leaves) {
    for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) {
      const double zero = leaf.family->embedding == Embedding::space ? origin.values()(0, c) : 0;
      coordinates.col(c) = (coordinates.col(c).array() - zero) * kernel.scales()[c];
    }
  }
  return coordinates;
}

}  // namespace

Matrix draw_prior_functions(const TileProgram& kernel, const Matrix& x, const Vector& origin,
                            Index count, std::uint64_t seed) {
  const Points zero = kernel.embed(Matrix(origin.transpose()), Role::function);
  Matrix functions = Matrix::Zero(x.rows(), count);
  parallel_blocks(x.rows(), points_a_block, [&](Index first, Index rows) {
    const Matrix coordinates = scaled_coordinates(kernel, x.middleRows(first, rows), zero);
    parallel_for(count, [&](Index function) {
      FeatureDraw draw(kernel, coordinates, Random(seed, function));
      for (Index m = 0; m < features_a_function; ++m) {
        functions.col(function).segment(first, rows).array() +=
            draw.of_node(kernel.program().root());
      }
    });
  });
  return functions / std::sqrt(static_cast<double>(features_a_function));
}

}  // namespace kriga
