#include "model/joint.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"
#include "kernel/mixing.hpp"
#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "model/target_posterior.hpp"
#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// With fewer gaps than this share of the sites, a target is mostly predicted at new ones.
constexpr double least_share_of_gaps = 0.02;

Column unused_column(const std::vector<Column>& columns, std::string name, ColumnKind kind) {
  while (position_of(columns, name) < std::ssize(columns)) name += '_';
  return {std::move(name), kind};
}

/// A kernel among the points of one label, without its white terms.
class Marginal {
 public:
  Marginal(const Hyperparameters& at, const Matrix& point, Index label)
      : kernel_(at.program, at.theta), point_(kernel_.embed(point, Role::function)), label_(label) {
    for_each_term(*at.program->with_values(at.theta),
                  [&](const Term& term) { terms_.push_back(term); });
  }

  /// Null for 0.
  ExpressionPointer of(Index index, double factor) const {
    const Node& node = kernel_.program().nodes[index];
    if (is_number(index)) {
      const double sd = std::sqrt(factor * diagonal_of(kernel_, point_, index)[0]);
      const Term constant{.family = find_family("bias"), .settings = {{"sd", setting_of(sd)}}};
      return sd > 0 ? make_term(constant) : nullptr;
    }
    if (node.leaf >= 0) {
      Term term = terms_[node.leaf];
      term.settings["sd"].numbers.front().value *= std::sqrt(factor);
      return make_term(std::move(term));
    }
    const bool is_sum = node.kind == Expression::Kind::sum;
    std::vector<Index> varying;
    for (const Index child : node.children) {
      if (is_sum || !is_number(child)) varying.push_back(child);
      if (!is_sum && is_number(child)) factor *= diagonal_of(kernel_, point_, child)[0];
    }
    std::vector<ExpressionPointer> parts;
    for (const Index child : varying) {
      ExpressionPointer part = of(child, is_sum || parts.empty() ? factor : 1);
      if (!part && !is_sum) return nullptr;
      if (part) parts.push_back(std::move(part));
    }
    return parts.empty() || factor == 0 ? nullptr : combine(node.kind, parts);
  }

 private:
  bool is_number(Index node) const {
    const Program& program = kernel_.program();
    if (program.nodes[node].kind == Expression::Kind::factor) return true;
    return std::ranges::all_of(program.leaves_under(node), [&](Index l) {
      const Leaf& leaf = program.leaves[l];
      return leaf.family->is_white || (leaf.axes.size() == 1 && leaf.axes[0].column == label_);
    });
  }

  TileProgram kernel_;
  Points point_;
  Index label_;
  std::vector<Term> terms_;
};

/// A member of the whole, for one target and in its units.
Hyperparameters marginal_member(const Joint& joint, Index member, Index position, const Inputs& x) {
  const Model& whole = joint.whole();
  const Hyperparameters& at = whole.members()[member]->at();
  const double size = joint.sources()[position].size;
  const Matrix point = joint.query(x.values.topRows(1), position).rows.x;
  ExpressionPointer kernel = Marginal(at, point, joint.label()).of(at.program->root(), size * size);
  if (!kernel) kernel = parse_formula("bias(sd=0)");
  const auto program = bind_kernel(*kernel, select_rows(x, {0}), Binding::prior).program;
  double variance = at.noise() * at.noise();
  if (const Dataset& data = whole.data(); data.noise_factor.size() > 0) {
    variance *= average(data.noise_factor(
        where(data.x.col(joint.label()).array() == static_cast<double>(position))));
  }
  variance += white_variance(TileProgram(at.program, at.theta), point)[0];
  Hyperparameters own = at;
  own.program = program;
  own.theta = theta_of(*program, size * std::sqrt(variance));
  return own;
}

Matrix noise_shares_of(const Model& whole) {
  const std::optional<Mixing> mixing =
      mixing_in(*whole.kernel().root(), whole.specification().schema.columns);
  if (!mixing) return {};
  const Matrix shared = mixing->loadings * mixing->shared.asDiagonal();
  const Vector sds = (shared.rowwise().squaredNorm() + mixing->own.cwiseAbs2()).cwiseSqrt();
  return sds.cwiseInverse().asDiagonal() * shared;
}

Panel panel_of(const Inputs& x, Index label) {
  return {x.values.cols() > label + 1 ? x.values : with_repeats(x).values, label};
}

}  // namespace

Observations stacked(const std::vector<Observations>& targets, const std::vector<Source>& sources) {
  Index count = 0;
  for (const Observations& one : targets) count += one.size();
  std::vector<Column> columns = targets.front().x.columns;
  const Index width = std::ssize(columns);
  columns.push_back(unused_column(columns, "target", ColumnKind::label));
  for (const Source& source : sources) columns.back().labels.push_back(source.name);
  Observations all{"value", {Matrix(count, width + 1), std::move(columns)}, Vector(count)};
  for (Index first = 0; const Observations& one : targets) {
    const auto source = std::ranges::find(sources, one.target, &Source::name);
    const Scale scale(source->response);
    all.x.values.block(first, 0, one.size(), width) = one.x.values;
    all.x.values.block(first, width, one.size(), 1)
        .setConstant(static_cast<double>(source - sources.begin()));
    for (Index i = 0; i < one.size(); ++i)
      all.x.lines.push_back(one.x.lines.empty() ? -1 - i : one.x.lines[i]);
    for (const double y : one.y)
      all.y[first++] = (scale.forward(y) - source->center) / source->size;
  }
  return all;
}

Inputs with_repeats(Inputs x) {
  const Index label = x.values.cols() - 1;
  const Groups sites = group_equal_rows(x.values.leftCols(label));
  std::vector<bool> is_repeated(sites.count());
  for (Index i = 0; const Index first : first_equal_rows(x.values)) {
    if (first != i) is_repeated[sites.of_row[i]] = true;
    ++i;
  }
  x.values.conservativeResize(Eigen::NoChange, label + 2);
  std::map<Index, std::map<Index, Index>> numbers;  // By site and by line.
  for (Index i = 0; i < x.rows(); ++i) {
    x.values(i, label + 1) = 0;
    if (!is_repeated[sites.of_row[i]]) continue;
    std::map<Index, Index>& known = numbers[sites.of_row[i]];
    const Index line = x.lines.empty() ? i : x.lines[i];
    x.values(i, label + 1) =
        static_cast<double>(known.try_emplace(line, std::ssize(known) + 1).first->second);
  }
  x.columns.push_back(unused_column(x.columns, "repeat", ColumnKind::number));
  return x;
}

Joint::Joint(std::shared_ptr<const Model> whole, std::vector<Source> sources, Index label)
    : whole_(std::move(whole)),
      sources_(std::move(sources)),
      label_(label),
      panel_(panel_of(whole_->specification().rows.x, label)),
      cells_(panel_.rows(std::ssize(sources_)).value_or(Eigen::MatrixX<Index>())),
      rows_(sources_.size()),
      noise_shares_(noise_shares_of(*whole_)) {
  if (cells_.size() == 0) throw DataError("a joint model has two rows in one cell");
  for (Index row = 0; const Panel::Cell& cell : panel_.cells) rows_[cell.label].push_back(row++);
}

std::shared_ptr<const Joint> Joint::alone(Index member) const {
  return std::make_shared<const Joint>(whole_->alone(member), sources_, label_);
}

Query Joint::query(const Matrix& x, Index position) const {
  Inputs points(Matrix::Zero(x.rows(), whole_->specification().rows.x.values.cols()));
  points.values.leftCols(label_) = x;
  points.values.col(label_).setConstant(static_cast<double>(position));
  return whole_->query_within(std::move(points));
}

std::vector<Index> Joint::lacking(Index position) const {
  return where(cells_.col(position).array() < 0 && panel_.sites.rightCols(1).array() == 0);
}

Inputs Joint::inputs_at(const std::vector<Index>& sites) const {
  const std::vector<Column>& columns = whole_->specification().schema.columns;
  return {take_rows(panel_.sites, sites).leftCols(label_),
          {columns.begin(), columns.begin() + label_}};
}

Inputs Joint::gaps(Index position) const { return inputs_at(lacking(position)); }

std::vector<Index> Joint::companions(Index position) const {
  const std::vector<Index> sites = lacking(position);
  if (static_cast<double>(sites.size()) < least_share_of_gaps * static_cast<double>(panel_.size()))
    return {};
  return where(2 * (cells_(sites, Eigen::all).array() >= 0).colwise().count().transpose() >
               std::ssize(sites));
}

std::vector<Index> Joint::leaving(Index position) const {
  Eigen::ArrayX<bool> goes = Eigen::ArrayX<bool>::Constant(cells_.cols(), true);
  goes(companions(position)) = false;
  return where(goes);
}

std::pair<Inputs, Targets> Joint::table_without(Index position, const std::vector<Index>& held,
                                                const std::vector<Index>* known) const {
  const auto sites_of = [&](std::vector<Index> own) {
    for (Index& row : own) row = panel_.cells[rows_[position][row]].site;
    return own;
  };
  Targets y(Matrix::Constant(cells_.rows(), cells_.cols(), std::nan("")));
  for (Index k = 0; const Source& source : sources_) {
    const Scale scale(source.response);
    for (const Index row : rows_[k]) {
      y.values(panel_.cells[row].site, k) =
          scale.inverse(source.center + source.size * whole_->specification().rows.y[row]);
    }
    y.names.push_back(source.name);
    ++k;
  }
  y.values(sites_of(held), leaving(position)).setConstant(std::nan(""));
  const std::vector<Index> kept =
      known != nullptr ? sites_of(*known) : where(!y.values.array().isNaN().rowwise().all());
  y.values = take_rows(y.values, kept);
  return {inputs_at(kept), std::move(y)};
}

Moments Joint::hold_out_whole(const Member& member, const Folds& folds) const {
  if (std::optional<Moments> closed_form = member.conditioned().held_out(folds))
    return *closed_form;
  const Dataset& data = whole_->data();
  Moments result(data.size());
  for (const std::vector<Index>& fold : folds.size() > 20 ? joined(folds, 20) : folds) {
    Eigen::ArrayX<bool> is_known = Eigen::ArrayX<bool>::Constant(data.size(), true);
    is_known(fold) = false;
    const std::vector<Index> known = where(is_known);
    const Process process{member.at().program, std::make_shared<const Dataset>(data.subset(known))};
    if (!estimate_mean(process.rows->basis, data.y(known))) refuse_undetermined_fold();
    const Dataset held = data.subset(fold);
    const auto posterior =
        condition(process, member.at().theta, member.measurements().subset(known),
                  choose_solver(process, {}));
    const Moments function = posterior->predict(held, true);
    const Vector told = posterior->told_noise(held);
    result.mean(fold) = function.mean;
    result.variance(fold) =
        function.variance + held.error_variance +
        std::pow(member.at().noise(), 2) * or_ones(held.noise_factor, held.size()) +
        white_variance(TileProgram(process.program, member.at().theta), held.x);
    if (told.size() > 0) result.variance(fold) -= told;
  }
  return result;
}

Moments Joint::held_out(Index member, Index position, const Folds& folds) const {
  const std::vector<Index> labels = leaving(position);
  Folds all(folds.size());
  for (std::size_t k = 0; k < folds.size(); ++k) {
    for (const Index own : folds[k]) {
      for (const Index row : cells_(panel_.cells[rows_[position][own]].site, labels)) {
        if (row >= 0) all[k].push_back(row);
      }
    }
    std::ranges::sort(all[k]);
  }
  std::unique_lock lock(mutex_);
  std::shared_ptr<const Moments> moments =
      member == 0 && last_.first == all ? last_.second : nullptr;
  lock.unlock();
  if (!moments) {
    moments = std::make_shared<const Moments>(hold_out_whole(*whole_->members()[member], all));
    lock.lock();
    if (member == 0) last_ = {std::move(all), moments};
  }
  Moments own;
  own.mean = moments->mean(rows_[position]) +
             whole_->prepared().mean.known(take_rows(whole_->data().x, rows_[position]));
  own.variance = moments->variance(rows_[position]);
  return own;
}

std::vector<std::shared_ptr<const Member>> Joint::members_of(const Specification& own,
                                                             const Prepared& prepared) const {
  if (own.rows.size() != std::ssize(rows_[own.part.position]))
    throw DataError("a target has other rows than its joint model");
  std::vector<std::shared_ptr<const Member>> members;
  for (const Hyperparameters& at : own.members) {
    members.push_back(std::make_shared<const Member>(
        at, prepared.data, own.solver,
        target_posterior(own.part, std::ssize(members), prepared.mean.known())));
  }
  return members;
}

std::shared_ptr<const Model> linked(Specification own, std::shared_ptr<const Joint> joint,
                                    Index position, std::optional<Report> report) {
  own.response = joint->sources()[position].response;
  own.members.clear();
  for (Index k = 0; k < std::ssize(joint->whole().members()); ++k)
    own.members.push_back(marginal_member(*joint, k, position, own.rows.x));
  own.part = {std::move(joint), position};
  own.noise_shape = {};
  own.levels = {};
  own.repeats = Repeats::all_count;
  own.learned.parameters.clear();
  Prepared prepared = prepare(own, own.rows.x.values);
  // For what is asked of this target by itself, such as a forecast from its own past.
  own.solver = choose_solver({own.program(), prepared.data}, {});
  if (!own.solver.abilities().sensitivity) own.members.front().root = {};
  own.solver.reason = own.part.joint->whole().specification().solver.reason;
  if (report) return std::make_shared<const Model>(std::move(own), std::move(*report));
  return std::make_shared<const Model>(std::move(own), std::move(prepared));
}

bool is_one_of_many(const Model& model) {
  const auto& joint = model.specification().part.joint;
  return joint && std::ssize(joint->sources()) > LabelLevels::most_estimated;
}

void add_shared_noise(const JointPart& part, Random random, Vector& variance, Matrix& draws) {
  const Matrix& all = part.joint->noise_shares();
  if (all.size() == 0) return;
  const Vector sds = variance.cwiseSqrt();
  for (const double share : all.row(part.position))
    draws += share * sds.asDiagonal() * random.normals(draws.rows(), draws.cols());
  variance *= std::max(1 - all.row(part.position).squaredNorm(), 0.0);
}

}  // namespace kriga
