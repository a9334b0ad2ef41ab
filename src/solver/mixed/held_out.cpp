#include "solver/mixed/held_out.hpp"

#include "numeric/threads.hpp"
#include "solver/least_squares.hpp"

namespace kriga::mixed {

SitePrecisions::SitePrecisions(std::shared_ptr<const System> system)
    : system_(std::move(system)), rest_(system_->layout.rest) {
  const Layout& layout = system_->layout;
  const Index sites = layout.panel->size();
  Matrix alphas = diagonals_ = Matrix(sites, layout.processes());
  parallel_for(layout.processes(), [&](Index k) {
    const Drawing& part = system_->parts[k];
    const Moments others = part.posterior->held_out(single_folds(sites)).value_or(Moments());
    diagonals_.col(k) = others.variance.cwiseInverse();
    alphas.col(k) = (*part.measurements.values - others.mean).cwiseQuotient(others.variance);
  });
  alpha_ = outer_product(alphas, layout.unmixing);
  if (rest_.size() > 0) alpha_ += product(system_->residual, rest_);
  if (layout.unknowns() > 0) measure_unknowns();
}

void SitePrecisions::measure_unknowns() {
  const Layout& layout = system_->layout;
  const Index labels = layout.quantities();
  std::vector<Matrix> solved(layout.processes());
  parallel_for(layout.processes(), [&](Index k) {
    solved[k] = system_->parts[k].posterior->solve(layout.directions_of(k));
  });
  corrections_.resize(labels, labels * layout.panel->size());
  parallel_blocks(layout.panel->size(), 1 + 256 / labels, [&](Index first, Index count) {
    // The rows of (the grid's precision) G, a label at a time.
    Matrix rows = Matrix::Zero(count * labels, layout.unknowns());
    for (Index k = 0; k < layout.processes(); ++k) {
      Matrix own = Matrix::Zero(count, layout.unknowns());
      layout.add_as_unknowns(k, solved[k].middleRows(first, count), Vector::Ones(count), own);
      for (Index label = 0; label < labels; ++label)
        rows.middleRows(label * count, count) += layout.unmixing(label, k) * own;
    }
    const auto of_site = [&](Index i) { return Eigen::seqN(i, labels, count); };
    for (Index c = 0; c < std::ssize(layout.empty) && rest_.size() > 0; ++c) {
      const Index i = layout.empty[c].site - first;
      if (i >= 0 && i < count) rows(of_site(i), c) += rest_.col(layout.empty[c].label);
    }
    trsm(Side::right, system_->factor, Op::transposed, rows);
    for (Index i = 0; i < count; ++i) {
      const Matrix own = rows(of_site(i), Eigen::all);
      corrections_.middleCols((first + i) * labels, labels) = outer_product(own, own);
    }
  });
}

Moments SitePrecisions::held_out(const Folds& folds) const {
  const Layout& layout = system_->layout;
  const std::vector<Panel::Cell>& cells = layout.panel->cells;
  const Vector mean = layout.basis * system_->gamma.tail(layout.basis.cols());
  Moments result(std::ssize(cells));
  parallel_blocks(std::ssize(folds), 64, [&](Index first, Index count) {
    for (const std::vector<Index>& fold : std::span(folds).subspan(first, count)) {
      const Index site = cells[fold.front()].site;
      std::vector<Index> labels = fold;
      for (Index& label : labels) label = cells[label].label;
      const Matrix unmixing = layout.unmixing(labels, Eigen::all);
      Matrix block = outer_product(unmixing * diagonals_.row(site).asDiagonal(), unmixing);
      if (rest_.size() > 0) block += rest_(labels, labels);
      if (corrections_.size() > 0) {
        block -= corrections_.middleCols(site * layout.quantities(), layout.quantities())(labels,
                                                                                          labels);
      }
      if (!potrf(block)) refuse_undetermined_fold();
      const Matrix covariance = inverse_from_factor(std::move(block));
      result.variance(fold) = covariance.diagonal();
      result.mean(fold) = mean(fold) + system_->residual(site, labels).transpose() -
                          covariance * alpha_(site, labels).transpose();
    }
  });
  return result;
}

}  // namespace kriga::mixed
