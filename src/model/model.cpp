#include "model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/blocks.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Jitter must not pass for noise: the mean misses row i by jitter · C_ii · α_i.
Vector interpolation_misses(const Model& model) {
  const Specification& specification = model.specification();
  const Dataset& data = model.data();
  if (!specification.solver.abilities().alpha) {  // Then some rows are predicted.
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

/// Whether any of a row's own variance was estimated, and not given.
bool learns_noise(const Specification& specification) {
  const Program& program = *specification.program;
  return !specification.recipe.gp.noise || std::ranges::any_of(program.leaves, [&](const Leaf& l) {
    return l.family->is_white && !program.parameters[l.sd].fixed;
  });
}

/// Whether `grown` starts with the rows of `data`, as they are.
bool continues(const Dataset& grown, const Dataset& data) {
  return grown.size() >= data.size() && grown.x.topRows(data.size()) == data.x &&
         grown.error_variance.head(data.size()) == data.error_variance;
}

}  // namespace

bool is_noise_free(const Program& program, std::optional<double> noise, const Vector& y_error) {
  return noise == 0 && !program.has(&Family::is_white) &&
         (y_error.size() == 0 || y_error.minCoeff() == 0);
}

Prepared prepare(const Specification& specification, Matrix x, const MeanModel* given) {
  const Observations& rows = specification.rows;
  if (rows.size() == 0) throw DataError(fmt::format("the target '{}' has no values", rows.target));
  MeanModel mean =
      given != nullptr ? *given
      : specification.transform == Transform::log
          ? MeanModel(specification.recipe.gp.mean, rows.x, modelled_values(rows, Transform::log))
          : MeanModel(specification.recipe.gp.mean, rows.x, rows.y);
  Dataset data = to_dataset(rows, std::move(x), mean, specification.transform);
  Merging merging = merge_repeats(data, rows, specification.repeats, *specification.program);
  return {std::move(mean), std::make_shared<const Dataset>(std::move(data)), std::move(merging)};
}

double log_jacobian(const Specification& specification, const Prepared& prepared) {
  if (specification.transform != Transform::log) return 0;
  const Vector logs = modelled_values(specification.rows, Transform::log);
  return prepared.merging.kept.empty() ? logs.sum() : take_rows(logs, prepared.merging.kept).sum();
}

Model::Model(Specification specification, Prepared prepared, const Model* earlier)
    : specification_(std::move(specification)),
      prepared_(std::move(prepared)),
      kernel_(specification_.program->with_values(specification_.theta)) {
  // A new row that disagrees with merged copies brings them back, among the old rows.
  if (earlier != nullptr && !continues(data(), earlier->data())) earlier = nullptr;
  if (earlier != nullptr && earlier->alternatives_.ready()) {
    alternatives_.get([&] { return condition_alternatives(earlier->alternatives()); });
  }
  conditioned_.get([&] {
    report_progress("conditioning");
    const bool ready = earlier != nullptr && earlier->conditioned_.ready();
    auto posterior = condition(problem(), specification_.theta, specification_.solver,
                               ready ? &earlier->conditioned() : nullptr);
    specification_.solver = plan_from(report_of(specification_.solver, *posterior));
    return posterior;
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
    refuse_if_unable(problem(), specification_.solver);
    return condition(problem(), specification_.theta, specification_.solver);
  });
}

Model::Posteriors Model::condition_alternatives(const Posteriors& earlier) const {
  const std::vector<Alternative>& all = specification_.uncertainty.alternatives;
  Posteriors posteriors(all.size());
  parallel_for(std::ssize(all), [&](Index k) {
    const Problem other{all[k].program, prepared_.data};
    const SolverPlan plan = choose_solver(
        other, {.noise_free = likelihood_at(all[k].theta).noise() == 0, .copies = std::ssize(all)});
    posteriors[k] =
        condition(other, all[k].theta, plan, earlier.empty() ? nullptr : earlier[k].get());
  });
  return posteriors;
}

const Model::Posteriors& Model::alternatives() const {
  return alternatives_.get([&] { return condition_alternatives({}); });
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

const Report& Model::report(Report (*make)(const Model&)) const {
  return report_.get([&] { return make(*this); });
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
  result.doubt.resize(x.rows(), 0);
  if (!specification_.assumptions.empty()) {
    // As between two labels, each of which shifts the function and redraws it by the target's sd.
    result.doubt =
        2 * target_spread() *
        departures_from(specification_.assumptions, specification_.schema.match_with_optional(x));
  }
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
  variance *= inflation;
  if (query.doubt.size() > 0) variance += query.doubt.rowwise().squaredNorm();
  return {fitted.mean + query.known_mean, variance,
          variance + (learns_noise(specification_) ? inflation : 1) * noise.total(),
          fitted.variance};
}

Prediction Model::predict(const Inputs& x, const PredictOptions& options) const {
  if (const std::vector<Index> lost = impossible_rows(specification_.schema.select(x));
      !lost.empty() && std::ssize(lost) < x.rows()) {
    return predict_but(lost, x, options);
  }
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
  prediction.outside = outside(points, moments);
  return prediction;
}

Prediction Model::predict_but(const std::vector<Index>& lost, Inputs x,
                              const PredictOptions& options) const {
  Index sound = 0;
  while (std::ranges::binary_search(lost, sound)) ++sound;
  for (const Index row : lost) x.values.row(row) = x.values.row(sound);
  Prediction p = predict(x, options);
  for (Vector* values :
       {&p.mean, &p.median, &p.sd_f, &p.sd_y, &p.lower, &p.upper, &p.location, &p.scale}) {
    (*values)(lost).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  p.outside(lost).setOnes();
  return p;
}

double Model::target_spread() const {
  return target_spread_.get(
      [&] { return spread(modelled_values(specification_.rows, specification_.transform)); });
}

// Within the rows' footprint, the data still say little in a hole or a gap. There the function's
// variance is near what it would be with no data, and above a row's own, which at a row it never
// is.
Eigen::VectorXi Model::outside(const Query& query, const Latent& latent) const {
  const Inputs& training = specification_.rows.x;
  Eigen::VectorXi flags = footprint_.get([&] { return Footprint(training); }).excludes(query.x);
  const TileProgram kernel(specification_.program, specification_.theta);
  const Vector own =
      noise_variance_at(specification_.program, specification_.theta, query.rows.x).array() +
      typical_error_variance();
  const Vector unknown = diagonal_of(kernel, kernel.embed(query.rows.x, Role::function))
                             .cwiseMin(2 * std::pow(target_spread(), 2));
  for (Index i = 0; i < flags.size(); ++i) {
    const double variance = latent.plug_in_variance[i];
    if ((query.doubt.row(i).array() != 0).any() ||
        (unknown[i] > 0 && variance > 0.9 * unknown[i] && variance > own[i])) {
      flags[i] = 1;
    }
  }
  return flags;
}

}  // namespace kriga
