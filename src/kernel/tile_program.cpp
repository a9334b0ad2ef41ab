#include "kernel/tile_program.hpp"

#include <algorithm>
#include <array>

#include "kernel/tile_pass.hpp"

namespace kriga {
namespace {

/// Runs a pass's steps on one tile, in this thread's buffers.
class TileMachine {
 public:
  /// The caller's own tile of weights.
  static constexpr Buffer given = -2;

  TileMachine(const TileProgram& tiles, const Pairs& pairs, const double* seed = nullptr)
      : tiles_(tiles),
        program_(tiles.program()),
        pairs_(pairs),
        operations_(tile_operations()),
        seed_(seed) {
    thread_local Vector storage;
    const Index needed = TilePass<TileMachine>::buffers(program_) * buffer_stride;
    if (storage.size() < needed) storage.setZero(needed);
    storage_ = storage.data();
  }

  TilePass<TileMachine> pass() { return {program_, *this}; }
  const double* read(Buffer buffer) const { return buffer == given ? seed_ : write(buffer); }

  void fill(double value, Buffer out) { std::fill_n(write(out), pairs_.size(), value); }
  void add(Buffer a, Buffer b, Buffer out) {
    operations_.add(pairs_.size(), read(a), read(b), write(out));
  }
  void multiply(Buffer a, Buffer b, Buffer out) {
    operations_.multiply(pairs_.size(), read(a), read(b), write(out));
  }

  void measure(const Leaf& leaf, Index first, Index count, Buffer weight, Buffer out) {
    operations_.measure(pairs_.from(leaf.first + first), leaf.family->profile.metric, count,
                        tiles_.scales().data() + leaf.first + first, read(weight), write(out));
  }

  void drift(const Leaf& leaf, const Tangent& tangent, Buffer weight, Buffer out) {
    const Index first = leaf.first + tangent.first;
    operations_.drift(pairs_.from(first), leaf.family->profile.metric, tangent.count,
                      tangent.stored - tangent.first, &tiles_.scales()[first], read(weight),
                      write(out));
  }

  void profile(Index term, Buffer value, Buffer slope, Buffer shape_slope) {
    program_.leaves[term].family->profile.evaluate(
        tiles_.profile(term), {pairs_.size(), write(value), write(slope), write(shape_slope)});
  }

  /// Takes from `out` the weight times the profile between each point of the pair and 0.
  void anchor(Index term, bool by_length, Buffer weight, Buffer out) {
    const Pairs pairs = pairs_.from(program_.leaves[term].first);
    Ends of_a;
    Ends of_b;
    measure_ends(term, pairs.a, pairs.rows, by_length, of_a);
    measure_ends(term, pairs.b, pairs.paired ? pairs.rows : pairs.columns, by_length, of_b);
    using Tile = Eigen::Map<Eigen::ArrayXd>;
    Ends both;
    for (Index j = 0, at = 0; j < pairs.columns; ++j, at += pairs.rows) {
      Tile ends(both.data(), pairs.rows);
      ends = Tile(of_a.data(), pairs.rows);
      pairs.paired ? ends += Tile(of_b.data(), pairs.rows) : ends += of_b[j];
      if (weight != no_buffer)
        operations_.multiply(pairs.rows, read(weight) + at, both.data(), both.data());
      Tile(write(out) + at, pairs.rows) -= ends;
    }
  }

 private:
  /// Not a multiple of the page size, so that buffers do not contend for the same cache sets.
  static constexpr Index buffer_stride = tile_capacity + 24;

  double* write(Buffer buffer) const {
    return buffer == no_buffer ? nullptr : storage_ + buffer * buffer_stride;
  }

  using Ends = std::array<double, tile_capacity>;

  /// A term's profile between each of `count` points and 0, or its derivative by log length.
  void measure_ends(Index term, const double* u, Index count, bool by_length, Ends& out) const {
    const Leaf& leaf = program_.leaves[term];
    const auto squared = [scale = tiles_.scales()[leaf.first], u](Index i) {
      return (u[i] * scale) * (u[i] * scale);
    };
    Ends slopes;
    for (Index i = 0; i < padded(count); ++i) out[i] = i < count ? squared(i) : 0;
    leaf.family->profile.evaluate(tiles_.profile(term), {padded(count), out.data(), slopes.data()});
    for (Index i = 0; by_length && i < count; ++i) out[i] = slopes[i] * squared(i);
  }

  const TileProgram& tiles_;
  const Program& program_;
  const Pairs& pairs_;
  const TileOperations& operations_;
  const double* seed_;
  double* storage_;
};

}  // namespace

TileProgram::TileProgram(std::shared_ptr<const Program> program, Vector theta)
    : program_(std::move(program)),
      theta_(std::move(theta)),
      scales_(Vector::Ones(program_->coordinates)) {
  for (const Leaf& leaf : program_->leaves) {
    for (const Axis& axis : leaf.axes) {
      if (axis.length < 0) continue;
      scales_.segment(leaf.first + axis.first, axis.count).setConstant(1 / theta_[axis.length]);
    }
    profiles_.push_back({.variance = theta_[leaf.sd] * theta_[leaf.sd],
                         .shape = leaf.shape >= 0 ? theta_[leaf.shape] : 0,
                         .degree = leaf.degree});
  }
}

const double* TileProgram::evaluate(const Pairs& pairs, Index node) const {
  TileMachine machine(*this, pairs);
  return machine.read(machine.pass().forward(node < 0 ? program_->root() : node, false));
}

const double* TileProgram::differentiate(const Pairs& pairs, const Wanted& wanted,
                                         const double* seed, const DerivativeSink& sink) const {
  TileMachine machine(*this, pairs, seed);
  return machine.read(machine.pass().differentiate(
      wanted, seed != nullptr ? TileMachine::given : no_buffer,
      [&](Index p, double factor, Buffer part) { sink(p, factor, machine.read(part)); }));
}

void TileProgram::visit_terms(const Pairs& pairs, const TermSink& sink) const {
  TileMachine machine(*this, pairs);
  TilePass pass = machine.pass();
  pass.forward(program_->root(), true);
  pass.reverse(program_->root(), no_buffer, [&](Index node, Buffer weight) {
    sink(program_->nodes[node].leaf, machine.read(weight), machine.read(pass.slope(node)));
  });
}

}  // namespace kriga
