#include "card/kernel.hpp"

#include "kernel/tile_pass.hpp"

namespace kriga::card {
namespace {

using Kind = Step::Kind;

int narrow(Index number) { return static_cast<int>(number); }

/// The machine that only lists a pass's steps.
struct Listing {
  const Program& program;
  std::vector<Step> steps = {};

  TilePass<Listing> pass() { return {program, *this}; }
  Kernel::Routine on(Card& card) const {
    return {Array::of_records(card, steps), narrow(std::ssize(steps))};
  }

  void fill(double value, Buffer out) {
    steps.push_back({.kind = Kind::fill, .out = out, .factor = value});
  }
  void add(Buffer a, Buffer b, Buffer out) { steps.push_back({Kind::add, a, b, out}); }
  void multiply(Buffer a, Buffer b, Buffer out) { steps.push_back({Kind::multiply, a, b, out}); }

  void measure(const Leaf& leaf, Index first, Index count, Buffer weight, Buffer out) {
    steps.push_back({.kind = Kind::measure,
                     .a = weight,
                     .out = out,
                     .metric = leaf.family->profile.metric,
                     .first = narrow(leaf.first + first),
                     .count = narrow(count)});
  }

  void drift(const Leaf& leaf, const Tangent& tangent, Buffer weight, Buffer out) {
    measure(leaf, tangent.first, tangent.count, weight, out);
    steps.back().kind = Kind::drift;
    steps.back().stored = narrow(tangent.stored - tangent.first);
  }

  void profile(Index term, Buffer value, Buffer slope, Buffer shape_slope) {
    steps.push_back(
        {.kind = Kind::profile, .a = slope, .b = shape_slope, .out = value, .term = narrow(term)});
  }

  void anchor(Index term, bool by_length, Buffer weight, Buffer out) {
    steps.push_back({.kind = by_length ? Kind::anchor_by_length : Kind::anchor,
                     .a = weight,
                     .out = out,
                     .term = narrow(term),
                     .first = narrow(program.leaves[term].first)});
  }
};

}  // namespace

PointArray::PointArray(Card& card, PointRange range) {
  const Points& all = range.points;
  padded_ = {card, Matrix::Map(all.data(), all.stride(), all.values().cols())
                       .middleRows(range.first, range.count + strip)};
  Block::operator=(padded_.some_rows(0, range.count));
}

Kernel::Kernel(Card& card, const TileProgram& tiles)
    : card_(card), program_(tiles.program()), scales_(card, tiles.scales()) {
  std::vector<Term> terms;
  for (Index leaf = 0; leaf < std::ssize(program_.leaves); ++leaf) {
    const Profile& profile = program_.leaves[leaf].family->profile;
    Term& term = terms.emplace_back(Term{profile.formula, tiles.profile(leaf)});
    if (profile.tabulate == nullptr) continue;
    tables_.push_back(Array::of_records(card, profile.tabulate(term.settings)));
    term.pieces = tables_.back().records<MaternPiece>();
  }
  terms_ = Array::of_records(card, terms);
}

Kernel::Routine Kernel::values(Index node) const {
  Listing listing{program_};
  const Buffer result = listing.pass().forward(node < 0 ? program_.root() : node, false);
  listing.steps.push_back({Kind::store, result});
  return listing.on(card_);
}

Kernel::Routine Kernel::derivatives(const Wanted& wanted) const {
  Listing listing{program_};
  listing.pass().differentiate(wanted, no_buffer, [&](Index p, double factor, Buffer part) {
    listing.steps.push_back({.kind = Kind::sum, .a = part, .first = narrow(p), .factor = factor});
  });
  return listing.on(card_);
}

Sweep Kernel::sweep(const Routine& routine, Block a, Block b, bool lower) const {
  return {.steps = routine.steps.records<Step>(),
          .step_count = routine.count,
          .buffers = TilePass<Listing>::buffers(program_),
          .terms = terms_.records<Term>(),
          .scales = scales_.data,
          .a = a,
          .b = b,
          .lower = lower};
}

void Kernel::fill(const Routine& routine, Block a, Block b, bool lower, Block out) const {
  Sweep job = sweep(routine, a, b, lower);
  job.values = out;
  if (!out.empty()) card_.run(job);
}

void Kernel::add_derivatives(const Routine& routine, Block a, Block b, bool lower,
                             const Weighting& weights, Block sums) const {
  Sweep job = sweep(routine, a, b, lower);
  job.weights = weights;
  job.sums = sums;
  if (!sums.empty() && b.rows > 0) card_.run(job);
}

}  // namespace kriga::card
