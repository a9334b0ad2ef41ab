#include "solver/mixed/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "data/equal_rows.hpp"
#include "kernel/blocks.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/mixed/held_out.hpp"

namespace kriga::mixed {
namespace {

/// New points, as the processes see them.
struct Asked {
  Asked(const Layout& layout, const Rows& rows);

  Index size() const { return std::ssize(site); }

  Rows sites;
  std::vector<Index> site;
  std::vector<Index> cell;  ///< Among the empty cells, or −1.
  Matrix loadings;          ///< One row a point; zeros at an empty cell.
  Matrix basis;
  std::vector<Index> strangers;  ///< The points whose label is new.
};

Asked::Asked(const Layout& layout, const Rows& rows)
    : cell(rows.size(), -1), loadings(rows.size(), layout.processes()), basis(rows.basis) {
  const Mixing& mixing = layout.mixing;
  const Panel points(rows.x, mixing.label);
  sites = {points.sites, Matrix(points.size(), 0)};
  const std::vector<Index> same =
      first_equal_rows(stack_rows(take_rows(layout.panel->sites, layout.incomplete), sites.x));
  for (Index i = 0; const Panel::Cell& point : points.cells) {
    site.push_back(point.site);
    const Index slot = same[layout.incomplete.size() + point.site];
    for (Index c = std::ranges::lower_bound(layout.slots, slot) - layout.slots.begin();
         c < std::ssize(layout.slots) && layout.slots[c] == slot; ++c) {
      if (layout.empty[c].label == point.label) cell[i] = c;
    }
    if (point.label >= layout.quantities()) {
      strangers.push_back(i);
      loadings.row(i) = mixing.loadings.colwise().mean();
    } else {
      loadings.row(i) = (cell[i] < 0 ? 1.0 : 0.0) * mixing.loadings.row(point.label);
    }
    ++i;
  }
}

/// The processes at some sites.
struct Values {
  Matrix sites;
  bool with_variance = false;
  std::vector<Moments> moments;
  std::vector<Matrix> smoothed;  ///< Their means, had the data been their directions.
};

class MixedPosterior final : public Conditioned,
                             public std::enable_shared_from_this<MixedPosterior> {
 public:
  explicit MixedPosterior(std::shared_ptr<const System> system)
      : system_(std::move(system)), layout_(system_->layout) {
    const Mixing& mixing = layout_.mixing;
    Vector precisions =
        layout_.unmixing.cwiseAbs2() * layout_.noises.cwiseMax(1e-200).cwiseInverse();
    if (layout_.rest.size() > 0) precisions += layout_.rest.diagonal();
    untold_ = precisions.cwiseInverse();
    told_ =
        mixing.loadings.cwiseAbs2() * mixing.shared.cwiseAbs2() + mixing.own.cwiseAbs2() - untold_;
  }

  SolverReport report() const override {
    SolverReport whole{.name = "mixed", .reason = {}, .jitter = system_->jitter};
    for (const Drawing& part : system_->parts) {
      const SolverReport own = part.posterior->report();
      if (whole.exact) whole.accuracy = own.accuracy;
      whole.exact = whole.exact && own.exact;
      if (!own.device.empty()) whole.device = own.device;
    }
    return whole;
  }
  double log_likelihood() const override { return system_->log_likelihood; }
  Vector coefficients() const override { return system_->gamma.tail(layout_.basis.cols()); }
  Vector alpha() const override { lacks("alpha"); }

  Moments predict(const Rows& rows, bool with_variance) const override {
    constexpr Index most_numbers = 20'000'000;
    const Index block = 256 + most_numbers / (layout_.processes() * (layout_.unknowns() + 2));
    Moments result(rows.size());
    for (Index first = 0; first < rows.size(); first += block) {
      const Index count = std::min(block, rows.size() - first);
      const Moments part = moments_at(
          {layout_, {rows.x.middleRows(first, count), rows.basis.middleRows(first, count)}},
          with_variance);
      result.mean.segment(first, count) = part.mean;
      result.variance.segment(first, count) = part.variance;
    }
    return result;
  }

  Vector told_noise(const Rows& rows) const override {
    if (layout_.empty.empty()) return {};
    return at_cells({layout_, rows}, told_);
  }

  Matrix covariance(const Rows& rows) const override {
    const Asked asked(layout_, rows);
    const Matrix doubt = doubt_at(asked);
    Matrix result = outer_product(doubt, doubt);
    result.diagonal() += strangeness(asked) - at_cells(asked, untold_);
    for (Index k = 0; k < layout_.processes(); ++k) {
      const auto weights = asked.loadings.col(k).asDiagonal();
      const Matrix own = system_->parts[k].posterior->covariance(asked.sites);
      result += weights * own(asked.site, asked.site) * weights;
    }
    return result;
  }

  // What γ's doubt adds is small and smooth, so a central difference serves for it.
  Moments slope(const Rows& rows, const Rows& direction) const override {
    const Matrix& sites = layout_.panel->sites;
    const Eigen::ArrayXd speeds = direction.x.cwiseAbs().colwise().maxCoeff();
    const Eigen::ArrayXd ranges = sites.colwise().maxCoeff() - sites.colwise().minCoeff();
    const double step = 1e-6 / std::max((ranges > 0).select(speeds / ranges, 0).maxCoeff(), 1e-6);
    const auto moved = [&](double by) {
      return Asked(layout_, {rows.x + by * direction.x, rows.basis + by * direction.basis});
    };
    const Asked ahead = moved(step);
    Moments result;
    result.mean = direction.basis * coefficients();
    result.variance =
        ((doubt_at(ahead) - doubt_at(moved(-step))) / (2 * step)).rowwise().squaredNorm();
    const Matrix none(rows.size(), 0);
    for (Index k = 0; k < layout_.processes(); ++k) {
      const Moments own = system_->parts[k].posterior->slope({rows.x, none}, {direction.x, none});
      result.mean += ahead.loadings.col(k).cwiseProduct(own.mean);
      result.variance += ahead.loadings.col(k).cwiseAbs2().cwiseProduct(own.variance);
    }
    return result;
  }

  std::optional<Moments> held_out(const Folds& folds) const override {
    const std::vector<Panel::Cell>& cells = layout_.panel->cells;
    for (const std::vector<Index>& fold : folds) {
      const auto is_elsewhere = [&](Index row) { return cells[row].site != cells[fold[0]].site; };
      if (fold.empty() || std::ranges::any_of(fold, is_elsewhere)) return {};
    }
    return precisions_.get([&] { return SitePrecisions(system_); }).held_out(folds);
  }

  std::optional<Matrix> sample(const Rows& rows, Index count, std::uint64_t seed) const override {
    return mix_draws({layout_, rows}, count, seed, [&](Index k, const Rows& sites) {
      return system_->parts[k].at(sites, count, Random(seed, k + 1).bits());
    });
  }

  Smoother functions(Index count, std::uint64_t seed) const override {
    std::vector<Smoother> parts;
    for (const Drawing& part : system_->parts)
      parts.push_back(part.functions(count, Random(seed, parts.size() + 1).bits()));
    return [self = shared_from_this(), parts, count, seed](const Rows& rows) {
      return self->mix_draws({self->layout_, rows}, count, seed,
                             [&](Index k, const Rows& sites) { return parts[k](sites); });
    };
  }

 private:
  /// Each quantity in turn asks for the same sites, so the last answer is kept.
  std::shared_ptr<const Values> values_at(const Rows& sites, bool with_variance) const {
    std::unique_lock lock(last_mutex_);
    std::shared_ptr<const Values> last = last_;
    lock.unlock();
    if (last && last->with_variance >= with_variance && last->sites.rows() == sites.size() &&
        last->sites == sites.x)
      return last;
    const Index count = layout_.processes();
    Values values{sites.x, with_variance, std::vector<Moments>(count), std::vector<Matrix>(count)};
    const std::vector<Smoother>* smoothers =
        with_variance && layout_.unknowns() > 0 ? &smoothers_of_directions() : nullptr;
    parallel_for(count, [&](Index k) {
      values.moments[k] = system_->parts[k].posterior->predict(sites, with_variance);
      if (smoothers != nullptr) values.smoothed[k] = (*smoothers)[k](sites);
    });
    last = std::make_shared<const Values>(std::move(values));
    lock.lock();
    return last_ = last;
  }

  const std::vector<Smoother>& smoothers_of_directions() const {
    return smoothers_.get([&] {
      std::vector<Smoother> all(layout_.processes());
      parallel_for(layout_.processes(), [&](Index k) {
        all[k] = system_->parts[k].posterior->smoother(layout_.directions_of(k));
      });
      return all;
    });
  }

  /// For each point at an empty cell, its label's entry; otherwise 0.
  Vector at_cells(const Asked& asked, const Vector& by_label) const {
    return Vector::NullaryExpr(asked.size(), [&](Index i) {
      return asked.cell[i] < 0 ? 0 : by_label[layout_.empty[asked.cell[i]].label];
    });
  }

  /// h(x)ᵀβ, and at an empty cell all the rest of its mean.
  Vector estimated_part(const Asked& asked) const {
    Vector mean = asked.basis * coefficients();
    for (Index i = 0; i < asked.size(); ++i)
      mean[i] -= asked.cell[i] < 0 ? 0 : system_->gamma[asked.cell[i]];
    return mean;
  }

  /// Its rows' products are what the doubt about γ adds.
  Matrix doubt_at(const Asked& asked) const {
    Matrix doubt = Matrix::Zero(asked.size(), layout_.unknowns());
    if (doubt.size() == 0) return doubt;
    const std::shared_ptr<const Values> values = values_at(asked.sites, true);
    doubt.rightCols(asked.basis.cols()) = asked.basis;
    for (Index k = 0; k < layout_.processes(); ++k) {
      layout_.add_as_unknowns(k, take_rows(values->smoothed[k], asked.site), -asked.loadings.col(k),
                              doubt);
    }
    for (Index i = 0; i < asked.size(); ++i) {
      if (asked.cell[i] >= 0) doubt(i, asked.cell[i]) = -1;
    }
    parallel_blocks(asked.size(), 256, [&](Index first, Index count) {
      trsm(Side::right, system_->factor, Op::transposed, doubt.middleRows(first, count));
    });
    return doubt;
  }

  /// The variance that a new label has of its own.
  Vector strangeness(const Asked& asked) const {
    Vector variance = Vector::Zero(asked.size());
    for (Index k = 0; k < layout_.processes() && !asked.strangers.empty(); ++k) {
      const TileProgram kernel(system_->parts[k].process.program, system_->parts[k].theta);
      const Vector prior = diagonal_of(kernel, kernel.embed(asked.sites.x, Role::function));
      const double share = std::pow(spread(layout_.mixing.loadings.col(k)), 2);
      for (const Index i : asked.strangers) variance[i] += share * prior[asked.site[i]];
    }
    return variance;
  }

  Moments moments_at(const Asked& asked, bool with_variance) const {
    const std::shared_ptr<const Values> values = values_at(asked.sites, with_variance);
    Moments result(asked.size());
    result.mean = estimated_part(asked);
    for (Index k = 0; const Moments& own : values->moments) {
      const auto weights = asked.loadings.col(k++);
      result.mean += weights.cwiseProduct(own.mean(asked.site));
      if (with_variance)
        result.variance += weights.cwiseAbs2().cwiseProduct(own.variance(asked.site));
    }
    if (!with_variance) return result;
    result.variance +=
        strangeness(asked) +
        (doubt_at(asked).rowwise().squaredNorm() - at_cells(asked, untold_)).cwiseMax(0);
    return result;
  }

  Matrix mix_draws(const Asked& asked, Index count, std::uint64_t seed,
                   const std::function<Matrix(Index, const Rows&)>& draw) const {
    Matrix doubt = doubt_at(asked);
    const Eigen::ArrayXd whole = doubt.rowwise().squaredNorm().cwiseMax(1e-300);
    doubt.array().colwise() *= (1 - at_cells(asked, untold_).array() / whole).max(0).sqrt();
    Random random(seed);
    Matrix draws = product(doubt, random.normals(doubt.cols(), count));
    draws.colwise() += estimated_part(asked);
    if (!asked.strangers.empty())
      draws += strangeness(asked).cwiseSqrt().asDiagonal() * random.normals(asked.size(), count);
    for (Index k = 0; k < layout_.processes(); ++k)
      draws += asked.loadings.col(k).asDiagonal() * take_rows(draw(k, asked.sites), asked.site);
    return draws;
  }

  std::shared_ptr<const System> system_;
  const Layout& layout_;
  Vector untold_;  ///< Each label's noise variance, given that of all the others at its site.
  Vector told_;    ///< The remainder of it.
  Lazy<std::vector<Smoother>> smoothers_;
  Lazy<SitePrecisions> precisions_;
  mutable std::mutex last_mutex_;
  mutable std::shared_ptr<const Values> last_;
};

}  // namespace

std::shared_ptr<const Conditioned> make_posterior(std::shared_ptr<const System> system) {
  return std::make_shared<const MixedPosterior>(std::move(system));
}

}  // namespace kriga::mixed
