#include "solver/vecchia/vecchia.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "numeric/threads.hpp"
#include "solver/vecchia/cavities.hpp"
#include "solver/vecchia/cells.hpp"
#include "solver/vecchia/head.hpp"
#include "solver/vecchia/layout.hpp"
#include "solver/vecchia/likelihood.hpp"
#include "solver/vecchia/posterior.hpp"
#include "solver/vecchia/recall.hpp"
#include "solver/vecchia/settling.hpp"

namespace kriga {
namespace vecchia {
namespace {

class VecchiaSolver final : public Solver {
 public:
  VecchiaSolver(const Process& process, const SolverPlan& plan)
      : program_(process.program),
        rows_(process.rows),
        distinct_(*program_, rows_->x),
        effort_(plan.effort),
        most_(plan.most),
        jitter_(plan.jitter) {}

  Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                      const Request& request) override {
    TileProgram kernel(program_, theta);
    if (!layout_ || (request.cavities && !layout_->around) || joins(measurements) != joins(last_)) {
      const TileProgram shape(program_, !layout_ && expected_.size() > 0 ? expected_ : theta);
      sites_ = sites_for(shape, measurements);
      layout_.emplace(shape, sites_->x, effort_, request.cavities);
    } else if (sites_->y != measurements.values) {
      sites_ = std::make_shared<const Sites>(*sites_, rows_, measurements.values);
    }
    last_ = measurements;
    const Covariance covariance(*sites_, std::move(kernel), measurements, request.jitter,
                                request.wanted);
    LikelihoodSums sums = sum_likelihood(covariance, layout_->earlier, request.wanted);
    std::optional<Head> head = Head::of(covariance, layout_->head, sums);
    const std::optional<MeanFit> mean = sums.fit_mean();
    if (!mean) return {};
    Evaluation result = sums.evaluation(*mean);
    if (head && !request.wanted.empty()) {
      std::move(*head).differentiate(*mean, request.wanted, result);
    }
    if (!request.cavities) return result;
    std::optional<Moments> cavities = find_cavities(*sites_, covariance, *layout_->around, *mean);
    if (!cavities) return {};
    result.cavities = std::move(*cavities);
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                               const Measurements& measurements,
                                               double jitter) override {
    TileProgram kernel(program_, theta);
    const bool again =
        attempt_ && attempt_->theta == theta && attempt_->sites->y == measurements.values;
    const std::shared_ptr<const Sites> sites =
        again ? attempt_->sites : sites_for(kernel, measurements);
    Covariance covariance(*sites, std::move(kernel), measurements, jitter, {});
    Geometry geometry(covariance.kernel, covariance.points);
    if (!again) {
      report_progress("ordering the rows");
      SiteIndex index(geometry.places(covariance.points), geometry.views());
      Graph graph = link_conditionals(
          index, 0, {.likelihood_neighbors = effort_.likelihood_neighbors}, "finding neighbours");
      attempt_ = {theta, sites, std::move(index), std::move(graph)};
    }
    const LikelihoodSums sums = sum_likelihood(covariance, attempt_->graph, {}, "conditioning");
    std::optional<MeanFit> mean = sums.fit_mean();
    if (!mean) return nullptr;
    const double log_likelihood = sums.evaluation(*mean).value;
    SiteIndex index = std::move(attempt_->index);
    attempt_.reset();
    const auto field =
        std::make_shared<const Field>(Field{sites, std::move(covariance), std::move(geometry),
                                            std::move(index), std::move(*mean), log_likelihood});
    const Index knots = std::min(effort_.knots, sites->size());
    const auto trend =
        knots > 0 ? fit_trend(*field, Knots(*field, knots), effort_.likelihood_neighbors) : nullptr;
    Predictor predictor{field, trend ? trend : plain_trend(*field), effort_.neighbors};
    if (effort_.passes > 0) {
      predictor.correction =
          correct(*field, *predictor.trend, effort_.likelihood_neighbors, effort_.passes);
    }
    predictor.share(effort_.shared_neighbors, effort_.blocks);
    std::string accuracy = most_ ? settle(predictor, *most_) : "";
    if (most_ && sites->size() < distinct_.size()) {
      accuracy = fmt::format("close rows pooled into {} cells; {}", sites->size(), accuracy);
    }
    return std::make_shared<const VecchiaPosterior>(
        std::move(predictor), effort_.likelihood_neighbors, std::move(accuracy));
  }

  std::shared_ptr<const Conditioned> recall(const Vector& theta, const Measurements& measurements,
                                            const Memo& memo) override {
    TileProgram kernel(program_, theta);
    std::shared_ptr<const Sites> sites = sites_for(kernel, measurements);
    Covariance covariance(*sites, std::move(kernel), measurements, jitter_, {});
    return std::make_shared<const VecchiaPosterior>(
        recall_predictor(memo, std::move(sites), std::move(covariance), effort_),
        effort_.likelihood_neighbors, "");
  }

  bool refresh(const Vector& theta) override {
    expected_ = theta;
    if (!layout_) return false;
    const TileProgram kernel(program_, theta);
    if (joins(last_)) {
      Grouping cells = join_into_cells(distinct_, kernel, last_.variance);
      // Twice the cells or half as many do as well, so long as they keep their shapes.
      if (cells.size() < 2 * sites_->size() && sites_->size() < 2 * cells.size() &&
          layout_->suits(kernel, sites_->x)) {
        return false;
      }
      sites_ = std::make_shared<const Sites>(std::move(cells), rows_, last_.values);
    } else if (layout_->suits(kernel, sites_->x)) {
      return false;
    }
    layout_.emplace(kernel, sites_->x, effort_, layout_->around.has_value());
    return true;
  }

 private:
  /// Real measurements are not joined: their noise is learned, and would take up whatever the cells
  /// hid, so that nothing would call for finer ones.
  bool joins(const Measurements& measurements) const {
    return measurements.are_stand_ins && may_join(distinct_);
  }

  std::shared_ptr<const Sites> sites_for(const TileProgram& kernel,
                                         const Measurements& measurements) const {
    return std::make_shared<const Sites>(
        joins(measurements) ? join_into_cells(distinct_, kernel, measurements.variance) : distinct_,
        rows_, measurements.values);
  }

  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Rows> rows_;
  Grouping distinct_;
  Effort effort_;
  std::optional<Effort> most_;
  double jitter_;
  Vector expected_;  ///< The θ that the first layout is to suit, if it was told.
  /// Of the last evaluation.
  Measurements last_;
  std::shared_ptr<const Sites> sites_;
  std::optional<Layout> layout_;
  /// Of a conditioning that failed, for the next with more jitter.
  struct Attempt {
    Vector theta;
    std::shared_ptr<const Sites> sites;
    SiteIndex index;
    Graph graph;
  };
  std::optional<Attempt> attempt_;
};

}  // namespace
}  // namespace vecchia

constinit const SolverKind vecchia_solver = {
    .name = "vecchia",
    .abilities = {},
    .quote = vecchia::quote,
    .prediction_flops = vecchia::prediction_flops,
    .make = [](const Process& process, const SolverPlan& plan) -> std::unique_ptr<Solver> {
      return std::make_unique<vecchia::VecchiaSolver>(process, plan);
    }};

}  // namespace kriga
