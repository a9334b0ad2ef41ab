// One target's posterior: a weighted set of members, which share the rows, the mean and the scale.
#pragma once

#include <memory>
#include <vector>

#include "data/input_law.hpp"
#include "model/footprint.hpp"
#include "model/plain_mean.hpp"
#include "model/prediction.hpp"
#include "model/specification.hpp"

namespace kriga {

class Shift;

/// New points, matched to a model.
struct Query {
  Inputs x;
  Rows rows;
  Vector known_mean;  ///< With any shift that makes an effect monotone.
  /// The sd of an unknown shift at each point, one column for each assumption that it may break.
  Matrix doubt;
  Vector y_error = {};  ///< The new rows' own error bars, if any.
  /// Where inputs are missing, `x` has their centres. Each member's function then gains a column of
  /// each of these, independently at each point. Otherwise they are empty.
  Matrix gap_shift = {};
  Matrix gap_variance = {};
  Matrix outlines = {};              ///< As in `Prediction`.
  std::vector<Index> unplaced = {};  ///< The points that have no input at all.
};

/// All that the rows say of some points.
struct Outlook {
  Latent latent;  ///< With the new rows' error bars.
  Eigen::VectorXi outside;
};

/// What a model file keeps of a large model's computations.
struct Computed {
  Vector mean_binding = {};      ///< See `MeanModel::binding`. Without it, there is nothing.
  std::vector<Memo> memos = {};  ///< One a member.
};

/// Immutable, with its costly parts made on first use. What belongs to one kernel and θ is that of
/// the heaviest member.
class Model {
 public:
  /// Conditions the heaviest member at once, and records how. It goes on from what `earlier`, this
  /// model before it gained or lost rows, has computed.
  Model(Specification specification, Prepared prepared, const Model* earlier = nullptr);
  /// From a file, whose report is whole. It conditions when first asked to predict.
  Model(Specification specification, Report report, const Computed& computed = {});
  /// Of several classes, from a model of each against the rest. Where it speaks of one function, it
  /// is the first of those.
  Model(std::vector<std::shared_ptr<const Model>> classes, std::vector<std::string> names,
        std::optional<Report> report = {});

  const Specification& specification() const { return specification_; }
  const Prepared& prepared() const { return prepared_; }
  const Dataset& data() const { return *prepared_.data; }
  const Scale& scale() const { return scale_; }
  /// Empty unless there are more than two.
  const std::vector<std::shared_ptr<const Model>>& classes() const { return classes_; }
  /// Those, or else this model alone.
  std::vector<const Model*> functions() const;
  /// The prediction that `predict` makes of each of `functions`, as one.
  Prediction by_function(const std::function<Prediction(const Model&, Index)>& predict) const;
  /// Heaviest first.
  const std::vector<std::shared_ptr<const Member>>& members() const { return members_; }
  Vector weights() const;
  /// The model that has only that member.
  std::shared_ptr<const Model> alone(Index member) const;

  Problem problem() const { return members_.front()->problem(); }
  const Conditioned& conditioned() const { return members_.front()->conditioned(); }
  const Kernel& kernel() const { return kernel_; }
  double log_marginal_likelihood() const;
  /// Whether other rows, or other targets, may tell some of a row's noise.
  bool shares_noise() const;
  /// As `Prediction::plain`.
  const Matrix& plain_mean() const {
    return plain_mean_.get([&] { return PlainRows(specification_).mean(); });
  }
  /// That of the model file, or else what `make` gives on the first call.
  const Report& report(const std::function<Report(const Model&)>& make) const;
  bool has_report() const { return report_.ready(); }
  /// As far as it has been.
  Computed computed() const;

  Query query(const Inputs& x) const;
  /// For points that are already in the model's columns, and hold to its assumptions.
  Query query_within(Inputs x) const;
  /// The same without `monotone_shift`.
  Query query_as_learned(Inputs x) const;
  /// See monotone.hpp; or null.
  const Shift* monotone_shift() const;
  /// The function's mean on the modelled scale, one column a member.
  Matrix means(const Query& query) const;
  /// On the noise's variance, or empty. `level` is the heaviest member's mean, if it is at hand.
  Vector noise_factors(const Query& query, Vector level = {}) const;
  /// Without any error bar of the new rows.
  Latent latent(const Query& query) const;
  /// `roughly` is as in `Conditioned::predict_roughly`, and so too coarse for finite differences.
  Outlook outlook(const Query& query, bool roughly) const;
  Prediction predict(const Inputs& x, const PredictOptions& options, bool roughly = false) const;
  /// Of the function, on the modelled scale. `each` is shown every member's own on the way.
  Matrix covariance(const Query& query,
                    const std::function<void(Index, const Matrix&)>& each = nullptr) const;
  /// The variance, on the modelled scale, of the error bar that a new row is assumed to have.
  double typical_error_variance() const { return prepared_.typical_error_variance; }

  /// The user's row for a row of `data`, and the reverse.
  Index user_row(Index row) const { return prepared_.merging.user_row(row); }
  Index data_row(Index user_row) const { return prepared_.merging.data_row(user_row); }

 private:
  void add_members(const Model* earlier, const std::vector<Memo>& memos = {});
  Query query_with_gaps(Inputs x) const;
  /// `plug_in` are the heaviest member's moments at θ alone.
  Latent latent(const Query& query, const Moments& plug_in, bool roughly) const;
  /// From that member's variances there: of the function, and what an observation adds.
  Eigen::VectorXi outside(const Query& query, const Vector& variance, const Vector& own) const;
  /// With NaN for the rows that are lost.
  Prediction predict_but(const std::vector<Index>& lost, Inputs x, const PredictOptions& options,
                         bool roughly) const;
  /// The sd of the target on the modelled scale.
  double target_spread() const;

  Specification specification_;
  Prepared prepared_;
  Kernel kernel_;
  Scale scale_;
  std::vector<std::shared_ptr<const Member>> members_;
  std::vector<std::shared_ptr<const Model>> classes_;
  Lazy<std::shared_ptr<const Shift>> shift_;
  Lazy<Footprint> footprint_;
  Lazy<InputLaw> input_law_;
  Lazy<double> target_spread_;
  Lazy<Matrix> plain_mean_;
  Lazy<Report> report_;
};

/// `make` is given the rows; or for more than two classes, each class against the rest in turn.
std::shared_ptr<const Model> for_each_class(
    Observations rows,
    const std::function<std::shared_ptr<const Model>(Observations, Index)>& make);

}  // namespace kriga
