#include "kernel/white.hpp"

#include "kernel/blocks.hpp"

namespace kriga {
namespace {

Matrix diagonal_slopes(const TileProgram& kernel, const Points& x, const Wanted& wanted) {
  Matrix slopes = Matrix::Zero(x.size(), std::ssize(wanted));
  for (Index i = 0; i < x.size(); i += tile_capacity) {
    const Index rows = std::min(tile_capacity, x.size() - i);
    kernel.differentiate(paired(x, i, i, rows), wanted, nullptr,
                         [&](Index p, double factor, const double* tile) {
                           slopes.col(p).segment(i, rows) += factor * Vector::Map(tile, rows);
                         });
  }
  return slopes;
}

}  // namespace

Vector white_variance(const TileProgram& kernel, const Matrix& x) {
  const Program& program = kernel.program();
  Vector variance = Vector::Zero(x.rows());
  if (!program.has(&Family::is_white)) return variance;
  const Points observed = kernel.embed(x, Role::observation);
  const Points latent = kernel.embed(x, Role::function);
  // Summand by summand, so that a small white term is not lost beside a large signal.
  for (const Index node : program.outer_terms()) {
    variance += diagonal_of(kernel, observed, node) - diagonal_of(kernel, latent, node);
  }
  return variance;
}

Matrix white_variance_slopes(const TileProgram& kernel, const Matrix& x, const Wanted& wanted) {
  return diagonal_slopes(kernel, kernel.embed(x, Role::observation), wanted) -
         diagonal_slopes(kernel, kernel.embed(x, Role::function), wanted);
}

}  // namespace kriga
