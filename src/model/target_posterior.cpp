#include "model/target_posterior.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kriga/error.hpp"
#include "model/joint.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

class TargetPosterior final : public Conditioned,
                              public std::enable_shared_from_this<TargetPosterior> {
 public:
  TargetPosterior(JointPart part, Index member, double offset)
      : part_(std::move(part)),
        member_(member),
        size_(part_.joint->sources()[part_.position].size),
        shift_(part_.joint->sources()[part_.position].center - offset) {}

  SolverReport report() const override { return whole().report(); }
  /// The whole's, shared out by rows.
  double log_likelihood() const override {
    const auto labels = part_.joint->whole().data().x.col(part_.joint->label()).array();
    const auto rows = static_cast<double>((labels == static_cast<double>(part_.position)).count());
    return rows *
           (member().log_likelihood() / static_cast<double>(labels.size()) - std::log(size_));
  }
  Vector coefficients() const override {
    const Query point = ask(Matrix::Zero(1, part_.joint->label()));
    return in_units(point.rows.basis * whole().coefficients(), point.known_mean);
  }
  Vector alpha() const override { refuse("alpha"); }
  Matrix influence(const Rows& /*rows*/) const override { refuse("influence"); }
  std::vector<Moments> components(const Rows& /*rows*/) const override { refuse("components"); }

  Moments predict(const Rows& rows, bool with_variance) const override {
    const Query query = ask(rows.x);
    Moments moments = whole().predict(query.rows, with_variance);
    moments.mean = in_units(moments.mean, query.known_mean);
    moments.variance *= size_ * size_;
    return moments;
  }
  Vector told_noise(const Rows& rows) const override {
    return size_ * size_ * whole().told_noise(ask(rows.x).rows);
  }
  Matrix covariance(const Rows& rows) const override {
    return size_ * size_ * whole().covariance(ask(rows.x).rows);
  }
  Moments slope(const Rows& rows, const Rows& direction) const override {
    const Rows at = ask(rows.x).rows;
    Rows along{Matrix::Zero(at.size(), at.x.cols()), Matrix::Zero(at.size(), at.basis.cols())};
    along.x.leftCols(direction.x.cols()) = direction.x;
    Moments moments = whole().slope(at, along);
    moments.mean *= size_;
    moments.variance *= size_ * size_;
    return moments;
  }
  Smoother sensitivity(const Wanted& wanted) const override {
    return [self = shared_from_this(), slopes = whole().sensitivity(wanted)](const Rows& rows) {
      return Matrix(self->size_ * slopes(self->ask(rows.x).rows));
    };
  }

  std::optional<Moments> held_out(const Folds& folds) const override {
    Moments moments = part_.joint->held_out(member_, part_.position, folds);
    moments.mean = in_units(moments.mean, Vector::Zero(moments.mean.size()));
    moments.variance *= size_ * size_;
    return moments;
  }

  // With one seed and the same points, the targets' draws are parts of the same draws of the whole.
  std::optional<Matrix> sample(const Rows& rows, Index count, std::uint64_t seed) const override {
    const Query own = ask(rows.x);
    if (const std::optional<Matrix> draws = whole().sample(own.rows, count, seed))
      return in_units(*draws, own.known_mean);
    const Index targets = std::ssize(part_.joint->sources());
    if (targets * rows.size() > most_joint_points) return functions(count, seed)(rows);
    Rows all{Matrix(0, own.rows.x.cols()), Matrix(0, own.rows.basis.cols())};
    for (Index position = 0; position < targets; ++position) {
      const Rows more = part_.joint->query(rows.x, position).rows;
      all = {stack_rows(all.x, more.x), stack_rows(all.basis, more.basis)};
    }
    const Matrix draws = member().drawing().at(all, count, seed);
    return in_units(draws.middleRows(part_.position * rows.size(), rows.size()), own.known_mean);
  }
  Smoother functions(Index count, std::uint64_t seed) const override {
    return [self = shared_from_this(),
            draws = member().drawing().functions(count, seed)](const Rows& rows) {
      const Query query = self->ask(rows.x);
      return self->in_units(draws(query.rows), query.known_mean);
    };
  }

 private:
  const Member& member() const { return *part_.joint->whole().members()[member_]; }
  const Conditioned& whole() const { return member().conditioned(); }
  Query ask(const Matrix& x) const { return part_.joint->query(x, part_.position); }
  Matrix in_units(const Matrix& values, const Vector& known) const {
    return size_ * (values.colwise() + known).array() + shift_;
  }

  [[noreturn]] static void refuse(std::string_view operation) {
    throw UnsupportedError(fmt::format(
        "a target that shares a model with others has no {}; fit with --joint no (joint=False)",
        operation));
  }

  JointPart part_;
  Index member_;
  double size_;
  double shift_;
};

}  // namespace

std::shared_ptr<const Conditioned> target_posterior(JointPart part, Index member, double offset) {
  return std::make_shared<const TargetPosterior>(std::move(part), member, offset);
}

}  // namespace kriga
