#include "automatic/unmixing.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "assess/cross_validation.hpp"
#include "assess/relearning.hpp"
#include "automatic/fit.hpp"
#include "automatic/policy.hpp"
#include "data/panel.hpp"
#include "kernel/mixing.hpp"
#include "numeric/principal.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// One process, of unit sd.
struct Fitted {
  ExpressionPointer kernel;
  double noise = 0;
  Index parameters = 0;
  double error = 0;  ///< The variance of a row that is left out; only of the pilot.
};

/// With every column by name, since the long table has more of them.
ExpressionPointer named_kernel(const Hyperparameters& at) {
  const Program& program = *at.program;
  auto leaf = program.leaves.begin();
  return rewrite_terms(*program.with_values(at.theta), [&](Term term) {
    for (ColumnReference& one : term.columns) {
      if (const Index* position = std::get_if<Index>(&one.column))
        one.column = program.columns[*position].name;
    }
    const bool takes_all = term.columns.empty();
    for (const Axis& axis : (leaf++)->axes) {
      for (const Index column : {axis.column, axis.longitude}) {
        if (takes_all && column >= 0) term.columns.emplace_back(program.columns[column].name);
      }
    }
    return term;
  });
}

/// One column a process.
struct Directions {
  Matrix mixing;
  Matrix unmixing;  ///< Its transpose times the other is the identity.
  Vector own;       ///< As in `Mixing`. Unless 0, it gives each process a noise of 1.
};

/// One kernel for all the quantities, on as many sites as are quick to solve.
struct Pilot {
  Pilot(const Expression& kernel, const Inputs& sites, Matrix values) : y(std::move(values)) {
    process.program = bind_kernel(kernel, select_rows(sites, {0}), Binding::prior).program;
    for (Matrix x = sites.values;; x = x(Eigen::seq(0, Eigen::last, 2), Eigen::all).eval()) {
      process.rows = std::make_shared<const Rows>(Rows{x, Vector::Ones(x.rows())});
      plan = choose_solver(process, {.solves = true});
      if (plan.exact() &&
          plan.kind->quote(process, {}).flops <= std::pow(policy::most_pilot_sites, 3))
        return;
      y = y(Eigen::seq(0, Eigen::last, 2), Eigen::all).eval();
    }
  }

  /// C⁻¹Y at this noise variance, and the number of ways in which the smoothed rows can vary.
  std::pair<Matrix, double> solve(double noise) const {
    const auto posterior = condition(process, theta_of(*process.program, 0),
                                     {std::make_shared<const Vector>(y.col(0)), {noise}}, plan);
    const Vector variances =
        posterior->held_out(single_folds(y.rows())).value_or(Moments()).variance;
    return {posterior->solve(y), (1 - noise / variances.array()).sum()};
  }

  Matrix y;
  Process process;
  SolverPlan plan;
};

class Unmixer {
 public:
  /// `y` has a column for each quantity, and no gap.
  Unmixer(Recipe recipe, Inputs sites, const Matrix& y)
      : recipe_(std::move(recipe)),
        sites_(std::move(sites)),
        y_(y.rowwise() - y.colwise().mean()) {}

  /// With `searches` 0, each process has the pilot's form of kernel.
  Mixing learn(Index label, Index searches) {
    const Vector sds = (y_.colwise().squaredNorm() / rows()).cwiseSqrt().cwiseMax(1e-100);
    const Matrix standard = y_ * sds.cwiseInverse().asDiagonal();
    pilot_ = fit(standard * leading_components(standard, 1).vectors, nullptr);
    const Directions directions = choose_directions(sds);
    const Index count = directions.mixing.cols();
    const Matrix values = product(y_, directions.unmixing);
    std::vector<Fitted> fits(count);
    searches = std::min(searches, count);
    const auto fit_some = [&](Index first, Index last, const Fitted* like) {
      parallel_for(last - first,
                   [&](Index k) { fits[first + k] = fit(values.col(first + k), like); });
    };
    fit_some(0, searches, nullptr);
    fit_some(searches, count, searches > 0 ? &fits[searches - 1] : &pilot_);

    const Vector sizes = (values.colwise().squaredNorm() / rows()).cwiseSqrt().cwiseMax(1e-9);
    Mixing mixing{label, directions.mixing * sizes.asDiagonal(), directions.own, {}, Vector(count)};
    for (Index k = 0; k < count; ++k) {
      mixing.kernels.push_back(fits[k].kernel);
      const double own = count < y_.cols() ? 1 / sizes[k] : 0;
      mixing.shared[k] = std::sqrt(std::max(fits[k].noise * fits[k].noise - own * own, 0.0));
      parameters_ += fits[k].parameters;
    }
    return mixing;
  }

  /// n/(n − p), for the parameters that a process and its direction took from the sites.
  double inflation(Index processes) const {
    const double taken = static_cast<double>(parameters_) / static_cast<double>(processes) +
                         static_cast<double>(processes - 1);
    return rows() / std::max(rows() - taken, rows() / 3);
  }

 private:
  double rows() const { return static_cast<double>(y_.rows()); }

  Fitted fit(const Vector& values, const Fitted* like) const {
    Recipe recipe = recipe_;
    if (like != nullptr && !recipe.gp.kernel) recipe.gp.kernel = Kernel(like->kernel);
    const auto model = fit_target(recipe, {schema_of(sites_)},
                                  {"process", sites_, values / std::max(spread(values), 1e-100)},
                                  [](Index) { return ""; });
    const Hyperparameters& at = model->members().front()->at();
    Fitted fitted{named_kernel(at), at.noise(), learned_count(*model)};
    if (!pilot_.kernel && y_.cols() > LabelLevels::most_estimated)
      fitted.error = std::pow(cross_validate(*model, {}, policy::most_pilot_sites).scores.rmse, 2);
    return fitted;
  }

  // Under the pilot's covariance C = K + λI, YᵀC⁻¹Y counts all the ways in which the rows vary
  // alike, and YᵀC⁻¹KC⁻¹Y only the slow ones. The processes are uncorrelated in both, as are the
  // min/max autocorrelation factors of Switzer and Green (1984).
  Directions choose_directions(const Vector& sds) const {
    const Pilot pilot(*pilot_.kernel, sites_, y_);
    double noise = std::pow(std::max(pilot_.noise, policy::least_pilot_noise), 2);
    const Matrix solved = pilot.solve(noise).first;
    // Each quantity is about as hard to predict as any other, in these units.
    const Vector squares = solved.cwiseProduct(pilot.y).colwise().mean();
    const Vector units = squares.cwiseMax(0).cwiseSqrt().cwiseMax(1e-6 * sds);
    if (y_.cols() > LabelLevels::most_estimated)
      return leading_directions(units, sds,
                                pilot_.error * sds.cwiseQuotient(units).cwiseAbs2().mean());
    const Vector weights = units.cwiseInverse();
    const auto in_units = [&](const Matrix& a, const Matrix& b) {
      return Matrix(weights.asDiagonal() * inner_product(a, b) * weights.asDiagonal());
    };
    Matrix all = in_units(solved, pilot.y);
    Matrix between = all - noise * in_units(solved, solved);
    between.diagonal().setZero();
    auto [smoothed, ways] = pilot.solve(noise);
    while (ways > policy::slow_ways_a_label * static_cast<double>(y_.cols()))
      std::tie(smoothed, ways) = pilot.solve(noise *= 4);
    // As the slow ways become all, only chance would part the two. The signals' covariances then
    // leave the first, and the processes become principal components.
    all -= ways / static_cast<double>(pilot.y.rows()) * between;
    all.diagonal().array() += 1e-9 * rows();
    Matrix slow = in_units(smoothed, pilot.y - noise * smoothed);
    if (!potrf(all)) refuse_singular();
    trsm(Side::left, all, Op::plain, slow);
    trsm(Side::right, all, Op::transposed, slow);
    Matrix mixing = descending_eigensystem(std::move(slow)).vectors;
    Matrix unmixing = mixing;
    trmm(Side::left, 1, all, Op::plain, mixing);
    trsm(Side::left, all, Op::transposed, unmixing);
    return {units.asDiagonal() * mixing, weights.asDiagonal() * unmixing, Vector::Zero(y_.cols())};
  }

  /// Of many quantities, those directions that stand out. The units become the sds of what is left,
  /// as in factor analysis. `error` is the pilot's held-out variance, in the given units.
  Directions leading_directions(Vector units, const Vector& sds, double error) const {
    Matrix directions;
    for (int round = 0;; ++round) {
      const Matrix scaled = y_ * units.cwiseInverse().asDiagonal();
      directions = round == 0 ? standing_out(scaled, error)
                              : leading_components(scaled, directions.cols()).vectors;
      const Index count = directions.cols();
      if (round == 2)
        return {units.asDiagonal() * directions, units.cwiseInverse().asDiagonal() * directions,
                units};
      const Matrix rest =
          y_ - outer_product(product(scaled, directions), units.asDiagonal() * directions);
      const auto taken = static_cast<double>(count);
      const double freedom = (rows() - 1 - taken) * (1 - taken / static_cast<double>(y_.cols()));
      Vector variances = rest.colwise().squaredNorm() / freedom;
      const double typical = variances.cwiseQuotient(units.cwiseAbs2()).mean();
      variances = variances.cwiseMax(policy::least_uniqueness * typical * units.cwiseAbs2());
      units = variances.cwiseSqrt().cwiseMax(1e-9 * sds);
    }
  }

  /// Above the largest that independent noise would give (Marchenko and Pastur), and not negligible
  /// beside what no model predicts.
  Matrix standing_out(const Matrix& scaled, double error) const {
    const Index most = std::min({policy::most_processes, y_.cols() / 2, y_.rows() / 2});
    const Eigensystem leading = leading_components(scaled, most);
    const double negligible = policy::negligible_process * static_cast<double>(y_.size()) * error;
    Index count = 1;
    for (; count < most; ++count) {
      const auto left = static_cast<double>(y_.cols() - count);
      const double free = rows() - 1 - static_cast<double>(count);
      const double edge = (scaled.squaredNorm() - leading.values.head(count).sum()) / left *
                          std::pow(1 + std::sqrt(left / free), 2);
      if (leading.values[count] < std::max(edge, negligible)) break;
    }
    return leading.vectors.leftCols(count);
  }

  Recipe recipe_;
  Inputs sites_;
  Matrix y_;
  Fitted pilot_;  ///< Of the first principal component.
  Index parameters_ = 0;
};

Recipe recipe_of_processes(const Recipe& asked) {
  return {{.kernel = asked.gp.kernel, .noise_form = NoiseForm::constant},
          {.transform = Transform::none,
           .objective = asked.options.objective,
           .starts = asked.options.starts,
           .folds = asked.options.folds,
           .bounds = asked.options.bounds,
           .plug_in = true,
           .likelihood = "gaussian",
           .joint = Joining::no}};
}

std::shared_ptr<const Model> conditioned_on(const Mixing& mixing, double inflation,
                                            Specification specification) {
  const Inputs& x = specification.rows.x;
  const auto program =
      bind_kernel(*formula_of(mixing, x.columns), select_rows(x, {0}), Binding::prior).program;
  specification.members = {{.program = program,
                            .theta = theta_of(*program, 0),
                            .inflation = specification.recipe.options.plug_in ? 1 : inflation,
                            .inflates_noise = true}};
  Prepared prepared = prepare(specification, x.values);
  specification.solver = choose_solver({program, prepared.data}, {});
  if (specification.solver.kind->name != "mixed") return nullptr;
  return std::make_shared<const Model>(std::move(specification), std::move(prepared));
}

/// Each empty cell gets a draw from the model's prediction, so that it varies as the others do.
void fill_cells(const Model& model, const Panel& panel, Index label, Matrix& y) {
  const std::vector<Index> empty = where(y.reshaped().array().isNaN());
  const Query query = model.query_within(panel.empty_cells(y.cols(), label));
  const Member& member = *model.members().front();
  Matrix draws = member.drawing().at(query.rows, 1, 0);
  add_noise(draws, member.added_variance(query.rows, {}, false).white, Random(1));
  y.reshaped()(empty) = draws + query.known_mean;
}

}  // namespace

bool can_unmix(const Inputs& x, Index label) {
  const Index labels = std::ssize(x.columns[label].labels);
  const Panel panel(x.values, label);
  if (labels < 2 || panel.size() * labels > x.rows() + most_empty_cells) return false;
  const auto rows = panel.rows(labels);
  return rows &&
         (rows->array() >= 0).rowwise().all().count() >= policy::fewest_complete_sites(labels);
}

std::shared_ptr<const Model> fit_mixing(Specification specification, Index label, Index width) {
  const Inputs& x = specification.rows.x;
  const Scale scale(specification.response);
  const Panel panel(x.values, label);
  Matrix y =
      panel.spread(specification.rows.y.unaryExpr([&](double v) { return scale.forward(v); }),
                   std::ssize(x.columns[label].labels), std::nan(""));
  std::vector<Index> inputs;
  for (Index j = 0; j < width; ++j) {
    if (j != label) inputs.push_back(j);
  }
  const Inputs sites = select_columns({panel.sites, x.columns}, inputs);
  specification.noise_shape = {};
  specification.levels = {};
  specification.repeats = Repeats::all_count;
  specification.learned.parameters.clear();
  const auto learn_from = [&](const std::vector<Index>& known, Index searches) {
    Unmixer unmixer(recipe_of_processes(specification.recipe), select_rows(sites, known),
                    take_rows(y, known));
    const Mixing mixing = unmixer.learn(label, searches);
    return conditioned_on(mixing, unmixer.inflation(mixing.processes()), specification);
  };
  const auto complete = [&] { return where(!y.array().isNaN().rowwise().any()); };
  if (2 * std::ssize(complete()) < y.rows()) {
    const auto rough = learn_from(complete(), 0);
    if (!rough) return nullptr;
    fill_cells(*rough, panel, label, y);
  }
  return learn_from(complete(), policy::searched_processes);
}

}  // namespace kriga
