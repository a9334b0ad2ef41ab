#include "model/monotone.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "learn/scales.hpp"
#include "model/beyond.hpp"
#include "model/lines.hpp"
#include "model/model.hpp"

namespace kriga {
namespace {

/// The shift takes its shape from the posterior given so many measurements, whatever the solver.
constexpr Index most_metric_rows = 800;
/// The points that are watched cost about a second, within these numbers of them.
constexpr double watching_flops = 2e10;
constexpr std::array<double, 2> watched_points = {2000, 30'000};
/// The shift's kernel, with its lengths along the monotone input and along the others as shares of
/// their ranges. A smooth one could undo a dip only by tilting the flat stretches beside it. But
/// among more than two numbers the lines lie far apart, and a local one would hold on them alone.
struct ShiftForm {
  std::string_view family;
  double along = 0;
  double across = 0;
};
constexpr ShiftForm local_shift{"matern32", 0.1, 1};
constexpr ShiftForm broad_shift{"matern52", 0.3, 4};
/// Exact rows that fall could not otherwise be left. They give way by this share of the fall.
constexpr double giving_share = 0.05;
constexpr std::size_t steps_a_round = 48;
constexpr std::size_t most_pressed_steps = 600;
constexpr int most_pressing_rounds = 80;

/// Rows contradict an effect if the function falls by so many of that fall's sds, which chance
/// does not give at the worst of some hundred places, and by this share of the target's sd, which
/// the ripples of a smooth kernel beside an exact corner do not.
constexpr double contradicting_sds = 3.5;
constexpr double least_contradicting_fall = 0.1;
constexpr std::string_view contradiction_heading = "the rows contradict that ";

/// Local along the effect's input and broad along the others, as the heaviest member warps them.
std::shared_ptr<const Program> shift_kernel(const Model& model, MonotoneEffect effect) {
  const Inputs& x = model.specification().rows.x;
  std::vector<Warp> warps(model.data().x.cols());
  for (const Leaf& leaf : model.specification().program()->leaves) {
    for (const Axis& axis : leaf.axes) warps[axis.column] = axis.warp;
  }
  const Index labels = std::ranges::count(x.columns, ColumnKind::label, &Column::kind);
  const ShiftForm& form = x.values.cols() - labels > 2 ? broad_shift : local_shift;
  Term smooth{.family = find_family(form.family)};
  Setting lengths;
  std::vector<ExpressionPointer> factors;
  for (Index j = 0; j < x.values.cols(); ++j) {
    const Column& column = x.columns[j];
    if (column.kind == ColumnKind::label)
      factors.push_back(make_term({.family = find_family("category"), .columns = {column.name}}));
    if (column.kind != ColumnKind::number && column.kind != ColumnKind::time) continue;
    const Vector values = warps[j].apply(x.values.col(j), column.name);
    const double range = values.maxCoeff() - values.minCoeff();
    smooth.columns.emplace_back(column.name, warps[j]);
    lengths.numbers.push_back(
        {(range > 0 ? range : 1) * (j == effect.column ? form.along : form.across)});
  }
  lengths.list = lengths.numbers.size() > 1;
  smooth.settings["length"] = lengths;
  smooth.settings["sd"] = setting_of(spread(model.data().y) > 0 ? spread(model.data().y) : 1);
  factors.push_back(make_term(std::move(smooth)));
  return bind_kernel(*combine(Expression::Kind::product, factors), select_rows(x, {0}),
                     Binding::prior)
      .program;
}

/// That kernel given the rows, so that the shift is least where they say most. `give` is an sd
/// that every measurement gains.
Factorization metric_of(const Model& model, MonotoneEffect effect, double give) {
  const Member& member = *model.members().front();
  Process process{shift_kernel(model, effect), member.problem().data};
  Measurements measurements = member.measurements();
  const Dataset& data = model.data();
  if (data.measurement_count() > most_metric_rows) {
    std::vector<Index> rows = shuffled_rows(data);
    rows.resize(1 + data.size() * most_metric_rows / (data.measurement_count() + 1));
    process.rows = std::make_shared<const Dataset>(data.subset(rows));
    measurements = measurements.subset(rows);
    // Each stands for several, whose average has less noise.
    const double share = static_cast<double>(rows.size()) / static_cast<double>(data.size());
    measurements.variance = {0, std::make_shared<const Vector>(
                                    share * measurements.variance.segment(0, std::ssize(rows)))};
  }
  measurements.variance.common += give * give;
  measurements.slope_noise += give / std::max(spread(data.y), give);
  const Vector theta = process.program->given_values();
  return *least_jitter(
      [&](double jitter) { return Factorization::of(process, theta, measurements, jitter); },
      1e-13);
}

/// The points of all lines, and the steps from one to the next.
class Watch {
 public:
  explicit Watch(const Model& model) : scale_(model.scale()) {
    const Specification& specification = model.specification();
    const std::vector<MonotoneEffect> effects = effects_in_use(specification);
    const double flops = specification.solver.prediction_flops(model.data().measurement_count()) *
                         static_cast<double>(model.members().size());
    const double count = std::clamp(watching_flops / flops, watched_points[0], watched_points[1]);
    Matrix points(0, specification.rows.x.values.cols());
    for (const MonotoneEffect effect : effects) {
      const Lines lines =
          lines_along(specification, effect, std::lround(count) / std::ssize(effects), true);
      for (Index k = 0; k < lines.points.rows(); ++k) {
        if ((k + 1) % lines.length != 0) starts_.push_back(points.rows() + k);
      }
      points = stack_rows(points, lines.points);
    }
    const Query query = model.query_as_learned({points, specification.rows.x.columns});
    rows = query.rows;
    latent_ = scale_.is_identity() ? Latent{model.weights(), model.means(query), {}, {}}
                                   : model.latent(query);
    mean_ = mixed_mean(latent_.weights, latent_.mean);
  }

  Rows rows;

  /// For each step, how much the shift must rise over it, given about where it is.
  Vector shortfalls(const Vector& shift) const {
    Vector result(std::ssize(starts_));
    parallel_blocks(result.size(), 256, [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) result[k] = shortfall(starts_[k], shift);
    });
    return result;
  }
  double deepest_fall(const Vector& shortfalls) const {
    double deepest = 0;
    double fall = 0;
    for (Index k = 0; k < shortfalls.size(); ++k) {
      const bool goes_on = k > 0 && starts_[k] == starts_[k - 1] + 1;
      fall = (goes_on ? std::max(fall, 0.0) : 0) + shortfalls[k];
      deepest = std::max(deepest, fall);
    }
    return deepest;
  }
  bool depends_on_shift() const { return !scale_.is_identity(); }
  Vector rises(const Vector& shift) const {
    return Vector::NullaryExpr(std::ssize(starts_),
                               [&](Index k) { return shift[starts_[k] + 1] - shift[starts_[k]]; });
  }
  Rows ends_of(const std::vector<Index>& steps) const {
    std::vector<Index> ends;
    for (const Index k : steps) ends.insert(ends.end(), {starts_[k], starts_[k] + 1});
    return {take_rows(rows.x, ends), take_rows(rows.basis, ends)};
  }

 private:
  /// y's expected value at a point, were the function's mean there this.
  double expected(Index point, double mean) const {
    return expected_value(scale_, latent_, point, mean - mean_[point]);
  }

  // On a curved scale the expected value also moves with the variance, for which the mean must
  // make up. A few times the change in the sd always does.
  double shortfall(Index from, const Vector& shift) const {
    const double fall = mean_[from] - mean_[from + 1];
    if (scale_.is_identity()) return fall;
    const auto change_in = [&](const Matrix& values) {
      return (values.row(from + 1) - values.row(from)).array();
    };
    const double most = (change_in(latent_.mean) + fall).abs().maxCoeff() +
                        4 * (latent_.observation_variance.row(from + 1).cwiseSqrt() -
                             latent_.observation_variance.row(from).cwiseSqrt())
                                .cwiseAbs()
                                .maxCoeff();
    if (shift[from + 1] - shift[from] > fall + most) return fall;
    const double level = mean_[from] + shift[from];
    const double flat = expected(from + 1, level);
    const double lack = expected(from, level) - flat;
    if (!(lack > 0)) return fall;
    return fall + most * std::fmin(std::abs(lack / (expected(from + 1, level + most) - flat)), 1);
  }

  const Scale& scale_;
  std::vector<Index> starts_;
  Vector mean_;
  Latent latent_;
};

/// The steps that fall short, or else the worst of them and an even sample of the rest.
std::vector<Index> next_to_press(const Vector& lack, const std::vector<Index>& pressed,
                                 double tolerance) {
  Eigen::ArrayX<bool> short_of = lack.array() > tolerance;
  short_of(pressed) = false;
  const std::vector<Index> all = where(short_of);
  const std::vector<Index> order = sorted_order(-lack(all));
  const std::size_t count = std::min(all.size(), steps_a_round);
  std::vector<Index> chosen;
  for (std::size_t k = 0; k < count; ++k)
    chosen.push_back(all[order[k + (all.size() - count) * k * k / (count * count)]]);
  return chosen;
}

/// Whether the function falls beyond doubt, on some line through the rows.
bool contradicts(const Model& model, MonotoneEffect effect) {
  const Specification& specification = model.specification();
  const Lines lines = lines_along(specification, effect, std::lround(watched_points[0]), false);
  const auto query_at = [&](const Matrix& points) {
    return model.query_as_learned({points, specification.rows.x.columns});
  };
  const Vector mean = mixed_mean(model.weights(), model.means(query_at(lines.points)));
  std::vector<Index> ends;
  for (Index first = 0; first < mean.size(); first += lines.length) {
    std::array worst = {first, first};
    for (Index i = first, peak = first; i < first + lines.length; ++i) {
      if (mean[i] > mean[peak]) peak = i;
      if (mean[peak] - mean[i] > mean[worst[0]] - mean[worst[1]]) worst = {peak, i};
    }
    if (mean[worst[0]] - mean[worst[1]] > least_contradicting_fall * spread(model.data().y))
      ends.insert(ends.end(), worst.begin(), worst.end());
  }
  if (ends.empty()) return false;
  const Matrix joint = model.covariance(query_at(take_rows(lines.points, ends)));
  for (Index k = 0; k < joint.rows(); k += 2) {
    const double variance = joint(k, k) + joint(k + 1, k + 1) - 2 * joint(k, k + 1);
    if (std::pow((mean[ends[k]] - mean[ends[k + 1]]) / contradicting_sds, 2) > variance)
      return true;
  }
  return false;
}

}  // namespace

std::shared_ptr<const Shift> find_monotone_shift(const Model& model) {
  const Watch watch(model);
  const double tolerance = 1e-9 * spread(model.data().y);
  std::shared_ptr<Shift> shift;
  Vector moved = Vector::Zero(watch.rows.size());
  Vector shortfalls = watch.shortfalls(moved);
  std::vector<Index> pressed;
  for (int round = 0; round < most_pressing_rounds && pressed.size() < most_pressed_steps;
       ++round) {
    const Vector lack = shortfalls - watch.rises(moved);
    const std::vector<Index> more = next_to_press(lack, pressed, tolerance);
    // On a curved scale, what those already pressed need has moved with the shift.
    if (more.empty() && !(watch.depends_on_shift() && lack.maxCoeff() > tolerance)) break;
    if (!shift) {
      shift = std::make_shared<Shift>();
      const double give = giving_share * watch.deepest_fall(shortfalls);
      for (const MonotoneEffect effect : effects_in_use(model.specification()))
        shift->add_to_metric(metric_of(model, effect, give));
    }
    pressed.insert(pressed.end(), more.begin(), more.end());
    std::vector<Index> held = shift->press(watch.ends_of(pressed), shortfalls(pressed));
    for (Index& k : held) k = pressed[k];
    pressed = std::move(held);
    moved = shift->at(watch.rows);
    if (watch.depends_on_shift()) shortfalls = watch.shortfalls(moved);
  }
  return shift;
}

std::vector<Note> notes_with_contradictions(const Model& model) {
  const Specification& specification = model.specification();
  std::vector<Note> notes = specification.notes;
  std::erase_if(notes,
                [](const Note& note) { return note.text.starts_with(contradiction_heading); });
  for (const MonotoneEffect effect : effects_in_use(specification)) {
    if (!contradicts(model, effect)) continue;
    notes.push_back(
        {.text = fmt::format("{}'{}' only {} with '{}'; the predictions do so all the same, and "
                             "miss those rows by more than their intervals allow",
                             contradiction_heading, specification.rows.target,
                             effect.rises ? "rises" : "falls",
                             specification.rows.x.columns[effect.column].name),
         .warns = true});
  }
  return notes;
}

}  // namespace kriga
