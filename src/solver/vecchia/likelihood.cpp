#include "solver/vecchia/likelihood.hpp"

#include <atomic>
#include <cmath>

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"
#include "solver/vecchia/lanes.hpp"

namespace kriga::vecchia {
namespace {

/// Fills the places that a lane does not need: an observation this noisy changes nothing.
constexpr Site absent = -1;
constexpr double absent_variance = 1e300;

using Entry = Eigen::Array<double, lanes, 1>;

/// The conditionals of eight sites at a time, in storage that is allocated once.
class Batch {
 public:
  Batch(const Covariance& covariance, const Graph& graph, const Wanted& wanted)
      : covariance_(covariance),
        graph_(graph),
        wanted_(wanted),
        members_((graph.width + 1) * lanes),
        points_(std::ssize(members_), covariance.kernel.program().coordinates),
        lower_(entry_of(graph.width + 1, 0)),
        z_(points_.size(), covariance.values.rows()),
        u_(points_.size()),
        w_(points_.size(), std::ssize(wanted)),
        scratch_(points_.size()) {}

  /// The graph's sites from `first` on. False if a factorisation failed.
  bool add(Index first, Index count, LikelihoodSums& sums) {
    if (!whiten(first, count)) return false;
    sums.count += count;
    for (Index lane = 0; lane < count; ++lane) {
      sums.log_variances -= 2 * std::log(lower_[entry_of(size_ - 1, size_ - 1) + lane]);
    }
    for (Index a = 0; a < z_.cols(); ++a) {
      for (Index b = 0; b < z_.cols(); ++b) sums.gram(a, b) += (last(z_, a) * last(z_, b)).sum();
    }
    if (!wanted_.empty()) {
      differentiate();
      add_derivatives(sums);
    }
    return true;
  }

  bool add(Index first, Index count, Conditionals& found) {
    if (!whiten(first, count)) return false;
    for (Index lane = 0; lane < count; ++lane) {
      const Site site = graph_.sites[first + lane];
      const double sd = 1 / lower_[entry_of(size_ - 1, size_ - 1) + lane];
      found.values.col(site) =
          covariance_.values.col(site) - sd * z_.row((size_ - 1) * lanes + lane).transpose();
      found.variances[site] = std::max(sd * sd - covariance_.variance[site], 0.0);
    }
    return true;
  }

 private:
  bool whiten(Index first, Index count) {
    gather(first, count);
    if (!factorize()) return false;
    operations_.solve(size_, lower_.data(), z_.cols(), z_.rows(), z_.data());
    return true;
  }

  void gather(Index first, Index count) {
    size_ = 1 + *std::max_element(&graph_.counts[first], &graph_.counts[first] + count);
    std::ranges::fill(members_, absent);
    for (Index lane = 0; lane < count; ++lane) {
      Index at = lane;
      for (const Site site : graph_.neighbors_of(first + lane))
        members_[std::exchange(at, at + lanes)] = site;
      members_[(size_ - 1) * lanes + lane] = graph_.sites[first + lane];
    }
    for (Index c = 0; c < points_.values().cols(); ++c) {
      const double* from = covariance_.points.values().col(c).data();
      double* to = points_.values().col(c).data();
      for (Index k = 0; k < size_ * lanes; ++k) to[k] = from[std::max(members_[k], 0)];
    }
    for (Index c = 0; c < z_.cols(); ++c) {
      collect([&](Site site) { return covariance_.values(c, site); }, z_.col(c).data());
    }
  }

  void collect(const auto& of_site, double* out, double otherwise = 0) const {
    for (Index k = 0; k < size_ * lanes; ++k) {
      out[k] = members_[k] == absent ? otherwise : of_site(members_[k]);
    }
  }

  /// visit(pairs, i, j, count) for the entries (i, j), (i + 1, j + 1) … of A. Along a diagonal,
  /// both points of a pair advance through memory together, as the tile program's paired mode
  /// wants.
  void for_each_diagonal(const auto& visit) const {
    for (Index band = 0; band < size_; ++band) {
      for (Index j = 0; j + band < size_; j += tile_capacity / lanes) {
        const Index count = std::min(tile_capacity / lanes, size_ - band - j);
        visit(paired(points_, (j + band) * lanes, j * lanes, count * lanes), j + band, j, count);
      }
    }
  }

  bool factorize() {
    for_each_diagonal([&](const Pairs& pairs, Index i, Index j, Index count) {
      const double* values = covariance_.kernel.evaluate(pairs);
      for (Index k = 0; k < count; ++k) {
        Entry::Map(&lower_[entry_of(i + k, j + k)]) = Entry::Map(values + k * lanes);
      }
    });
    collect([&](Site site) { return covariance_.variance[site]; }, scratch_.data(),
            absent_variance);
    for (Index i = 0; i < size_; ++i) {
      auto diagonal = Entry::Map(&lower_[entry_of(i, i)]);
      diagonal = (diagonal + Entry::Map(&scratch_[i * lanes])) * (1 + covariance_.jitter);
    }
    return operations_.factorize(size_, lower_.data());
  }

  /// Sets u and each w.
  void differentiate() {
    operations_.last_row(size_, lower_.data(), u_.data());
    w_.setZero();
    struct {
      Index i, j, count;
    } run{};
    const TileProgram::DerivativeSink sink = [this, &run](Index p, double factor,
                                                          const double* tile) {
      const auto [i, j, count] = run;
      if (i == j) factor *= 1 + covariance_.jitter;
      operations_.multiply_add(count, factor, tile, &u_[j * lanes], &w_(i * lanes, p));
      if (i != j) operations_.multiply_add(count, factor, tile, &u_[i * lanes], &w_(j * lanes, p));
    };
    for_each_diagonal([&](const Pairs& pairs, Index i, Index j, Index count) {
      run = {i, j, count};
      covariance_.kernel.differentiate(pairs, wanted_, nullptr, sink);
    });
    for (Index p = 0; p < w_.cols(); ++p) {
      const Vector& own = covariance_.slopes[p].variance;
      if (own.size() == 0) continue;
      collect([&](Site site) { return own[site]; }, scratch_.data());
      operations_.multiply_add(size_, 1 + covariance_.jitter, scratch_.data(), u_.data(),
                               &w_(0, p));
    }
    operations_.solve(size_, lower_.data(), w_.cols(), w_.rows(), w_.data());
  }

  void add_derivatives(LikelihoodSums& sums) {
    for (Index p = 0; p < w_.cols(); ++p) {
      if (!wanted_[p]) continue;
      const Matrix& pooled = covariance_.slopes[p].values;
      for (Index c = 0; c < z_.cols(); ++c) {
        Entry pull = dot(&w_(0, p), &z_(0, c)) - last(w_, p) * last(z_, c) / 2;
        if (pooled.size() > 0) {
          collect([&](Site site) { return pooled(c, site); }, scratch_.data());
          pull -= dot(u_.data(), scratch_.data());
        }
        for (Index a = 0; a < z_.cols(); ++a) sums.quadratic(p)(a, c) += (last(z_, a) * pull).sum();
      }
      sums.traces[p] += last(w_, p).sum();
      for (Index q = 0; q <= p; ++q) {
        sums.information(p, q) += (dot(&w_(0, p), &w_(0, q)) - last(w_, p) * last(w_, q) / 2).sum();
      }
    }
  }

  Entry last(const Matrix& vectors, Index which) const {
    return Entry::Map(&vectors(0, which) + (size_ - 1) * lanes);
  }

  Entry dot(const double* a, const double* b) const {
    Entry result;
    operations_.dot(size_, a, b, result.data());
    return result;
  }

  const LaneOperations& operations_ = lane_operations();
  const Covariance& covariance_;
  const Graph& graph_;
  const Wanted& wanted_;
  Index size_ = 0;  ///< Of A.
  std::vector<Site> members_;
  Points points_;
  Vector lower_;
  Matrix z_;  ///< One column for each of a site's values.
  Vector u_;
  Matrix w_;
  Vector scratch_;
};

Index block_size(const Graph& graph) {
  return lanes * std::max<Index>(8, graph.size() / lanes / 128);
}

/// Adds every batch to result_of(its block's number). False if a factorisation failed.
bool add_batches(const Covariance& covariance, const Graph& graph, const Wanted& wanted,
                 std::string_view stage, const auto& result_of) {
  const Index block = block_size(graph);
  std::atomic<bool> failed = false;
  parallel_blocks(graph.size(), block, [&](Index first, Index count) {
    if (!stage.empty()) report_progress(stage, static_cast<double>(first) / graph.size());
    Batch batch(covariance, graph, wanted);
    for (Index k = 0; k < count && !failed; k += lanes, check_interrupt()) {
      if (!batch.add(first + k, std::min(lanes, count - k), result_of(first / block)))
        failed = true;
    }
  });
  return !failed;
}

}  // namespace

LikelihoodSums sum_likelihood(const Covariance& covariance, const Graph& graph,
                              const Wanted& wanted, std::string_view stage) {
  std::vector<LikelihoodSums> parts((graph.size() + block_size(graph) - 1) / block_size(graph),
                                    {covariance.values.rows(), std::ssize(wanted)});
  LikelihoodSums total = covariance.repeats;
  total.ok = add_batches(covariance, graph, wanted, stage,
                         [&](Index block) -> LikelihoodSums& { return parts[block]; });
  for (const LikelihoodSums& part : parts) total += part;
  return total;
}

std::optional<Conditionals> conditionals(const Covariance& covariance, const Graph& graph) {
  Conditionals found{Matrix(covariance.values.rows(), graph.size()), Vector(graph.size())};
  if (!add_batches(covariance, graph, {}, {}, [&](Index) -> Conditionals& { return found; })) {
    return std::nullopt;
  }
  return found;
}

}  // namespace kriga::vecchia
