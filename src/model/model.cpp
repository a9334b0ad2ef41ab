#include "model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kriga/error.hpp"
#include "model/beyond.hpp"
#include "model/gap_offsets.hpp"
#include "model/gaps.hpp"
#include "model/joint.hpp"
#include "model/monotone.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Jitter must not pass for noise: the mean misses row i by jitter · C_ii · α_i.
Vector interpolation_misses(const Model& model) {
  const SolverPlan& plan = model.specification().solver;
  const Dataset& data = model.data();
  if (plan.abilities().alpha) {
    return plan.jitter *
           model.members().front()->prior_variance(data).cwiseProduct(model.conditioned().alpha());
  }
  std::vector<Index> rows;
  for (Index i = 0; i < data.size(); i += 1 + data.size() / 500) rows.push_back(i);
  const Dataset some = data.subset(rows);
  Vector misses = Vector::Zero(data.size());
  misses(rows) = (some.error_variance.array() > 0)
                     .select(0, some.y - model.conditioned().predict(some, false).mean);
  return misses;
}

void require_interpolation(const Model& model) {
  Index worst = 0;
  const double miss = interpolation_misses(model).cwiseAbs().maxCoeff(&worst);
  if (miss <= 1e-3 * model.data().y.cwiseAbs().maxCoeff()) return;
  throw FitError(fmt::format(
      "with a noise of 0 this kernel cannot pass through the data: it misses {} by {:.3g}; give a "
      "noise above 0, or a rougher kernel or shorter lengths",
      row_name(model.specification().rows.x, model.user_row(worst)), miss));
}

Prepared prepare_again(const Specification& specification, const Vector& mean_binding) {
  const Observations& rows = specification.rows;
  if (mean_binding.size() == 0) return prepare(specification, rows.x.values);
  MeanModel mean(specification.recipe.gp.mean, rows.x, rows.y,
                 specification.program()->mixed_column());
  mean.rebind(mean_binding);
  return prepare(specification, rows.x.values, &mean);
}

Moments plug_in_moments(const Member& member, const Rows& rows, bool roughly) {
  return roughly ? member.conditioned().predict_roughly(rows)
                 : member.conditioned().predict(rows, true);
}

}  // namespace

Model::Model(Specification specification, Prepared prepared, const Model* earlier)
    : specification_(std::move(specification)),
      prepared_(std::move(prepared)),
      kernel_(specification_.program()->with_values(specification_.theta())),
      scale_(specification_.response) {
  add_members(earlier);
  if (specification_.part.joint) return;
  specification_.solver = plan_from(report_of(specification_.solver, conditioned()));
  if (specification_.repeats == Repeats::noise_free && specification_.solver.jitter > 0 &&
      problem().is_gaussian()) {
    require_interpolation(*this);
  }
  if (has_monotone_effects(specification_.recipe.options))
    specification_.notes = notes_with_contradictions(*this);
}

Model::Model(Specification specification, Report report, const Computed& computed)
    : specification_(std::move(specification)),
      prepared_(prepare_again(specification_, computed.mean_binding)),
      kernel_(specification_.program()->with_values(specification_.theta())),
      scale_(specification_.response) {
  specification_.solver = plan_to_reopen({specification_.program(), prepared_.data}, report.solver);
  add_members(nullptr, computed.memos);
  report_.get([&] { return std::move(report); });
}

Model::Model(std::vector<std::shared_ptr<const Model>> classes, std::vector<std::string> names,
             std::optional<Report> report)
    : specification_(classes.front()->specification_),
      prepared_(classes.front()->prepared_),
      kernel_(classes.front()->kernel_),
      scale_(classes.front()->scale_),
      members_(classes.front()->members_),
      classes_(std::move(classes)) {
  if (has_monotone_effects(specification_.recipe.options))
    throw UsageError("more than two classes have no order in which an effect could be monotone");
  Observations& rows = specification_.rows;
  rows.y.setZero();
  for (double position = 0; const auto& one : classes_)
    rows.y += position++ * one->specification_.rows.y;
  specification_.response = {.likelihood = "categorical", .classes = names};
  rows.classes = std::move(names);
  if (report) report_.get([&] { return std::move(*report); });
}

void Model::add_members(const Model* earlier, const std::vector<Memo>& memos) {
  if (const JointPart& part = specification_.part; part.joint) {
    members_ = part.joint->members_of(specification_, prepared_);
    return;
  }
  std::vector<Hyperparameters>& all = specification_.members;
  const Likelihood& likelihood = specification_.likelihood();
  members_.resize(all.size());
  parallel_for(std::ssize(all), [&](Index k) {
    // The lighter members share one budget, however many rows `update` has brought.
    const Hyperparameters& own = all[k];
    const SolverNeeds needs{
        .noise_free = k > 0 && lacks_noise(specification_, own, *prepared_.data),
        .copies = std::ssize(all)};
    const SolverPlan plan =
        k == 0 ? specification_.solver : choose_solver({own.program, prepared_.data}, needs);
    // An approximation whose effort is still to be settled is not the one that left the memo.
    const bool recalls = k < std::ssize(memos) && !plan.most;
    members_[k] = std::make_shared<const Member>(
        all[k], prepared_.data, likelihood, plan,
        earlier != nullptr ? earlier->members_[k].get() : nullptr, recalls ? memos[k] : Memo());
    all[k] = members_[k]->at();
  });
}

Vector Model::weights() const {
  return Vector::NullaryExpr(std::ssize(members_),
                             [&](Index k) { return members_[k]->at().weight; });
}

std::shared_ptr<const Model> Model::alone(Index member) const {
  Specification own = specification_;
  if (const JointPart part = own.part; part.joint)
    return linked(std::move(own), part.joint->alone(member), part.position);
  own.members = {own.members[member]};
  own.members.front().weight = 1;
  if (member > 0) own.solver = members_[member]->plan();
  if (member > 0) own.learned = {};
  return std::make_shared<const Model>(std::move(own), prepared_);
}

const Report& Model::report(const std::function<Report(const Model&)>& make) const {
  return report_.get([&] { return make(*this); });
}

Computed Model::computed() const {
  Computed all{prepared_.mean.binding()};
  for (const auto& member : members_) {
    // α gives no variance, without which there is no mean on another scale. Of the approximations,
    // a file has the effort of only the first.
    const bool helps = member->plan().exact() ? scale_.is_identity() : all.memos.empty();
    all.memos.push_back(helps && all.mean_binding.size() > 0 ? member->memo() : Memo());
  }
  return std::ranges::all_of(all.memos, &Memo::empty) ? Computed() : all;
}

double Model::log_marginal_likelihood() const {
  if (classes_.empty())
    return members_.front()->log_likelihood() - log_jacobian(specification_, prepared_);
  double sum = 0;
  for (const auto& one : classes_) sum += one->log_marginal_likelihood();
  return sum;
}

bool Model::shares_noise() const {
  return specification_.part.joint || specification_.program()->has(&Family::is_shared);
}

double Model::target_spread() const {
  return target_spread_.get([&] {
    return spread(data().y +
                  prepared_.mean.known(data().x.leftCols(specification_.rows.x.values.cols())));
  });
}

const Shift* Model::monotone_shift() const {
  if (!has_monotone_effects(specification_.recipe.options)) return nullptr;
  return shift_.get([&] { return find_monotone_shift(*this); }).get();
}

Query Model::query_within(Inputs x) const {
  Query result = query_as_learned(std::move(x));
  if (const Shift* shift = monotone_shift()) result.known_mean += shift->at(result.rows);
  if (has_monotone_effects(specification_.recipe.options))
    result.known_mean += hold_beyond(*this, result.x.values);
  return result;
}

Query Model::query_as_learned(Inputs x) const {
  Rows rows{specification_.program()->expansion.apply(x.values), prepared_.mean.basis(x.values)};
  Vector known_mean = prepared_.mean.known(x.values);
  Matrix doubt(x.rows(), 0);
  return {std::move(x), std::move(rows), std::move(known_mean), std::move(doubt)};
}

Query Model::query_with_gaps(Inputs x) const {
  const InputLaw& law =
      input_law_.get([&] { return InputLaw(specification_.rows.given_inputs()); });
  const Vector offsets = offsets_at(specification_.rows.gaps.offsets, x);
  const Matrix given = std::exchange(x.values, law.centers(x.values));
  Query result = query_within(std::move(x));
  result.unplaced = where(given.array().isNaN().rowwise().all());
  result.gap_shift = result.gap_variance = Matrix(given.rows(), std::ssize(members_));
  for (Index k = 0; const auto& member : members_) {
    const auto moments_at = [&](const Matrix& at, bool with_variance) {
      const Query points = query_within(at);
      Moments moments = member->conditioned().predict(points.rows, with_variance);
      if (with_variance) moments = member->widened(points.rows, std::move(moments));
      moments.mean += points.known_mean;
      return moments;
    };
    GapEffects effects = over_gaps(law, given, result.x.values, moments_at, true);
    if (k == 0 && !specification_.likelihood().counts())
      result.outlines = std::move(effects.outlines);
    result.gap_shift.col(k) = effects.shift + offsets;
    result.gap_variance.col(k++) = effects.variance;
  }
  return result;
}

Query Model::query(const Inputs& x) const {
  Inputs matched = specification_.schema.match_with_gaps(x);
  Query result = matched.values.hasNaN() ? query_with_gaps(std::move(matched))
                                         : query_within(std::move(matched));
  if (const auto& levels = prepared_.mean.levels()) result.doubt = levels->doubt(result.x.values);
  if (specification_.assumptions.empty()) return result;
  // As between two labels, each of which shifts the function and redraws it by the target's sd.
  const Matrix departures =
      departures_from(specification_.assumptions, specification_.schema.match_with_optional(x));
  result.doubt = stack_rows(result.doubt.transpose(), 2 * target_spread() * departures.transpose())
                     .transpose();
  return result;
}

Matrix Model::means(const Query& query) const {
  Matrix result(query.rows.size(), std::ssize(members_));
  for (Index k = 0; k < result.cols(); ++k) {
    result.col(k) = members_[k]->mean(query.rows) + query.known_mean;
  }
  if (query.gap_shift.size() > 0) result += query.gap_shift;
  return result;
}

Vector Model::noise_factors(const Query& query, Vector level) const {
  const NoiseShape& shape = specification_.noise_shape;
  if (level.size() == 0 && shape.uses(NoiseEffect::of_level)) {
    level = members_.front()->mean(query.rows) + query.known_mean;
    if (query.gap_shift.size() > 0) level += query.gap_shift.col(0);
  }
  const Vector factors = shape.factors({query.x.values, level, query.y_error});
  const double typical = prepared_.typical_noise_factor;
  return typical == 1 ? factors : typical * or_ones(factors, query.rows.size());
}

Latent Model::latent(const Query& query) const {
  return latent(query, conditioned().predict(query.rows, true), false);
}

Latent Model::latent(const Query& query, const Moments& plug_in, bool roughly) const {
  const Rows& rows = query.rows;
  const Index count = std::ssize(members_);
  Latent result{weights(), Matrix(rows.size(), count), Matrix(rows.size(), count),
                Matrix(rows.size(), count)};
  parallel_for(count, [&](Index k) {
    const Member& member = *members_[k];
    const Moments own =
        member.widened(rows, k == 0 ? plug_in : plug_in_moments(member, rows, roughly));
    result.mean.col(k) = own.mean + query.known_mean;
    result.function_variance.col(k) = own.variance + query.doubt.rowwise().squaredNorm();
  });
  if (query.gap_shift.size() > 0) {
    result.mean += query.gap_shift;
    result.function_variance += query.gap_variance;
    result.outlines = query.outlines;
  }
  result.shape = members_.front()->at().shape();
  const Vector factors = noise_factors(query, result.mean.col(0));
  for (Index k = 0; k < count; ++k) {
    result.observe(k, members_[k]->added_variance(rows, factors),
                   *members_[k]->problem().likelihood);
  }
  return result;
}

Matrix Model::covariance(const Query& query,
                         const std::function<void(Index, const Matrix&)>& each) const {
  const Vector shares = weights();
  Matrix result;
  for (Index k = 0; k < shares.size(); ++k) {
    Matrix own = members_[k]->covariance(query.rows);
    if (query.gap_variance.size() > 0) own.diagonal() += query.gap_variance.col(k);
    if (!query.doubt.isZero(0)) {
      syrk(1, query.doubt, Op::plain, 1, own);
      symmetrize(own);
    }
    if (each) each(k, own);
    if (shares.size() == 1) return own;
    if (k == 0) result.setZero(own.rows(), own.cols());
    result += shares[k] * own;
  }
  const Matrix centers = means(query);
  const Matrix apart =
      (centers.colwise() - mixed_mean(shares, centers)) * shares.cwiseSqrt().asDiagonal();
  syrk(1, apart, Op::plain, 1, result);
  symmetrize(result);
  return result;
}

Outlook Model::outlook(const Query& query, bool roughly) const {
  if (query.rows.size() == 0) {  // So that a prediction's form can be had without conditioning.
    const Matrix none(0, std::ssize(members_));
    return {{weights(), none, none, none}, {}};
  }
  const Moments plug_in = plug_in_moments(*members_.front(), query.rows, roughly);
  Latent moments = latent(query, plug_in, roughly);
  const Vector& errors = query.y_error;
  Vector added = Vector::Constant(query.rows.size(), typical_error_variance());
  for (Index i = 0; i < errors.size(); ++i) {
    if (!std::isnan(errors[i]))
      added[i] = scale_.error_variance(scale_.inverse(moments.mean(i, 0)), errors[i]);
  }
  moments.observation_variance.colwise() += added;
  const Vector own = moments.observation_variance.col(0) - moments.function_variance.col(0);
  Eigen::VectorXi flags = outside(query, plug_in.variance, own);
  flags(query.unplaced).setOnes();
  return {std::move(moments), std::move(flags)};
}

Prediction Model::predict(const Inputs& x, const PredictOptions& options, bool roughly) const {
  const Response& response = specification_.response;
  Vector sizes = sizes_at(response, options.trials, options.exposure, x);
  if (!classes_.empty()) {
    return by_function(
        [&](const Model& one, Index /*k*/) { return one.predict(x, options, roughly); });
  }
  Query points;
  try {
    points = query(x);
  } catch (const DataError&) {
    const std::vector<Index> lost = impossible_rows(specification_.schema.select(x));
    if (lost.empty() || std::ssize(lost) == x.rows()) throw;
    return predict_but(lost, x, options, roughly);
  }
  const Vector& errors = options.y_error;
  if (errors.size() > 0 && errors.size() != x.rows()) {
    throw DataError(
        fmt::format("there are {} points, and y_error has {}", x.rows(), errors.size()));
  }
  if (errors.size() > 0 && problem().likelihood->counts()) {
    throw UsageError(fmt::format("this model's likelihood is {}, which takes no error bars",
                                 response.likelihood));
  }
  check_facts({.y_error = errors}, x, x.rows());
  points.y_error = errors;
  if (options.mean_only && scale_.is_identity()) {
    Prediction prediction;
    if (x.rows() > 0) prediction.mean = mixed_mean(weights(), means(points));
    return prediction;
  }
  Outlook seen = outlook(points, roughly);
  Prediction prediction = to_prediction(std::move(seen.latent), response, options.level,
                                        options.interval, std::move(sizes));
  prediction.outside = std::move(seen.outside);
  return prediction;
}

std::vector<const Model*> Model::functions() const {
  std::vector<const Model*> all;
  for (const auto& one : classes_) all.push_back(one.get());
  return all.empty() ? std::vector{this} : all;
}

Prediction Model::by_function(const std::function<Prediction(const Model&, Index)>& predict) const {
  if (classes_.empty()) return predict(*this, 0);
  Matrix shares;
  Eigen::VectorXi outside;
  for (Index k = 0; k < std::ssize(classes_); ++k) {
    const Prediction one = predict(*classes_[k], k);
    shares.conservativeResize(one.mean.size(), std::ssize(classes_));
    shares.col(k) = one.mean;
    outside = k == 0 ? one.outside : outside.cwiseMin(one.outside);
  }
  Prediction prediction = to_class_prediction(std::move(shares), specification_.response);
  prediction.outside = std::move(outside);
  return prediction;
}

Prediction Model::predict_but(const std::vector<Index>& lost, Inputs x,
                              const PredictOptions& options, bool roughly) const {
  constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
  Index sound = 0;
  while (std::ranges::binary_search(lost, sound)) ++sound;
  for (const Index row : lost) x.values.row(row) = x.values.row(sound);
  Prediction p = predict(x, options, roughly);
  p.mean(lost).setConstant(nothing);
  if (p.is_mean_only()) return p;
  for (Vector* values : {&p.median, &p.sd_f, &p.sd_y, &p.lower, &p.upper, &p.location, &p.scale})
    (*values)(lost).setConstant(nothing);
  p.locations(lost, Eigen::all).setConstant(nothing);
  p.outside(lost).setOnes();
  if (!p.label.empty()) {
    p.probability(lost, Eigen::all).setConstant(nothing);
    for (const Index row : lost) p.label[row].clear();
  }
  return p;
}

// Within the rows' footprint, the data still say little in a hole or a gap. There the function's
// variance is near what it would be with no data, and above a row's own, as it never is at a row.
Eigen::VectorXi Model::outside(const Query& query, const Vector& variance,
                               const Vector& own) const {
  const StandIns* stand_ins = members_.front()->at().stand_ins.get();
  Eigen::ArrayX<bool> in_gap =
      variance.array() >
      own.array().max(stand_ins != nullptr ? stand_ins->variances.minCoeff() : 0);
  if (in_gap.any()) {
    // Where rows only bound the function, they do not say how far it ranges.
    const double widest = stand_ins != nullptr ? std::numeric_limits<double>::infinity()
                                               : 2 * std::pow(target_spread(), 2);
    const Eigen::ArrayXd unknown = members_.front()->prior_variance(query.rows).cwiseMin(widest);
    in_gap = in_gap && unknown > 0 && variance.array() > 0.9 * unknown;
  }
  const auto breaks_assumption = query.doubt.rowwise().squaredNorm().array() > 0;
  return footprint_.get([&] { return Footprint(specification_.rows.x); })
      .excludes(query.x)
      .cwiseMax((in_gap || breaks_assumption).cast<int>().matrix());
}

std::shared_ptr<const Model> for_each_class(
    Observations rows,
    const std::function<std::shared_ptr<const Model>(Observations, Index)>& make) {
  if (rows.classes.size() <= 2) return make(std::move(rows), 0);
  std::vector<std::shared_ptr<const Model>> models;
  for (const std::string& name : rows.classes) {
    const Index position = std::ssize(models);
    Observations against = rows;
    against.y = (rows.y.array() == static_cast<double>(position)).cast<double>();
    against.classes = {"not " + name, name};
    models.push_back(make(std::move(against), position));
  }
  return std::make_shared<const Model>(std::move(models), std::move(rows.classes));
}

}  // namespace kriga
