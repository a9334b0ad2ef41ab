#include "model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "model/diagnosis.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Jitter must not pass for noise: the mean misses row i by jitter · C_ii · α_i.
Vector interpolation_misses(const Model& model) {
  const Specification& specification = model.specification();
  const Dataset& data = model.data();
  if (is_approximation(specification.solver)) {  // It has no α, so some rows are predicted.
    std::vector<Index> rows;
    for (Index i = 0; i < data.size(); i += 1 + data.size() / 500) rows.push_back(i);
    const Dataset some = data.subset(rows);
    Vector misses = Vector::Zero(data.size());
    misses(rows) = (some.error_variance.array() > 0)
                       .select(0, some.y - model.conditioned().predict(some, false).mean);
    return misses;
  }
  const TileProgram kernel(specification.program, specification.theta);
  const Vector prior = diagonal_of(kernel, kernel.embed(data.x, Role::observation));
  return specification.solver.jitter * prior.cwiseProduct(model.conditioned().alpha());
}

void require_interpolation(const Model& model) {
  const Specification& specification = model.specification();
  const Vector misses = interpolation_misses(model);
  Index worst = 0;
  const double miss = misses.cwiseAbs().maxCoeff(&worst);
  if (miss <= 1e-3 * model.data().y.cwiseAbs().maxCoeff()) return;
  throw FitError(fmt::format(
      "with a noise of 0 this kernel cannot pass through the data: it misses {} by {:.3g}; give a "
      "noise above 0, or a rougher kernel or shorter lengths",
      row_name(specification.rows.x, model.user_row(worst)), miss));
}

/// Adds one alternative's part in a variance. Decreases multiply, so that it stays positive.
class Blend {
 public:
  explicit Blend(const Vector& fitted)
      : fitted_(fitted), kept_(fitted), added_(Vector::Zero(fitted.size())) {}

  void add(double weight, const Vector& variance, const Vector& shift) {
    for (Index i = 0; i < fitted_.size(); ++i) {
      const double change = variance[i] - fitted_[i];
      if (change < 0) kept_[i] *= 1 + weight * change / fitted_[i];
      added_[i] += weight * (std::max(change, 0.0) + shift[i] * shift[i]);
    }
  }
  Vector total() const { return kept_ + added_; }

 private:
  Vector fitted_, kept_, added_;
};

}  // namespace

bool is_noise_free(const Program& program, std::optional<double> noise, const Vector& y_error) {
  return noise == 0 && !program.has(Embedding::observation) &&
         (y_error.size() == 0 || y_error.minCoeff() == 0);
}

Prepared prepare(const Specification& specification, Matrix x) {
  const Observations& rows = specification.rows;
  if (rows.size() == 0) throw DataError(fmt::format("the target '{}' has no values", rows.target));
  MeanModel mean =
      specification.transform == Transform::log
          ? MeanModel(specification.mean, rows.x, modelled_values(rows, Transform::log))
          : MeanModel(specification.mean, rows.x, rows.y);
  Dataset data = to_dataset(rows, std::move(x), mean, specification.transform);
  Merging merging = merge_repeats(data, rows, specification.repeats, *specification.program);
  return {std::move(mean), std::make_shared<const Dataset>(std::move(data)), std::move(merging)};
}

double log_jacobian(const Specification& specification, const Prepared& prepared) {
  if (specification.transform != Transform::log) return 0;
  const Vector logs = modelled_values(specification.rows, Transform::log);
  return prepared.merging.kept.empty() ? logs.sum() : take_rows(logs, prepared.merging.kept).sum();
}

Vector noise_variance_at(const std::shared_ptr<const Program>& program, const Vector& theta,
                         const Matrix& x) {
  const double noise = noise_of(theta);
  return white_variance(TileProgram(program, theta), x).array() + noise * noise;
}

Model::Model(Specification specification, Prepared prepared,
             std::shared_ptr<const Conditioned> conditioned)
    : specification_(std::move(specification)),
      prepared_(std::move(prepared)),
      kernel_(specification_.program->with_values(specification_.theta)) {
  conditioned_.get([&] {
    if (conditioned) return conditioned;
    report_progress("conditioning");
    return condition(problem(), specification_.theta, specification_.solver);
  });
  if (specification_.repeats == Repeats::noise_free && specification_.solver.jitter > 0) {
    require_interpolation(*this);
  }
}

Model::Model(Specification specification, Report report)
    : specification_(std::move(specification)),
      prepared_(prepare(specification_, specification_.rows.x.values)),
      kernel_(specification_.program->with_values(specification_.theta)) {
  report_.get([&] { return std::move(report); });
}

const Conditioned& Model::conditioned() const {
  return *conditioned_.get([&] {
    report_progress("conditioning");
    SolverReport choice = specification_.solver;
    // Refuses what this machine cannot hold.
    choose_solver(problem(),
                  {.name = choice.name,
                   .neighbors = std::max(choice.neighbors, choice.likelihood_neighbors)});
    return condition(problem(), specification_.theta, choice);
  });
}

const std::vector<std::shared_ptr<const Conditioned>>& Model::alternatives() const {
  return alternatives_.get([&] {
    const std::vector<Alternative>& all = specification_.uncertainty.alternatives;
    std::vector<std::shared_ptr<const Conditioned>> posteriors(all.size());
    parallel_for(std::ssize(all), [&](Index k) {
      const Problem other{all[k].program, prepared_.data};
      SolverReport choice = choose_solver(other, {.noise_free = noise_of(all[k].theta) == 0});
      posteriors[k] = condition(other, all[k].theta, choice);
    });
    return posteriors;
  });
}

const Conditioned::Smoother& Model::sensitivity() const {
  return sensitivity_.get([&]() -> Conditioned::Smoother {
    const Matrix& root = specification_.uncertainty.root;
    if (root.size() == 0) return nullptr;
    Wanted wanted(root.rows());
    for (Index p = 0; p < root.rows(); ++p) wanted[p] = !root.row(p).isZero(0);
    return conditioned().sensitivity(wanted);
  });
}

const Report& Model::report() const {
  return report_.get([&] { return diagnose(*this); });
}

double Model::log_marginal_likelihood() const {
  return conditioned().log_likelihood() - log_jacobian(specification_, prepared_);
}

Index Model::user_row(Index row) const {
  return prepared_.merging.kept.empty() ? row : prepared_.merging.kept[row];
}

Index Model::data_row(Index user_row) const {
  return prepared_.merging.kept.empty() ? user_row : prepared_.merging.position[user_row];
}

Query Model::query(const Inputs& x) const {
  Query result{specification_.schema.match(x), {}, {}};
  result.rows = {specification_.program->expansion.apply(result.x.values),
                 prepared_.mean.basis(result.x.values)};
  result.known_mean = prepared_.mean.known(result.x.values);
  return result;
}

Latent Model::latent(const Query& query) const {
  const Moments fitted = conditioned().predict(query.rows, true);
  Blend function(fitted.variance);
  Blend noise(noise_variance_at(specification_.program, specification_.theta, query.rows.x));
  const Vector none = Vector::Zero(fitted.mean.size());
  for (std::size_t k = 0; k < alternatives().size(); ++k) {
    const Alternative& other = specification_.uncertainty.alternatives[k];
    const Moments moments = alternatives()[k]->predict(query.rows, true);
    function.add(other.weight, moments.variance, moments.mean - fitted.mean);
    noise.add(other.weight, noise_variance_at(other.program, other.theta, query.rows.x), none);
  }
  Vector variance = function.total();
  if (sensitivity()) {
    variance +=
        product(sensitivity()(query.rows), specification_.uncertainty.root).rowwise().squaredNorm();
  }
  const double inflation = specification_.uncertainty.inflation;
  return {fitted.mean + query.known_mean, inflation * variance,
          inflation * (variance + noise.total())};
}

Prediction Model::predict(const Inputs& x, const PredictOptions& options) const {
  const Query points = query(x);
  const Vector& errors = options.y_error;
  if (errors.size() > 0 && errors.size() != x.rows()) {
    throw DataError(
        fmt::format("there are {} points, and y_error has {}", x.rows(), errors.size()));
  }
  Latent moments = latent(points);
  const double typical = typical_error_variance();
  for (Index i = 0; i < x.rows(); ++i) {
    const bool given = errors.size() > 0 && !std::isnan(errors[i]);
    if (given && (errors[i] < 0 || std::isinf(errors[i]))) {
      throw DataError(fmt::format("{}: y_error must be finite and not negative, and is {}",
                                  row_name(x, i), errors[i]));
    }
    const double error = !given          ? 0
                         : logarithmic() ? errors[i] / std::exp(moments.mean[i])
                                         : errors[i];
    moments.observation_variance[i] += given ? error * error : typical;
  }
  Prediction prediction = to_prediction(moments, logarithmic(), options.level);
  prediction.outside = outside(points.x);
  return prediction;
}

Eigen::VectorXi Model::outside(const Inputs& x) const {
  const Matrix& training = specification_.rows.x.values;
  const Matrix& ranges = ranges_.get(
      [&] { return stack_rows(training.colwise().minCoeff(), training.colwise().maxCoeff()); });
  Eigen::VectorXi flags = Eigen::VectorXi::Zero(x.rows());
  for (Index j = 0; j < training.cols(); ++j) {
    std::vector<bool> seen(x.columns[j].labels.size());
    for (Index i = 0; !seen.empty() && i < training.rows(); ++i) {
      seen[static_cast<std::size_t>(training(i, j))] = true;
    }
    for (Index i = 0; i < x.rows(); ++i) {
      const double value = x.values(i, j);
      if (x.columns[j].kind == ColumnKind::label ? !seen[static_cast<std::size_t>(value)]
                                                 : value < ranges(0, j) || value > ranges(1, j)) {
        flags[i] = 1;
      }
    }
  }
  return flags;
}

std::shared_ptr<const Model> Model::update(const Observations& more) const {
  Specification next = specification_;
  Observations& rows = next.rows;
  const Index before = rows.size();
  next.schema.columns = rows.x.columns = more.x.columns;
  rows.x.values = stack_rows(rows.x.values, more.x.values);
  rows.x.lines.clear();  // They would be lines of two files.
  rows.y = stack_rows(rows.y, more.y);
  if (rows.y_error.size() > 0 && more.y_error.size() == 0 && more.size() > 0) {
    throw DataError("the model was fitted with error bars, so new rows need y_error too");
  }
  if (more.y_error.size() > 0) {
    if (rows.y_error.size() == 0) rows.y_error.setZero(before);
    rows.y_error = stack_rows(rows.y_error, more.y_error);
  }

  // The mean keeps its basis, so that the old rows stay as they are.
  const Dataset added = to_dataset(more, next.program->expansion.apply(more.x.values),
                                   prepared_.mean, next.transform);
  std::vector<Index> all(before);
  for (Index row = 0; row < before; ++row) all[row] = data_row(row);
  Dataset grown = (prepared_.merging.kept.empty() ? data() : data().subset(all)).followed_by(added);
  Merging merging = merge_repeats(grown, rows, next.repeats, *next.program);
  Prepared prepared{prepared_.mean, std::make_shared<const Dataset>(std::move(grown)),
                    std::move(merging)};

  const bool noise_free = is_noise_free(*next.program, noise_of(next.theta), rows.y_error);
  const SolverReport choice =
      choose_solver({next.program, prepared.data},
                    {.name = next.solver.reason == asked_for ? next.solver.name : "auto",
                     .noise_free = noise_free});
  const bool same_solver = choice.name == next.solver.name;
  if (!same_solver) next.solver = choice;
  next.solver.knots = next.solver.passes = 0;  // An approximation is measured again.
  if (is_approximation(choice)) {
    next.solver.reason = choice.reason;
    next.solver.accuracy.clear();
  }
  // Each alternative repeats all the work, and matters less as rows arrive.
  if (prepared.data->size() > 1000) next.uncertainty.alternatives.clear();
  // A new row that disagrees with merged copies brings them back, and then the old rows have
  // changed.
  const std::vector<Index>& kept = prepared.merging.kept;
  const Index old_rows =
      kept.empty() ? before : std::lower_bound(kept.begin(), kept.end(), before) - kept.begin();
  auto extended =
      same_solver && old_rows == data().size() ? conditioned().extend(prepared.data) : nullptr;
  return std::make_shared<const Model>(std::move(next), std::move(prepared), std::move(extended));
}

}  // namespace kriga
