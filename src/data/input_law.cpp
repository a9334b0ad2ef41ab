#include "data/input_law.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// More rows hardly move a correlation, and the cost of a group is the cube of its scores.
constexpr Index most_law_rows = 10'000;
constexpr Index most_group_scores = 128;
/// Steps are short for a column that is mostly missing, so that ending them also shrinks it.
constexpr int most_law_steps = 25;
constexpr double settled_covariance = 2e-3;

/// The scores of a row that are not known, and their distribution given the others.
struct Hidden {
  Hidden(const Vector& scores, const Vector& center, const Matrix& precision) {
    for (Index k = 0; k < scores.size(); ++k) {
      if (std::isnan(scores[k])) places.push_back(k);
    }
    const Index count = std::ssize(places);
    const Vector known = scores.array().isNaN().select(0, scores - center);
    covariance = Matrix(precision(places, places)).llt().solve(Matrix::Identity(count, count));
    mean = center(places);
    for (Index k = 0; k < count; ++k)
      mean -= covariance.col(k) * precision.col(places[k]).dot(known);
  }

  std::vector<Index> places;
  Vector mean;
  Matrix covariance;
};

/// How many rows of independent columns to add to the data: more as the columns near the rows in
/// number, but no more than the correlations' own noise calls for (Ledoit and Wolf 2004).
double prior_rows(const Matrix& covariance, double rows) {
  const Eigen::ArrayXd sds = covariance.diagonal().cwiseSqrt().cwiseMax(1e-6);
  const Eigen::ArrayXXd squares =
      ((covariance.array().colwise() / sds).rowwise() / sds.transpose()).square();
  const auto width = static_cast<double>(sds.size());
  const double noise = (1 - squares).square().sum();
  const double signal = std::max(squares.sum() - width - noise / rows, 1e-9);
  return std::max(std::min({1 + width * width / rows, width, noise / signal}), 0.1);
}

/// A Latin hypercube of normals. As many columns as can be are uncorrelated.
Matrix even_normals(Index columns, Random random) {
  constexpr Index count = InputLaw::draws_a_row;
  const Vector quantiles = Vector::NullaryExpr(
      count, [](Index k) { return normal_quantile((static_cast<double>(k) + 0.5) / count); });
  Matrix normals(count, columns);
  for (Index j = 0; j < columns; ++j) {
    Vector own = j == 0 ? quantiles : Vector(quantiles(random.permutation(count)));
    for (Index k = j - j % (count - 2); k < j; ++k) own -= normals.col(k).dot(own) * normals.col(k);
    normals.col(j) = own.normalized();
  }
  return std::sqrt(count) * normals;
}

/// The class whose band holds this share of the weights, and the share of the way through that.
std::pair<Index, double> class_at(const Vector& weights, double share) {
  double left = share * weights.sum();
  Index k = 0;
  while (k + 1 < weights.size() && left >= weights[k]) left -= weights[k++];
  return {k, weights[k] > left ? left / weights[k] : 1};
}

}  // namespace

InputLaw::InputLaw(const Inputs& x) {
  Matrix sample;
  if (x.rows() > most_law_rows) {
    std::vector<Index> rows = Random(0).permutation(x.rows());
    rows.resize(most_law_rows);
    sample = take_rows(x.values, rows);
  }
  const Matrix& values = sample.size() > 0 ? sample : x.values;
  for (Index j = 0; j < values.cols(); ++j) {
    if (groups_.empty() || groups_.back().width >= most_group_scores) groups_.push_back({j});
    Group& group = groups_.back();
    const bool too_few = (!values.col(j).array().isNaN()).count() < most_law_rows / 100;
    group.width += group.margins
                       .emplace_back((too_few ? x.values : values).col(j),
                                     x.columns[j].kind == ColumnKind::label)
                       .width();
  }
  parallel_for(std::ssize(groups_), [&](Index g) { groups_[g].fit(values); });
  for (const Group& group : groups_) {
    Random random(0, normals_.size());
    Matrix normals = even_normals(std::ssize(group.margins), random);
    normals_.push_back(group.first == 0 ? normals
                                        : take_rows(normals, random.permutation(draws_a_row)));
  }
}

Vector InputLaw::Group::scores(const Matrix& x, Index row) const {
  Vector all(width);
  for (Index j = first, at = 0; const Margin& margin : margins) {
    margin.score(x(row, j++), all.segment(at, margin.width()));
    at += margin.width();
  }
  return all;
}

void InputLaw::Group::fit(const Matrix& x) {
  const auto rows = static_cast<double>(x.rows());
  Matrix given(width, x.rows());
  for (Index i = 0; i < x.rows(); ++i) given.col(i) = scores(x, i);
  mean.setZero(width);
  Matrix covariance = precision = Matrix::Identity(width, width);
  for (int step = 0; step < most_law_steps && width > 0; ++step) {
    check_interrupt();
    Matrix expected = given;
    Matrix sums = Matrix::Zero(width, width);
    for (Index i = 0; i < x.rows(); ++i) {
      if (!given.col(i).hasNaN()) continue;
      const Hidden hidden(given.col(i), mean, precision);
      expected(hidden.places, i) = hidden.mean;
      sums(hidden.places, hidden.places) += hidden.covariance;
    }
    mean = expected.rowwise().mean();
    expected.colwise() -= mean;
    syrk(1, expected, Op::plain, 1, sums);
    symmetrize(sums);
    const double prior = prior_rows(sums / rows, rows);
    sums.diagonal().array() += prior;
    sums /= rows + prior;
    const double move = (sums - covariance).cwiseAbs().maxCoeff();
    covariance = sums;
    if (!potrf(sums)) break;
    precision = inverse_from_factor(std::move(sums));
    if (move < settled_covariance) break;
  }

  widening.resize(std::ssize(margins));
  for (Index j = 0, at = 0; const Margin& margin : margins) {
    const auto known = static_cast<double>((!x.col(first + j).array().isNaN()).count());
    widening[j++] = 1 / (1 - std::min(static_cast<double>(width) / (known + 1), 0.5));
    Vector& odds = class_odds.emplace_back(margin.is_label() ? margin.width() + 1 : 0);
    if (margin.is_label()) {
      const Matrix apart = margin.class_scores().colwise() - mean.segment(at, margin.width());
      const Matrix pulls =
          Matrix(covariance.block(at, at, margin.width(), margin.width())).llt().solve(apart);
      for (Index k = 0; k < odds.size(); ++k)
        odds[k] = std::log(margin.class_share(k)) + apart.col(k).dot(pulls.col(k)) / 2;
    }
    at += margin.width();
  }
}

// The hidden scores are mean + L ε with L triangular, so each column is drawn given those before.
void InputLaw::Group::complete(const Matrix& x, Index row, const Matrix& normals,
                               Eigen::Ref<Matrix> points) const {
  const Vector given = scores(x, row);
  const Hidden hidden(given, mean, precision);
  const Matrix root = hidden.covariance.llt().matrixL();
  Matrix expected = hidden.mean.replicate(1, points.rows());
  for (Index j = 0, at = 0, done = 0, gap = 0; j < std::ssize(margins);
       at += margins[j++].width()) {
    const Margin& margin = margins[j];
    const Index count = margin.width();
    const bool missing = std::isnan(x(row, first + j));
    if (!missing && (count == 0 || !std::isnan(given[at]))) continue;
    const auto factor = root.block(done, done, count, count).triangularView<Eigen::Lower>();
    for (Index i = 0; i < points.rows(); ++i) {
      const double normal = normals.size() > 0 ? normals(i, gap) : 0;
      auto rest = expected.col(i).tail(expected.rows() - done);
      double value = 0;
      if (margin.is_label()) {
        const Matrix steps =
            factor.solve(Matrix(margin.class_scores().colwise() - Vector(rest.head(count))));
        const Vector odds = class_odds[j] - steps.colwise().squaredNorm().transpose() / 2;
        std::pair<Index, double> chosen;
        const double top = odds.maxCoeff(&chosen.first);
        if (normals.size() > 0) chosen = class_at((odds.array() - top).exp(), normal_cdf(normal));
        value = margin.label_at(chosen.first, chosen.second);
        for (Index k = 0; k < count; ++k)
          rest += steps(k, chosen.first) * root.col(done + k).tail(rest.size());
      } else if (count > 0) {
        const double factor_on_sd = std::min(widening[j], std::max(1 / root(done, done), 1.0));
        rest += factor_on_sd * normal * root.col(done).tail(rest.size());
        value = margin.number_at(rest[0]);
      } else {
        value = margin.number_at(0);
      }
      if (missing) points(i, first + j) = value;
    }
    done += count;
    ++gap;
  }
}

Matrix InputLaw::completed(const Matrix& x, bool drawn) const {
  const Index copies = drawn ? draws_a_row : 1;
  const Matrix none;
  Matrix points(copies * x.rows(), x.cols());
  parallel_blocks(x.rows(), 256, [&](Index start, Index count) {
    for (Index i = start; i < start + count; ++i) {
      auto own = points.middleRows(i * copies, copies);
      own = x.row(i).replicate(copies, 1);
      for (std::size_t g = 0; const Group& group : groups_) {
        if (x.row(i).segment(group.first, std::ssize(group.margins)).hasNaN())
          group.complete(x, i, drawn ? normals_[g] : none, own);
        ++g;
      }
    }
  });
  return points;
}

Matrix InputLaw::centers(const Matrix& x) const { return completed(x, false); }
Matrix InputLaw::draws(const Matrix& x) const { return completed(x, true); }

}  // namespace kriga
