#include "kernel/random_function.hpp"

#include <cmath>
#include <numbers>

#include "numeric/random.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

constexpr Index features_a_function = 1024;
constexpr Index points_a_block = 4096;

/// One random feature of a term on a block of points. It takes the same random numbers for any
/// block.
Samples draw_feature(const TileProgram& kernel, Index index, const Matrix& coordinates,
                     Random& random) {
  const Leaf& leaf = kernel.program().leaves[index];
  const Profile& profile = leaf.family->profile;
  const ProfileSettings& settings = kernel.profile(index);
  const ConstView u = coordinates.middleCols(leaf.first, leaf.count);
  if (leaf.family->is_white) return Samples::Zero(u.rows());
  if (profile.spectrum == nullptr) return profile.draw(settings, u, random);
  const double turns = profile.spectrum(settings.shape, random) / (2 * std::numbers::pi);
  Samples values = random_projection(u, random.uniform(), turns, random);
  tile_operations().cosine(values.size(), values.data());
  values *= std::numbers::sqrt2 * std::sqrt(settings.variance);
  return values;
}

/// Coordinates over their lengths, those of stationary terms measured from the origin.
Matrix scaled_coordinates(const TileProgram& kernel, const ConstView& x, const Points& origin) {
  Matrix coordinates = kernel.embed(x, Role::function).values();
  for (const Leaf& leaf : kernel.program().leaves) {
    for (Index c = leaf.first; c < leaf.first + leaf.count; ++c) {
      const double zero = leaf.family->is_local ? origin.values()(0, c) : 0;
      coordinates.col(c) = (coordinates.col(c).array() - zero) * kernel.scales()[c];
    }
  }
  return coordinates;
}

}  // namespace

Samples random_projection(const ConstView& u, double offset, double size, Random& random) {
  Samples values = Samples::Constant(u.rows(), offset);
  for (const auto& column : u.colwise()) values += size * random.normal() * column.array();
  return values;
}

Matrix draw_prior_functions(const TileProgram& kernel, const Matrix& x, const Vector& origin,
                            Index count, std::uint64_t seed) {
  const Points zero = kernel.embed(Matrix(origin.transpose()), Role::function);
  Matrix functions = Matrix::Zero(x.rows(), count);
  parallel_blocks(x.rows(), points_a_block, [&](Index first, Index rows) {
    const Matrix coordinates = scaled_coordinates(kernel, x.middleRows(first, rows), zero);
    parallel_for(count, [&](Index function) {
      Random random(seed, function);
      const auto of_leaf = [&](Index leaf) {
        return draw_feature(kernel, leaf, coordinates, random);
      };
      const auto of_factor = [&](double factor) {
        return Samples::Constant(rows, std::sqrt(factor)).eval();
      };
      for (Index m = 0; m < features_a_function; ++m) {
        functions.col(function).segment(first, rows).array() +=
            kernel.program().fold<Samples>(kernel.program().root(), of_leaf, of_factor);
      }
    });
  });
  return functions / std::sqrt(static_cast<double>(features_a_function));
}

}  // namespace kriga
