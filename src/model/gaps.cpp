#include "model/gaps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "learn/scales.hpp"
#include "model/gap_offsets.hpp"
#include "numeric/statistics.hpp"
#include "solver/least_squares.hpp"

namespace kriga {
namespace {

/// A variance costs far more than a mean and changes less, so it is taken at one draw in so many.
constexpr Index draws_a_variance = 8;
/// The rest of the variance is normal, and smooths over the steps between so few draws.
constexpr double outlined_share = 0.96;
/// Enough to show how a function varies, and few enough that all its draws cost little.
constexpr Index most_rows_for_gaps = 1500;
constexpr Index numbers_a_gap_block = 1 << 17;
constexpr std::string_view gaps_heading = "inputs are missing in ";

std::string some_listed(std::vector<std::string> items, std::size_t most) {
  const std::size_t rest = items.size() - std::min(items.size(), most);
  items.resize(items.size() - rest);
  return fmt::format("{}{}", fmt::join(items, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::optional<Note> note_on_left_out(const Inputs& x, const Eigen::ArrayX<bool>& lost,
                                     std::string_view why) {
  std::vector<std::string> names;
  for (const Index row : where(lost)) names.push_back(row_name(x, row));
  if (names.empty()) return std::nullopt;
  return Note{.text = fmt::format("left out {} of {} rows, for {}: {}", names.size(), x.rows(), why,
                                  some_listed(names, 5)),
              .warns = true};
}

/// The heaviest, on some of the rows if they are many.
Member member_for_gaps(const Specification& specification,
                       const std::shared_ptr<const Dataset>& data) {
  const Hyperparameters& at = specification.members.front();
  if (data->size() > most_rows_for_gaps) {
    std::vector<Index> rows = shuffled_rows(*data);
    rows.resize(most_rows_for_gaps);
    std::ranges::sort(rows);
    const auto some = std::make_shared<const Dataset>(data->subset(rows));
    const SolverNeeds needs{.noise_free = specification.repeats == Repeats::noise_free};
    if (estimate_mean(some->basis, some->y)) {
      return {{at.program, at.theta},
              some,
              specification.likelihood(),
              choose_solver({at.program, some}, needs)};
    }
  }
  return {at, data, specification.likelihood(), specification.solver};
}

}  // namespace

GapEffects over_gaps(const InputLaw& law, const Matrix& given, const Matrix& placed,
                     const MomentsAt& moments_at, bool to_predict) {
  constexpr Index draws = InputLaw::draws_a_row;
  const std::vector<Index> open = where(given.array().isNaN().rowwise().any());
  const Index block = 1 + numbers_a_gap_block / (given.cols() + draws);
  GapEffects result{Vector::Zero(given.rows()), Vector::Zero(given.rows()),
                    Matrix::Zero(given.rows(), to_predict ? draws / 2 : 0)};
  for (Index first = 0; first < std::ssize(open); first += block) {
    check_interrupt();
    const Index count = std::min(block, std::ssize(open) - first);
    const std::vector<Index> rows(open.begin() + first, open.begin() + first + count);
    const Matrix points = law.draws(take_rows(given, rows));
    const Moments center = moments_at(take_rows(placed, rows), to_predict);
    Matrix moves =
        moments_at(points, false).mean.reshaped(draws, count).rowwise() - center.mean.transpose();
    const Eigen::RowVectorXd shift = moves.colwise().mean();
    result.shift(rows) = shift.transpose();
    moves.rowwise() -= shift;
    result.variance(rows) = moves.colwise().squaredNorm().transpose() / draws;
    if (!to_predict) continue;
    for (Index k = 0; k < count; ++k) {
      std::sort(moves.col(k).begin(), moves.col(k).end());
      result.outlines.row(rows[k]) =
          std::sqrt(outlined_share) * moves.col(k).reshaped(2, draws / 2).colwise().mean();
    }
    const Matrix few =
        points(Eigen::seq(draws_a_variance / 2, points.rows() - 1, draws_a_variance), Eigen::all);
    const Matrix doubts = moments_at(few, true).variance.reshaped(draws / draws_a_variance, count);
    result.variance(rows) += (doubts.colwise().mean().transpose() - center.variance).cwiseMax(0);
  }
  return result;
}

GapEffects over_fitted_gaps(const InputLaw& law, const Matrix& given, const Matrix& placed,
                            const Conditioned& posterior, const Program& program,
                            const MeanModel& mean) {
  const auto rows_at = [&](const Matrix& x) {
    return Rows{program.expansion.apply(x), mean.basis(x)};
  };
  const auto mean_at = [&](const Matrix& x, bool with_variance) {
    Moments moments = posterior.predict(rows_at(x), with_variance);
    moments.mean += mean.known(x);
    return moments;
  };
  GapEffects result = over_gaps(law, given, placed, mean_at, false);

  // The doubt is taken at two draws, about an sd either way.
  constexpr Index draws = InputLaw::draws_a_row;
  constexpr Index block = 64;
  const std::vector<Index> open = where(given.array().isNaN().rowwise().any());
  for (Index first = 0; first < std::ssize(open); first += block) {
    check_interrupt();
    const Index count = std::min(block, std::ssize(open) - first);
    const std::vector<Index> rows(open.begin() + first, open.begin() + first + count);
    const Matrix points = law.draws(take_rows(given, rows));
    Matrix x(3 * count, given.cols());
    x << take_rows(placed, rows), points(Eigen::seqN(draws / 6, count, draws), Eigen::all),
        points(Eigen::seqN(draws - 1 - draws / 6, count, draws), Eigen::all);
    const Matrix joint = posterior.covariance(rows_at(x));
    for (Index k = count; k < x.rows(); ++k) {
      const Index c = k % count;
      result.variance[rows[c]] += std::max(joint(k, k) + joint(c, c) - 2 * joint(k, c), 0.0) / 2;
    }
  }
  return result;
}

void fill_gaps(Observations& rows) {
  if (!std::isnan(rows.x.values.sum())) return;
  const InputLaw law(rows.given_inputs());
  for (Index j = 0; j < rows.x.values.cols(); ++j) {
    const Eigen::ArrayX<bool> missing = rows.x.values.col(j).array().isNaN();
    if (!missing.any()) continue;
    auto& cells = rows.gaps.cells.try_emplace(rows.x.columns[j].name, missing).first->second;
    cells = cells || missing;
  }
  rows.x.values = law.centers(rows.x.values);
}

std::optional<Note> leave_out_unplaced(Observations& rows, const std::vector<Index>& columns) {
  if (!rows.x.values.col(columns.front()).hasNaN()) return std::nullopt;
  const Eigen::ArrayX<bool> lost =
      rows.x.values(Eigen::all, columns).array().isNaN().rowwise().all();
  std::optional<Note> note = note_on_left_out(rows.x, lost, "having no input at all");
  if (note) rows = named_as_given(std::move(rows)).subset(where(!lost));
  return note;
}

std::optional<Note> note_on_unobserved(const Inputs& x, const Targets& y) {
  if (y.values.cols() != 1 || !y.values.hasNaN()) return std::nullopt;
  return note_on_left_out(x, y.values.array().isNaN(),
                          fmt::format("a missing '{}'", y.names.empty() ? "y" : y.names.front()));
}

void note_gaps(Specification& specification) {
  const Observations& rows = specification.rows;
  std::erase_if(specification.notes,
                [](const Note& note) { return note.text.starts_with(gaps_heading); });
  std::vector<std::string> counts;
  for (const Column& column : rows.x.columns) {
    if (const auto found = rows.gaps.cells.find(column.name); found != rows.gaps.cells.end())
      counts.push_back(fmt::format("'{}' in {}", column.name, found->second.count()));
  }
  if (counts.empty()) return;
  specification.notes.push_back({fmt::format(
      "{}{} of {} rows ({}); the function is averaged over their likely values, and those rows "
      "count for less",
      gaps_heading, (rows.gap_shares().array() > 0).count(), rows.size(),
      some_listed(counts, 12))});
  for (const auto& [name, offset] : rows.gaps.offsets) {
    specification.notes.back().text +=
        fmt::format("; those that lack '{}' lie {} than that, which predictions allow for", name,
                    (offset > 0) != specification.response.mirrored ? "higher" : "lower");
  }
}

std::shared_ptr<const Model> condition_over_gaps(Specification specification, Prepared prepared) {
  Observations& rows = specification.rows;
  if (rows.gap_shares().size() == 0)
    return std::make_shared<const Model>(std::move(specification), std::move(prepared));
  const Inputs given = rows.given_inputs();
  const InputLaw law(given);
  const Program& program = *specification.program();
  const auto prepared_again = [&] {
    for (Hyperparameters& member : specification.members) member.settled = false;
    note_gaps(specification);
    return prepare(specification, program.expansion.apply(rows.x.values));
  };
  // Learning has made a pass already.
  for (int pass = rows.gaps.variance.size() > 0 ? 1 : 0; pass < 2; ++pass) {
    const Member member = member_for_gaps(specification, prepared.data);
    GapEffects effects = over_fitted_gaps(law, given.values, rows.x.values, member.conditioned(),
                                          program, prepared.mean);
    rows.gaps = {std::move(rows.gaps.cells), std::move(effects.shift), std::move(effects.variance)};
    prepared = prepared_again();
  }

  auto model = std::make_shared<const Model>(specification, std::move(prepared));
  std::vector<Index> user_rows(model->data().size());
  for (Index i = 0; i < std::ssize(user_rows); ++i) user_rows[i] = model->user_row(i);
  rows.gaps.offsets = find_gap_offsets(*model->members().front(), rows, user_rows);
  if (rows.gaps.offsets.empty()) return model;
  model.reset();
  rows.gaps.shift += offsets_at(rows.gaps.offsets, given);
  prepared = prepared_again();
  return std::make_shared<const Model>(std::move(specification), std::move(prepared));
}

}  // namespace kriga
