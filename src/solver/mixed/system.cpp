#include "solver/mixed/system.hpp"

#include <fmt/format.h>

#include <Eigen/LU>
#include <cmath>

#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/choice.hpp"

namespace kriga::mixed {
namespace {

void unmix(Layout& layout) {
  const Mixing& mixing = layout.mixing;
  layout.noises = mixing.shared.cwiseAbs2();
  if (layout.processes() == layout.quantities()) {
    const Eigen::PartialPivLU<Matrix> factors(mixing.loadings);
    layout.unmixing = factors.inverse().transpose();
    layout.log_volume = factors.matrixLU().diagonal().array().abs().log().sum();
    return;
  }
  const Vector precisions = mixing.own.cwiseAbs2().cwiseInverse();
  const Vector norms = mixing.loadings.cwiseAbs2().transpose() * precisions;
  layout.unmixing = precisions.asDiagonal() * mixing.loadings * norms.cwiseInverse().asDiagonal();
  layout.noises += norms.cwiseInverse();
  layout.rest = -outer_product(layout.unmixing * norms.asDiagonal(), layout.unmixing);
  layout.rest.diagonal() += precisions;
  layout.log_volume = norms.array().log().sum() / 2 + mixing.own.array().log().sum();
}

/// Conditions each process on its share of the residual. False if one cannot be. The second time
/// only the values are new, and a solver may keep its factor.
bool condition_parts(System& system) {
  const Layout& layout = system.layout;
  system.parts.resize(layout.processes());
  parallel_for(layout.processes(), [&](Index k) {
    const Process& process = layout.parts[k];
    const Vector theta = process.program->given_values();
    const Measurements measurements{
        std::make_shared<const Vector>(system.residual * layout.unmixing.col(k)),
        {layout.noises[k]}};
    const SolverPlan& plan = layout.plans[k];
    const std::shared_ptr<const Conditioned>& earlier = system.parts[k].posterior;
    auto posterior = earlier ? earlier->extend(process, measurements) : nullptr;
    if (!posterior)
      posterior = plan.kind->make(process, plan)->condition(theta, measurements, system.jitter);
    system.parts[k] = {std::move(posterior), process, theta, measurements};
  });
  return std::ranges::all_of(system.parts, [](const Drawing& one) { return bool(one.posterior); });
}

/// Sets γ and its factor, and takes Gγ from the residual.
bool estimate_unknowns(System& system) {
  const Layout& layout = system.layout;
  const Index count = layout.unknowns();
  const Index cells = std::ssize(layout.empty);
  Matrix& information = system.factor = Matrix::Zero(count, count);
  Matrix pull = Matrix::Zero(1, count);
  for (Index k = 0; k < layout.processes(); ++k) {
    const Matrix directions = layout.directions_of(k);
    Matrix inner(directions.cols(), directions.cols());
    parallel_blocks(directions.cols(), 128, [&](Index first, Index width) {
      const Matrix solved = system.parts[k].posterior->solve(directions.middleCols(first, width));
      inner.middleCols(first, width) =
          stack_rows(take_rows(solved, layout.incomplete),
                     inner_product(directions.rightCols(layout.basis.cols()), solved));
    });
    Matrix half = Matrix::Zero(inner.rows(), count);
    layout.add_as_unknowns(k, inner, Vector::Ones(inner.rows()), half);
    layout.add_as_unknowns(k, half.transpose(), Vector::Ones(count), information);
    layout.add_as_unknowns(k, inner_product(system.parts[k].posterior->alpha(), directions),
                           Vector::Ones(1), pull);
  }
  const Matrix& rest = layout.rest;
  for (Index c = 0; c < cells && rest.size() > 0; ++c) {
    const auto [site, label] = layout.empty[c];
    pull(c) += system.residual.row(site).dot(rest.col(label));
    for (Index other = c; other < cells && layout.empty[other].site == site; ++other)
      information(other, c) += rest(layout.empty[other].label, label);
  }
  if (!potrf(information)) return false;
  trsm(Side::right, information, Op::transposed, pull);
  trsm(Side::right, information, Op::plain, pull);
  system.gamma = pull.transpose();
  system.residual -= layout.panel->spread(layout.basis * system.gamma.tail(layout.basis.cols()),
                                          layout.quantities(), 0);
  for (Index c = 0; c < cells; ++c)
    system.residual(layout.empty[c].site, layout.empty[c].label) = -system.gamma[c];
  return true;
}

double log_likelihood_of(const System& system) {
  const Layout& layout = system.layout;
  const Index cells = std::ssize(layout.empty);
  const Index sites = layout.panel->size();
  const Index unexplained = sites * (layout.quantities() - layout.processes()) - cells;
  double sum = -static_cast<double>(unexplained) * log_two_pi / 2 -
               system.factor.diagonal().head(cells).array().log().sum() -
               static_cast<double>(sites) * layout.log_volume;
  for (const Drawing& part : system.parts) sum += part.posterior->log_likelihood();
  if (const Matrix& rest = layout.rest; rest.size() > 0)
    sum -= product(system.residual, rest).cwiseProduct(system.residual).sum() / 2;
  return sum;
}

}  // namespace

Layout::Layout(const Process& process, const Expression& kernel) {
  const std::vector<Column>& columns = process.program->columns;
  std::optional<Mixing> found = mixing_in(kernel, columns);
  if (found) {
    mixing = std::move(*found);
    unmix(*this);
  }
  if (!found || !unmixing.allFinite()) {
    obstacle = "takes only a mixing of processes that it can take apart";
    return;
  }
  basis = process.rows->basis;
  panel.emplace(process.rows->x, mixing.label);
  if (panel->size() * quantities() > process.rows->size() + most_empty_cells) {
    obstacle = fmt::format("takes at most {} sites and labels that have no row", most_empty_cells);
    return;
  }
  const auto rows = panel->rows(quantities());
  if (!rows || (basis.cols() > 0 && processes() < quantities())) {
    obstacle = rows ? "estimates a mean only with a process for each label"
                    : "takes at most one row for each site and label";
    return;
  }
  for (Index site = 0; site < panel->size(); ++site) {
    if (rows->row(site).minCoeff() < 0) incomplete.push_back(site);
    for (Index label = 0; label < quantities(); ++label) {
      if ((*rows)(site, label) >= 0) continue;
      empty.push_back({site, label});
      slots.push_back(std::ssize(incomplete) - 1);
    }
  }
  const auto sites = std::make_shared<const Rows>(Rows{panel->sites, Matrix(panel->size(), 0)});
  const Inputs first(panel->sites.topRows(1), columns);
  for (const ExpressionPointer& part : mixing.kernels) {
    parts.push_back({bind_kernel(*part, first, Binding::prior).program, sites});
    plans.push_back(choose_solver(parts.back(), {.solves = unknowns() > 0}));
    if (!plans.back().abilities().solve && unknowns() > 0)
      obstacle = "needs every label at every site, where there are so many sites";
  }
}

Matrix Layout::directions_of(Index process) const {
  Matrix result = Matrix::Zero(panel->size(), directions());
  for (Index slot = 0; const Index site : incomplete) result(site, slot++) = 1;
  for (Index row = 0; const Panel::Cell& cell : panel->cells) {
    result.row(cell.site).tail(basis.cols()) += unmixing(cell.label, process) * basis.row(row++);
  }
  return result;
}

void Layout::add_as_unknowns(Index process, const ConstView& values, const Vector& weights,
                             View out) const {
  for (Index c = 0; c < std::ssize(empty); ++c)
    out.col(c) += unmixing(empty[c].label, process) * weights.cwiseProduct(values.col(slots[c]));
  out.rightCols(basis.cols()) += weights.asDiagonal() * values.rightCols(basis.cols());
}

std::shared_ptr<const System> System::of(Layout layout, const Vector& y, double jitter) {
  System system{std::move(layout), jitter};
  system.residual = system.layout.panel->spread(y, system.layout.quantities(), 0);
  if (!condition_parts(system)) return nullptr;
  if (system.layout.unknowns() > 0 && !(estimate_unknowns(system) && condition_parts(system)))
    return nullptr;
  system.log_likelihood = log_likelihood_of(system);
  return std::make_shared<const System>(std::move(system));
}

}  // namespace kriga::mixed
