#include "solver/vecchia/vecchia.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/vecchia/cavities.hpp"
#include "solver/vecchia/head.hpp"
#include "solver/vecchia/likelihood.hpp"
#include "solver/vecchia/posterior.hpp"
#include "solver/vecchia/settling.hpp"

namespace kriga {
namespace vecchia {
namespace {

/// The sites after the `head` whose conditionals are summed. The earliest have fewer neighbours
/// than the rest, and come first so that they share their lanes; the rest stay in their order in
/// memory.
std::vector<Site> summed_sites(const SiteIndex& index, Index head, Index neighbors, Index most) {
  const Index earliest = std::min(index.size(), std::max(neighbors, most / 3));
  const double share =
      static_cast<double>(most - earliest) / static_cast<double>(index.size() - earliest + 1);
  const Index few = std::clamp(neighbors, head, index.size());
  std::vector<Site> sites(index.order().begin() + head, index.order().begin() + few);
  Random random(0);
  for (Site site = 0; site < index.size(); ++site) {
    const Index rank = index.rank(site);
    if (rank >= few && (rank < earliest || most >= index.size() || random.uniform() < share)) {
      sites.push_back(site);
    }
  }
  return sites;
}

/// The sd of the logarithm of how much the distances between neighbours have grown.
double distortion(const Graph& graph, const Matrix& before, const Matrix& after) {
  std::vector<double> stretches;
  for (Index k = 0; k < graph.size(); k += 1 + graph.size() / 200) {
    const Site site = graph.sites[k];
    for (const Site other : graph.neighbors_of(k)) {
      const double stretch = std::log((after.col(site) - after.col(other)).norm() /
                                      (before.col(site) - before.col(other)).norm());
      if (std::isfinite(stretch)) stretches.push_back(stretch);
    }
  }
  return stretches.empty() ? 0 : spread(Vector::Map(stretches.data(), std::ssize(stretches)));
}

class VecchiaSolver final : public Solver {
 public:
  VecchiaSolver(const Process& process, const SolverPlan& plan)
      : program_(process.program),
        sites_(std::make_shared<const Sites>(process)),
        effort_(plan.effort),
        most_(plan.most) {}

  Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                      const Request& request) override {
    if (request.cavities && !std::exchange(with_cavities_, true)) places_ = Matrix();
    if (places_.size() == 0) arrange(theta);
    const Covariance covariance =
        covariance_at(theta, measurements, request.jitter, request.wanted);
    LikelihoodSums sums = sum_likelihood(covariance, graph_, request.wanted);
    std::optional<Head> head = head_.empty() ? std::nullopt : Head::of(covariance, head_, sums);
    if (!head && !head_.empty()) return {};
    const std::optional<MeanFit> mean = sums.fit_mean();
    if (!mean) return {};
    Evaluation result = sums.evaluation(*mean);
    if (head && !request.wanted.empty()) {
      std::move(*head).differentiate(*mean, request.wanted, result);
    }
    if (!request.cavities) return result;
    std::optional<Moments> cavities = find_cavities(*sites_, covariance, around_, *mean);
    if (!cavities) return {};
    result.cavities = std::move(*cavities);
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                               const Measurements& measurements,
                                               double jitter) override {
    Covariance covariance = covariance_at(theta, measurements, jitter, {});
    Geometry geometry(covariance.kernel, covariance.points);
    if (!attempt_ || attempt_->theta != theta) {
      report_progress("ordering the rows");
      SiteIndex index(geometry.places(covariance.points), geometry.views());
      Graph graph = connect(index, 0, index.size(), "finding neighbours");
      attempt_ = {theta, std::move(index), std::move(graph)};
    }
    const LikelihoodSums sums = sum_likelihood(covariance, attempt_->graph, {}, "conditioning");
    std::optional<MeanFit> mean = sums.fit_mean();
    if (!mean) return nullptr;
    const double log_likelihood = sums.evaluation(*mean).value;
    SiteIndex index = std::move(attempt_->index);
    attempt_.reset();
    const auto field =
        std::make_shared<const Field>(Field{sites_, std::move(covariance), std::move(geometry),
                                            std::move(index), std::move(*mean), log_likelihood});
    const Index knots = std::min(effort_.knots, sites_->size());
    const auto trend =
        knots > 0 ? fit_trend(*field, Knots(*field, knots), effort_.likelihood_neighbors) : nullptr;
    Predictor predictor{field, trend ? trend : plain_trend(*field), effort_.neighbors};
    if (effort_.passes > 0) {
      predictor.correction =
          correct(*field, *predictor.trend, effort_.likelihood_neighbors, effort_.passes);
    }
    std::string accuracy = most_ ? settle(predictor, *most_) : "";
    return std::make_shared<const VecchiaPosterior>(
        std::move(predictor), effort_.likelihood_neighbors, std::move(accuracy));
  }

  bool refresh(const Vector& theta) override {
    if (places_.size() == 0 || graph_.size() == 0) return false;
    if (effort_.likelihood_neighbors + 1 >= sites_->size()) return false;
    // Neighbours are nearly as good when found in lengths that are off by half.
    if (distortion(graph_, places_, locate(theta).first) < 0.15) return false;
    arrange(theta);
    return true;
  }

 private:
  /// The sites' places, and the views.
  std::pair<Matrix, Matrix> locate(const Vector& theta) const {
    const TileProgram kernel(program_, theta);
    const Points points = kernel.embed(sites_->x, Role::function);
    const Geometry geometry(kernel, points);
    return {geometry.places(points), geometry.views()};
  }

  void arrange(const Vector& theta) {
    auto [places, views] = locate(theta);
    const SiteIndex index(places, views);
    const Index head = views.cols() > 0 ? std::min(effort_.head, index.size()) : 0;
    head_.assign(index.order().begin(), index.order().begin() + head);
    graph_ = connect(index, head, with_cavities_ ? index.size() : effort_.conditionals, {});
    if (with_cavities_) around_ = link_around(index, effort_.likelihood_neighbors);
    places_ = std::move(places);
  }

  Covariance covariance_at(const Vector& theta, const Measurements& measurements, double jitter,
                           const Wanted& wanted) {
    if (sites_->y != measurements.values) {
      sites_ = std::make_shared<const Sites>(*sites_, measurements.values);
    }
    return {*sites_, TileProgram(program_, theta), measurements, jitter, wanted};
  }

  Graph connect(const SiteIndex& index, Index head, Index most, std::string_view stage) const {
    const Index neighbors = effort_.likelihood_neighbors;
    return link_to_earlier(index, summed_sites(index, head, neighbors, most), neighbors, stage);
  }

  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Sites> sites_;
  Effort effort_;
  std::optional<Effort> most_;
  Matrix places_;  ///< In which the sites were ordered and linked. Empty until they are.
  std::vector<Site> head_;
  Graph graph_;
  bool with_cavities_ = false;  ///< Once they have been asked for, no site is skipped.
  Graph around_;
  /// Of a conditioning that failed, for the next with more jitter.
  struct Attempt {
    Vector theta;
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
